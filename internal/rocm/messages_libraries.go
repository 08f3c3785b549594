package rocm

import "github.com/gfxkit/gfxkit/fault"

// libraryErrors returns the messages of ROCm's libraries, and of those that compile kernels at run time.
func libraryErrors() []*Error {
	return []*Error{
		rocBLASCannotRead, rocBLASNoPaths, hipBLASLtCannotRead, aiterNoFile,
		{
			// Unlike "Cannot read", a file for the target was found.
			// Source: Debian's librocblas; vladmandic/sdnext#4405.
			Text:     "rocBLAS error: Could not load TensileLibrary_lazy_" + ArchPlaceholder + ".dat",
			By:       "rocBLAS",
			Patterns: []string{`rocBLAS error: Could not load`, `Could not initialize Tensile library`},
			Meaning: Meaning{Symptom, []*Cause{{
				Kind: fault.BrokenInstall,
				Says: "rocBLAS found its index of kernels and cannot load it: the file is corrupt, " +
					"or is another release's.",
				Remedies: []Remedy{Reinstall},
			}, releasesMixed, otherGPU}, Likely, ProbeSoftware},
		},
		{
			Text: "rocBLAS error: Could not initialize Tensile host",
			By:   "rocBLAS",
			Patterns: []string{
				`Could not initialize Tensile host`, `rocBLAS error from hip error code`, `No Tensile solution`,
			},
			Meaning: Meaning{Status, []*Cause{notBuilt, filesLost, otherGPU, noDevice}, Possible, ProbeSoftware},
		},
		{
			// Source: pytorch/pytorch#138067. With "an", it is a warning.
			Text:     "RuntimeError: Attempting to use hipBLASLt on a unsupported architecture!",
			By:       "PyTorch",
			Patterns: []string{`hipBLASLt on a unsupported architecture`},
			Unless:   `Overriding`,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.AllowList,
				Says:     "This PyTorch, of late 2024, insists on hipBLASLt, and does not list the GPU for it.",
				Remedies: []Remedy{UseNewerRelease, BypassHipBLASLt},
			}, softwareBug}, Likely, NoProbe},
		},
		{
			Text:      "HIPBLAS_STATUS_INVALID_VALUE when calling `hipblasLtMatmulAlgoGetHeuristic`",
			By:        "PyTorch",
			Patterns:  []string{`when calling .?(hip|cu)blasLtMatmulAlgoGetHeuristic`},
			AnyVendor: true,
			Meaning:   Meaning{Warning, []*Cause{NoHipBLASLtKernels, filesLost, softwareBug}, Possible, ProbeSoftware},
		},
		{
			// ggml and ZLUDA say CUBLAS on AMD GPUs. Source: lmstudio-ai/lmstudio-bug-tracker#1394.
			Text: "CUBLAS_STATUS_NOT_SUPPORTED",
			By:   "hipBLAS",
			Patterns: []string{
				`BLAS_STATUS_(NOT_SUPPORTED|INTERNAL_ERROR|EXECUTION_FAILED|` +
					`NOT_INITIALIZED|INVALID_VALUE|ARCH_MISMATCH)`,
				`rocblas_status_(internal_error|arch_mismatch|not_implemented)`,
				`Tensile solution found, but exception`,

				`HIPFFT_(INTERNAL_ERROR|PARSE_ERROR|EXEC_FAILED)`, `HIP(SPARSE|SOLVER)_STATUS_INTERNAL_ERROR`,
			},
			AnyVendor: true,
			Meaning: Meaning{
				Status, []*Cause{releasesMixed, notBuilt, filesLost, softwareBug}, Possible, ProbeSoftware,
			},
		},
		{
			// The target that the compiler names is seldom the cause. Source: ROCm/MIOpen#2096; ROCm/TheRock#6258.
			Text: "MIOpen(HIP): Error [Compile] naive_conv.cpp: HIPRTC_ERROR_COMPILATION (6)",
			By:   "MIOpen or hipRTC",
			Patterns: []string{
				`HIPRTC_ERROR_COMPILATION`, `Code object build failed`,
				`errors? generated when compiling for gfx`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.JITCompile,
				Says: "Kernels could not be compiled. The compiler's first error says why; " +
					"the target is seldom the cause.",
				Remedies: []Remedy{InstallCXXHeaders, UseNewerRelease},
			}, releasesMixed, OverrideDiffers}, Likely, ProbeSystem},
			Cases: []Case{
				{If: []*Sign{signOfNoHeaders}, Meaning: Meaning{Root, []*Cause{noCXXHeaders}, Likely, NoProbe}},
			},
		},
		{
			// Source: ROCm/MIOpen#1878; ROCm/tensorflow-upstream#1419.
			Text: "Internal error while accessing SQLite database: database disk image is malformed",
			By:   "MIOpen",
			Patterns: []string{
				`Internal error while accessing SQLite database`, `open memvfs: unable to open`,
				`Cannot open database file:.*miopen`,
				`(Permission denied|Read-only file system|cannot create director).*/miopen\b`,
			},
			Meaning: Meaning{Root, []*Cause{miopenCache, {
				Kind:     fault.Permission,
				Says:     "The user may not write to MIOpen's directories.",
				Remedies: []Remedy{ResetMIOpenCache},
			}}, Likely, NoProbe},
		},
		{
			Text: "RuntimeError: miopenStatusUnknownError",
			By:   "MIOpen",
			Patterns: []string{
				`miopenStatus(UnknownError|InternalError|NotImplemented)`, `No suitable algorithm was found to execute`,
				`No invoker was registered for conv`, `miopenStatusBadParm`,
			},
			Meaning: Meaning{Status, []*Cause{{
				Kind:     fault.JITCompile,
				Says:     "MIOpen could not compile a kernel, or could not use its cache of them.",
				Remedies: []Remedy{InstallCXXHeaders, ResetMIOpenCache},
			}, filesLost, outOfMemory, softwareBug}, Possible, ProbeSoftware},
		},
		{
			// Source: ROCm/rccl src/transport/p2p.cc; ROCm/rocm-systems#2209; ROCm/vllm#390.
			Text:     "hipIpcGetMemHandle failed : invalid argument",
			By:       "RCCL",
			Patterns: []string{`hipIpcGetMemHandle failed`, `Failed to create memory for IPC`},
			Meaning:  Meaning{Root, []*Cause{legacyIPC, driverTooOld}, Likely, ProbeSystem},
		},
		{
			Text:      "NCCL error: unhandled cuda error",
			By:        "RCCL",
			Patterns:  []string{`unhandled (cuda|system) error`, `ncclUnhandledCudaError`},
			AnyVendor: true,
			Meaning: Meaning{
				Status, []*Cause{legacyIPC, notBuilt, noAtomicsForHostCall, outOfMemory}, Possible, ProbeRCCLLog,
			},
		},
		{
			// Source: triton-lang/triton python/triton/runtime/build.py and driver.py.
			Text: "RuntimeError: Failed to find C compiler. Please specify via CC environment variable.",
			By:   "Triton",
			Patterns: []string{
				`Failed to find C compiler`, `Python\.h.?:? (No such file|file not found)`,
				`hip_utils.*returned non-zero exit`,
				`No working C\+\+ compiler found`,
			},
			AnyProgram: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.JITCompile,
				Says:     "Triton compiles a module when it starts, and lacks a C compiler or Python's headers.",
				Remedies: []Remedy{InstallBuildTools},
			}}, Likely, NoProbe},
		},
		{
			Text:     "error: unsupported target: 'gfx906'",
			By:       "Triton",
			Patterns: []string{`unsupported target: .gfx`},
			Meaning: Meaning{Root, []*Cause{notOnList, {
				Kind:     fault.JITCompile,
				Says:     "This build of Triton cannot compile kernels for the GPU.",
				Remedies: []Remedy{UseNewerRelease},
			}}, Likely, NoProbe},
		},

		{
			Text:      "RuntimeError: 0 active drivers ([]). There should only be one.",
			By:        "Triton",
			Patterns:  []string{`\b0 active drivers`},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{foreignTorch, noDevice, noAccess, gpusHidden}, Possible, ProbeSystem},
		},
		{
			// Source: ROCm/xla xla/service/gpu/llvm_gpu_backend/amdgpu_backend.cc.
			Text: "INTERNAL: bitcode module not found at ./opencl.bc",
			By:   "XLA or the compiler",
			Patterns: []string{
				`bitcode module .{0,50}not found at`, `unable to find ld\.lld in PATH`,
				`cannot find ROCm device library[;.]`, `ROCm linker \S+ not found`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.JITCompile,
				Says:     "The compiler does not find ROCm's device libraries or its linker.",
				Remedies: []Remedy{InstallDevelopmentFiles},
			}, rocmPathUnset, badPackage}, Likely, ProbeSystem},
		},
		{
			// Source: ROCm/aotriton v2src; pytorch/pytorch aten/src/ATen/native/transformers/hip.
			Text: "[AOTriton] Accelerated SDPA only supports MI200/MI300X/Navi31 GPUs",
			By:   "PyTorch or flash-attn",
			Patterns: []string{
				`Accelerated SDPA only supports`, `FlashAttention only supports AMD`, `Unknown GPU architecture: gfx`,
				`One of GPU archs of .* is invalid or not supported`, `_scaled_mm is only supported on .*ROCm`,
				`quantization is currently not supported in ROCm`,
			},
			Meaning: Meaning{Root, []*Cause{notOnList, notBuilt}, Likely, ProbeSoftware},
		},
	}
}

