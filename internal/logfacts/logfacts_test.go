package logfacts

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

func read(text string) *Facts {
	var c Collector
	for line := range strings.SplitSeq(pasted.Clean(text), "\n") {
		c.Add(line)
	}
	return c.Facts()
}

// summary returns each fact as text, by a short name.
func summary(f *Facts) map[string]string {
	facts := map[string]string{
		"gpus": english.Join(f.Processors(), " "), "failed": fmt.Sprint(f.Failed), "os": string(f.Machine.OS),
		"rocm": english.Join(f.ROCm, " "), "hip": f.HIP.String(), "torch": f.Torch, "build": string(f.Build),
		"listed":  fmt.Sprint(f.Listed, f.IsOrdered),
		"program": f.Program, "library": f.Library, "environment": f.Environment, "ignored": f.IgnoredOverride,
	}
	for _, name := range slices.Sorted(maps.Keys(f.Machine.Env)) {
		facts["env"] += name + "=" + f.Machine.Env[name] + ";"
	}
	for _, held := range f.Held {
		facts["held"] += fmt.Sprintf("%s%v", held.By, held.Targets)
	}
	for _, lack := range f.Lacks {
		facts["lacks"] += fmt.Sprintf("%s[%s]", lack.By, lack.Target)
	}
	return facts
}

const rocBLASList = `rocBLAS error: Cannot read /opt/rocm-6.2.1/lib/rocblas/library/TensileLibrary.dat: ` +
	`Illegal seek for GPU arch : gfx1031
 List of available TensileLibrary Files :
"/opt/rocm-6.2.1/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat"
"/opt/rocm-6.2.1/lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat"
`

type want = map[string]string

