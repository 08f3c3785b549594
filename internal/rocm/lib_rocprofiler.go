package rocm

func init() { register(&rocprofiler) }

// Software runs without ROCm's profilers, rocprofiler and roctracer.
var rocprofiler = Library{
	Name:          "rocprofiler",
	Source:        "this project's judgement; the install rules of rocprofiler-compute, formerly Omniperf",
	OptionalPaths: "rocprofiler* roctracer omniperf*",
	// Benchmarks for Instinct GPUs, with one copy for each distribution and major release.
	SelfTestPaths: "roofline-*-rocm*",
}
