package rocm

import "github.com/gfxkit/gfxkit/fault"

// applicationErrors returns the messages of applications and frameworks.
// Without a source, a row's is that of its [Library].
func applicationErrors() []*Error {
	return []*Error{
		jaxNoSupportedDevice, blenderNoKernel,
		{
			Text: `msg="amdgpu is not supported" gpu_type=` + ArchPlaceholder,
			By:   "Ollama",
			Patterns: []string{
				`amdgpu is not supported`, `no rocblas support for gfx target`,
				`amdgpu \S+ gfx\w+ is not supported by`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.MissingCode,
				Says:     "Ollama leaves the GPU out, because its rocBLAS has no kernels for it.",
				Remedies: []Remedy{UseBuildWithTarget, UseVulkan},
			}, overrideNotBuilt}, Likely, ProbeSoftware},
			Cases: []Case{
				{If: []*Sign{signOfOllamaOnGPU}, Meaning: Meaning{Noise, ollamaSkipsOne, Likely, NoProbe}},
				{If: []*Sign{signOfEmptyList}, Meaning: Meaning{Root, []*Cause{{
					Kind:     fault.BrokenInstall,
					Says:     "Ollama's rocBLAS has kernels for no GPU at all, so its directory is missing or empty.",
					Remedies: []Remedy{Reinstall},
				}}, Likely, ProbeSoftware}},
			},
		},
		{
			Text:     `msg="dropping integrated GPU; to enable, set OLLAMA_IGPU_ENABLE=1"`,
			By:       "Ollama",
			Patterns: []string{`dropping integrated GPU`},
			Meaning: Meaning{Warning, []*Cause{{
				Kind:     fault.AllowList,
				Says:     "Ollama leaves out most iGPUs unless it is told to use them.",
				Remedies: []Remedy{EnableOllamaIGPU},
			}}, Likely, NoProbe},
			Cases: ollamaKeptAnother,
		},
		{
			Text:     `msg="unsupported Radeon iGPU detected skipping"`,
			By:       "Ollama",
			Patterns: []string{`unsupported Radeon iGPU detected`},
			Meaning:  Meaning{Noise, ollamaSkipsOne, Likely, NoProbe},
			Cases: []Case{{If: []*Sign{signOfOllamaOnCPU}, Meaning: Meaning{Warning, []*Cause{{
				Kind:     fault.AllowList,
				Says:     "This Ollama leaves out an iGPU that has less than 1 GiB of its own memory.",
				Remedies: []Remedy{EnlargeIGPUMemory, UseNewerRelease},
			}}, Likely, ProbeSoftware}}},
		},
		{
			Text:     `msg="amdgpu too old gfx803"`,
			By:       "Ollama",
			Patterns: []string{`amdgpu too old`},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.UnsupportedGPU,
				Says:     "Ollama does not use ROCm on GPUs older than Vega.",
				Remedies: []Remedy{UseVulkan},
			}, notOnList}, Likely, NoProbe},
			Cases: ollamaKeptAnother,
		},
		{
			Text:     `msg="amdgpu detected, but no compatible rocm library found."`,
			By:       "Ollama",
			Patterns: []string{`no compatible rocm library found`, `no suitable rocm found`},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.MissingLibrary,
				Says:     "Ollama does not find its ROCm libraries, which are a separate download.",
				Remedies: []Remedy{UseROCmBuild},
			}}, Likely, ProbeSoftware},
			Cases: ollamaKeptAnother,
		},
		{
			// The cause is in earlier lines of a debug log. Source: ollama/ollama#12774 and #13920.
			Text: `msg="filtering device which didn't fully initialize"`,
			By:   "Ollama",
			Patterns: []string{
				`filtering device which didn.t fully initialize`, `failure during (llama-server )?GPU discovery`,
				`GPU discovery watchdog timed out`,
			},
			AnyVendor: true,
			Meaning: Meaning{
				Status, []*Cause{notBuilt, gpuUnsupported, driverTooOld, noAccess}, Possible, ProbeSoftware,
			},
			Cases: ollamaKeptAnother,
		},
		{
			Text: `msg="inference compute" id=cpu library=cpu`,
			By:   "Ollama",
			Patterns: []string{
				`no compatible GPUs were discovered`, `inference compute.* library=cpu`,
				`no compatible amdgpu devices`,
				`all detected amdgpus are skipped`,
			},
			AnyVendor: true,
			Meaning: Meaning{Exit, []*Cause{{
				Kind:     fault.NoDevice,
				Says:     "Ollama is offered no GPU, so it runs on the CPU.",
				Remedies: []Remedy{OfferDevices},
			}, notBuilt, noAccess, foreignBuild}, Possible, ProbeSoftware},
			Cases: ollamaKeptAnother,
		},
		{
			// Source: Debian's llama.cpp, common/arg.cpp.
			Text:      "warning: no usable GPU found, --gpu-layers option will be ignored",
			By:        "llama.cpp",
			Patterns:  []string{`no usable GPU found`, `not compiled with GPU offload support`},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{foreignBuild, noDevice, noAccess, gpusHidden}, Possible, ProbeSoftware},
		},
		{
			Text:     "No compatible ROCm GPUs found on device",
			By:       "LM Studio",
			Patterns: []string{`No compatible ROCm GPUs found`, `GPU survey unsuccessful`},
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.AllowList,
				Says:     "LM Studio's ROCm runtime has its own list of GPUs, and this one is not on it.",
				Remedies: []Remedy{UseVulkan},
			}, noAccess, noDevice}, Likely, ProbeSystem},
		},
		{
			// Source: ROCm/tensorflow-upstream#2524.
			Text: "Ignoring visible gpu device (device: 0) with AMDGPU version : " + ArchPlaceholder,
			By:   "TensorFlow or XLA",
			Patterns: []string{
				`with AMDGPU (version : |ISA )gfx`, `Ignoring visible gpu device .*AMDGPU`,
				`unsupported AMDGPU version`,
			},
			Meaning: Meaning{Root, []*Cause{notOnList, gpuUnsupported}, Likely, ProbeSoftware},
		},
		{
			Text: "An AMD GPU may be present on this machine, but a ROCm-enabled jaxlib is not installed.",
			By:   "JAX",
			Patterns: []string{
				`ROCm-enabled jaxlib is not installed`, `Backend .rocm. is not in the list of known backends`,
				`ROCMExecutionProvider. is not in available provider`,
				`MIGraphXExecutionProvider. is not in available provider`,
			},
			Meaning: Meaning{Warning, []*Cause{foreignBuild, releasesMixed}, Likely, ProbeSoftware},
		},
		{
			// The text does not show that the machine is AMD's, and a build for NVIDIA is right under ZLUDA.
			Text: "RuntimeError: Found no NVIDIA driver on your system.",
			By:   "PyTorch",
			Patterns: []string{
				`Found no NVIDIA driver on your system`, `Torch not compiled with CUDA enabled`,
				`_C. has no attribute ._cuda_(setDevice|getDeviceCount)`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{foreignTorch}, Likely, ProbeSoftware},
			Cases: []Case{
				{If: []*Sign{signOfMac}, Meaning: Meaning{Root, []*Cause{{
					Kind: fault.NotAMD,
					Says: "This is a Mac, where PyTorch has neither CUDA nor ROCm.",
				}}, Likely, NoProbe}},
				{If: []*Sign{SignOfZLUDA}, Meaning: Meaning{Root, []*Cause{{
					Kind:     fault.WrongBuild,
					Says:     "ZLUDA needs PyTorch's CUDA build, and must start the program. One of the two is not so.",
					Remedies: []Remedy{UseROCmTorch},
				}, badPackage}, Likely, ProbeSoftware}},
				{If: []*Sign{signOfDirectML}, Meaning: Meaning{Root, []*Cause{{
					Kind:     fault.WrongBuild,
					Says:     "DirectML's PyTorch has no CUDA interface, and part of the program calls it.",
					Remedies: []Remedy{UseROCmTorch},
				}, softwareBug}, Likely, NoProbe}},
			},
		},
		{
			Text: "The installed version of bitsandbytes was compiled without GPU support.",
			By:   "a Python package",
			Patterns: []string{
				`bitsandbytes was compiled without GPU support`, `CUDA Setup failed despite`,
				`xFormers wasn.t buil[dt] with CUDA`,
				`CUDA_HOME environment variable is not set`,
				`package was not compiled with CUDA support`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{foreignBuild, releasesMixed}, Likely, ProbeSoftware},
		},
		{
			// A target that is named nearby has nothing to do with it. Source: ROCm/TheRock#3134.
			Text: "RuntimeError: operator torchvision::nms does not exist",
			By:   "PyTorch",
			Patterns: []string{
				`operator torchvision::nms does not exist`, `Couldn.t load custom C\+\+ ops`,
				`Could not run .torchvision::nms. with arguments`,
				`torchvision were compiled with different CUDA`,
			},
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.VersionMismatch,
				Says:     "torchvision was built for another torch than the one that is installed.",
				Remedies: []Remedy{MatchTorchPackages},
			}, foreignBuild}, Likely, ProbeSoftware},
		},
		{
			// Source: bitsandbytes-foundation/bitsandbytes#2014; Comfy-Org/desktop#1630.
			Text: "Configured ROCm binary not found at libbitsandbytes_rocm72.so",
			By:   "bitsandbytes",
			Patterns: []string{
				`ROCm binary not found at`, `Could not find the bitsandbytes ROCm binary`,
				`bitsandbytes CUDA binary at .*libbitsandbytes_(hip|rocm)`,
			},
			Meaning: Meaning{Symptom, []*Cause{{
				Kind: fault.VersionMismatch,
				Says: "bitsandbytes has a library for each release of ROCm, " +
					"and none for the one that PyTorch uses.",
				Remedies: []Remedy{MatchBitsAndBytes},
			}, foreignBuild, {
				Kind:     fault.MissingLibrary,
				Says:     "This package of bitsandbytes lacks its ROCm library.",
				Remedies: []Remedy{Reinstall},
			}, badPackage}, Likely, ProbeSoftware},
		},
		{
			// Source: vllm-project/vllm#24576.
			Text: "No platform detected, vLLM is running on UnspecifiedPlatform",
			By:   "vLLM",
			Patterns: []string{
				`vLLM is running on UnspecifiedPlatform`, `Failed to infer device type`,
				`ROCm platform is not available because`,
			},
			AnyVendor: true,
			Meaning: Meaning{Status, []*Cause{{
				Kind:     fault.MissingLibrary,
				Says:     "vLLM finds AMD GPUs through the Python package amdsmi, which is missing or does not load.",
				Remedies: []Remedy{InstallAMDSMI},
			}, foreignBuild, noDevice, noAccess}, Possible, ProbeSystem},
			Cases: []Case{{If: []*Sign{signOfVLLMPlatform}, Meaning: Meaning{Noise, []*Cause{{
				Kind: fault.Harmless,
				Says: "vLLM tries every platform in turn, and found one.",
			}}, Likely, NoProbe}}},
		},
		{
			Text:     "HIP backend requires AMD RDNA graphics card or up, but found Radeon RX 580.",
			By:       "Blender",
			Patterns: []string{`HIP backend requires (AMD|compute capability)`},
			Meaning:  Meaning{Root, []*Cause{notOnList, gpuUnsupported}, Likely, NoProbe},
		},
		{
			Text:     "Failed to load HIP kernel from 'kernel_gfx1030.fatbin' (Invalid image)",
			By:       "Blender",
			Patterns: []string{`Failed to load HIP kernel from`, `Cycles HIP: driver crashed`},
			Meaning:  Meaning{Symptom, []*Cause{codeTooNew, driverTooOld, notBuilt, otherGPU}, Possible, ProbeSoftware},
		},
	}
}

