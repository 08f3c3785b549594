// Package codeobject reads one piece of GPU code, an AMDGPU ELF file or a SPIR-V
// module: the target that it was built for, and its kernels.
package codeobject

import "github.com/gfxkit/gfxkit/target"

// Format is the encoding of a piece of GPU code.
type Format string

// The formats.
const (
	ELF     Format = "elf"     // machine code for one target
	SPIRV   Format = "spirv"   // compiled for the GPU when it is loaded
	Bitcode Format = "bitcode" // LLVM's intermediate form, which no runtime loads
)

// Header is what the start of a piece of GPU code says about it.
type Header struct {
	Format Format
	// Target is the target that the code itself states. It is zero for bitcode.
	Target target.ID
	// Version is the code object version of an ELF file for ROCm, 2 to 6 or later; else 0.
	Version int
	// GenericVersion is the revision of a generic target, from 1; it is 0 for other targets.
	GenericVersion int
	// HSA is set for ELF files made for ROCm. Those for Mesa and PAL do not load there.
	HSA bool
	// Relocatable is set for an ELF file that has not been linked.
	Relocatable bool
}
