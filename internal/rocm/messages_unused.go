package rocm

import "github.com/gfxkit/gfxkit/fault"

// unusedErrors returns the messages of a program that goes on without the GPU. Few of them look like errors.
//
// Source: ollama/ollama gpu and discover, at v0.1.30, v0.3.10 and v0.11.0; ggml-org/llama.cpp src/llama-model.cpp
// and ggml/src; jax-ml/jax xla_bridge.py. The rest are from reports.
func unusedErrors() []*Error {
	return []*Error{
		{
			Text: "No GPU/TPU found, falling back to CPU.",
			By:   "the program",
			Patterns: []string{
				`No GPU/TPU found`, `GPU not available, falling back to CPU`,
				`\bno GPUs? (was |were )?(detected|found)\b`,
				`Num GPUs Available\W+0\b`, `^Device: cpu$`, `\bfound 0 (ROCm|CUDA) devices`,
				`No compatible GPUs found for`, `Ollama will run in CPU-only mode`, `FP16 is not supported on CPU`,
				`ggml_vulkan: No devices found`, `(_cpu_?|LayerNormKernelImpl). not implemented for .Half`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Exit, []*Cause{foreignBuild, noDevice, noAccess, gpusHidden}, Possible, ProbeSystem},
			Cases:     append([]Case{{If: []*Sign{signOfGPUFound}, Meaning: usedAfterAll.Meaning}}, noGPUCases...),
		},
		{
			Text:      "load_tensors: offloaded 0/33 layers to GPU",
			By:        "llama.cpp",
			Patterns:  []string{`offloaded 0/[0-9]+ layers to GPU`},
			AnyVendor: true,
			Meaning: Meaning{Exit, []*Cause{{
				Kind:     fault.OutOfMemory,
				Says:     "No layer fits on the GPU, or none was asked for. The option for that is -ngl.",
				Remedies: []Remedy{ReduceMemory},
			}, foreignBuild, noDevice, notBuilt}, Possible, ProbeSoftware},
			Cases: []Case{usedAfterAll},
		},
		{
			Text: `msg="insufficient VRAM to load any model layers"`,
			By:   "Ollama",
			Patterns: []string{
				`insufficient VRAM to load any model layers`, `not enough vram available, falling back to CPU`,
			},
			AnyVendor: true,
			Meaning:   Meaning{Warning, []*Cause{outOfMemory}, Likely, NoProbe},
			Cases:     []Case{usedAfterAll},
		},
		{
			Text:      `msg="Dynamic LLM libraries [cpu_avx2 cpu cpu_avx]"`,
			By:        "Ollama",
			Patterns:  []string{`Dynamic LLM libraries.{0,12}\[(cpu\w*\s*)+\]`},
			AnyVendor: true,
			Meaning:   Meaning{Warning, []*Cause{foreignBuild, badPackage}, Likely, ProbeSoftware},
		},
		{
			Text:      `msg="CPU does not have AVX or AVX2, disabling GPU support."`,
			By:        "Ollama",
			Patterns:  []string{`AVX2, disabling GPU support`, `vector extensions, GPU inference disabled`},
			AnyVendor: true,
			Meaning: Meaning{Root, []*Cause{{
				Kind:     fault.WrongBuild,
				Says:     "This Ollama uses a GPU only if the CPU has AVX. A virtual machine often hides that feature.",
				Remedies: []Remedy{UseNewerRelease},
			}}, Likely, NoProbe},
		},
		{
			Text:      `msg="filtering out device per user request"`,
			By:        "Ollama",
			Patterns:  []string{`filtering out device per user request`},
			AnyVendor: true,
			Meaning:   Meaning{Noise, ollamaSkipsOne, Likely, NoProbe},
			Cases: []Case{
				{If: []*Sign{signOfOllamaOnCPU}, Meaning: Meaning{Warning, []*Cause{gpusHidden}, Likely, ProbeSystem}},
			},
		},
		{
			Text:     `msg="failed to lookup supported GFX types, falling back to CPU mode"`,
			By:       "Ollama",
			Patterns: []string{`failed to lookup supported GFX types`},
			Meaning:  Meaning{Root, []*Cause{filesLost}, Likely, ProbeSoftware},
		},
		{
			// A loader that knows the reason prints it too, and that has its own row.
			Text: "load_backend: failed to load libggml-hip.so",
			By:   "the program",
			Patterns: []string{
				`failed to load \S*ggml-hip\.`, `Failed to load LLM engine from path.*rocm`,
				`Failed to load library \S*providers_(rocm|migraphx)`,
			},
			Meaning: Meaning{Status, []*Cause{backEndLacksLibrary, badPackage, releasesMixed}, Possible, ProbeSoftware},
			Cases:   []Case{usedAfterAll},
		},
		{
			Text:      "Cannot dlopen some GPU libraries.",
			By:        "TensorFlow",
			Patterns:  []string{`Cannot dlopen some GPU libraries`},
			AnyVendor: true,
			Meaning: Meaning{
				Status, []*Cause{backEndLacksLibrary, foreignBuild, releasesMixed}, Possible, ProbeSoftware,
			},
		},
		{
			Text: "clGetPlatformIDs failed: CL_PLATFORM_NOT_FOUND_KHR",
			By:   "OpenCL",
			Patterns: []string{
				`CL_PLATFORM_NOT_FOUND_KHR`, `clGetPlatformIDs\(-1001\)`, `clGetDeviceIDs\(-1\)`,
				`^Number of platforms\W+0$`,
			},
			AnyVendor: true,
			Meaning: Meaning{
				Status, []*Cause{backEndLacksLibrary, noAccess, noDevice, gpuUnsupported}, Possible, ProbeSystem,
			},
		},
	}
}

var (
	usedAfterAll = Case{If: []*Sign{signOfLayersOnGPU}, Meaning: Meaning{Noise, []*Cause{{
		Kind: fault.Harmless,
		Says: "One model or back end goes without the GPU, and the text shows another that uses it.",
	}}, Likely, NoProbe}}
	backEndLacksLibrary = &Cause{
		Kind:     fault.MissingLibrary,
		Says:     "The program's GPU back end needs a library of ROCm that is not found.",
		Remedies: []Remedy{InstallROCm},
	}
)
