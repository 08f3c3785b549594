package compat

import (
	"cmp"

	"github.com/gfxkit/gfxkit/internal/loader"
)

// Reason is a stable identifier for the cause of a verdict. Later releases can add reasons.
// If parts decide a GPU's verdict, its reason is that of the worst part.
type Reason string

// The reasons for a pass.
const (
	// ReasonHasCode means that the runtime accepts the code.
	ReasonHasCode Reason = "has_code"
	// ReasonNotNeeded means that an optional part lacks the GPU, and that the software loses nothing by it.
	ReasonNotNeeded Reason = "not_needed"
	// ReasonUsable means that the runtime offers the GPU to programs. Only [CheckMachines] gives it.
	ReasonUsable Reason = "usable"
)

// The reasons that lie in the software.
const (
	// ReasonMissingCode means that it was not built for the GPU's processor.
	ReasonMissingCode Reason = "missing_code"
	// ReasonFeatureMismatch means that it was built for the processor, but for another state of xnack or sramecc.
	ReasonFeatureMismatch Reason = "feature_mismatch"
	// ReasonBadBundle means that the runtime cannot reach the GPU's entry in an offload bundle.
	ReasonBadBundle Reason = "bad_bundle"
	// ReasonBadCodeObject means that the GPU's entry is empty, mislabeled, or not code that ROCm can run.
	ReasonBadCodeObject Reason = "bad_code_object"
	// ReasonBrokenInstall means that side files, which a library opens when it runs, are not there.
	ReasonBrokenInstall Reason = "broken_install"
	// ReasonMissingLibrary means that a library which may hold GPU code was not found.
	ReasonMissingLibrary Reason = "missing_library"
	// ReasonWrongBuild means that it is a build for NVIDIA GPUs or for the CPU.
	ReasonWrongBuild Reason = "wrong_build"
	// ReasonExecStack means that a library asks for an executable stack, which this glibc refuses.
	ReasonExecStack Reason = "execstack"
	// ReasonAllowList means that the application's own rules leave the GPU out.
	ReasonAllowList Reason = "allow_list"
	// ReasonNoGPUCode means that no AMD GPU code was found, and nothing else is known.
	ReasonNoGPUCode Reason = "no_gpu_code"
)

// The reasons that lie in the release of ROCm.
const (
	// ReasonCodeObjectVersion means that the release does not load this version of code object.
	ReasonCodeObjectVersion Reason = "code_object_version"
	// ReasonCompressedBundle means that the release does not read this version of compressed bundle.
	ReasonCompressedBundle Reason = "compressed_bundle"
	// ReasonGenericTarget means that only generic code suits the GPU, and the release does not load it there.
	ReasonGenericTarget Reason = "generic_target"
	// ReasonSPIRV means that only SPIR-V suits the GPU. The release ignores it, or compiles it at load time.
	ReasonSPIRV Reason = "spirv"
	// ReasonKpack means that the code is in kpack archives, which the release does not read.
	ReasonKpack Reason = "kpack"
	// ReasonSpaceInPath means that a binary's path has a space, which keeps the release from loading its code.
	ReasonSpaceInPath Reason = "space_in_path"
	// ReasonVersionMismatch means that the software has a file for each release, and none for this one.
	ReasonVersionMismatch Reason = "version_mismatch"
	// ReasonUnsupportedGPU means that the release does not support the GPU.
	ReasonUnsupportedGPU Reason = "unsupported_gpu"
)

// The reasons that lie in the machine.
const (
	// ReasonOtherGPU means that another GPU of the machine makes this one fail.
	ReasonOtherGPU Reason = "other_gpu"
	// ReasonBadOverride means that HSA_OVERRIDE_GFX_VERSION is malformed, or names an unsuitable processor.
	ReasonBadOverride Reason = "bad_override"
	// ReasonBadVariable means that another environment variable makes the software fail.
	ReasonBadVariable Reason = "bad_variable"
	// ReasonPCIeAtomics means that kernels make host calls, and the GPU's link has no PCIe atomics.
	ReasonPCIeAtomics Reason = "pcie_atomics"
	// ReasonPermission means that the user may not open a GPU's device file.
	ReasonPermission Reason = "permission"
	// ReasonNoDevice means that a program would see no AMD GPU.
	ReasonNoDevice Reason = "no_device"
)

// The reasons why there is no answer.
const (
	// ReasonUnreadable means that a file is corrupt, in an unknown format, or could not be opened.
	ReasonUnreadable Reason = "unreadable"
	// ReasonNotRead means that the scan skipped the code for this GPU. See [Report.Wanted].
	ReasonNotRead Reason = "not_read"
	// ReasonRunTimeCode means that the software compiles or loads its kernels when it runs.
	ReasonRunTimeCode Reason = "run_time_code"
	// ReasonLinkInput means that the file is an object or a static library, which must be linked first.
	ReasonLinkInput Reason = "link_input"
	// ReasonOpenMP means that the outcome depends on the version of the OpenMP offload library, which is not known.
	ReasonOpenMP Reason = "openmp"
	// ReasonUnknownProcessor means that the GPU's processor was not identified, or is newer than gfxkit.
	ReasonUnknownProcessor Reason = "unknown_processor"
	// ReasonUncertain means that the verdict depends on a fact that is not known, such as the release.
	ReasonUncertain Reason = "uncertain"
)

