package launch

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
)

// Lowered is the IR that Clang generates for a function's attributes, with its diagnostics.
type Lowered struct {
	IR
	// Triple is the target triple, after the default has been applied.
	Triple Triple
	// Warnings has one line for each thing that Clang warns about.
	Warnings []string
	// Lost has one line for each request that Clang drops silently on an AMD target.
	Lost []string
}

// Lower translates attributes to LLVM IR as Clang 22's front end does. As there, the first
// use of a repeated attribute wins, and no hardware limit is checked: see [IR.Budget].
// An attribute that Clang rejects gives an [*AttributeError].
func Lower(options Options, attributes ...Attribute) (Lowered, error) {
	f, err := newFunction(options)
	if err != nil {
		return Lowered{}, err
	}
	for _, attribute := range attributes {
		if attribute == nil {
			return Lowered{}, errors.New("an attribute is nil")
		}
		if err := f.add(attribute.Name(), attribute.arguments()); err != nil {
			return Lowered{}, &AttributeError{Attribute: attribute.Name(), Cause: err.Error()}
		}
	}
	if name, err := f.checkAllowed(); err != nil {
		return Lowered{}, &AttributeError{Attribute: name, Cause: err.Error()}
	}
	return f.lower(), nil
}

func (f *function) lower() Lowered {
	ir := newIR()
	if !f.config.DeviceFunction {
		f.lowerUniformSize(ir)
	}
	if f.has(reqdSizeAttr) {
		ir.Metadata[llvmir.ReqdWorkGroupSize] = f.args[reqdSizeAttr]
	}
	switch f.config.backEnd {
	case amdgpuBackEnd:
		f.lowerFlatSize(ir)
		f.lowerAMDGPULimits(ir)
	case amdSPIRVBackEnd:
		f.lowerForSPIRV(ir)
	case nvptxBackEnd:
		f.lowerForNVPTX(ir)
	}
	if f.has(nvidiaBoundsAttr) && f.config.backEnd.isAMD() {
		f.noteLost("Clang's own %s does nothing on AMD's targets; HIP's %s is a macro for other attributes",
			nvidiaBoundsAttr, boundsMacro)
	}
	return Lowered{IR: ir, Triple: f.config.Triple, Warnings: f.warnings, Lost: f.lost}
}

func (ir IR) setNumbers(name string, numbers ...uint32) {
	ir.Attributes[name] = joinNumbers(numbers, ",")
}

// lowerUniformSize sets the attribute that promises that all work-groups have the same size.
func (f *function) lowerUniformSize(ir IR) {
	flag := f.config.UniformBlock
	switch {
	case f.config.nonUniformAllowed:
		ir.Attributes[llvmir.UniformWorkGroupSize] = strconv.FormatBool(flag != nil && *flag)
	case f.config.Language == OpenCL || flag == nil || *flag:
		ir.Attributes[llvmir.UniformWorkGroupSize] = "true"
	}
}

// lowerFlatSize sets the range of work-group sizes for amdgcn.
func (f *function) lowerFlatSize(ir IR) {
	const openCLMaxBlock = 256
	switch {
	case argOr(f.args[flatSizeAttr], 0, 0) != 0:
		ir.setNumbers(llvmir.FlatWorkGroupSize, f.args[flatSizeAttr]...)
	case f.has(reqdSizeAttr):
		size := f.args[reqdSizeAttr]
		items := size[0] * size[1] * size[2] // it wraps at 32 bits in Clang too
		if items != 0 {
			ir.setNumbers(llvmir.FlatWorkGroupSize, items, items)
		}
	case f.has(flatSizeAttr), f.config.DeviceFunction:
		// A range of (0, 0) turns the default off, and only kernels have one.
	case f.config.Language == OpenCL:
		ir.setNumbers(llvmir.FlatWorkGroupSize, 1, openCLMaxBlock)
	case f.config.Language == HIP:
		ir.setNumbers(llvmir.FlatWorkGroupSize, 1, f.config.hipMaxBlock())
	}
}

// amdgpuLimits pairs the attributes whose arguments pass unchanged to amdgcn with their names in IR.
var amdgpuLimits = [...]struct{ source, ir string }{
	{wavesAttr, llvmir.WavesPerEU},
	{numSGPRAttr, llvmir.NumSGPR},
	{numVGPRAttr, llvmir.NumVGPR},
	{maxGroupsAttr, llvmir.MaxNumWorkGroups},
}

func (f *function) lowerAMDGPULimits(ir IR) {
	for _, limit := range amdgpuLimits {
		args := f.args[limit.source]
		if firstZero := slices.Index(args, 0); firstZero >= 0 { // 0 means no limit
			args = args[:firstZero]
		}
		if len(args) > 0 {
			ir.setNumbers(limit.ir, args...)
		}
	}
}

// lowerForSPIRV keeps the one AMD limit that SPIR-V can record: a HIP kernel's largest work-group.
func (f *function) lowerForSPIRV(ir IR) {
	flatSize := f.args[flatSizeAttr]
	minimum := argOr(flatSize, 0, 0)
	if f.config.Language == HIP && !f.config.DeviceFunction {
		ir.Metadata[llvmir.MaxWorkGroupSize] = []uint32{argOr(flatSize, 1, f.config.hipMaxBlock()), 1, 1}
		if minimum > 1 {
			f.noteLost("%s: the minimum, %d, is lost in SPIR-V, and comes back as 1", flatSizeAttr, minimum)
		}
	} else if minimum != 0 {
		f.noteLost("%s is lost in SPIR-V, where only HIP records it", flatSizeAttr)
	}
	for _, limit := range amdgpuLimits {
		if argOr(f.args[limit.source], 0, 0) != 0 {
			f.noteLost("%s is lost in SPIR-V", limit.source)
		}
	}
}

func (f *function) lowerForNVPTX(ir IR) {
	if f.config.DeviceFunction {
		return
	}
	names := [...]string{llvmir.NVVMMaxThreads, llvmir.NVVMMinBlocks, llvmir.NVVMMaxClusterRank}
	for i, n := range f.args[nvidiaBoundsAttr] {
		if n > 0 && n <= math.MaxInt32 {
			ir.setNumbers(names[i], n)
		}
	}
}
