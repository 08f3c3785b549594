package rocm

func init() { register(&rocprofiler) }

// Software runs without ROCm's profilers, rocprofiler and roctracer.
var rocprofiler = Library{
	Name:          "rocprofiler",
	Source:        "this project's judgement",
	OptionalPaths: "rocprofiler* roctracer",
}
