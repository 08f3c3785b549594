// Package filescan tells what one file is, by its bytes, and reads the facts that a
// scan needs from it. The facts are plain data, so an archive can be read in one
// pass and questioned afterwards.
package filescan

import (
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// File is what was learned from one file. It is zero for a file of no interest.
type File struct {
	// Host is set for a program, library or object for the CPU.
	Host *Host
	// Bundles is the AMD GPU code, and Loading the way in which it reaches the runtime.
	Bundles []inventory.Bundle
	Loading inventory.Loading
	Side
	// Script is set for a file of the disk that starts with #!.
	Script bool
	// Container is set for what may be an archive, package or image. Nothing else is read of it.
	Container bool
	// Err says why reading stopped. What was read before that is kept.
	Err error
}

// Host is what a CPU binary says about itself and about what it loads.
type Host struct {
	OS target.OS
	// Machine is the CPU and word size. The dynamic linker skips libraries of another.
	Machine string
	// Program is set for an executable, also a position-independent one.
	Program bool
	Soname  string
	// Needed holds DT_NEEDED, or the DLLs that a Windows binary imports.
	Needed         []string
	RPath, RunPath []string
	// DefinesHIP and NeedsHIP are the highest hip_X.Y symbol versions.
	DefinesHIP, NeedsHIP inventory.Version
	// KpackRef is the raw .rocm_kpack_ref section of a binary whose code was split off,
	// and KpackBundles the index of each bundle that it registers.
	KpackRef     []byte
	KpackBundles []int
	// DebugOnly is set for a separate debug file, whose sections have no contents.
	DebugOnly bool
	// NVIDIA is set if the binary holds code for NVIDIA's GPUs.
	NVIDIA bool
}

// The values of [Host.Machine] for the common CPUs.
const (
	machineX8664   = "x86-64"
	machineAArch64 = "aarch64"
	machineI386    = "i386"
)

// Options says which of the costly facts to read.
type Options struct {
	// Wants reports whether code for this processor is of interest. Other entries of
	// a compressed bundle are marked unread. Nil wants none.
	Wants func(target.Processor) bool
	// SkipUnwanted marks them unread in a large file's plain bundles too, unless they are for a relative of a wanted processor.
	SkipUnwanted bool
	// Kernels asks for the kernels of the wanted entries.
	Kernels bool
	// KernelsOf, if set, narrows Kernels to some of the wanted processors.
	KernelsOf func(target.Processor) bool
	// AllFiles asks for the code that only a listing needs, and without Kernels for no index.
	AllFiles bool
	// RandomAccess is set for a file on disk, where going backwards costs nothing.
	RandomAccess bool
}
