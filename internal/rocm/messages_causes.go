package rocm

import "github.com/gfxkit/gfxkit/fault"

// Remedy names a fix for a [Cause]. Package advice words it for a system.
type Remedy int

// Package advice has a sentence for each of these.
const (
	UseBuildWithTarget Remedy = iota
	UseNewerRelease
	UseVulkan
	HideOtherGPU
	Reinstall
	MatchReleases
	UseROCmTorch
	UseROCmBuild
	MatchTorchPackages
	MatchBitsAndBytes
	InstallLibrary
	InstallROCm
	InstallSystemLibrary
	InstallHIPSDK
	InstallAMDSMI
	InstallCXXHeaders
	InstallBuildTools
	InstallDevelopmentFiles
	PointAtROCm
	AllowExecStack
	UseSystemCXXLibrary
	ShareLLVM
	UnsetOverride
	UnsetDeviceLists
	KeepRayDeviceLists
	UnsetLegacyIPC
	EnableOllamaIGPU
	EnableExperimentalAttention
	BypassHipBLASLt
	ResetMIOpenCache
	JoinGroups
	AddGroupsByNumber
	AllowInSELinux
	EnlargeSharedMemory
	OfferDevices
	RunOnLinuxHost
	UpdateDriver
	ChangeFirmware
	Reboot
	EnableAtomics
	AvoidHostCalls
	ReduceMemory
	EnlargeIGPUMemory
	SetVLLMMemory
	FreeHostMemory
	ReportBug
	// RemedyCount is the number of remedies.
	RemedyCount
)

// The causes that several messages share. A cause of one message stands in its row.
var (
	notBuilt = &Cause{
		Kind:     fault.MissingCode,
		Says:     "The software was not built for this GPU.",
		Remedies: []Remedy{UseBuildWithTarget},
	}
	otherGPU = &Cause{
		Kind:     fault.OtherGPU,
		Says:     "The software was not built for a second GPU, usually the iGPU, and fails while it can see that one.",
		Remedies: []Remedy{HideOtherGPU},
	}
	overrideNotBuilt = &Cause{
		Kind:     fault.BadOverride,
		Says:     EnvOverride + " names a target that the software was not built for.",
		Remedies: []Remedy{UnsetOverride},
	}
	// OverrideDiffers is a cause of any unclear failure in a log that shows an override.
	OverrideDiffers = &Cause{
		Kind:     fault.BadOverride,
		Says:     EnvOverride + " makes the GPU run the code of a processor that differs from it.",
		Remedies: []Remedy{UnsetOverride},
	}
	overrideMalformed = &Cause{
		Kind: fault.BadOverride,
		Says: EnvOverride + " is empty, has quotes in it or is not a version such as 10.3.0, " +
			"which hides every GPU.",
		Remedies: []Remedy{UnsetOverride},
	}
	filesLost = &Cause{
		Kind:     fault.BrokenInstall,
		Says:     "The files that hold the GPU's code are missing or corrupt.",
		Remedies: []Remedy{Reinstall},
	}
	releasesMixed = &Cause{
		Kind:     fault.VersionMismatch,
		Says:     "Libraries from different releases of ROCm are loaded together.",
		Remedies: []Remedy{MatchReleases},
	}
	codeTooNew = &Cause{
		Kind:     fault.VersionMismatch,
		Says:     "The code was compiled by a newer ROCm than the one that loads it.",
		Remedies: []Remedy{MatchReleases},
	}
	noAccess = &Cause{
		Kind:     fault.Permission,
		Says:     "The user may not open /dev/kfd or the GPU's render node.",
		Remedies: []Remedy{JoinGroups},
	}
	noDevice = &Cause{
		Kind:     fault.NoDevice,
		Says:     "ROCm is offered no GPU: the driver is not loaded, or a container was not given the devices.",
		Remedies: []Remedy{OfferDevices},
	}
	gpusHidden = &Cause{
		Kind:     fault.BadVariable,
		Says:     "A list of visible devices hides every GPU. Two such lists apply one after the other.",
		Remedies: []Remedy{UnsetDeviceLists},
	}
	gpuUnsupported = &Cause{
		Kind:     fault.UnsupportedGPU,
		Says:     "This release of ROCm, or the driver, does not support the GPU.",
		Remedies: []Remedy{UseNewerRelease, UseVulkan},
	}
	notOnList = &Cause{
		Kind:     fault.AllowList,
		Says:     "The program has its own list of GPUs, and this one is not on it.",
		Remedies: []Remedy{UseNewerRelease},
	}
	driverFault = &Cause{
		Kind:     fault.Driver,
		Says:     "The kernel driver or the GPU's firmware has a fault.",
		Remedies: []Remedy{ChangeFirmware},
	}
	driverTooOld = &Cause{
		Kind:     fault.Driver,
		Says:     "The driver is too old for the GPU, or for this release of ROCm.",
		Remedies: []Remedy{UpdateDriver},
	}
	softwareBug = &Cause{
		Kind:     fault.SoftwareBug,
		Says:     "The program or one of its libraries has a bug.",
		Remedies: []Remedy{ReportBug},
	}
	outOfMemory = &Cause{
		Kind:     fault.OutOfMemory,
		Says:     "The GPU has too little free memory for this work.",
		Remedies: []Remedy{ReduceMemory, EnlargeIGPUMemory},
	}
	foreignBuild = &Cause{
		Kind:     fault.WrongBuild,
		Says:     "The software is a build for NVIDIA GPUs or for the CPU, which cannot use an AMD GPU.",
		Remedies: []Remedy{UseROCmBuild},
	}
	foreignTorch = &Cause{
		Kind:     fault.WrongBuild,
		Says:     "PyTorch is a build for NVIDIA GPUs or for the CPU. That is what pip takes from PyPI.",
		Remedies: []Remedy{UseROCmTorch},
	}
	// OnNVIDIA is the cause of a message of [Error.AnyVendor] on a machine with an NVIDIA GPU.
	OnNVIDIA = &Cause{
		Kind: fault.NotAMD,
		Says: "The error comes from NVIDIA's software. gfxkit's fixes are for AMD GPUs, and do not apply.",
	}
	// MaybeNVIDIA is a cause of such a message where the log does not show the vendor.
	MaybeNVIDIA = &Cause{
		Kind: fault.NotAMD,
		Says: "The GPU is NVIDIA's, so that none of this applies. The text does not show the vendor.",
	}
)
