package codeobject

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/launch"
)

// IR returns the kernel's launch limits as the attributes of LLVM IR that they came from. No
// format records the minimum work-group size, so the range always starts at 1, the only safe
// value. [Header.Unrecorded] lists what else is lost.
func (k *Kernel) IR() launch.IR {
	ir := launch.IR{Attributes: map[string]string{}, Metadata: map[string][]uint32{}}
	if shape := k.MaxBlockShape; shape != [3]uint32{} {
		ir.Metadata[llvmir.MaxWorkGroupSize] = shape[:]
		ir.Attributes[llvmir.FlatWorkGroupSize] = fmt.Sprintf("1,%d", shape[0])
	} else if k.MaxBlock != 0 {
		ir.Attributes[llvmir.FlatWorkGroupSize] = fmt.Sprintf("1,%d", uint32(k.MaxBlock))
	}
	if size := k.RequiredBlock; size != [3]int{} {
		ir.Metadata[llvmir.ReqdWorkGroupSize] = []uint32{uint32(size[0]), uint32(size[1]), uint32(size[2])}
	}
	if k.MaxGrid != [3]uint32{} {
		limit := func(axis int) uint32 { return cmp.Or(k.MaxGrid[axis], math.MaxUint32) }
		ir.Attributes[llvmir.MaxNumWorkGroups] = fmt.Sprintf("%d,%d,%d", limit(0), limit(1), limit(2))
	}
	if k.UniformBlock {
		ir.Attributes[llvmir.UniformWorkGroupSize] = "true"
	}
	return ir
}

// Unrecorded names the launch attributes that code of this format and version cannot
// record, so that their absence from [Kernel.IR] says nothing about the source.
func (h Header) Unrecorded() []string {
	if h.Format == Bitcode {
		return nil
	}
	names := []string{"the minimum of " + llvmir.FlatWorkGroupSize, llvmir.WavesPerEU, llvmir.NumSGPR, llvmir.NumVGPR}
	if h.Format == SPIRV || h.Version == 2 {
		names = append(names, llvmir.MaxNumWorkGroups)
	}
	if h.Format == SPIRV || h.Version < 5 {
		names = append(names, llvmir.UniformWorkGroupSize)
	}
	return names
}
