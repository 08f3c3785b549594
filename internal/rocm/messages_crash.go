package rocm

import "github.com/gfxkit/gfxkit/fault"

// crashErrors returns the messages about a GPU or a process that stopped, and the statuses that say no more.
//
// Source: ROCm/rocm-systems projects/rocr-runtime/runtime/hsa-runtime/core/runtime/runtime.cpp; ROCm/clr
// hip_error.cpp. The kernel's lines and the causes are from ROCm/ROCm#5238, #5724, #5871 and #6630.
func crashErrors() []*Error {
	return []*Error{
		{
			Text: "Memory access fault by GPU node-1",
			By:   "the HSA runtime or the kernel",
			Patterns: []string{
				`Memory access fault by GPU`, `HSA_STATUS_ERROR_MEMORY_(APERTURE_VIOLATION|FAULT)`,
				`Memory critical error by agent`, `\[gfxhub[0-9]?\] ((no-)?retry )?page fault`,
				`L2_PROTECTION_FAULT_STATUS`,
				`amdgpu.*GPU fault detected`, `aborting with status: 0x(29|2b)\b`,
			},
			Meaning: Meaning{Symptom, []*Cause{OverrideDiffers, driverFault, badAddress}, Possible, ProbeSystem},
			Cases: []Case{{
				If:      []*Sign{signOfFirmwareFault},
				Meaning: Meaning{Symptom, []*Cause{driverFault, OverrideDiffers, badAddress}, Likely, ProbeSystem},
			}},
		},
		{
			Text:      "an illegal memory access was encountered",
			By:        "HIP",
			Patterns:  []string{`illegal memory access was encountered`, `hipErrorIllegalAddress`},
			AnyVendor: true,
			Meaning:   Meaning{Symptom, []*Cause{badAddress, driverFault, OverrideDiffers}, Possible, ProbeKernelLog},
		},
		{
			// Desktop programs cause these too.
			Text: "amdgpu: MES failed to respond to msg=REMOVE_QUEUE",
			By:   "the kernel",
			Patterns: []string{
				`MES(\([0-9]\))? failed to respon`, `MES might be in unrecoverable state`, `GPU reset begin`,
				`\bring (gfx|comp|sdma|vcn|uvd|vce|jpeg|kiq|mes|page)\S* timeout`,
				`queue preemption time out`, `qcm fence wait loop timeout`,
				`amdgpu.*device lost from bus`,
				`SMU: I.m not done with your previous command`,
				`VRAM is lost due to GPU reset`, `Failed to evict process queues`, `amdgpu.*ring \S+ test failed`,
				`amdgpu: The CS has been (rejected|cancelled)`,
			},
			Meaning: Meaning{Symptom, []*Cause{gpuHang, OverrideDiffers, softwareBug}, Likely, ProbeSystem},
		},
		{
			Text:     "HW Exception by GPU node-1 (Agent handle: 0x1) reason :GPU Hang",
			By:       "the HSA runtime",
			Patterns: []string{`HW Exception by GPU`},
			Meaning:  Meaning{Symptom, []*Cause{gpuHang, OverrideDiffers, softwareBug}, Likely, ProbeKernelLog},
		},
		{
			Text: "HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception",
			By:   "HIP",
			Patterns: []string{
				`HSA_STATUS_ERROR_EXCEPTION`, `device-side assert triggered`, `Device-side assertion .* failed`,
				`has no device code compatible with HIP arch`, `aborting with status: 0x1016`,
			},
			AnyVendor: true,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.SoftwareBug,
				Says:     "A kernel stopped itself, as on an index out of range or a case that it has no code for.",
				Remedies: []Remedy{ReportBug},
			}, OverrideDiffers, notBuilt, driverFault}, Possible, ProbeSystem},
		},
		{
			Text: "unspecified launch failure",
			By:   "HIP",
			Patterns: []string{
				`unspecified launch failure`, `hipErrorLaunchFailure`, `launch timed out and was terminated`,
				`HSA_STATUS_ERROR_INVALID_PACKET_FORMAT`,
				`ErrorDeviceLost`, `GPU device instance has been suspended`, `aborting with error : HSA_STATUS_ERROR:`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{driverFault, softwareBug, OverrideDiffers}, Possible, ProbeKernelLog},
		},
		{
			Text: "HIP error: invalid configuration argument",
			By:   "HIP",
			Patterns: []string{
				`invalid configuration argument`, `too many resources requested for launch`,
				`hipErrorInvalidConfiguration`,
				`out of resource: shared memory`, `operation not permitted when stream is capturing`,
			},
			AnyProgram: true,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.SoftwareBug,
				Says:     "The program asks for a launch that this GPU does not allow.",
				Remedies: []Remedy{ReportBug},
			}}, Likely, NoProbe},
		},
		{
			// Source: pytorch/pytorch torch/cuda/__init__.py.
			Text:      "RuntimeError: Cannot re-initialize CUDA in forked subprocess.",
			By:        "PyTorch",
			Patterns:  []string{`Cannot re-initialize CUDA in forked subprocess`},
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.SoftwareBug,
				Says: "The program forks after it has used the GPU. It must start its workers with the method spawn.",
			}}, Likely, NoProbe},
		},
		{
			// HIP's log shows this status for harmless queries too. Source: ROCm/TheRock#7407; pytorch/pytorch#126015.
			Text: "HIP error: invalid argument",
			By:   "HIP",
			Patterns: []string{
				`\b(HIP|CUDA|ROCm) error: invalid argument`, `hipErrorInvalidValue`,
				`Triton Error \[HIP\]:.{0,30}invalid argument`,
			},
			Unless:    `Returned hipError`,
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{softwareBug, releasesMixed, driverFault}, Possible, ProbeRuntimeLog},
		},
		{
			Text: "ROCm error: unknown error",
			By:   "HIP",
			Patterns: []string{
				`\b(HIP|ROCm|CUDA) error: unknown error`, `\b(HIP|ROCm|CUDA) error: operation not supported`,
				`\b(HIP|ROCm|CUDA) error: initialization error`, `error: invalid resource handle`,
				`\bhipError(Unknown|InvalidHandle|InvalidResourceHandle)\b`,
				`failed to initialize CUDA: (unknown|initialization) error`,
			},
			Unless:    `Returned hipError`,
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{softwareBug, driverFault, releasesMixed}, Possible, ProbeRuntimeLog},
		},
		{
			// Source: ROCm/ROCm#5871; ROCm/pytorch#3283.
			Text:       "Exception Code: 0xC0000005",
			By:         "Windows",
			Patterns:   []string{`0xC0000005`, `exception: access violation`, `3221225477`, `1073741819`},
			AnyProgram: true,
			Meaning: Meaning{
				Status, []*Cause{softwareBug, otherGPU, driverTooOld, notBuilt}, Possible, ProbeSoftware,
			},
			Cases: []Case{{
				If: []*Sign{signOfStartUp},
				Meaning: Meaning{
					Status, []*Cause{driverTooOld, otherGPU, gpuUnsupported, softwareBug}, Possible, ProbeSystem,
				},
			}},
		},
		Segfault, Abort,
		{
			// This is how abort ends a process. LM Studio prints the status as a 64-bit float, which rounds it.
			Text:       "exit status 0xC0000409",
			By:         "Windows",
			Patterns:   []string{`0xC0000409`, `3221226505`, `1073740791`, `184467440726358[0-9]{5}`},
			AnyProgram: true,
			Meaning:    Meaning{Exit, []*Cause{notBuilt, otherGPU, outOfMemory, softwareBug}, Possible, ProbeSoftware},
		},
		{
			Text: "llama runner process has terminated: exit status 2",
			By:   "Ollama or ggml",
			Patterns: []string{
				`runner process (has terminated|no longer running)`,
				`llama-server process (has terminated|no longer running)`,
				`model runner has unexpectedly stopped`, `ggml-cuda\.cu:[0-9]+: (ROCm|CUDA) error`,
			},
			Unless:    `has terminated: error loading model`,
			AnyVendor: true,
			Meaning: Meaning{
				Exit, []*Cause{notBuilt, outOfMemory, softwareBug, driverFault}, Possible, ProbeSoftware,
			},
		},
	}
}