var cases = []struct {
	name, text string
	want       want
}{
	{"rocBLAS", rocBLASList, want{
		"gpus": "gfx1031", "held": "rocBLAS[gfx1030 gfx90a]", "lacks": "rocBLAS[gfx1031]", "rocm": "6.2",
		"library": "/opt/rocm-6.2.1/lib/rocblas/library", "os": "linux",
	}},
	{"rocBLAS without line breaks", strings.ReplaceAll(rocBLASList, "\n", " "), want{
		"gpus": "gfx1031", "held": "rocBLAS[gfx1030 gfx90a]",
	}},
	{
		"rocBLAS on Windows",
		`rocBLAS error: Cannot read D:\my tools\bin\/rocblas/library/TensileLibrary.dat: no for GPU arch : gfx1032`,
		want{"gpus": "gfx1032", "os": "windows", "library": `D:\my tools\bin\rocblas\library`, "held": ""},
	},
	{
		"rocBLAS 5.2", "rocBLAS warning: No paths matched /x/lib/*gfx1031*co. Make sure",
		want{"gpus": "gfx1031", "lacks": "rocBLAS[gfx1031]", "library": "/x/lib"},
	},
	{
		"an index that is there", "rocBLAS error: Could not load /x/TensileLibrary_lazy_gfx1100.dat",
		want{"gpus": "gfx1100", "lacks": "", "held": ""},
	},
	{
		"hipBLASLt", `rocblaslt error: Cannot read "TensileLibrary_lazy_gfx906.dat": No such file`,
		want{"gpus": "gfx906", "lacks": "hipBLASLt[gfx906]", "held": ""},
	},
	{"HIP 5", `:1:hip_code_object.cpp :460 : 1 us:   Devices:
:1:hip_code_object.cpp :463 : 1 us:     amdgcn-amd-amdhsa--gfx1030 - [Found]
:1:hip_code_object.cpp :463 : 1 us:     amdgcn-amd-amdhsa--gfx90c:xnack- - [Not Found]
:1:hip_code_object.cpp :467 : 1 us:   Bundled Code Objects:
:1:hip_code_object.cpp : hipv4-amdgcn-amd-amdhsa--gfx1030 - [code object targetID is amdgcn-amd-amdhsa--gfx1030]
:1:hip_code_object.cpp : hipv4-amdgcn-amd-amdhsa--gfx803 - [code object targetID is amdgcn-amd-amdhsa--gfx803]`,
		want{"gpus": "gfx1030 gfx90c", "held": "binary[gfx1030 gfx803]", "lacks": "binary[gfx90c:xnack-]"}},
	{
		"HIP 6.4", ":1:hip_fatbin.cpp :564 : 1 us:  No compatible code objects found for: gfx1036, value of HIP_FORCE",
		want{"gpus": "gfx1036", "lacks": "binary[gfx1036]"},
	},
	{
		"Ollama 0.1", `msg="amdgpu [0] gfx1032 is not supported by /tmp/ollama1/rocm [gfx1030 gfx900]"`,
		want{"gpus": "gfx1032", "held": "Ollama[gfx1030 gfx900]", "library": "/tmp/ollama1/rocm"},
	},
	{
		"Ollama 0.11", `source=amd_linux.go:378 msg="amdgpu is not supported (supported types:[gfx1030 gfx900])" ` +
			`gpu_type=gfx1031 gpu=0 library=/usr/lib/ollama/rocm`,
		want{"gpus": "gfx1031", "held": "Ollama[gfx1030 gfx900]", "lacks": "Ollama[gfx1031]", "program": "Ollama"},
	},
	{
		"Ollama 0.30", `msg="dropping ROCm device — no rocblas support for gfx target" device=ROCm0 ` +
			`gfx_target=gfx1103 supported="[gfx1100 gfx1102]" hint="set HSA_OVERRIDE_GFX_VERSION to map to one"`,
		want{"gpus": "gfx1103", "held": "Ollama[gfx1100 gfx1102]", "env": ""},
	},
	{
		"TensorFlow's lost comma",
		"with AMDGPU version : gfx1100. The supported AMDGPU versions are gfx1030gfx1100, gfx900.",
		want{"gpus": "gfx1100", "held": "TensorFlow[gfx900]"},
	},
	{"torch's list", "['gfx900', 'gfx906', 'gfx90a:xnack-']", want{
		"gpus": "", "held": "PyTorch[gfx900 gfx906 gfx90a:xnack-]",
	}},
	{"torch's list of one", "arch list: ['gfx1151']", want{"gpus": "", "held": "PyTorch[gfx1151]"}},
	{"another list", "allowed: ['gfx90a', 'gfx942', 'gfx950']", want{"gpus": "", "held": ""}},
	{"a build", `cmake -DAMDGPU_TARGETS="gfx1030;gfx1100" ..`, want{
		"gpus": "", "held": "build command[gfx1030 gfx1100]",
	}},
	{"a compiler's target", "clang: error: invalid target ID 'gfx1100'\nwhen compiling for gfx1100.", want{
		"gpus": "",
	}},
	{"a product in a sentence", "this happens on my Radeon RX 6700 XT", want{"gpus": "gfx1031", "listed": "0 false"}},
	{"hipRTC's target", "MIOpen(HIP): Error\n1 error generated when compiling for gfx900.", want{"gpus": "gfx900"}},
	{"the failed GPU", `  Device 0: , gfx1100 (0x1100), VMM: no, Wave Size: 32
  Device 1: , gfx1036 (0x1036), VMM: no, Wave Size: 32
  current device: 1, in function f at ggml-cuda.cu:1`, want{
		"gpus": "gfx1100 gfx1036", "failed": "1", "listed": "2 true", "program": "llama.cpp",
	}},

	{"export", `export HSA_OVERRIDE_GFX_VERSION="10.3.0"`, want{"env": "HSA_OVERRIDE_GFX_VERSION=10.3.0;"}},
	{
		"Ollama's settings",
		`server config env="map[HIP_VISIBLE_DEVICES: HSA_OVERRIDE_GFX_VERSION:11.0.0 ROCR_VISIBLE_DEVICES: X:1]"`,
		want{"env": "HSA_OVERRIDE_GFX_VERSION=11.0.0;"},
	},
	{"a hint", "You can try setting HSA_OVERRIDE_GFX_VERSION=10.3.0 first", want{"env": ""}},
	{
		"an override hides the hardware", "HSA_OVERRIDE_GFX_VERSION=10.3.1 ./a\n" + rocBLASList,
		want{"gpus": "", "env": "HSA_OVERRIDE_GFX_VERSION=10.3.1;"},
	},
	{
		"an override that had no effect", "export HSA_OVERRIDE_GFX_VERSION=10.3.0\n" + rocBLASList,
		want{"gpus": "gfx1031", "env": "", "ignored": "10.3.0"},
	},

	{"pip's list", "torchaudio 2.4.0+rocm6.1\ntorch   2.4.1+rocm6.0", want{
		"torch": "2.4.1+rocm6.0", "rocm": "6.1 6.0",
	}},
	{"CUDA's torch", "PyTorch version: 2.5.1+cu124", want{"torch": "2.5.1+cu124", "build": "nvidia"}},
	{"torch under ZLUDA", "pytorch version: 2.6.0+cu118\nDevice: cuda:0 X [ZLUDA]", want{
		"build": "", "program": "ZLUDA",
	}},
	{"file names", `/x/libMIOpen.so.1.0.60201 C:\x\amd_comgr0713.dll`, want{"rocm": "6.2 7.13"}},
	{"the kernel module's version", "ROCm version: 6.12.12\nROCm version: (7, 10)\nROCm version: 4.5", want{
		"rocm": "7.10 4.5",
	}},
	{"HIP's version", "HIP Version: 7.2.53211., Direct Dispatch: 1", want{"hip": "7.2"}},
	{"the environment with torch", `File "/usr/lib/python3/dist-packages/x.py"
File "/home/u/my env/lib/python3.12/site-packages/torch/a.py"`, want{
		"environment": "/home/u/my env", "program": "PyTorch",
	}},
	{"a relative path", `File "-rf/lib/python3.12/site-packages/torch/a.py"`, want{"environment": ""}},
}

