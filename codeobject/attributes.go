package codeobject

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gfxkit/gfxkit/launch"
)

// IR gives back the kernel's launch limits as LLVM's AMDGPU attributes. No format records
// the smallest block, so the flat size always starts at 1, the only safe value.
// [Header.Unrecorded] lists what else is gone.
func (k *Kernel) IR() launch.IR {
	ir := launch.IR{Attributes: map[string]string{}, Metadata: map[string][]uint32{}}
	largest, stated := uint32(k.MaxBlock), k.MaxBlock != 0
	if shape := k.MaxBlockShape; shape != [3]uint32{} {
		ir.Metadata["max_work_group_size"], largest, stated = shape[:], shape[0], true
	}
	if stated {
		ir.Attributes["amdgpu-flat-work-group-size"] = fmt.Sprintf("1,%d", largest)
	}
	if shape := k.RequiredBlock; shape != [3]int{} {
		ir.Metadata["reqd_work_group_size"] = []uint32{uint32(shape[0]), uint32(shape[1]), uint32(shape[2])}
	}
	if k.MaxGrid != [3]uint32{} {
		limit := func(axis int) uint32 { return cmp.Or(k.MaxGrid[axis], math.MaxUint32) }
		ir.Attributes["amdgpu-max-num-workgroups"] = fmt.Sprintf("%d,%d,%d", limit(0), limit(1), limit(2))
	}
	if k.UniformBlock {
		ir.Attributes["uniform-work-group-size"] = "true"
	}
	return ir
}

// Unrecorded names the launch attributes that code of this format and version cannot
// record, so that their absence from [Kernel.IR] says nothing about the source.
func (h Header) Unrecorded() []string {
	if h.Format == Bitcode {
		return nil
	}
	names := []string{"the minimum of amdgpu-flat-work-group-size", "amdgpu-waves-per-eu", "amdgpu-num-sgpr", "amdgpu-num-vgpr"}
	if h.Format == SPIRV || h.Version == 2 {
		names = append(names, "amdgpu-max-num-workgroups")
	}
	if h.Format == SPIRV || h.Version < 5 {
		names = append(names, "uniform-work-group-size")
	}
	return names
}
