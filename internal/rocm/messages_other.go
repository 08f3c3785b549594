package rocm

import "github.com/gfxkit/gfxkit/fault"

// nvidiaErrors returns the messages that only NVIDIA's software prints.
//
// Source: pytorch/pytorch torch/cuda/__init__.py and ollama/ollama discover (2026-08); the rest are from reports.
func nvidiaErrors() []*Error {
	return []*Error{
		{
			Text: "Failed to initialize NVML: Driver/library version mismatch",
			By:   "NVIDIA's driver or PyTorch",
			Patterns: []string{
				`Driver/library version mismatch`,
				`NVRM: (Xid|API mismatch|.*fallen off the bus|.*RmInitAdapter failed)`,
				`sm_[0-9]+ is not compatible with the current PyTorch`, `NVIDIA driver (on your system is )?too old`,
				`PTX was compiled with an unsupported toolchain`,
				`forward compatibility was attempted on non supported HW`,
				`system has unsupported display driver / cuda driver`, `nvcc fatal\s*: Unsupported gpu architecture`,
				`Failed to initialize NVML: Unknown Error`, `PyTorch no longer supports this GPU`,
				`compute capability not in compiled architectures`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{OnNVIDIA}, Certain, NoProbe},
			Cases: []Case{
				{If: []*Sign{SignOfAMD},
					Meaning: Meaning{Warning, []*Cause{OnNVIDIA, foreignBuild}, Likely, ProbeSoftware}},
			},
		},
		{
			// NVIDIA's libraries print these on any machine that lacks its driver, an AMD one too.
			Text: "CUDA driver version is insufficient for CUDA runtime version",
			By:   "NVIDIA's software",
			Patterns: []string{
				`CUDA driver version is insufficient`, `no CUDA-capable device is detected`, `CUDA_ERROR_NO_DEVICE`,
				`NVIDIA-SMI has failed because`, `could not select device driver .*gpu`,
				`nvidia-container-cli: .*error`,
				`CUDA unknown error - this may be due`, `failed call to cuInit`,
				`^pynvml\S+ NVML Shared Library Not Found`, `^FileNotFoundError.*nvidia-smi`,

				`FlashAttention only supports Ampere`, `mismatches the version that was used to compile`,
			},
			Unless:    `\b(debug|info)\b`,
			AnyVendor: true,
			Meaning:   Meaning{Symptom, []*Cause{OnNVIDIA, foreignBuild}, Likely, ProbeSystem},
			Cases: []Case{
				{If: []*Sign{SignOfZLUDA},
					Meaning: Meaning{Status, []*Cause{noDevice, releasesMixed}, Possible, ProbeSystem}},
				{
					If:      []*Sign{SignOfAMD},
					Meaning: Meaning{Status, []*Cause{foreignBuild, OnNVIDIA}, Likely, ProbeSoftware},
				},
			},
		},
		{
			// Status 999 is an unknown error of a driver that is there.
			// Source: ollama/ollama gpu/gpu_info_cudart.c, at v0.3.10.
			Text:      `error="cudart init failure: 999"`,
			By:        "Ollama",
			Patterns:  []string{`(cudart|cuda driver library) init failure: (999|80[234])\b`, `CUDA GPU is too old`},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{OnNVIDIA}, Likely, NoProbe},
			Cases:     ollamaKeptAnother,
		},
		{
			Text:      "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR",
			By:        "cuDNN",
			Patterns:  []string{`CUDNN_STATUS_[A-Z]`},
			Unless:    `warning`,
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{OnNVIDIA}, Likely, NoProbe},
			Cases: []Case{{If: []*Sign{SignOfAMD}, Meaning: Meaning{Status, []*Cause{{
				Kind: fault.WrongBuild,
				Says: "The program calls NVIDIA's cuDNN. Under ZLUDA, set torch.backends.cudnn.enabled = False.",
			}, softwareBug}, Possible, NoProbe}}},
		},
	}
}

