package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/target"
)

// bundleCause words the reasons that are found in a binary, and returns "" for the others.
func bundleCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.NotBuilt:
		if len(c.Targets) == 0 {
			return fmt.Sprintf("code that %s needs was built for no GPU", c.GPU.Processor)
		}
		held := slices.SortedFunc(slices.Values(c.Targets), target.ID.Compare)
		return fmt.Sprintf("code that %s needs was built only for %s", c.GPU.Processor, english.Join(held, ", "))
	case loader.FeatureMismatch, loader.KpackFeatureMismatch:
		return fmt.Sprintf("its code needs %s, but the GPU runs as %s", english.Join(c.Targets, " or "), c.GPU)
	case loader.GenericUnsupported:
		return fmt.Sprintf("has only generic code (%s) for this GPU, %s", c.Code, needsText(c))
	case loader.SPIRVUnsupported:
		return "has only SPIR-V for this GPU, " + needsText(c)
	case loader.SPIRVOnly:
		return "has only SPIR-V for this GPU, which ROCm compiles at load time; that probably works"
	case loader.SPIRVForced:
		return rocm.EnvForceSPIRV + " demands SPIR-V, and it has none that this runtime loads"
	case loader.EntryTaken:
		return fmt.Sprintf("has one %s code object, which ROCm gives to another GPU whose sramecc differs", c.Code)
	case loader.EntryPastLimit:
		return fmt.Sprintf("lists %s too late among its %d targets: ROCm reads only the first %d bytes of that list",
			c.Code, c.Total, rocm.TableLimit)
	case loader.EntryIDRejected:
		return fmt.Sprintf("has this GPU's code under the name %q, which ROCm %s does not accept", c.Name, c.Release)
	case loader.TableTooLong:
		return "has more targets in one offload bundle than this runtime can read"
	case loader.CompressionUnknown:
		return fmt.Sprintf("has compressed offload bundles of version %d, which gfxkit cannot read", c.Version)
	case loader.CompressionUnsupported:
		return fmt.Sprintf("has compressed offload bundles of version %d (CCOB v%[1]d), %s", c.Version, needsText(c))
	case loader.UnbundlerRejectsCompressed:
		return fmt.Sprintf("has compressed offload bundles, which ROCm cannot unpack while %s is set",
			rocm.EnvRuntimeUnbundler)
	case loader.UnbundlerBroken:
		return fmt.Sprintf("ROCm cannot unpack its code while %s is set", rocm.EnvRuntimeUnbundler)
	case loader.EmptyEntry:
		return fmt.Sprintf("its code object for %s is empty", c.Code)
	case loader.NotRead:
		return fmt.Sprintf("its code for %s was not read", c.Processor)
	case loader.CorruptEntry:
		return fmt.Sprintf("its code for %s cannot be read: %s", c.Code, c.ReadError)
	case loader.NotMachineCode:
		return fmt.Sprintf("its code for %s is %s, not machine code", c.Code, c.Name)
	case loader.NotLinked:
		return fmt.Sprintf("its code for %s was never linked", c.Code)
	case loader.NotForROCm:
		return fmt.Sprintf("its code for %s was built for a graphics driver, not for ROCm", c.Code)
	case loader.CodeObjectUnsupported:
		return fmt.Sprintf("uses code object v%d, %s", c.Version, needsText(c))
	case loader.NoGenericVersion:
		return fmt.Sprintf("its %s code lacks the generic version number that ROCm requires", c.Built)
	case loader.Unverifiable:
		return fmt.Sprintf("has code labelled %s, which gfxkit cannot verify", c.Code)
	case loader.Mislabeled:
		return fmt.Sprintf("its code labelled %s was really built for %s", c.Code, c.Built)
	case loader.Unreadable:
		return "cannot be read: " + c.ReadError
	case loader.NoReadableCode:
		return "has no GPU code that could be read"
	case loader.LinkInput:
		return "is an object file or static library, which cannot run by itself; check the file that it is linked into"
	case loader.LinkInputNotBuilt:
		return fmt.Sprintf("is an object file or static library without code for %s", c.GPU.Processor)
	case loader.OpenMPImage:
		if c.Version == 0 {
			return "has OpenMP offload code that is compiled for this GPU when it runs"
		}
		return fmt.Sprintf("has OpenMP offload code of code object v%d, "+
			"which only some versions of libomptarget load on ROCm %s", c.Version, c.Release)
	case loader.SpaceInPath:
		return fmt.Sprintf("has a space in its path, so ROCm %s cannot load its code", c.Release)
	case loader.OtherGPUNotBuilt:
		return fmt.Sprintf("has no code for %s, so ROCm does not load it on this GPU either", gpuText(c.OtherGPU))
	}
	return ""
}

// sideFileCause words the reasons that are found in side files, and returns "" for the others.
func sideFileCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.KernelDirMissing:
		return fmt.Sprintf("does not exist, but %s loads its kernels from it", c.Name)
	case loader.KernelDirMisdirected:
		return fmt.Sprintf("does not exist, but %s points to it", c.Name)
	case loader.SideFilesMissing:
		const listed = 8
		files := english.Count(len(c.Names), "file")
		return fmt.Sprintf("is a broken install: it lacks %s that %s needs (%s)",
			files, c.Processor, english.List(c.Names, listed))
	case loader.CacheOnly:
		return fmt.Sprintf("is only a cache: %s compiles its kernels when it runs", c.Library.Name)
	case loader.LibraryRefusesGPU:
		return fmt.Sprintf("has code for %s, but %s refuses a GPU that is not on its own list",
			c.Processor, c.Library.Name)
	case loader.NoFileForRelease:
		if c.Name != "" {
			return fmt.Sprintf("has files for ROCm %s, but looks for %q", english.List(c.Releases, 0), c.Name)
		}
		return fmt.Sprintf("has files for ROCm %s, but none for %s", english.List(c.Releases, 0), c.Release)
	case loader.ReleaseNotKnown:
		return fmt.Sprintf("has files for ROCm %s; say which you have with --rocm", english.List(c.Releases, 0))
	case loader.KpackDisabled:
		return fmt.Sprintf("keeps its code in kpack archives, which %s turns off", c.Name)
	case loader.KpackUnsupported:
		return "keeps its code in kpack archives, " + needsText(c)
	case loader.KpackMissing:
		return fmt.Sprintf("keeps its code in kpack archives, and %s is missing", pathutil.BaseName(c.Name))
	case loader.KpackNotBuilt:
		return fmt.Sprintf("has no kpack archive for %s", c.GPU.Processor)
	case loader.KpackIncomplete:
		if c.ReadError != "" {
			return "keeps its code in a kpack archive that ROCm cannot open: " + c.ReadError
		}
		const listed = 3
		return fmt.Sprintf("%s lacks %d of its %s (%s)", pathutil.BaseName(c.Name),
			len(c.Names), english.Count(c.Total, "offload bundle"), english.List(c.Names, listed))
	case loader.KpackOtherGPU:
		return "has code for this GPU, but this runtime gives every GPU the code for " + gpuText(c.OtherGPU)
	}
	return ""
}

func needsText(c *loader.Cause) string {
	if c.Needs != 0 {
		return fmt.Sprintf("which needs ROCm %s or later", c.Needs)
	}
	return fmt.Sprintf("which ROCm %s does not load", c.Release)
}
