package inventory

import (
	"github.com/gfxkit/gfxkit/target"
)

// SideKind names the library or scheme that keeps GPU code outside the binary that uses it.
type SideKind string

// The kinds of side files.
const (
	RocBLAS     SideKind = "rocBLAS"
	HipBLASLt   SideKind = "hipBLASLt"
	HipSPARSELt SideKind = "hipSPARSELt"
	MIOpen      SideKind = "MIOpen"
	RocFFT      SideKind = "rocFFT"
	AOTriton    SideKind = "AOTriton"
	Aiter       SideKind = "aiter"
	// Kpack is a binary whose bundles were moved into one archive for each GPU.
	Kpack SideKind = "kpack"
	// PerGPU and PerROCm are sets of files whose names say which GPU or release each is for.
	PerGPU  SideKind = "per_gpu"
	PerROCm SideKind = "per_rocm"
)

// SideFiles describes a part whose code is spread over files, of which the software picks
// some by name.
type SideFiles struct {
	Kind SideKind
	// Files counts the files that the part stands for.
	Files int
	// Choices is what the software can pick from.
	Choices []Choice
	// Absent is set when the library is there and its folder of kernels is not.
	Absent bool
	// Variable is the environment variable that said where to look, or not to, if one did.
	Variable string
	// Sought is the archive that a split binary looks for, with "@GFXARCH@" for the processor.
	Sought string
	// Package is the package that holds a GPU's files, with "@GFXARCH@" for the processor.
	// It is "" if none is known.
	Package string
}

// Choice is the files that the software would pick for one GPU or one ROCm release.
type Choice struct {
	// Path is the index, archive, file or folder that the software looks for.
	Path string
	// Targets are the GPUs that the name stands for.
	Targets []target.ID
	// Family is set if the name is a family's, and the files do not tell which of those Targets were built.
	Family bool
	// ROCm is the release that the name stands for, in a [PerROCm] set.
	ROCm Version
	// Unread is set when only the names were looked at, because the GPU was not of interest.
	Unread bool
	// Bundles is the code in the files. A GPU needs code in all of them.
	Bundles []Bundle
	// Missing lists the files, or an archive's keys, that the software will ask for in vain.
	Missing []string
	// Damage says why some of the files could not be read.
	Damage string
}