// noiseErrors returns the messages that look like errors and are none.
func noiseErrors() []*Error {
	return []*Error{
		{
			// Source: pytorch/pytorch#132987.
			Text:     "amdgpu.ids: No such file or directory",
			By:       "libdrm",
			Patterns: []string{`amdgpu\.ids: No such file`},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "libdrm lacks its table of product names. The GPU works, under a general name.",
			}}},
		},
		{
			// Source: bitsandbytes-foundation/bitsandbytes#1969.
			Text: "Could not detect ROCm GPU architecture",
			By:   "bitsandbytes",
			Patterns: []string{
				`Could not detect ROCm (GPU architecture|warp size)`,
				`ROCm (GPU architecture|warp size) detection failed`,
			},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "bitsandbytes does not find rocminfo or hipInfo on PATH. The GPU works, " +
					"but if 4-bit models fail, add it.",
			}}},
		},
		{
			Text:     "amdgpu version file missing: /sys/module/amdgpu/version",
			By:       "Ollama",
			Patterns: []string{`amdgpu version file missing`},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "The kernel's own amdgpu driver has no version file. It works as well as AMD's.",
			}}},
		},
		{
			Text:     "amdgpu: PCIE atomic ops is not supported",
			By:       "the kernel",
			Patterns: []string{`PCIE atomic ops is not supported`},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "The GPU's link has no PCIe atomics. Only kernels that use printf or assert, and RCCL's, " +
					"need them.",
			}}},
		},
		{
			// Source: ROCm/rccl src/init.cc.
			Text: `NCCL WARN Missing "iommu=pt" from kernel command line`,
			By:   "RCCL",
			Patterns: []string{
				`Missing .{1,2}iommu=pt`, `NUMA auto balancing enabled`,
				`Missing .{1,2}HSA_FORCE_FINE_GRAIN_PCIE`,
			},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "RCCL gives this advice on every such system. " +
					"It matters only if work on several GPUs hangs or is slow.",
			}}},
		},
		{
			Text:     "Attempting to use hipBLASLt on an unsupported architecture! Overriding blas backend to hipblas",
			By:       "PyTorch",
			Patterns: []string{`hipBLASLt on an unsupported architecture`, `Overriding blas backend`},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "hipBLASLt is not used on this GPU, and rocBLAS does its work.",
			}}},
		},
		{
			Text:     "Flash Efficient attention on Current AMD GPU is still experimental.",
			By:       "PyTorch",
			Patterns: []string{`attention on Current AMD GPU is still experimental`},
			Meaning: Meaning{Causes: []*Cause{{
				Kind:     fault.Harmless,
				Says:     "PyTorch uses its plain attention on this GPU, which is slower and takes more memory.",
				Remedies: []Remedy{EnableExperimentalAttention},
			}}},
		},
		{
			Text: "Torch was not compiled with flash attention.",
			By:   "PyTorch",
			Patterns: []string{
				`not compiled with (flash|memory efficient) attention`,
				`expandable_segments not supported on this platform`,
				`Can.t initialize amdsmi`,
			},
			AnyVendor: true,
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "PyTorch does without an optional feature.",
			}}},
		},
		{
			Text:      "Failed to import from amdsmi with ModuleNotFoundError",
			By:        "vLLM",
			Patterns:  []string{`Failed to import from amdsmi`, `via amdsmi, falling back`},
			AnyVendor: true,
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "vLLM lacks the Python package amdsmi. That matters only if it then finds no platform.",
			}}},
		},
		{
			Text: "MIOpen(HIP): Warning [SQLiteBase] Missing system database file: " +
				"gfx1030_40.kdb Performance may degrade.",
			By: "MIOpen",
			Patterns: []string{
				`(Missing|Unable to read) system database file`, `MIOpen.*Warning \[(IsEnoughWorkspace|ParseAndLoadDb)`,
			},
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "MIOpen has no ready choice of kernels for this GPU, so it searches and compiles. " +
					"The first run is slow.",
			}}},
		},
		{
			Text: "libhsa-amd-aqlprofile64.so: cannot open shared object file",
			By:   "ROCm",
			Patterns: []string{
				`aqlprofile64\.so[.0-9]*.? (cannot open|failed|not)`, `aqlprofile64\.so[.0-9]*: cannot open`,
				`rocSHMEM Could not open libnuma`, `lib[nr]ccl-net\.so`,
			},
			AnyVendor: true,
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "An optional library is absent, and ROCm goes on without it.",
			}}},
		},
		{
			Text: "Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN",
			By:   "TensorFlow",
			Patterns: []string{
				`Unable to register (cu|roc|hip|MIOpen)\w* factory`, `NUMA node read from SysFS had negative value`,
			},
			AnyVendor: true,
			Meaning: Meaning{Causes: []*Cause{{
				Kind: fault.Harmless,
				Says: "TensorFlow prints this at start-up on machines that work.",
			}}},
		},
	}
}
