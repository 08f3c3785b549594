package rocm

func init() { register(&miGraphX) }

// MIGraphX compiles most kernels when it runs, and the rest are in libmigraphx_device.
// Its core library links neither that nor HIP: it opens its back end by name.
// The variables that make torch avoid hipBLASLt do not reach it. It reads MIGRAPHX_SET_GEMM_PROVIDER=rocblas.
var miGraphX = Library{
	Name: "MIGraphX",
	Source: "ROCm/AMDMIGraphX src/register_target.cpp and src/targets/gpu/CMakeLists.txt (f729a52fa, 2026-05-29); " +
		"measured with Debian's migraphx-tools 7.1.1",
	Keys:    "migraphx",
	GPUKeys: "migraphx*",
	Plugins: &Plugins{
		Keys:  "migraphx_gpu",
		Files: []string{"libmigraphx_gpu.so*", "migraphx_gpu.dll"},
	},
}
