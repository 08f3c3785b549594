package rocm

func init() { register(&jax) }

// JAX has two wheels for ROCm, which use the system's libraries. One holds XLA, in jax_plugins,
// and the other JAX's own kernels. Since 2026 both are built for generic targets.
var jax = Library{
	Name: "JAX",
	Source: "ROCm/rocm-jax jax_rocm_plugin/.bazelrc, jaxlib_ext/tools/build_gpu_kernels_wheel.py and " +
		"pjrt/tools/build_gpu_plugin_wheel.py (4006f866f, 2026-05-05)",
	Keys:   "xla_rocm_plugin",
	Python: &PythonPackage{Dir: "jax", Name: "jax", Modules: "jax_plugins jax_rocm*_plugin"},
}
