package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
	"github.com/gfxkit/gfxkit/target"
)

// setSPIRVMaxima writes a copy of a module with new maxima, and prints the copy's attributes.
func (a *app) setSPIRVMaxima(ctx context.Context, args []string, f *attrsFlags) error {
	switch {
	case len(args) != 1 || len(f.maxima) == 0 || f.output == "":
		return errors.New("to set a maximum, give one module, --set-max and -o: gfxkit attrs in.spv --set-max 256 -o out.spv")
	case f.sourceFlag != "":
		return fmt.Errorf("--%s says how to lower attributes, which --set-max does not do", f.sourceFlag)
	}
	path := args[0]
	in, size, err := openSPIRV(path, f.output)
	if err != nil {
		return problemWith(path, err)
	}
	defer in.Close() //nolint:errcheck // only read
	list, err := codeobject.ReadKernels(in, size)
	if err != nil {
		return problemWith(path, err)
	}
	maxima, err := chooseMaxima(f.maxima, list)
	if err == nil { // a trial, so that a refusal is not worded as a failure to write
		err = codeobject.SetSPIRVMaxBlock(io.Discard, in, size, maxima)
	}
	if err != nil {
		return problemWith(path, err)
	}
	write := func(w io.Writer) error { return codeobject.SetSPIRVMaxBlock(w, in, size, maxima) }
	if f.output == "-" {
		out := bufio.NewWriter(a.Stdout)
		return errors.Join(write(out), out.Flush())
	}
	if err := atomicfile.Write(ctx, f.output, write); err != nil {
		return err
	}
	return a.showWritten(f, maxima)
}

func openSPIRV(path, output string) (*os.File, int64, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, 0, err
	}
	input, _ := file.Stat()
	existing, _ := os.Stat(output) // SameFile is false for what is not there
	switch header, headerErr := codeobject.ReadHeader(file, size); {
	case headerErr != nil && !errors.Is(headerErr, codeobject.ErrNotGPUCode):
		err = headerErr
	case header.Format != codeobject.SPIRV:
		err = errors.New("not a bare SPIR-V module; Clang writes one with --cuda-device-only --no-gpu-bundle-output")
	case os.SameFile(input, existing):
		err = errors.New("the input is never changed in place; give -o another file")
	default:
		return file, size, nil
	}
	_ = file.Close()
	return nil, 0, err
}

// chooseMaxima lets a kernel's own number win over the one for all.
func chooseMaxima(requests []string, list []codeobject.Kernel) (map[string]uint32, error) {
	if len(list) == 0 {
		return nil, errors.New("the module has no kernels")
	}
	all, named := map[string]uint32{}, map[string]uint32{}
	for _, request := range requests {
		equals := strings.LastIndexByte(request, '=')
		n, err := parseBlockMaximum(request[equals+1:])
		switch {
		case err != nil:
			return nil, fmt.Errorf("--set-max %s: give a whole number, or KERNEL=NUMBER", request)
		case equals >= 0:
			named[request[:equals]] = n
		default:
			for i := range list {
				all[list[i].Name] = n
			}
		}
	}
	maps.Copy(all, named)
	return all, nil
}

func (a *app) showWritten(f *attrsFlags, maxima map[string]uint32) error {
	out, size, err := openRegular(f.output)
	if err != nil {
		return nil //nolint:nilerr // a pipe or a device has taken the module, and cannot be read back
	}
	defer out.Close() //nolint:errcheck // only read
	list, err := codeobject.ReadKernels(out, size)
	if err != nil {
		return problemWith(f.output, err)
	}
	r := newReadBack(f)
	for i := range list {
		k := &list[i]
		if _, changed := maxima[k.Name]; !changed {
			continue
		}
		r.addKernel(f.output, codeobject.Header{Format: codeobject.SPIRV}, target.ID{Processor: target.SPIRV}, k)
		if shape := k.RequiredBlock; float64(shape[0])*float64(shape[1])*float64(shape[2]) > float64(k.MaxBlock) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s requires blocks of %d x %d x %d, which is above its maximum", k.Name, shape[0], shape[1], shape[2]))
		} else if k.MaxBlock > target.MaxBlock {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the maximum of %s is above %d, so the back end will drop it", k.Name, target.MaxBlock))
		}
	}
	return a.answerReadBack(r)
}
