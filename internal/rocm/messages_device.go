package rocm

import "github.com/gfxkit/gfxkit/fault"

// deviceErrors returns the messages about a GPU that the runtime cannot find or open.
//
// Source: measured; ROCm/rocm-systems projects/rocminfo/rocminfo.cc and
// projects/rocr-runtime/libhsakmt/src/topology.c; torvalds/linux drivers/gpu/drm/amd/amdkfd/kfd_device.c.
func deviceErrors() []*Error {
	return []*Error{
		NoDevice,
		{
			// It has nothing to do with Tensile's files. Source: ollama/ollama#4798 and #6736.
			Text:     "rocBLAS error: Could not initialize Tensile host: No devices found",
			By:       "rocBLAS",
			Patterns: []string{`Tensile host: No devices found`},
			Meaning:  Meaning{Symptom, noGPUCauses, Possible, ProbeSystem},
			Cases:    noGPUCases,
		},
		{
			Text: "RuntimeError: Torch is not able to use GPU",
			By:   "the program",
			Patterns: []string{
				`Torch is not able to use GPU`, `No CUDA GPUs are available`, `No ROCm runtime is found`,
				`cuda\.is_available\(\)\W{0,9}(is |returns )?False`,
				`\bCUDA available\W{1,3}False`, `but CUDA is not available\. Disabling`, `No visible GPU devices`,
			},
			Unless:    `\bif |==`,
			AnyVendor: true,
			Meaning:   Meaning{Status, []*Cause{foreignTorch, noDevice, noAccess, gpusHidden}, Possible, ProbeSystem},
			Cases:     noGPUCases,
		},
		{
			Text: "ROCR: unsupported GPU",
			By:   "the HSA runtime",
			Patterns: []string{
				`ROCR: unsupported GPU`, `Unsupported HSA device gfx`, `rocdevice.* Unsupported HSA device`,
			},
			Meaning: Meaning{Symptom, []*Cause{gpuUnsupported, overrideMalformed}, Likely, ProbeSystem},
		},
		{
			// Source: vllm-project/vllm#12572 and #21522.
			Text: "invalid device ordinal",
			By:   "HIP",
			Patterns: []string{
				`invalid device ordinal`, `hipErrorInvalidDevice\b`,
				`AssertionError: Invalid device id`, `device < num_gpus.? INTERNAL ASSERT`,
				`Duplicate GPU detected : rank`,
			},
			Unless:    `hipInit|hipGetDeviceCount`,
			AnyVendor: true,
			Meaning: Meaning{Symptom, []*Cause{{
				Kind: fault.BadVariable,
				Says: "The program asks for a GPU that it cannot see. " +
					"A scheduler such as Ray or Slurm may set one list of visible devices, and the program another.",
				Remedies: []Remedy{UnsetDeviceLists, KeepRayDeviceLists},
			}, noDevice, noAccess, softwareBug}, Likely, ProbeSystem},
		},
		{
			// Source: ROCm/ROCm#1070; ROCm/TheRock#642; blender/cycles src/device/hip/device.cpp.
			Text: "hsa api call failure at: rocminfo.cc:1142",
			By:   "the HSA runtime",
			Patterns: []string{
				`hsa api call failure at`, `hsa_init failed`, `HIP hipInit: \w`, `hipInit: Returned hipError`,
				`hipGetDeviceCount: Returned hipError(I|U|NotI)`, `Failed to initialize HIP runtime`,
				`call to hipInit: \w`,
				`HSA_STATUS_ERROR_NOT_INITIALIZED`, `failed to initialize ROCm: (inv|init|unk)`,
			},
			Meaning: Meaning{
				Symptom, []*Cause{noAccess, overrideMalformed, driverFault, gpuUnsupported}, Possible, ProbeSystem,
			},
			Cases: []Case{{If: []*Sign{SignOfWSL}, Meaning: noGPUUnderWSL}},
		},
		{
			// Source: pytorch/pytorch c10/cuda/CUDAFunctions.cpp.
			Text:     "HIP initialization: Unexpected error from hipGetDeviceCount().",
			By:       "PyTorch",
			Patterns: []string{`Unexpected error from hipGetDeviceCount`, `\bhipErrorNotInitialized`},
			Meaning: Meaning{
				Symptom, []*Cause{noDevice, noAccess, gpuUnsupported, driverFault}, Possible, ProbeSystem,
			},
			Cases: noGPUCases,
		},
		{
			// Source: ROCm/rocm-systems projects/rocr-runtime/runtime/hsa-runtime/core/runtime/amd_gpu_agent.cpp.
			Text: "HSA exception: Agent creation failed.",
			By:   "the HSA runtime",
			Patterns: []string{
				`Agent creation failed`, `GPU node has an unrecognized id`, `GPU node uses a deprecated doorbell type`,
			},
			Meaning: Meaning{Symptom, []*Cause{gpuUnsupported, overrideMalformed, noAccess}, Possible, ProbeSystem},
		},
		{
			// Source: Debian's libdrm_amdgpu.
			Text:     "amdgpu_device_initialize: amdgpu_query_info(ACCEL_WORKING) failed (-13)",
			By:       "libdrm",
			Patterns: []string{`ACCEL_WORKING\) failed`, `but this driver is only compatible with 3\.x`},
			Meaning:  Meaning{Status, []*Cause{noAccess, driverNotStarted, gpuUnsupported}, Possible, ProbeSystem},
		},
		{
			Text:     "wsl/libhsakmt/src/thunk_proxy/thunk_proxy.cpp:111: Assertion failed",
			By:       "the HSA runtime for WSL",
			Patterns: []string{`wsl/libhsakmt/.*Assertion`, `No WDDM adapters found`},
			Meaning: Meaning{
				Symptom, []*Cause{driverTooOld, gpuUnsupported, otherAdapter, noDevice}, Possible, ProbeSystem,
			},
		},
		{
			// At start-up this is not about memory, and the row above comes first.
			Text:     "HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate the necessary resources.",
			By:       "the HSA runtime",
			Patterns: []string{`HSA_STATUS_ERROR_OUT_OF_RESOURCES`},
			Meaning: Meaning{
				Status, []*Cause{noAccess, overrideMalformed, driverFault, outOfMemory}, Possible, ProbeSystem,
			},
		},
		{
			Text:     "Callback: Queue aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES",
			By:       "HIP",
			Patterns: []string{`aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES`},
			Meaning:  Meaning{Symptom, []*Cause{outOfMemory, driverFault, softwareBug}, Likely, ProbeKernelLog},
		},
		{
			Text: "HSA_OVERRIDE_GFX_VERSION gfx1030 is invalid",
			By:   "the HSA runtime",
			Patterns: []string{
				`HSA_OVERRIDE_GFX_VERSION(_[0-9]+)? \S* is invalid`, `Invalid HSA_OVERRIDE_GFX_VERSION format`,
			},
			Meaning: Meaning{Root, []*Cause{overrideMalformed}, Certain, NoProbe},
		},
		{
			Text: "Unable to open /dev/kfd read-write: Permission denied",
			By:   "rocminfo or the program",
			Patterns: []string{
				`/dev/kfd( read-write)?.?: permission denied`, `permissions not set up properly.*render group`,
				`Permission denied: ./dev/kfd`,
			},
			Meaning: Meaning{Root, []*Cause{noAccess}, Certain, NoProbe},
		},
		{
			// Ollama says this of any failure to open /dev/kfd. Source: ollama/ollama gpu/amd_linux.go, at v0.3.10.
			Text:     `msg="amdgpu devices detected but permission problems block access"`,
			By:       "Ollama",
			Patterns: []string{`amdgpu devices detected but permission problems`},
			Meaning:  Meaning{Symptom, []*Cause{noAccess, noDevice}, Likely, ProbeSystem},
		},
		{
			Text:      `avc: denied { map } for path="/dev/dri/renderD128" tclass=chr_file permissive=0`,
			By:        "SELinux",
			Patterns:  []string{`avc: denied .*(/dev/(dri|kfd)|:(dri|hsa)_device_t)`},
			Unless:    `permissive=1`,
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.Permission,
				Says:     "SELinux denies the program the GPU's device files.",
				Remedies: []Remedy{AllowInSELinux},
			}}, Likely, NoProbe},
		},
		{
			Text:      "Unable to find group render: no matching entries in group file",
			By:        "Docker or Podman",
			Patterns:  []string{`Unable to find group (render|video)`},
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.Permission,
				Says: "The image has no group of that name, " +
					"so the container must be given the host's number for it.",
				Remedies: []Remedy{AddGroupsByNumber},
			}}, Likely, NoProbe},
		},
		{
			// The file's mode gives "Permission denied". This comes from the device cgroup.
			Text:     "Unable to open /dev/kfd read-write: Operation not permitted",
			By:       "rocminfo",
			Patterns: []string{`/dev/kfd( read-write)?: Operation not permitted`},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.Permission,
				Says:     "The container or the batch job may not open /dev/kfd, or the user is not in its group.",
				Remedies: []Remedy{OfferDevices, JoinGroups},
			}, noDevice}, Likely, ProbeSystem},
		},
		{
			// rocminfo adds this after any failure to open /dev/kfd.
			Text:     `user is not member of "render" group, the default DRM access group.`,
			By:       "rocminfo",
			Patterns: []string{`is not member of .\w+. group`, `/dev/dri/renderD[0-9]+.{0,20}permission denied`},
			Unless:   `member of .(docker|sudo|wheel)`,
			Meaning:  Meaning{Warning, []*Cause{noAccess}, Likely, ProbeSystem},
		},
		{
			Text: "Unable to open /dev/kfd read-write: No such file or directory",
			By:   "rocminfo or the program",
			Patterns: []string{
				`/dev/kfd( read-write)?.?: No such file`, `No such file or directory: ./dev/kfd`,
				`kfd driver not loaded`,
			},
			Unless:  `custom device|stat /dev/kfd`,
			Meaning: Meaning{Root, []*Cause{noDevice}, Certain, NoProbe},
		},
		{
			Text: `error gathering device information while adding custom device "/dev/kfd": ` +
				`no such file or directory`,
			By:       "Docker or Podman",
			Patterns: []string{`adding custom device .{1,2}/dev/(kfd|dri)`, `stat /dev/kfd: no such file`},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.NoDevice,
				Says: "The host has no /dev/kfd to pass on: amdgpu is not loaded, " +
					"or Docker runs in a virtual machine.",
				Remedies: []Remedy{RunOnLinuxHost},
			}}, Certain, NoProbe},
		},
		{
			Text: "ROCk module is NOT loaded, possibly no GPU devices",
			By:   "rocminfo or rocm-smi",
			Patterns: []string{
				`ROCk module is NOT (loaded|live)`, `amdgpu not found in modules`,
				`Unable to detect any GPU devices, check amdgpu`,
				`AMDSMI_STATUS_DRIVER_NOT_LOADED`,
			},
			Meaning: Meaning{Root, []*Cause{noDevice, driverNotStarted}, Likely, ProbeSystem},
			Cases:   []Case{{If: []*Sign{SignOfWSL}, Meaning: noGPUUnderWSL}},
		},
		{
			// Source: ROCm/ROCm#1214 and #2232.
			Text: "Unable to open /dev/kfd read-write: Cannot allocate memory",
			By:   "rocminfo",
			Patterns: []string{
				`/dev/kfd read-write: (Cannot allocate memory|Invalid argument|Bad address|Resource temp)`,
			},
			Meaning: Meaning{Symptom, []*Cause{{
				Kind:     fault.UnsupportedGPU,
				Says:     "The compute driver has accepted no GPU. This is not about memory or groups.",
				Remedies: []Remedy{UpdateDriver, UseVulkan},
			}, noAtomicsForDriver, driverFault}, Possible, ProbeKernelLog},
		},
		{
			Text:     "kfd kfd: amdgpu: skipped device 1002:67df, PCI rejects atomics",
			By:       "the kernel",
			Patterns: []string{`PCI rejects atomics`},
			Meaning:  Meaning{Root, []*Cause{noAtomicsForDriver}, Certain, NoProbe},
		},
		{
			// It can be about an old GPU beside the one that matters.
			Text: "kfd kfd: amdgpu: PITCAIRN not supported in kfd",
			By:   "the kernel or the HSA runtime",
			Patterns: []string{
				`not supported in kfd`, `kfd not supported on this ASIC`, `is not supported in libhsakmt`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.UnsupportedGPU,
				Says: "The compute driver does not support this GPU: it is too old for ROCm, " +
					"or newer than the kernel.",
				Remedies: []Remedy{UseVulkan, UpdateDriver},
			}}, Likely, NoProbe},
		},
		{
			Text: "amdgpu: Fatal error during GPU init",
			By:   "the kernel",
			Patterns: []string{
				`Fatal error during GPU init`, `amdgpu_device_ip_init failed`, `probe with driver amdgpu failed`,
				`amdgpu: probe of \S+ failed`, `device 1002:\w+ NOT added due to errors`,
				`amdgpu.*hw_init of IP block \S+ failed`, `amdgpu.*sw_init of IP block \S+ failed`,
			},
			Meaning: Meaning{Root, []*Cause{driverNotStarted}, Likely, NoProbe},
		},
		{
			// The driver also asks for files that it can do without.
			Text:     "Direct firmware load for amdgpu/gc_12_0_1_me.bin failed with error -2",
			By:       "the kernel",
			Patterns: []string{`firmware load for amdgpu/\S+ failed`, `firmware: failed to load amdgpu/`},
			Meaning:  Meaning{Warning, []*Cause{driverNotStarted}, Possible, ProbeSystem},
		},
		{
			Text: "modprobe: FATAL: Module amdgpu not found in directory /lib/modules",
			By:   "modprobe or DKMS",
			Patterns: []string{
				`Module amdgpu not found`, `could not insert .amdgpu`, `/var/lib/dkms/amdgpu/\S+make\.log`,
				`error processing package amdgpu-dkms`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.Driver,
				Says:     "The amdgpu module is not built for this kernel, or Secure Boot refuses it.",
				Remedies: []Remedy{UpdateDriver},
			}}, Likely, ProbeSystem},
		},
		{
			// Source: ROCm/clr hip_error.cpp; ollama/ollama discover/amd.go (2026-08).
			Text: "driver version is insufficient for runtime version",
			By:   "HIP or the program",
			Patterns: []string{
				`driver version is insufficient for runtime`, `hipErrorInsufficientDriver`, `AMD driver is too old`,
			},
			Meaning: Meaning{Root, []*Cause{driverTooOld, releasesMixed}, Likely, ProbeSystem},
		},
		{
			// Source: pytorch/pytorch torch/cuda/__init__.py; ray-project/ray _private/accelerators/amd_gpu.py.
			Text: "HIP_VISIBLE_DEVICES contains more devices than ROCR_VISIBLE_DEVICES",
			By:   "PyTorch, Ray or vLLM",
			Patterns: []string{
				`contains more devices than ROCR_VISIBLE_DEVICES`, `use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE`,
				`use either HIP_VISIBLE_DEVICES or CUDA_VISIBLE`, `set ROCR_VISIBLE_DEVICES when HIP/CUDA_VISIBLE`,
			},
			Meaning: Meaning{Root, []*Cause{{
				Kind: fault.BadVariable,
				Says: "The program refuses the lists of visible devices that are set. " +
					"Keep HIP_VISIBLE_DEVICES alone.",
				Remedies: []Remedy{UnsetDeviceLists},
			}, softwareBug}, Likely, NoProbe},
		},
	}
}

