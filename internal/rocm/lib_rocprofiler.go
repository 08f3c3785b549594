package rocm

// Software runs without ROCm's profilers, rocprofiler and roctracer.
var _ = register(&Library{
	Name:          "rocprofiler",
	Source:        "this project's judgement",
	OptionalPaths: "rocprofiler* roctracer",
})
