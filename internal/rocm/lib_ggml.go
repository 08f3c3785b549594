package rocm

func init() { register(&ggml) }

// ggml is the library under llama.cpp. Each of its back ends is a plugin.
var ggml = Library{
	Name: "ggml",
	Source: "measured with Debian's llama.cpp and libggml0-backend-hip (2026-12); " +
		"the other paths are this project's judgement",
	Keys:     "ggml",
	HostKeys: "ggml-base ggml-cpu* ggml-rpc ggml-blas",
	Places:   &Places{Programs: "whisper-server whisper-cli"}, // whisper.cpp has no rules of its own
	Plugins: &Plugins{
		Keys: "ggml-*",
		Files: []string{
			"*ggml-hip.*", "*ggml-cuda.*", "*ggml-vulkan.*",
			"ggml/backends*/libggml-*.so", // Debian's builds
		},
	},
}

const (
	// GGMLHIPLibrary is the file of ggml's ROCm back end on Linux.
	GGMLHIPLibrary = "libggml-hip.so"
	// ggmlVulkanDevices lists the GPUs that ggml's Vulkan back end may use.
	ggmlVulkanDevices = "GGML_VK_VISIBLE_DEVICES"
	// ggmlVulkanPackage is Debian's package of that back end.
	ggmlVulkanPackage = "libggml0-backend-vulkan"
)