var (
	// Source: measured; Parsl/parsl#3858; ROCm/hip#3710; ROCm/ROCm#5871.
	noGPUCauses = []*Cause{noDevice, noAccess, gpusHidden, overrideMalformed}
	noGPUCases  = []Case{
		{If: []*Sign{SignOfForeignTorch}, Meaning: Meaning{Symptom, []*Cause{foreignTorch}, Likely, ProbeSoftware}},
		{
			If:      []*Sign{SignOfTwoLists},
			Meaning: Meaning{Symptom, []*Cause{gpusHidden, noDevice, noAccess}, Likely, ProbeSystem},
		},
		{If: []*Sign{SignOfWSL}, Meaning: Meaning{Symptom, noGPUUnderWSLCauses, Likely, ProbeSystem}},
		{
			If: []*Sign{SignOfWindows},
			Meaning: Meaning{
				Symptom, []*Cause{noDevice, gpusHidden, gpuUnsupported, driverTooOld}, Possible, ProbeSystem,
			},
		},
	}
	noGPUUnderWSL       = Meaning{Symptom, noGPUUnderWSLCauses, Likely, ProbeSystem}
	noGPUUnderWSLCauses = []*Cause{{
		Kind:     fault.NoDevice,
		Says:     "WSL has no /dev/kfd, and the HSA runtime in use cannot reach the GPU through Windows's driver.",
		Remedies: []Remedy{OfferDevices},
	}, driverTooOld, gpuUnsupported, releasesMixed}

	otherAdapter = &Cause{
		Kind: fault.OtherGPU,
		Says: "The runtime fails on a second GPU. Disable that one in Windows's Device Manager.",
	}
	noAtomicsForDriver = &Cause{
		Kind:     fault.PCIeAtomics,
		Says:     "The compute driver skips the GPU, because its PCIe link has no atomics.",
		Remedies: []Remedy{EnableAtomics, UseVulkan},
	}
	driverNotStarted = &Cause{
		Kind: fault.Driver,
		Says: "The amdgpu driver could not start the GPU. " +
			"Often the kernel or its firmware files are too old for it.",
		Remedies: []Remedy{UpdateDriver, Reboot},
	}
)

// NoDevice is HIP's error when it has no GPU.
var NoDevice = &Error{
	Text: "no ROCm-capable device is detected",
	By:   "HIP or PyTorch",
	Patterns: []string{
		`no ROCm-capable device`, `No HIP GPUs are available`, `hipErrorNoDevice`, `HIP_ERROR_NoDevice`,
		`No AMD GPUs (were )?(found|detected)`, `no AMD GPU detected in the system`,
	},
	Meaning: Meaning{Symptom, noGPUCauses, Possible, ProbeSystem},
	Cases:   noGPUCases,
}
