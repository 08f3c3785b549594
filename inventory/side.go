package inventory

import "github.com/gfxkit/gfxkit/target"

// SideKind names the library or scheme that keeps GPU code outside the binary that uses it.
type SideKind string

// The first seven kinds are the kernel directories of libraries, and have the library's name.
// Later releases of gfxkit can report other libraries.
const (
	RocBLAS     SideKind = "rocBLAS"
	HipBLASLt   SideKind = "hipBLASLt"
	HipSPARSELt SideKind = "hipSPARSELt"
	MIOpen      SideKind = "MIOpen"
	RocFFT      SideKind = "rocFFT"
	AOTriton    SideKind = "AOTriton"
	Aiter       SideKind = "aiter"

	// Kpack is a split binary: its offload bundles were moved into one kpack archive for each GPU.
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
	// Choices are the variants that the software picks from, usually one for each GPU.
	Choices []Choice
	// Absent is set when the library is there and its kernel directory is not,
	// or when Variable turns kpack off.
	Absent bool
	// Variable is the environment variable that said where to look, or not to, if one did.
	Variable string
	// Sought is the first search path of a split binary: the kpack archive that it looks for,
	// with "@GFXARCH@" for the processor. In a [PerROCm] set, it is the file that Variable names.
	// In a kernel directory with no GPU's files, it is the index that all GPUs share, if there is one.
	Sought string
	// Package is the pip requirement for the device wheel that holds a GPU's files,
	// with "@GFXARCH@" for the processor. It is "" if none is known.
	Package string
	// Installed lists the processors whose device wheel is installed.
	Installed []target.Processor
	// Version is that of the software that picks among the files, if it is known and bears on the choice.
	Version string
	// Chosen is the release that such software asks for, if that is not the runtime's own.
	Chosen Version
	// Slimmed is set if gfxkit deleted the files of some GPUs.
	Slimmed *Slimmed
}

// Choice is one variant of a part with side files:
// the files that the software would load for one GPU, or for one release of ROCm.
type Choice struct {
	// Path is the index, archive, file or directory that the software looks for.
	Path string
	// Targets are the GPUs that the name stands for.
	Targets []target.ID
	// Family is set if the name is that of a family, such as gfx11xx, and the files do not tell which
	// members were built. Targets then lists them all.
	Family bool
	// ROCm is the release that the name stands for, in a [PerROCm] set.
	ROCm Version
	// Unread is set when only the names were looked at, because the scan was not asked about this GPU.
	Unread bool
	// Bundles is the code in the files. A GPU needs code in all of them.
	Bundles []Bundle
	// Missing lists the files, or the keys of a kpack archive, that the software needs and that are not there.
	// A truncated kpack archive lacks all its keys.
	Missing []string
	// Damage is the error from reading the first file that is corrupt, truncated or unreadable, or "".
	Damage string
}
