package rocm

import "github.com/gfxkit/gfxkit/target"

// torchSource is where torch's build files were read.
const torchSource = "pytorch/pytorch as imported by bouclem/pytorch-but-rocm (c94e161, 2026-06-27)"

// TorchPackage is the name of PyTorch's Python package.
const TorchPackage = "torch"

const (
	// TorchLibraryDir is where PyTorch keeps its libraries, below site-packages.
	TorchLibraryDir = "torch/lib"
	// TorchHIPLibrary is the file that holds PyTorch's own GPU code on Linux.
	TorchHIPLibrary = "libtorch_hip.so"
)

var torch = &Framework{
	Name:        TorchPackage,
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
	Source: torchSource + ", aten/src/ATen/CMakeLists.txt and cmake/Dependencies.cmake; " +
		"pytorch/pytorch .ci/manywheel/build_rocm.sh (fea8b5a03); " +
		"ROCm/TheRock docs/packaging/python_packaging.md and versioning.md; " +
		"the lists of libraries and companions are this project's judgement",
	HostKeys:     "c10 c10_hip torch_cpu torch_python shm caffe2_nvrtc",
	ScratchPaths: "torchinductor_*",
	Partial: &PartialBuild{
		Keys: "torch_hip",
		// torch's own lists have the first set. The second is what Composable Kernel can be built for.
		Sets:     [][]target.Processor{{"gfx942", "gfx950"}, instinct},
		Contents: "FP8 matrix products and Composable Kernel's attention",
	},
	Python: &PythonPackage{
		Dir:       "torch",
		Framework: torch,
		Runtime: &BundledRuntime{
			Markers:         []string{"version.py", "lib/*torch_*"},
			PreloadedDirs:   []string{TorchLibraryDir},
			Package:         "torch",
			SiteDirs:        []string{TorchLibraryDir},
			EnvironmentDirs: []string{"lib/python*/site-packages/torch/lib"},
		},
		DevicePackages: []DevicePackage{
			{Name: "amd-torch-device-" + ArchPlaceholder, Host: "torch", Dir: "torch"},
			{Name: "amd-torchvision-device-" + ArchPlaceholder, Host: "torchvision", Dir: "torchvision"},
		},
	},
}
