package rocm

import "github.com/gfxkit/gfxkit/fault"

// codeErrors returns the runtime's messages about GPU code that is absent or refused.
//
// Source: measured; ROCm/clr hipamd/src/hip_error.cpp, hip_fatbin.cpp, hip_global.cpp and
// rocclr/device/rocm/rocdevice.cpp.
func codeErrors() []*Error {
	return []*Error{
		InvalidDeviceFunction, InvalidKernelFile, InvalidKernelImage, NoKernelImage, NoBinaryForGPU,
		SharedObjectInit, StaticFunction, InvalidCodeObject, IllegalState,
		{
			Text: "Cannot find CO in the bundle libfoo.so for ISA: amdgcn-amd-amdhsa--" + ArchPlaceholder,
			By:   "HIP's log",
			Patterns: []string{
				`Cannot find CO in the bundle`, `No compatible code objects`,
				`Rebuild the application with option --offload-arch`,
			},
			Unless:  `hipblaslt|hipsparselt`,
			Meaning: Meaning{Symptom, noCodeCauses, Likely, ProbeSoftware},
		},
		{
			// HIP logs these for each library, even for one whose kernels are never launched.
			Text: "Missing CO for these ISAs",
			By:   "HIP's log",
			Patterns: []string{
				`Missing CO for these ISAs`, `Returned hipErrorNoBinaryForGpu : continue parsing`,
				`Cannot find CO in the bundle \S*hip(blas|sparse)lt`,
			},
			Meaning: Meaning{Warning, noCodeCauses, Possible, ProbeSoftware},
		},
		{
			// Source: ROCm/rocm-systems#9167; ROCm/TheRock#7081.
			Text:     "kpack_load_code_object failed with error: 13",
			By:       "HIP's log",
			Patterns: []string{`kpack_load_code_object failed`, `Could not (find|load) .{0,30}kpack (code )?object`},
			Meaning:  Meaning{Symptom, []*Cause{notBuilt, noDevicePackage, otherGPU}, Likely, ProbeSoftware},
		},
		{
			Text: "Cannot find Symbol with name: kernel",
			By:   "HIP",
			Patterns: []string{
				`Cannot find Symbol with name`, `error: named symbol not found`, `error: invalid device symbol`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Symptom, []*Cause{notBuilt, releasesMixed, softwareBug}, Possible, ProbeSoftware},
		},
		{
			// The code was loaded, so its target is there. Source: ROCm/ROCm#3054; ROCm/rocBLAS#1646.
			Text: "HSA_STATUS_ERROR_INVALID_ISA: The instruction set architecture is invalid",
			By:   "the HSA runtime",
			Patterns: []string{
				`HSA_STATUS_ERROR_INVALID_ISA\b`, `HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION`,
				`HSA_STATUS_ERROR_OUT_OF_REGISTERS`, `Illegal opcode in command stream`,
				`aborting with status: 0x(100f|2a)\b`,
			},
			Meaning: Meaning{Symptom, []*Cause{OverrideDiffers, softwareBug, driverFault}, Possible, ProbeSystem},
			Cases: []Case{{
				If:      []*Sign{SignOfOverride},
				Meaning: Meaning{Symptom, []*Cause{OverrideDiffers, softwareBug, driverFault}, Likely, ProbeSystem},
			}},
		},
		{
			Text:     "Pcie atomics not enabled, hostcall not supported",
			By:       "HIP's log",
			Patterns: []string{`atomics not enabled, hostcall not supported`},
			Meaning:  Meaning{Root, []*Cause{noAtomicsForHostCall}, Certain, NoProbe},
		},
		{
			Text: "clang: error: invalid target ID 'gfx1201'",
			By:   "the compiler",
			Patterns: []string{
				`invalid target ID .gfx`, `unsupported HIP gpu architecture`, `gfx\w+. is not a recognized processor`,
				`cannot find ROCm device library for gfx`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.VersionMismatch,
				Says: "The compiler does not know this target: it is older than the GPU, " +
					"or the name is misspelled.",
				Remedies: []Remedy{UseNewerRelease},
			}, gpuUnsupported}, Likely, ProbeSystem},
		},
	}
}

