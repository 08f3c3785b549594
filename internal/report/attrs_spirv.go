package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// SPIRVEdit is a SPIR-V module with new maximum work-group sizes, checked and ready to be written.
type SPIRVEdit struct {
	module *os.File
	size   int64
	output string
	// maxima is by the kernel's name.
	maxima map[string]uint32
}

// OpenSPIRVEdit opens the module at path, of which a copy is to be written to output.
// Each setting is "N" for all kernels, or "KERNEL=N". The caller must close the edit.
func OpenSPIRVEdit(path, output string, settings []string) (*SPIRVEdit, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, problemWith(path, err)
	}
	edit := &SPIRVEdit{module: file, size: size, output: output}
	if err := edit.prepare(settings); err != nil {
		edit.Close()
		return nil, problemWith(path, err)
	}
	return edit, nil
}

func (e *SPIRVEdit) prepare(settings []string) error {
	header, err := codeobject.ReadHeader(e.module, e.size)
	if err != nil && !errors.Is(err, codeobject.ErrNotGPUCode) {
		return err
	}
	if header.Format != codeobject.SPIRV {
		return errors.New("not a bare SPIR-V module; Clang writes one with --cuda-device-only --no-gpu-bundle-output")
	}
	inputInfo, _ := e.module.Stat()
	outputInfo, _ := os.Stat(e.output) // SameFile is false for what is not there
	if os.SameFile(inputInfo, outputInfo) {
		return errors.New("-o names the input file; write to a different file")
	}
	list, err := codeobject.ReadKernels(e.module, e.size)
	if err != nil {
		return err
	}
	e.maxima, err = parseMaxima(settings, list)
	if err != nil {
		return err
	}
	return e.Write(io.Discard) // a dry run, so that a refusal is not reported as a failure to write
}

// parseMaxima lets a kernel's own setting win over the one for all, in whatever order they come.
func parseMaxima(settings []string, list []codeobject.Kernel) (map[string]uint32, error) {
	if len(list) == 0 {
		return nil, errors.New("the module has no kernels")
	}
	maxima := map[string]uint32{}
	named := map[string]uint32{}
	for _, setting := range settings {
		equals := strings.LastIndexByte(setting, '=')
		size, err := ParseBlockMaximum(setting[equals+1:])
		if err != nil {
			return nil, fmt.Errorf("--set-max %s: give a whole number, or KERNEL=NUMBER", setting)
		}
		if equals >= 0 {
			named[setting[:equals]] = size
			continue
		}
		for i := range list {
			maxima[list[i].Name] = size
		}
	}
	maps.Copy(maxima, named)
	return maxima, nil
}

// ParseBlockMaximum reads a number as Clang's driver does, where 010 is 8.
func ParseBlockMaximum(text string) (uint32, error) {
	n, err := strconv.ParseUint(text, 0, 32)
	if err != nil || strings.Contains(text, "_") {
		return 0, errors.New("it is not a whole number from 0 to 4294967295")
	}
	return uint32(n), nil
}

// Write writes the changed module.
func (e *SPIRVEdit) Write(w io.Writer) error {
	return codeobject.SetSPIRVMaxBlock(w, e.module, e.size, e.maxima)
}

// Close releases the original module.
func (e *SPIRVEdit) Close() {
	_ = e.module.Close() // it was only read
}

// ReadOutput returns the attributes of the changed kernels, as the output file now has them.
// It returns nil if the output is a pipe or a device, which cannot be read back.
func (e *SPIRVEdit) ReadOutput(req AttrsRequest) (*FileAttrs, error) {
	file, size, err := openRegular(e.output)
	if err != nil {
		return nil, nil //nolint:nilerr // the module was written, so this is no failure
	}
	defer file.Close() //nolint:errcheck // only read
	list, err := codeobject.ReadKernels(file, size)
	if err != nil {
		return nil, problemWith(e.output, err)
	}
	c := &attrsCollector{req: req}
	var warnings []string
	for i := range list {
		k := &list[i]
		if _, changed := e.maxima[k.Name]; !changed {
			continue
		}
		header := codeobject.Header{Format: codeobject.SPIRV}
		c.addCompiledKernel(e.output, header, target.ID{Processor: target.SPIRV}, k)
		if warning := warnAboutMaximum(k); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	attrs := c.result()
	attrs.Warnings = sliceutil.NonNil(warnings)
	return attrs, nil
}

func warnAboutMaximum(k *codeobject.Kernel) string {
	x, y, z := k.RequiredBlock[0], k.RequiredBlock[1], k.RequiredBlock[2]
	required := float64(x) * float64(y) * float64(z) // three 32-bit numbers can overflow an int
	switch {
	case required > float64(k.MaxBlock):
		return fmt.Sprintf("%s requires blocks of %d x %d x %d, which is above its maximum", k.Name, x, y, z)
	case k.MaxBlock > target.MaxBlock:
		return fmt.Sprintf("the maximum of %s is above %d, so LLVM's back end will ignore it", k.Name, target.MaxBlock)
	}
	return ""
}
