package rocm

import "github.com/gfxkit/gfxkit/fault"

// buildErrors returns the messages of compilers and installers, and about Python packages that lack their GPU part.
//
// Source: Debian's libLLVM 22; Kitware/CMake Modules/CMakeDetermineHIPCompiler.cmake; pytorch/pytorch
// torch/utils/cpp_extension.py; ROCm/vllm vllm/platforms. The rest are from reports.
func buildErrors() []*Error {
	return []*Error{
		{
			// Source: rocm-arch/rocm-arch#995; inode64/inode64-overlay#56.
			Text: "LLVM ERROR: inconsistency in registered CommandLine options",
			By:   "LLVM",
			Patterns: []string{
				`inconsistency in registered CommandLine options`, `Option \S+ registered more than once`,
				`LLVM ERROR: Option \S+ already exists`,
			},
			AnyProgram: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.VersionMismatch,
				Says:     "Two copies of LLVM are loaded into one process, such as ROCm's and Mesa's.",
				Remedies: []Remedy{ShareLLVM},
			}}, Likely, NoProbe},
		},
		{
			Text: "error: instruction not supported on this GPU",
			By:   "the compiler",
			Patterns: []string{
				`instruction not supported on this GPU`, `Cannot select: intrinsic %llvm\.amdgcn`,
				`__builtin_amdgcn\w+. needs target feature`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.JITCompile,
				Says: "A kernel's source uses an instruction that the target lacks, " +
					"so it was written for other GPUs.",
				Remedies: []Remedy{UseNewerRelease},
			}, gpuUnsupported, OverrideDiffers, softwareBug}, Likely, ProbeSystem},
		},
		{
			Text:      "RuntimeError: PassManager::run failed",
			By:        "Triton or LLVM",
			Patterns:  []string{`PassManager::run failed`, `illegal VGPR to SGPR copy`, `errors\.CompilationError: at`},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{compilerFails, softwareBug, gpuUnsupported}, Possible, ProbeSystem},
		},
		{
			// Source: pytorch/pytorch#160141.
			Text: "MIOpen(HIP): Warning [BuildHip] fatal error: 'rocrand/rocrand_xorwow.h' file not found",
			By:   "a compiler at run time",
			Patterns: []string{
				`[/\\]comgr-\w+[/\\].*error: .* file not found`, `MIOpen\(HIP\).*error: .* file not found`,
				`This file is for GPU offloading compilation only`, `#error .This file is for GPU`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.JITCompile,
				Says:     "Kernels could not be compiled, because a header of C++ or of a ROCm library is not found.",
				Remedies: []Remedy{InstallCXXHeaders, InstallDevelopmentFiles},
			}, badPackage}, Likely, NoProbe},
		},
		{
			// ROCm's clang takes the newest GCC that it sees, even if that has no C++ part.
			Text: "__clang_hip_runtime_wrapper.h:50:10: fatal error: 'cmath' file not found",
			By:   "the compiler",
			Patterns: []string{
				`__clang_(hip|cuda)\w+\.h.*error: .* file not found`, `cuda_wrappers/.*error: .* file not found`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{noCXXHeaders, noCXXLibrary}, Likely, NoProbe},
		},
		{
			Text: "CMake Error: Failed to find ROCm root directory.",
			By:   "a build",
			Patterns: []string{
				`Failed to find ROCm root directory`, `ROCM_HOME environment variable is not set`,
				`configuration file provided by .(hip|roc[^k]|amd_comgr|hsa-runtime|miopen|rccl)`,
				`\b(hip|roc[^k]|miopen|rccl)\w*/\w+\.h(pp)?.? file not found`,
				`\b(hip|roc[^k]|miopen|rccl)\w*/\w+\.h(pp)?: No such file`,
				`No such file or directory: .\S*(hipcc|hipconfig|rocminfo|rocm_agent_enumerator)\b`,
			},
			Unless: wasSurvived + `|/comgr-|MIOpen\(HIP\)|Could not detect|detection failed`,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.MissingLibrary,
				Says:     "ROCm's tools or development files are not installed.",
				Remedies: []Remedy{InstallDevelopmentFiles},
			}, rocmPathUnset}, Likely, ProbeSystem},
		},
		{
			Text: "ERROR: torch-2.4.0+rocm6.1-cp310-cp310-linux_x86_64.whl is not a supported wheel on this platform.",
			By:   "pip",
			Patterns: []string{
				`rocm\S+ is not a supported wheel`, `No matching distribution found for \S*rocm`,
				`satisfies the requirement \S*rocm`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.VersionMismatch,
				Says: "That ROCm package is not published for this version of Python or this system, " +
					"or not in that index.",
				Remedies: []Remedy{UseROCmTorch},
			}}, Likely, NoProbe},
		},
		{
			Text: "ModuleNotFoundError: No module named 'rocm_sdk_core'",
			By:   "Python",
			Patterns: []string{
				`^ModuleNotFoundError: No module named ._?(rocm_sdk|amdsmi|aiter|migraphx)`,
			},
			Meaning: Meaning{Status, []*Cause{{
				Kind:     fault.MissingLibrary,
				Says:     "A Python package of ROCm is not installed in this environment.",
				Remedies: []Remedy{Reinstall},
			}, badPackage, releasesMixed}, Likely, ProbeSoftware},
		},
		{
			Text: "ModuleNotFoundError: No module named 'vllm._C'",
			By:   "a Python package",
			Patterns: []string{
				`^ModuleNotFoundError: No module named .(vllm\._(rocm_)?C|flash_attn_2_cuda)`,
				`_OpNamespace. ._(rocm_)?C\w*. object has no attribute`,
				`No operator found for .?memory_efficient_attention`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{foreignBuild, badPackage, releasesMixed}, Possible, ProbeSoftware},
		},
		{
			Text: "ModuleNotFoundError: No module named 'torch._C._distributed_c10d'",
			By:   "PyTorch",
			Patterns: []string{
				`No module named .torch\._C\._distributed_c10d`, `module .torch\.distributed. has no attribute`,
			},
			Unless:    wasSurvived,
			AnyVendor: true,
			Meaning: Meaning{Status, []*Cause{{
				Kind: fault.WrongBuild,
				Says: "A package needs torch.distributed, which some builds of PyTorch leave out, " +
					"as ROCm's for Windows do.",
				Remedies: []Remedy{ReportBug},
			}, softwareBug, releasesMixed}, Possible, ProbeSoftware},
		},
	}
}

var (
	compilerFails = &Cause{
		Kind:     fault.JITCompile,
		Says:     "The compiler fails on a kernel for this GPU.",
		Remedies: []Remedy{ReportBug},
	}
	noCXXHeaders = &Cause{
		Kind:     fault.JITCompile,
		Says:     "Kernels could not be compiled, because the compiler does not find the C++ standard headers.",
		Remedies: []Remedy{InstallCXXHeaders},
	}
	noCXXLibrary = &Cause{
		Kind:     fault.MissingLibrary,
		Says:     "The newest GCC on the system lacks its C++ library.",
		Remedies: []Remedy{InstallCXXHeaders},
	}
	rocmPathUnset = &Cause{
		Kind:     fault.BadVariable,
		Says:     "ROCm is installed, and ROCM_PATH, LLVM_PATH or PATH does not lead to it.",
		Remedies: []Remedy{PointAtROCm},
	}
)