var (
	ollamaSkipsOne = []*Cause{{
		Kind: fault.Harmless,
		Says: "Ollama leaves out a GPU or a back end that it cannot use. That is normal beside one that it can.",
	}}
	ollamaKeptAnother = []Case{
		{If: []*Sign{signOfOllamaOnGPU}, Meaning: Meaning{Noise, ollamaSkipsOne, Likely, NoProbe}},
		{If: []*Sign{signOfOllamaOnVulkan}, Meaning: Meaning{Noise, []*Cause{{
			Kind: fault.Harmless,
			Says: "Ollama leaves out a GPU or a back end that it cannot use, and runs on Vulkan.",
		}}, Likely, NoProbe}},
	}
)

// The rows that the loader predicts.
var (
	jaxNoSupportedDevice = &Error{
		Text:     "no supported devices found for platform ROCM",
		By:       "JAX",
		Patterns: []string{`no supported devices found for platform ROCM`},
		Meaning:  Meaning{Symptom, []*Cause{notOnList, outOfMemory, releasesMixed}, Likely, ProbeSoftware},
	}
	blenderNoKernel = &Error{
		Text:     "HIP binary kernel for this graphics card compute capability (...) not found.",
		By:       "Blender",
		Patterns: []string{`HIP binary kernel for this graphics card`, `HIP hipcc compiler not found`},
		Meaning:  Meaning{Root, []*Cause{notBuilt, filesLost}, Likely, ProbeSoftware},
	}
)