var (
	noRocBLASKernels = &Cause{
		Kind:     fault.MissingCode,
		Says:     "rocBLAS has no kernels for this GPU.",
		Remedies: []Remedy{UseBuildWithTarget},
	}
	// NoHipBLASLtKernels is judged apart from other missing code, since the library is optional.
	NoHipBLASLtKernels = &Cause{
		Kind:     fault.MissingCode,
		Says:     "hipBLASLt has no kernels for this GPU. Most programs can do without it.",
		Remedies: []Remedy{BypassHipBLASLt},
	}
	miopenCache = &Cause{
		Kind:     fault.JITCompile,
		Says:     "MIOpen's cache of compiled kernels is corrupt, read-only, or shared between jobs.",
		Remedies: []Remedy{ResetMIOpenCache},
	}
	legacyIPC = &Cause{
		Kind:     fault.BadVariable,
		Says:     EnvLegacyIPC + " chooses a way to share memory between processes that the driver lacks.",
		Remedies: []Remedy{UnsetLegacyIPC},
	}
)

// The rows that the loader predicts. Their sources are those of their libraries.
var (
	// The file that it names is the last one tried, and the reason ("Illegal seek") is left over from another call.
	rocBLASCannotRead = &Error{
		Text: "rocBLAS error: Cannot read TensileLibrary.dat: ... for GPU arch : " + ArchPlaceholder,
		By:   "rocBLAS",
		Patterns: []string{
			`rocBLAS error: Cannot read`, `for GPU arch : gfx`, `List of available TensileLibrary Files`,
			`Cannot read .*TensileLibrary\.(dat|yaml)`,
		},
		Unless: `rocblaslt error`,
		Meaning: Meaning{
			Root, []*Cause{noRocBLASKernels, otherGPU, filesLost, overrideNotBuilt}, Likely, ProbeSoftware,
		},
	}
	rocBLASNoPaths = &Error{
		Text:     "rocBLAS warning: No paths matched *" + ArchPlaceholder + "*co",
		By:       "rocBLAS",
		Patterns: []string{`rocBLAS warning: No paths matched`},
		Meaning:  Meaning{Symptom, []*Cause{noRocBLASKernels, filesLost, otherGPU}, Likely, ProbeSoftware},
	}
	hipBLASLtCannotRead = &Error{
		Text: "rocblaslt error: Cannot read TensileLibrary_lazy_" + ArchPlaceholder + ".dat",
		By:   "hipBLASLt",
		Patterns: []string{
			`rocblaslt error: (Cannot read|Could not load)`, `hipBLASLt error: Heuristic Fetch Failed`,
			`hipModuleLoad failed: \S*Kernels\.so-000`, `hipBlasLT failed, falling back to tensile`,
		},
		Meaning: Meaning{Warning, []*Cause{NoHipBLASLtKernels, filesLost}, Likely, ProbeSoftware},
		Cases: []Case{{
			If: []*Sign{signOfTensileFallback}, Unless: []*Sign{signOfBLASFailure},
			Meaning: Meaning{Noise, []*Cause{{
				Kind: fault.Harmless,
				Says: "hipBLASLt has no kernels for this GPU, and rocBLAS uses its own instead. That can be slower.",
			}}, Likely, NoProbe},
		}},
	}
	aiterNoFile = &Error{
		Text:     "failed to open hsa/" + ArchPlaceholder + "/*.co",
		By:       "aiter",
		Patterns: []string{`failed to open \S*hsa/+gfx\S+\.co\b`},
		Meaning:  Meaning{Symptom, []*Cause{notBuilt, filesLost}, Likely, ProbeSoftware},
	}
)
