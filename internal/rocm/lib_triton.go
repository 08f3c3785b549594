package rocm

func init() { register(&triton) }

// Triton ships no kernels.
var triton = Library{
	Name:              "Triton",
	Source:            "triton-lang/triton third_party/amd/backend/driver.py",
	ScratchPaths:      ".triton",
	CompilesAtRunTime: true,
	Python:            &PythonPackage{Dir: "triton", Serves: torch, AMDBackend: "backends/amd"},
}