var (
	badAddress = &Cause{
		Kind:     fault.SoftwareBug,
		Says:     "A kernel of the program or of a library reads or writes memory that is not its own.",
		Remedies: []Remedy{ReportBug},
	}
	gpuHang = &Cause{
		Kind:     fault.Driver,
		Says:     "The GPU hung. That is usually a fault in its firmware or in the kernel driver.",
		Remedies: []Remedy{ChangeFirmware},
	}
)

// Segfault and Abort are what the shell prints when the runtime ends the process.
var (
	Segfault = &Error{
		Text: "Segmentation fault",
		By:   "the shell",
		Patterns: []string{
			`Segmentation (fault|violation)`, `\bSIGSEGV\b`, `\bsegfault at`, `code[:=]? 139\b`,
			`Speicherzugriffsfehler`, `Erreur de segmentation`, `n de segmento`,
		},
		AnyProgram: true,
		Meaning:    Meaning{Exit, []*Cause{notBuilt, otherGPU, OverrideDiffers, softwareBug}, Possible, ProbeSoftware},
	}
	Abort = &Error{
		Text:       "Aborted",
		By:         "the shell",
		Patterns:   []string{`(^|[0-9]\s|signal: |error: )Aborted($|\s\s|\s\(core)`, `\bSIGABRT\b`},
		AnyProgram: true,
		Meaning:    Meaning{Exit, []*Cause{softwareBug, notBuilt, otherGPU, gpuUnsupported}, Possible, ProbeSoftware},
	}
)

