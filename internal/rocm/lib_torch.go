package rocm

var torch = &Framework{
	Name:        "torch",
	VersionFile: "torch/version.py",
	ROCmLibrary: "lib/*torch_hip.*",
	CUDALibrary: "lib/*torch_cuda.*",
	CPULibrary:  "lib/*torch_cpu.*",
	ROCmKeys:    "torch_hip c10_hip",
	CUDAKeys:    "torch_cuda c10_cuda",
	Companions:  "torch*",
	Uninstall:   []string{"torch", "torchvision", "torchaudio"},
}

func init() { register(&pyTorch) }

var pyTorch = Library{
	Name: "PyTorch",
	Source: "ROCm/TheRock docs/packaging/python_packaging.md and versioning.md; " +
		"the lists of libraries and companions are this project's judgement",
	HostKeys:     "c10 c10_hip torch_cpu torch_python shm",
	ScratchPaths: "torchinductor_*",
	Python: &PythonPackage{
		Dir:       "torch",
		Framework: torch,
		Runtime: &BundledRuntime{
			Markers:         []string{"version.py", "lib/*torch_*"},
			PreloadedDirs:   []string{"torch/lib"},
			Package:         "torch",
			SiteDirs:        []string{"torch/lib"},
			EnvironmentDirs: []string{"lib/python*/site-packages/torch/lib"},
		},
		DevicePackages: []DevicePackage{
			{Name: "amd-torch-device-" + ArchPlaceholder, Host: "torch", Dir: "torch"},
			{Name: "amd-torchvision-device-" + ArchPlaceholder, Host: "torchvision", Dir: "torchvision"},
		},
	},
}
