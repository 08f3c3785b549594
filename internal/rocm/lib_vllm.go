package rocm

func init() { register(&vLLM) }

// vLLM's own extensions are built for all of torch's targets, and it accepts any GPU when it runs.
// Its images add packages that are for Instinct GPUs only, and it uses Triton elsewhere: flash_attn
// (gfx90a, gfx942 and gfx950), and aiter, MoRI and DeepEP (gfx942 and gfx950).
var vLLM = Library{
	Name: "vLLM",
	Source: "vllm-project/vllm docker/Dockerfile.rocm_base, docker/Dockerfile.rocm, CMakeLists.txt and " +
		"vllm/platforms/rocm.py (5ac268497, 2026-08-07)",
	Python: &PythonPackage{
		Dir:    "vllm",
		Extras: "flash_attn flash_attn_2_cuda.* aiter aiter_meta mori deep_ep deep_ep_cpp.*",
	},
}

func init() {
	register(&flashAttention)
	register(&deepEP)
}

var flashAttention = Library{
	Name:   "FlashAttention",
	Source: "vllm-project/vllm docker/Dockerfile.rocm_base (5ac268497, 2026-08-07)",
	Python: &PythonPackage{Dir: "flash_attn", Name: "flash_attn", Modules: "flash_attn_2_cuda"},
}

var deepEP = Library{
	Name:   "DeepEP",
	Source: "vllm-project/vllm docker/Dockerfile.rocm (5ac268497, 2026-08-07)",
	Python: &PythonPackage{Dir: "deep_ep", Name: "deep_ep", Modules: "deep_ep_cpp"},
}
