package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// readBack collects the kernels of the files that attrs reads.
type readBack struct {
	text.ReadBack
	flags *attrsFlags
}

func newReadBack(f *attrsFlags) *readBack {
	return &readBack{text.ReadBack{
		Schema: text.Schema, KernelLimits: text.KernelLimits{Warnings: []string{}},
		Kernels: []text.StatedKernel{}, Problems: []inventory.Problem{},
	}, f}
}

func (a *app) readAttributes(ctx context.Context, paths []string, f *attrsFlags) error {
	r := newReadBack(f)
	var binaries []string
	for _, path := range paths {
		data, whole, err := a.readIfTextOrPipe(path)
		switch {
		case err != nil:
			r.fail(path, err)
		case !whole:
			if !r.addIntermediate(path) {
				binaries = append(binaries, path)
			}
		case len(bytes.TrimSpace(data)) == 0: // as a compiler that failed leaves its output
			r.fail(path, errors.New("it is empty"))
		case r.addBareCode(path, bytes.NewReader(data), int64(len(data))):
		case bytes.HasPrefix(data, []byte(elf.Magic)):
			r.fail(path, errors.New("a library is read only from a file, by its own name"))
		case llvmir.Starts(asText(data[:min(len(data), sniffedBytes)])) || strings.HasSuffix(path, ".ll"):
			r.addIR(path, asText(data))
		case len(paths) == 1:
			return a.lowerAttributes(asText(data), f)
		default:
			r.fail(path, errNoKernelFormat)
		}
	}
	if f.sourceFlag != "" {
		return fmt.Errorf("--%s says how to lower attributes, and those in %s are lowered already", f.sourceFlag, redact.URL(paths[0]))
	}
	if len(binaries) > 0 {
		opts, done := a.scanOptions()
		opts.Kernels, opts.NoDeps, opts.AllTargets, opts.AllFiles = true, true, true, true
		inv, err := scan.Scan(ctx, binaries, opts)
		if done(); err != nil {
			return err
		}
		r.addInventory(inv, binaries)
	}
	return a.answerReadBack(r)
}

var errNoKernelFormat = errors.New("it holds no LLVM IR text, SPIR-V or AMDGPU code object")

func (r *readBack) fail(path string, err error) {
	r.Problems = append(r.Problems, problemWith(path, err))
}

func problemWith(path string, err error) inventory.Problem {
	return inventory.Problem{Path: redact.URL(path), Message: pathutil.UnwrapPathError(err).Error()}
}

func (r *readBack) add(k text.StatedKernel, ir launch.IR, gpus []target.ID, mode launch.Mode) {
	if name := r.flags.name; name != nil && !name.MatchString(k.Name) && !name.MatchString(kernels.ShortName(k.Name)) {
		return
	}
	var err error
	if k.KernelLimits, err = limitsOn(gpus, mode, ir); err != nil {
		r.fail(k.Path, fmt.Errorf("the kernel %.200q: %w", k.Name, err))
	}
	if shape := ir.Metadata["max_work_group_size"]; len(shape) == 3 && (shape[1] != 1 || shape[2] != 1) {
		k.Warnings = append(k.Warnings, "only the first number of the maximum becomes the flat size on an AMD GPU")
	}
	k.Unrecorded = append([]string{}, k.Unrecorded...)
	r.Kernels = append(r.Kernels, k)
}

func (r *readBack) addIR(path, source string) {
	module, err := llvmir.Read(source)
	switch {
	case err == nil && !strings.HasPrefix(strings.TrimSpace(source), ";") && !llvmir.Starts(source):
		err = errNoKernelFormat
	case err == nil && len(r.flags.gpus) > 0 && !isForAMD(launch.Triple(module.Triple)):
		err = fmt.Errorf("--gpu names an AMD GPU, and this IR is for %s", module.Triple)
	}
	if err != nil {
		r.fail(path, err)
		return
	}
	stated := text.StatedKernel{Path: path, Format: "llvm_ir", Form: "LLVM IR"}
	if !strings.HasPrefix(module.Triple, "amdgcn") && module.Triple != "" {
		stated.Form = "LLVM IR for " + module.Triple
		stated.Unrecorded = []string{"amdgpu-flat-work-group-size", "amdgpu-waves-per-eu", "amdgpu-num-sgpr", "amdgpu-num-vgpr", "amdgpu-max-num-workgroups"}
		if module.Triple == string(launch.SPIRV) {
			stated.Unrecorded[0] = "the minimum of " + stated.Unrecorded[0]
		}
	}
	for _, k := range module.Kernels {
		stated.Name, stated.Target = k.Name, k.CPU
		mode := r.flags.mode
		// The features are for the IR's own processor, and say nothing of another.
		if len(r.flags.gpus) == 1 && string(r.flags.gpus[0].Processor) == k.CPU {
			mode.CUMode = mode.CUMode || strings.Contains(k.Features, "+cumode")
			if strings.Contains(k.Features, "+wavefrontsize64") {
				mode.WaveSize = 64
			}
		}
		r.add(stated, launch.IR{Attributes: k.Attributes, Metadata: k.Metadata}, r.flags.gpus, mode)
	}
}