// reasons sorts the loader's reasons, which may change, into the stable ones.
// Those that sum up parts are absent: the worst part's reason is used.
var reasons = [loader.EndOfReasons]Reason{
	loader.Loads:        ReasonHasCode,
	loader.AllPartsLoad: ReasonHasCode,
	loader.NotNeeded:    ReasonNotNeeded,
	loader.Usable:       ReasonUsable,

	loader.NotBuilt:               ReasonMissingCode,
	loader.LinkInputNotBuilt:      ReasonMissingCode,
	loader.KpackMissing:           ReasonMissingCode,
	loader.KpackNotBuilt:          ReasonMissingCode,
	loader.FeatureMismatch:        ReasonFeatureMismatch,
	loader.KpackFeatureMismatch:   ReasonFeatureMismatch,
	loader.EntryPastLimit:         ReasonBadBundle,
	loader.EntryIDRejected:        ReasonBadBundle,
	loader.TableTooLong:           ReasonBadBundle,
	loader.EmptyEntry:             ReasonBadCodeObject,
	loader.NotMachineCode:         ReasonBadCodeObject,
	loader.NotLinked:              ReasonBadCodeObject,
	loader.NotForROCm:             ReasonBadCodeObject,
	loader.NoGenericVersion:       ReasonBadCodeObject,
	loader.Mislabeled:             ReasonBadCodeObject,
	loader.KernelDirMissing:       ReasonBrokenInstall,
	loader.SideFilesMissing:       ReasonBrokenInstall,
	loader.KpackIncomplete:        ReasonBrokenInstall,
	loader.LibrariesMissing:       ReasonMissingLibrary,
	loader.OptionalLibraryMissing: ReasonMissingLibrary,
	loader.OtherBuild:             ReasonWrongBuild,
	loader.WrongFrameworkBuild:    ReasonWrongBuild,
	loader.NeededLibraryMissing:   ReasonMissingLibrary,
	loader.ExecutableStack:        ReasonExecStack,
	loader.ApplicationSkipsGPU:    ReasonMissingCode,
	loader.ApplicationSkipsIGPU:   ReasonAllowList,
	loader.LibraryRefusesGPU:      ReasonAllowList,
	loader.ApplicationRefusesGPU:  ReasonAllowList,
	loader.NoGPUCode:              ReasonNoGPUCode,

	loader.CodeObjectUnsupported:   ReasonCodeObjectVersion,
	loader.CompressionUnsupported:  ReasonCompressedBundle,
	loader.GenericUnsupported:      ReasonGenericTarget,
	loader.SPIRVUnsupported:        ReasonSPIRV,
	loader.SPIRVOnly:               ReasonSPIRV,
	loader.KpackUnsupported:        ReasonKpack,
	loader.SpaceInPath:             ReasonSpaceInPath,
	loader.NoFileForRelease:        ReasonVersionMismatch,
	loader.ProcessorUnsupported:    ReasonUnsupportedGPU,
	loader.ProcessorNeverSupported: ReasonUnsupportedGPU,
	loader.DriverRefusesGPU:        ReasonNoDevice,
	loader.NoSharedAtomics:         ReasonUnsupportedGPU,

	loader.EntryTaken:                 ReasonOtherGPU,
	loader.OtherGPUNotBuilt:           ReasonOtherGPU,
	loader.KpackOtherGPU:              ReasonOtherGPU,
	loader.OtherGPUPreVega:            ReasonOtherGPU,
	loader.OtherGPUCrashesHIP:         ReasonOtherGPU,
	loader.TooManyTargets:             ReasonOtherGPU,
	loader.OverrideMalformed:          ReasonBadOverride,
	loader.OverrideUnknown:            ReasonBadOverride,
	loader.OverrideAcrossFamilies:     ReasonBadOverride,
	loader.BadDeviceList:              ReasonBadVariable,
	loader.SPIRVForced:                ReasonBadVariable,
	loader.UnbundlerRejectsCompressed: ReasonBadVariable,
	loader.UnbundlerBroken:            ReasonBadVariable,
	loader.KernelDirMisdirected:       ReasonBadVariable,
	loader.KpackDisabled:              ReasonBadVariable,
	loader.HostCallNeedsAtomics:       ReasonPCIeAtomics,
	loader.PermissionDenied:           ReasonPermission,
	loader.NoReachableGPU:             ReasonNoDevice,
	loader.AllGPUsHidden:              ReasonNoDevice,

	loader.Unreadable:             ReasonUnreadable,
	loader.CorruptEntry:           ReasonUnreadable,
	loader.NoReadableCode:         ReasonUnreadable,
	loader.CompressionUnknown:     ReasonUnreadable,
	loader.PathsUnreadable:        ReasonUnreadable,
	loader.NotRead:                ReasonNotRead,
	loader.CacheOnly:              ReasonRunTimeCode,
	loader.ApplicationCompiles:    ReasonRunTimeCode,
	loader.CompiledAtRunTime:      ReasonRunTimeCode,
	loader.LinkInput:              ReasonLinkInput,
	loader.OpenMPImage:            ReasonOpenMP,
	loader.Unverifiable:           ReasonUnknownProcessor,
	loader.ProcessorNotIdentified: ReasonUnknownProcessor,
	loader.ProcessorTooNew:        ReasonUnknownProcessor,
	loader.ReleaseNotKnown:        ReasonUncertain,
	loader.Uncertain:              ReasonUncertain,
}

func reasonOf(found *loader.Finding) Reason {
	if found.Conditional {
		return ReasonUncertain
	}
	return reasons[cmp.Or(found.Worst, found.Reason)]
}