func TestFacts(t *testing.T) {
	for _, c := range cases {
		got := summary(read(c.text))
		for name, want := range c.want {
			if got[name] != want {
				t.Errorf("%s: %s is %q, want %q", c.name, name, got[name], want)
			}
		}
	}
}

func TestKeywordsSelectEveryLineWithAFact(t *testing.T) {
	for _, c := range cases {
		lacksKeyword := func(line string) bool { return !strutil.ContainsOneOf(line, Keywords()...) }
		lines := slices.DeleteFunc(strings.Split(c.text, "\n"), lacksKeyword)
		if got, want := summary(read(strings.Join(lines, "\n"))), summary(read(c.text)); !maps.Equal(got, want) {
			t.Errorf("%s: the lines with keywords give %v, want %v", c.name, got, want)
		}
	}
}

func TestApplicationsHaveTheirNames(t *testing.T) {
	for _, program := range []int{lmStudio, ollama, llamaCpp, zluda} {
		name := programs[program].name
		if !slices.ContainsFunc(rocm.Applications(), func(l *rocm.Library) bool { return l.Name == name }) {
			t.Errorf("package rocm has no application %q", name)
		}
	}
}

func TestRealLogs(t *testing.T) {
	processors := regexp.MustCompile(`gfx[0-9a-f]+`)
	labelled := func(text string) string {
		return strings.Join(slices.Sorted(slices.Values(processors.FindAllString(text, -1))), " ")
	}
	for _, row := range testenv.Table(t, "data", "logs", "expected.tsv") {
		f := read(string(testenv.Must(os.ReadFile(testenv.Shared(t, "data", "logs", row["file"])))))
		var held []target.ID
		for _, holding := range f.Held {
			held = append(held, holding.Targets...)
		}
		if got, want := labelled(fmt.Sprint(f.Processors())), labelled(row["gpu_targets"]); got != want {
			t.Errorf("%s: the GPUs are %q, want %q", row["file"], got, want)
		}
		if got, want := labelled(fmt.Sprint(held)), labelled(row["held_targets"]); got != want {
			t.Errorf("%s: the targets held are %q, want %q", row["file"], got, want)
		}
	}
}

// flood returns a line that is new each time, and has several keywords.
func flood(i int) string {
	return fmt.Sprintf(`%d File "/e%d/lib/python3.12/site-packages/torch/a.py" /opt/rocm-6.%d device gfx1100 `+
		`-e HSA_OVERRIDE_GFX_VERSION_%d=11.0.0`, i, i, i, i)
}

func TestALongLogTakesLittleMemoryAndKeepsItsEnd(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var c Collector
	before := heap()
	for i := range 100_000 {
		c.Add(flood(i))
	}
	if grown := heap() - before; grown > 2<<20 {
		t.Errorf("the collector holds %d bytes", grown)
	}
	for line := range strings.SplitSeq(rocBLASList, "\n") {
		c.Add(line)
	}
	if got := summary(c.Facts()); got["held"] != "rocBLAS[gfx1030 gfx90a]" || got["lacks"] != "rocBLAS[gfx1031]" {
		t.Errorf("the error at the end gives %v", got)
	}
}

func BenchmarkAdd(b *testing.B) {
	var c Collector
	line := flood(1)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		c.Add(line)
	}
}

func FuzzCollector(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts := read(text)
		if gpus := len(facts.Machine.GPUs()); facts.Failed >= gpus || facts.Listed > gpus {
			t.Errorf("of %d GPUs, %d are listed and number %d failed", gpus, facts.Listed, facts.Failed)
		}
		for _, path := range []string{facts.Library, facts.Environment} {
			if path != "" && path[0] != '/' && !hasDrive(path) {
				t.Errorf("%q is not absolute, and a command could take it for a flag", path)
			}
		}
	})
}
