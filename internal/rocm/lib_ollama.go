package rocm

func init() { register(&ollama) }

// Ollama opens ggml's back ends from lib/ollama, which lies beside the program or beside its directory.
var ollama = Library{
	Name:   "Ollama",
	Source: "this project's judgement; the paths have not been compared with a real download",
	Keys:   "ollama ollama.exe",
	Plugins: &Plugins{
		Files: []string{
			"../lib/ollama/*ggml-hip.*", "../lib/ollama/rocm*/*ggml-hip.*",
			"lib/ollama/*ggml-hip.*", "lib/ollama/rocm*/*ggml-hip.*",
		},
		LibraryDirs: []string{"../lib/ollama", "../lib/ollama/rocm*", "lib/ollama", "lib/ollama/rocm*"},
	},
}