var (
	noCodeCauses = []*Cause{notBuilt, otherGPU, overrideNotBuilt}

	noDevicePackage = &Cause{
		Kind:     fault.BrokenInstall,
		Says:     "The package that holds this GPU's kernels is not installed, or is incomplete.",
		Remedies: []Remedy{Reinstall},
	}
	noAtomicsForHostCall = &Cause{
		Kind:     fault.PCIeAtomics,
		Says:     "A kernel uses printf, assert or another call to the host, and the GPU's link has no PCIe atomics.",
		Remedies: []Remedy{EnableAtomics, AvoidHostCalls},
	}
)

// The rows that the loader predicts.
var (
	InvalidDeviceFunction = &Error{
		Text:      "invalid device function",
		By:        "HIP",
		Patterns:  []string{`invalid device function`, `hipErrorInvalidDeviceFunction`},
		AnyVendor: true,
		Meaning:   Meaning{Symptom, noCodeCauses, Likely, ProbeSoftware},
	}
	// InvalidKernelFile has been reported with no cause found: ROCm/rocm-systems#5229.
	InvalidKernelFile = &Error{
		Text:     "invalid kernel file",
		By:       "HIP",
		Patterns: []string{`invalid kernel file`, `hipErrorInvalidKernelFile`},
		Meaning:  Meaning{Symptom, []*Cause{notBuilt, otherGPU, noDevicePackage, codeTooNew}, Possible, ProbeSoftware},
	}
	InvalidKernelImage = &Error{
		Text:      "device kernel image is invalid",
		By:        "HIP",
		Patterns:  []string{`device kernel image is invalid`, `hipErrorInvalidImage`},
		AnyVendor: true,
		Meaning:   Meaning{Symptom, []*Cause{notBuilt, otherGPU, noDevicePackage, codeTooNew}, Likely, ProbeSoftware},
	}
	NoKernelImage = &Error{
		Text:      "no kernel image is available for execution on the device",
		By:        "HIP",
		Patterns:  []string{`no kernel image is available`},
		AnyVendor: true,
		Meaning:   Meaning{Symptom, []*Cause{notBuilt, otherGPU, codeTooNew, overrideNotBuilt}, Likely, ProbeSoftware},
	}
	NoBinaryForGPU = &Error{
		Text: "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!",
		By:   "HIP",
		Patterns: []string{
			`hipErrorNoBinaryForGpu`, `find code object for all current devices`, `find binary for current devices`,
			`amdhsa--gfx\S+ - \[Not Found\]`,
		},
		Unless:  `continue parsing`,
		Meaning: Meaning{Symptom, noCodeCauses, Likely, ProbeSoftware},
	}
	// SharedObjectInit is not always a missing target: Dao-AILab/flash-attention#1652.
	SharedObjectInit = &Error{
		Text:     "shared object initialization failed",
		By:       "HIP",
		Patterns: []string{`shared object initialization failed`, `hipErrorSharedObjectInitFailed`},
		Meaning:  Meaning{Symptom, []*Cause{notBuilt, codeTooNew, otherGPU, overrideNotBuilt}, Possible, ProbeSoftware},
	}
	// StaticFunction is printed at start-up when deferred loading is off.
	StaticFunction = &Error{
		Text:     "Cannot retrieve Static function",
		By:       "HIP",
		Patterns: []string{`Cannot retrieve Static function`},
		Meaning:  Meaning{Symptom, noCodeCauses, Likely, ProbeSoftware},
	}
	// InvalidCodeObject is ROCr's error for an image that it does not load.
	InvalidCodeObject = &Error{
		Text: "HSA_STATUS_ERROR_INVALID_CODE_OBJECT: The code object is invalid",
		By:   "the HSA runtime",
		Patterns: []string{
			`HSA_STATUS_ERROR_INVALID_CODE_OBJECT`,
			`unsupported code object version`,
		},
		Meaning: Meaning{Symptom, []*Cause{codeTooNew, notBuilt, filesLost}, Possible, ProbeSoftware},
	}
	// IllegalState is the error of a launch that needs a host call. Source: ROCm/ROCm#6520; ROCm/clr#126.
	IllegalState = &Error{
		Text:      "the operation cannot be performed in the present state",
		By:        "HIP",
		Patterns:  []string{`operation cannot be performed in the present state`, `hipErrorIllegalState`},
		AnyVendor: true,
		Meaning:   Meaning{Symptom, []*Cause{noAtomicsForHostCall, softwareBug}, Likely, ProbeSystem},
	}
)
