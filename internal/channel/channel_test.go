package channel_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func gpus(names ...target.Processor) []target.Processor { return names }

func wheel(version string) inventory.Package {
	return inventory.Package{Manager: inventory.Pip, Name: "torch", Version: version}
}

func TestBest(t *testing.T) {
	type request = channel.Request
	const torch, llama, windows = rocm.PyTorch, rocm.LlamaCpp, target.Windows
	for _, c := range []struct {
		name string
		request
		// want is part of the commands, or "" for no build.
		want string
	}{
		{"no GPU is known", request{Software: torch}, "whl/rocm7.2"},
		{"none is known on Windows", request{Software: torch, OS: windows}, `"torch[device-all]==`},
		{"a common GPU", request{Software: torch, Processors: gpus("gfx1100")}, "whl/rocm7.2"},
		{"torch has it and its rocBLAS does not", request{Software: torch, Processors: gpus("gfx1103")}, "torch[device-gfx1103]"},
		{"two GPUs", request{Software: torch, Processors: gpus("gfx1100", "gfx1031")}, "[device-gfx1100,device-gfx1031]"},
		{"an old release before a nightly", request{Software: torch, Processors: gpus("gfx906")}, "whl/rocm6.3"},
		{"only a nightly has both", request{Software: torch, Processors: gpus("gfx906", "gfx1031")}, "nightly.repo.amd.com"},
		{"too old for any", request{Software: torch, Processors: gpus("gfx803")}, ""},
		{"Instinct on Windows", request{Software: torch, Processors: gpus("gfx942"), OS: windows}, ""},
		{"the same channel", request{Software: torch, Installed: wheel("2.11.0+rocm7.14.0")}, "stable.repo.amd.com"},
		{"not TheRock's", request{Software: torch, Installed: wheel("2.6.0+rocm6.2.4")}, "whl/rocm7.2"},
		{"not the one that failed", request{Software: torch, Installed: wheel("2.13.0+rocm7.2")}, "stable.repo.amd.com"},
		{"the CUDA build of that version", request{Software: torch, Installed: wheel("2.13.0")}, "whl/rocm7.2"},
		{"a newer ROCm", request{Software: torch, Oldest: 7_14}, "+rocm10.0.0"},
		{"an older ROCm", request{Software: torch, Newest: 6_04}, "+rocm6.3"},
		{
			"conda's own pip", request{Software: torch, Installed: inventory.Package{Manager: inventory.Conda, Environment: "/my env"}},
			"'/my env/bin/python' -m pip install",
		},
		{"Debian's package on Debian", request{Software: llama, Processors: gpus("gfx1010"), DebianHIP: 6_04}, "apt install llama.cpp"},
		{"but not on another suite", request{Software: llama, Processors: gpus("gfx1010"), DebianHIP: 5_07}, ""},
		{"experimental beside unstable", request{Software: rocm.RocBLAS, Processors: gpus("gfx1201"), DebianHIP: 6_04}, "librocblas5"},
		{"but not beside stable", request{Software: rocm.RocBLAS, Processors: gpus("gfx1201"), DebianHIP: 5_07}, "'rocm[libraries,"},
		{"one download for each family", request{Software: llama, Processors: gpus("gfx1031", "gfx1103")}, ""},
		{"Vulkan", request{Software: llama, Processors: gpus("gfx803"), Vulkan: true, OS: windows}, "win-vulkan-x64.zip"},
		{"no Vulkan on Instinct", request{Software: llama, Processors: gpus("gfx942"), Vulkan: true}, ""},
		{"Ollama deletes Vega's kernels", request{Software: rocm.Ollama, Processors: gpus("gfx906")}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ""
			if build := channel.Best(c.request); build != nil {
				got = strings.Join(build.Commands, "\n")
			}
			if !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheSummarySaysWhatElseIsNeeded(t *testing.T) {
	for want, request := range map[string]channel.Request{
		"do not test gfx900":        {Software: rocm.PyTorch, Processors: gpus("gfx900"), OS: target.Windows},
		"needs OLLAMA_IGPU_ENABLE":  {Software: rocm.Ollama, Processors: gpus("gfx1150")},
		"(as of 2026-08-19)":        {Software: rocm.Ollama, Processors: gpus("gfx1151")},
		"needs AMD's ROCm 7.2 on t": {Software: rocm.LlamaCpp, Processors: gpus("gfx1201")},
	} {
		if got := channel.Best(request).Summary; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachRowIsComplete(t *testing.T) {
	for _, b := range rocm.PublicBuilds() {
		name := strings.Join([]string{string(b.Software), b.Version, string(b.Channel), string(b.OS)}, " ")
		if _, err := time.Parse(time.DateOnly, b.AsOf); err != nil || b.Source == "" || b.OS == "" {
			t.Errorf("%s lacks its date, its source or its system", name)
		}
		ways := []bool{b.Wheels != nil, b.Debian != nil, b.Script != nil}
		if len(slices.DeleteFunc(ways, func(has bool) bool { return !has })) != 1 || b.Vulkan != (len(b.Targets) == 0) {
			t.Errorf("%s needs one way to install it, and either targets or Vulkan", name)
		}
		for _, p := range b.Targets {
			if hip, _ := rocm.ProcessorHistory(p); !p.Known() || (b.ROCm != 0 && hip.At(b.ROCm) != rocm.Yes) {
				t.Errorf("%s has %s, which ROCm %s does not know", name, p, b.ROCm)
			}
		}
	}
}

func TestInstallsGoesByWholeNames(t *testing.T) {
	for _, gpu := range gpus("gfx1100", "gfx1031") { // from pytorch.org, and with extras from AMD's index
		request := channel.Request{Software: rocm.PyTorch, Processors: gpus(gpu)}
		for pkg, want := range map[string]bool{"torchvision": true, "torchaudio": true, "vision": false, "whl": false} {
			if got := channel.Installs(request, pkg); got != want {
				t.Errorf("%s for %s: got %t", pkg, gpu, got)
			}
		}
	}
}