// memoryErrors returns the messages about memory that ran out.
//
// Source: pytorch/pytorch c10/cuda/CUDACachingAllocator.cpp; Debian's libggml-hip; ROCm/vllm vllm/v1/worker and
// vllm/v1/core/kv_cache_utils.py; ROCm/TheRock#1054.
func memoryErrors() []*Error {
	return []*Error{
		{
			// ggml says cudaMalloc on ROCm too.
			Text: "HIP out of memory. Tried to allocate 2.00 GiB",
			By:   "PyTorch or ggml",
			Patterns: []string{
				`(HIP|CUDA) out of memory\. Tried to allocate`, `(cuda|hip)Malloc failed: out of memory`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{outOfMemory}, Certain, NoProbe},
		},
		{
			// HIP also returns this when it cannot create a queue or map memory.
			Text: "ROCm error: out of memory",
			By:   "HIP or the program",
			Patterns: []string{
				`(ROCm|HIP|CUDA) (error|failure):? .?out of memory`, `hipErrorOutOfMemory`,
				`\btorch\.(cuda\.)?OutOfMemoryError`,
				`(failed|unable) to allocate (ROCm|CUDA)[0-9]* buffer`, `RESOURCE_EXHAUSTED: Out of memory`,
				`OOM when allocating tensor`, `System is out of GPU`, `HIP_ERROR_OutOfMemory`, `ErrorOutOfDeviceMemory`,
				`not enough GPU video memory`, `ran out of memory on your GPU`,
				`Not enough memory for command submission`,
				`ggml_vulkan: Device memory allocation of size`, `failed to allocate Vulkan[0-9]+ buffer`,
				`cudaErrorMemoryAllocation`, `Allocation on device [0-9]+ would exceed`,
				`CL_MEM_OBJECT_ALLOCATION_FAILURE`, `Triton Error \[(HIP|CUDA)\]:.{0,30}out of memory`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Root, []*Cause{outOfMemory}, Likely, NoProbe},
		},
		{
			Text:      "CUBLAS_STATUS_ALLOC_FAILED",
			By:        "hipBLAS or MIOpen",
			Patterns:  []string{`BLAS_STATUS_ALLOC_FAILED`, `rocblas_status_memory_error`, `miopenStatusAllocFailed`},
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{outOfMemory, releasesMixed, notBuilt}, Possible, ProbeSoftware},
		},
		{
			Text: "No available memory for the cache blocks.",
			By:   "vLLM",
			Patterns: []string{
				`No available memory for the cache blocks`, `less than desired GPU memory utilization`,
				`larger than the available KV cache`, `number of tokens that can be stored in KV cache`,
			},
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.OutOfMemory,
				Says:     "The GPU has too little free memory for the model and its KV cache.",
				Remedies: []Remedy{SetVLLMMemory, EnlargeIGPUMemory},
			}}, Likely, NoProbe},
		},
		{
			Text: "model requires more system memory (20 GiB) than is available (12 GiB)",
			By:   "the program or the kernel",
			Patterns: []string{
				`model requires more system memory`, `Out of memory: Killed process`,
				`DefaultCPUAllocator: (not enough|can.t)`,
				`exceeds resident system memory limit`,
				`paging file is too small`,
			},
			AnyProgram: true,
			Meaning:    Meaning{Root, []*Cause{hostOutOfMemory}, Likely, NoProbe},
		},
		{
			Text: "Killed",
			By:   "the shell or the program",
			Patterns: []string{
				`(^|[0-9]\s|signal: )Killed($|\s\s|")`, `exit(ed with)? (code|status)[:=]? 137\b`,
				`\bOOMKilled\b.?($|: true)`,
				`std::bad_alloc`, `^MemoryError\b`,
			},
			Unless:     `\b(debug|info)\b`,
			AnyProgram: true,
			Meaning:    Meaning{Exit, []*Cause{hostOutOfMemory, softwareBug}, Possible, ProbeKernelLog},
		},
		{
			// Source: ROCm/rccl src/misc/shmutils.cc.
			Text:       "Error while creating shared memory segment /dev/shm/nccl-1",
			By:         "RCCL or PyTorch",
			Patterns:   []string{`while creating shared memory segment`, `workers are out of shared memory`},
			AnyProgram: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.OutOfMemory,
				Says:     "/dev/shm is full. Docker gives a container only 64 MB of it.",
				Remedies: []Remedy{EnlargeSharedMemory},
			}}, Likely, NoProbe},
		},
	}
}

var hostOutOfMemory = &Cause{
	Kind:     fault.OutOfMemory,
	Says:     "The computer's own memory ran out, which an iGPU shares.",
	Remedies: []Remedy{FreeHostMemory},
}
