package rocm

// Triton ships no kernels.
var _ = register(&Library{
	Name:              "Triton",
	Source:            "triton-lang/triton third_party/amd/backend/driver.py",
	ScratchPaths:      ".triton",
	CompilesAtRunTime: true,
	Python:            &PythonPackage{Dir: "triton", Serves: torch, AMDBackend: "backends/amd"},
})