var errBitcode = errors.New("its code is LLVM bitcode, which is read only as text; compile with -S -emit-llvm, or use llvm-dis")

// addIntermediate takes what a scan passes over: bitcode, and SPIR-V that is not for ROCm.
func (r *readBack) addIntermediate(path string) bool {
	file, size, err := openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	header, _ := codeobject.ReadHeader(file, size)
	return (header.Format == codeobject.SPIRV || header.Format == codeobject.Bitcode) && r.addBareCode(path, file, size)
}

// addBareCode reports whether this is a code object or a module, sound or not.
func (r *readBack) addBareCode(path string, code io.ReaderAt, size int64) bool {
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
		r.fail(path, err)
	}
	for i := range list {
		r.addKernel(path, header, header.Target, &list[i])
	}
	return true
}

func (r *readBack) addKernel(path string, header codeobject.Header, id target.ID, k *codeobject.Kernel) {
	stated := text.StatedKernel{Path: path, Format: string(header.Format), Target: id.String(), Name: k.Name, Unrecorded: header.Unrecorded()}
	if header.Format == codeobject.SPIRV {
		stated.Form = "SPIR-V"
		r.add(stated, k.IR(), r.flags.gpus, r.flags.mode)
	} else if (kernels.Filter{GPUs: r.flags.gpus}).WantsTarget(id) {
		// Machine code has its registers already, so the GPU only picks among it.
		stated.Form = fmt.Sprintf("Code object v%d", header.Version)
		r.add(stated, k.IR(), nil, launch.Mode{})
	}
}

func (r *readBack) addInventory(inv *inventory.Inventory, paths []string) {
	r.Problems = append(r.Problems, kernels.New(inv, kernels.Filter{}).Problems...)
	parts := listing.Parts(inv)
	for _, part := range parts {
		hasBitcode := false
		for _, bundle := range part.Bundles {
			for i := range bundle.Entries {
				entry := &bundle.Entries[i]
				hasBitcode = hasBitcode || entry.Header.Format == codeobject.Bitcode
				for j := range entry.Kernels {
					r.addKernel(part.Path, entry.Header, entry.Target, &entry.Kernels[j])
				}
			}
		}
		if hasBitcode {
			r.fail(part.Path, errBitcode)
		}
	}
	if len(parts) == 0 && len(inv.Problems) == 0 {
		for _, path := range paths {
			if slices.Contains([]string{".hip", ".cu", ".cl", ".cpp", ".cc", ".h", ".hpp", ".cuh"}, filepath.Ext(path)) {
				r.fail(path, errors.New("source files are not read; give one declaration as an argument or on standard input, or the output of clang -S -emit-llvm"))
			} else {
				r.fail(path, errNoKernelFormat)
			}
		}
	}
}

func (a *app) answerReadBack(r *readBack) error {
	r.Attributes, r.Metadata = map[string]string{}, map[string][]uint32{}
	for i := range r.Kernels {
		k := &r.Kernels[i]
		if i == 0 {
			r.Attributes, r.Metadata = maps.Clone(k.Attributes), maps.Clone(k.Metadata)
		}
		maps.DeleteFunc(r.Attributes, func(name, value string) bool { return k.Attributes[name] != value })
		maps.DeleteFunc(r.Metadata, func(name string, numbers []uint32) bool { return !slices.Equal(k.Metadata[name], numbers) })
	}
	err := answer(a, r.ReadBack, func(p *text.Printer) {
		if len(r.Kernels) == 0 && len(r.Problems) == 0 && (r.flags.name != nil || len(r.flags.gpus) > 0) {
			p.Linef("No kernels match --name or --gpu.")
			return
		}
		p.ReadBack(r.ReadBack, int(min(r.flags.top, uint(len(r.Kernels)))), kernels.ShortName)
	})
	return cmp.Or(err, a.reportProblems(r.Problems))
}
