package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/internal/format/textfile"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
)

// irSniffBytes is how far to look for the first line of an IR module. Comments may come before it.
const irSniffBytes = 64 << 10

var (
	errNoKernelFormat = errors.New("it holds no LLVM IR text, SPIR-V or AMDGPU code object")
	errBitcode        = errors.New("its code is LLVM bitcode, which is read only as text; " +
		"compile with -S -emit-llvm, or use llvm-dis")
	errSourceFile = errors.New("source files are not read; give one declaration as an argument or on standard input, " +
		"or the output of clang -S -emit-llvm")
)

// readAttrs reads the attributes in files. It reads IR text, pipes and bare modules itself,
// and leaves libraries, directories and packages to a scan.
func (r *Runner) readAttrs(ctx context.Context, req AttrsRequest) (Attrs, error) {
	c := &attrsCollector{req: req}
	var toScan []string
	for _, path := range req.Args {
		if !isPipeOrIRText(path) {
			if !c.addModuleFile(path) {
				toScan = append(toScan, path)
			}
			continue
		}
		data, err := r.readAll(path)
		if err != nil {
			c.addProblem(path, err)
			continue
		}
		otherText, err := c.addData(path, data)
		switch {
		case err != nil:
			c.addProblem(path, err)
		case otherText != nil && len(req.Args) == 1:
			return lowerSource(string(otherText), req)
		case otherText != nil:
			c.addProblem(path, errNoKernelFormat)
		}
	}
	if req.SourceOnlyFlag != "" {
		return Attrs{}, fmt.Errorf("--%s applies only to attributes in source code, and %s is already compiled",
			req.SourceOnlyFlag, redact.URL(req.Args[0]))
	}
	if len(toScan) > 0 {
		inv, err := r.listFiles(ctx, toScan, func(opts *scan.Options) {
			opts.Kernels = true
			opts.AllTargets = true
		})
		if err != nil {
			return Attrs{}, err
		}
		c.addInventory(inv, toScan)
	}
	return Attrs{Files: c.result()}, nil
}

// isPipeOrIRText reports whether a path has to be read whole, since a scan would not take it.
func isPipeOrIRText(path string) bool {
	if path == stdinPath {
		return true
	}
	info, err := os.Stat(path)
	if err != nil {
		return false // it may be a URL; if not, the scan names the cause
	}
	if !info.Mode().IsRegular() {
		return info.Mode()&fs.ModeNamedPipe != 0
	}
	if strings.HasSuffix(path, ".ll") {
		return true
	}
	prefix, err := readTextPrefix(path, irSniffBytes)
	return err != nil || llvmir.Starts(string(prefix)) // reading it whole reports the error
}

func (r *Runner) readAll(path string) ([]byte, error) {
	const limit = 1 << 30
	in, err := r.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if len(data) > limit {
		return nil, errors.New("it is over the limit of 1 GiB for text and pipes")
	}
	return data, err
}

// addData adds the kernels of a code object, a module or IR text. Any other text is returned, as it may be source.
func (c *attrsCollector) addData(path string, data []byte) (otherText []byte, err error) {
	if len(bytes.TrimSpace(data)) == 0 { // as a compiler that failed leaves its output
		return nil, errors.New("it is empty")
	}
	if c.addBareCode(path, bytes.NewReader(data), int64(len(data))) {
		return nil, nil
	}
	if bytes.HasPrefix(data, []byte(elf.Magic)) {
		return nil, errors.New("a library cannot be read from a pipe; give its path")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(path, ".ll") || llvmir.Starts(string(text[:min(len(text), irSniffBytes)])) {
		return nil, c.addIR(path, string(text))
	}
	return sliceutil.NonNil(text), nil
}

// addModuleFile takes what a scan would skip: bitcode, and SPIR-V that is not for ROCm.
// It reports whether the file is one of those.
func (c *attrsCollector) addModuleFile(path string) bool {
	file, size, err := openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()                             //nolint:errcheck // only read
	header, _ := codeobject.ReadHeader(file, size) // addBareCode reports the error
	isModule := header.Format == codeobject.SPIRV || header.Format == codeobject.Bitcode
	return isModule && c.addBareCode(path, file, size)
}

// addBareCode reports whether the bytes are a code object or a module, even a corrupt one.
func (c *attrsCollector) addBareCode(path string, code io.ReaderAt, size int64) bool {
	header, err := codeobject.ReadHeader(code, size)
	var list []codeobject.Kernel
	switch {
	case errors.Is(err, codeobject.ErrNotGPUCode):
		return false
	case header.Format == codeobject.Bitcode:
		err = errBitcode
	case err == nil:
		list, err = codeobject.ReadKernels(code, size)
	}
	if err != nil {
		c.addProblem(path, err)
	}
	for i := range list {
		c.addCompiledKernel(path, header, header.Target, &list[i])
	}
	return true
}

// addInventory adds the kernels that a scan of the paths found.
func (c *attrsCollector) addInventory(inv *inventory.Inventory, paths []string) {
	c.problems = append(c.problems, listing.Problems(inv)...)
	c.problems = append(c.problems, kernels.MetadataProblems(inv, kernels.Filter{})...)
	parts := listing.Parts(inv)
	for _, part := range parts {
		hasBitcode := false
		for _, entry := range listing.Entries(part) {
			hasBitcode = hasBitcode || entry.Header.Format == codeobject.Bitcode
			for i := range entry.Kernels {
				c.addCompiledKernel(part.Path, entry.Header, entry.Target, &entry.Kernels[i])
			}
		}
		if hasBitcode {
			c.addProblem(part.Path, errBitcode)
		}
	}
	if len(parts) > 0 || len(inv.Problems) > 0 {
		return
	}
	for _, path := range paths {
		switch filepath.Ext(path) {
		case ".hip", ".cu", ".cl", ".cpp", ".cc", ".h", ".hpp", ".cuh":
			c.addProblem(path, errSourceFile)
		default:
			c.addProblem(path, errNoKernelFormat)
		}
	}
}
