package kernels_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type tally struct{ Total, Regressions, Allowed int }

type diffJSON struct {
	Regression bool
	Counts     struct {
		TargetsLost   tally `json:"targets_lost"`
		FeatureLosses tally `json:"feature_losses"`
		TargetsLarger tally `json:"targets_larger"`
		Worse         tally `json:"kernels_worse"`
		TradeOffs     tally `json:"kernels_trade_off"`
		NewSpilling   tally `json:"kernels_added_spilling"`
	}
	Matched int `json:"kernels_matched"`
	Added   int `json:"kernels_added"`
	Removed int `json:"kernels_removed"`
	Kernels []struct {
		Target, Name, Demangled, Change string
		OldName                         string `json:"old_name"`
		Regression, Allowed             bool
		Old, New                        kernel
	}
	Renamed []struct{ Name string }
}

// kernelsByProcessor reads a library with roc-obj-ls and llvm-readelf. A symbol has one kernel for each feature setting.
func kernelsByProcessor(t *testing.T, library string) map[string]map[string][]kernel {
	dir := t.TempDir()
	data, listed := hiptest.ReadFile(t, library), testenv.Run(t, dir, "roc-obj-ls", library)
	found := map[string]map[string][]kernel{}
	for _, match := range regexp.MustCompile(`amdgcn.*#offset=(\d+)&size=(\d+)`).FindAllStringSubmatch(listed, -1) {
		code := data[testenv.Must(strconv.Atoi(match[1])):][:testenv.Must(strconv.Atoi(match[2]))]
		for _, k := range readelfKernels(t, hiptest.Write(t, filepath.Join(dir, "code"), code)) {
			processor, _, _ := strings.Cut(k.Target, ":")
			if found[processor] == nil {
				found[processor] = map[string][]kernel{}
			}
			found[processor][k.Name] = append(found[processor][k.Name], k)
		}
	}
	return found
}

// wavesByVGPRs is the occupancy that the VGPRs allow, from the sizes of the register files in AMD's ISA manuals.
// No other resource sets the occupancy of a kernel that changes between these two builds.
func wavesByVGPRs(processor string, k kernel) int {
	registers, unit, maxWaves := 256, 4, 10
	switch processor {
	case "gfx90a":
		registers, unit, maxWaves = 512, 8, 8
	case "gfx1030":
		registers, unit, maxWaves = 1024, 16, 16
	}
	return min(maxWaves, registers/((max(k.VGPRs, 1)+unit-1)/unit*unit))
}

// From Debian 12 to 13, rocRAND dropped its xnack settings and gained many overloads of generate_kernel.
func TestDiffEqualsReadelfOnRocRAND(t *testing.T) {
	const path = "usr/lib/x86_64-linux-gnu/librocrand.so.1"
	older := filepath.Join(testenv.Debian(t, "bookworm", "librocrand1"), path)
	newer := filepath.Join(testenv.Debian(t, "trixie", "librocrand1"), path)
	before, after := kernelsByProcessor(t, older), kernelsByProcessor(t, newer)

	var want []string
	var matched, added, removed int
	for processor := range before {
		for name, variants := range before[processor] {
			if after[processor][name] == nil {
				removed += len(variants)
			}
		}
		for name, variants := range after[processor] {
			k, olds := variants[0], before[processor][name]
			if olds == nil {
				added++
				if k.VGPRSpills+k.SGPRSpills > 0 {
					want = append(want, fmt.Sprint("new ", processor, " ", name, " ", k.VGPRs))
				}
				continue
			}
			matched++
			isBetter := func(old kernel) bool {
				return old.VGPRSpills < k.VGPRSpills || old.SGPRSpills < k.SGPRSpills || old.Scratch < k.Scratch ||
					wavesByVGPRs(processor, old) > wavesByVGPRs(processor, k)
			}
			if slices.ContainsFunc(olds, isBetter) {
				want = append(want, fmt.Sprint("worse ", processor, " ", name, " ", k.VGPRs))
			}
		}
	}
	slices.Sort(want)

	result := clitest.Run(t, "diff", older, newer, "--json")
	result.Expect(t, 1)
	d := clitest.Decode[diffJSON](t, result)
	var got []string
	for _, k := range d.Kernels {
		if k.Regression {
			got = append(got, fmt.Sprint(k.Change, " ", k.Target, " ", k.Name, " ", k.New.VGPRs))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Fatalf("%d regressions: %s", len(want), diff)
	}
	if d.Matched != matched || d.Added != added || d.Removed != removed || len(d.Renamed) > 0 {
		t.Errorf("got %d, %d, %d and %v; want %d matched, %d added, %d removed and none renamed",
			d.Matched, d.Added, d.Removed, d.Renamed, matched, added, removed)
	}
	worst := d.Kernels[0]
	if !strings.Contains(worst.Demangled, "sobol_log_normal_distribution<double>") || worst.Old.VGPRs != 37 || worst.New.VGPRs != 46 {
		t.Errorf("the worst is %+v", worst)
	}

	saved := clitest.Run(t, "kernels", older, "--json").Stdout
	if again := (clitest.Command{Args: []string{"diff", "-", newer, "--json"}, Stdin: saved}).Run(t); again != result {
		t.Error("a saved baseline gives another result")
	}
}

// everyKindOfChange compiles two builds. The second drops gfx906, and of gfx90a the GPUs with xnack on.
// For gfx90a it has one trade-off, two worse kernels, of which one is renamed, a better one, and a new one that spills.
func everyKindOfChange(t *testing.T) (older, newer string) {
	const source = `
#define USE(last) asm volatile("" ::: last)
template <int n> __device__ inline __attribute__((always_inline)) void keepLive(volatile float *p) {
  float values[n];
  p += __builtin_amdgcn_workitem_id_x();
#pragma unroll
  for (int i = 0; i < n; i++) values[i] = p[i];
#pragma unroll
  for (int i = n - 1; i >= 0; i--) p[i] = values[i];
}
#define BOUND __attribute__((amdgpu_flat_work_group_size(1, 256)))
#if OLD
__global__ void traded(float *p) { keepLive<200>(p); }
__global__ void heavier() { USE("v63"); }
__global__ void renamed(float *) { USE("v31"); }
__global__ void lighter() { USE("v99"); }
#else
__global__ BOUND void traded(float *p) { keepLive<200>(p); }
__global__ void heavier() { USE("v71"); }
__global__ void renamed(float *, int) { USE("v127"); }
__global__ void lighter() { USE("v31"); }
__global__ void fresh(float *p) { keepLive<150>(p); }
#endif`
	older = hiptest.Build{Targets: []string{"gfx906", "gfx90a"}, Source: source, Flags: []string{"-O2", "-DOLD"}}.Library(t)
	newer = hiptest.Build{Targets: []string{"gfx90a:xnack-"}, Source: source, Flags: []string{"-O2"}}.Library(t)
	return older, newer
}

type diffPage struct {
	Summary  string
	Notes    []string
	Counters []struct {
		Value int
		Label string
	} `json:"figures"`
	Bars []struct{ Label string }
	Grid struct {
		Rows []struct{ Cells []struct{ Text string } }
	}
}

func readDiffPage(t *testing.T, path string) (page diffPage) {
	data := regexp.MustCompile(`(?s)<script id="data"[^>]*>(.*?)</script>`).FindSubmatch(hiptest.ReadFile(t, path))
	if err := json.Unmarshal(data[1], &page); err != nil {
		t.Fatal(err)
	}
	return page
}

// tallyIn reads a count such as "2 kernels worse (1 allowed)" from a text.
func tallyIn(text, words string) (total, allowed int) {
	match := regexp.MustCompile(`(\d+) (?:` + words + `)( \((\d*) ?allowed\))?`).FindStringSubmatch(text)
	if match == nil {
		return 0, 0
	}
	total = testenv.Must(strconv.Atoi(match[1]))
	switch {
	case match[3] != "":
		allowed = testenv.Must(strconv.Atoi(match[3]))
	case match[2] != "":
		allowed = total
	}
	return total, allowed
}

func TestDiffCountsAgreeEverywhere(t *testing.T) {
	older, newer := everyKindOfChange(t)
	fails, passes := tally{1, 1, 0}, tally{1, 0, 1}
	for _, c := range []struct {
		flags                                              string
		status                                             int
		lost, narrowed, larger, worse, spilling, tradeOffs tally
	}{
		{"", 1, fails, fails, tally{}, tally{2, 2, 0}, fails, fails},
		{"--allow-waves 1 --allow-growth 0", 1, fails, fails, fails, tally{2, 1, 1}, fails, fails},
		{"--allow-lost gfx906 --allow-spills -1 --allow-trade-offs", 1, passes, fails, tally{}, tally{2, 2, 0}, passes, passes},
		{
			"--allow-lost gfx906,gfx90a:xnack+ --allow-spills -1 --allow-waves -1 --allow-growth 500", 0,
			passes, passes, passes, tally{2, 0, 2}, passes, passes,
		},
	} {
		path := filepath.Join(t.TempDir(), "page.html")
		args := append([]string{"diff", older, newer}, strings.Fields(c.flags)...)
		text := clitest.Run(t, append(args, "--html", path)...)
		text.Expect(t, c.status)
		d, page := clitest.Decode[diffJSON](t, clitest.Run(t, append(args, "--json")...)), readDiffPage(t, path)
		if d.Regression != (c.status == 1) {
			t.Errorf("%s: regression is %t", c.flags, d.Regression)
		}
		headline, _, _ := strings.Cut(text.Stdout, "\n")
		footer := regexp.MustCompile(`.* in both builds.*`).FindString(text.Stdout)
		var counters string
		for _, counter := range page.Counters {
			counters += fmt.Sprintln(counter.Value, counter.Label)
		}

		for _, kind := range []struct {
			want, inJSON           tally
			words, inFooter, label string
		}{
			{c.lost, d.Counts.TargetsLost, "targets? lost", "", "lost"},
			{c.narrowed, d.Counts.FeatureLosses, "feature changes? that drops? GPUs", "", "changed"},
			{c.larger, d.Counts.TargetsLarger, "targets? larger", "", ""},
			{c.worse, d.Counts.Worse, "kernels? worse", "worse", "worse"},
			{c.spilling, d.Counts.NewSpilling, "new kernels? that spills?", "spills?", "new"},
			{c.tradeOffs, d.Counts.TradeOffs, "trade-offs?", "trade-offs?", "trade-off"},
		} {
			if kind.inJSON != kind.want {
				t.Errorf("%s: %s: the JSON has %+v, want %+v", c.flags, kind.words, kind.inJSON, kind.want)
			}
			expect := func(where string, total, allowed int) {
				if total != kind.want.Total || allowed != kind.want.Allowed {
					t.Errorf("%s: %s: %d with %d allowed, want %+v, in\n%s", c.flags, kind.words, total, allowed, kind.want, where)
				}
			}
			places := map[string]string{headline: kind.words, page.Summary: kind.words, counters: kind.words}
			if kind.inFooter != "" {
				maps.Copy(places, map[string]string{footer: kind.inFooter, page.Notes[0]: kind.inFooter})
			}
			for place, words := range places {
				total, allowed := tallyIn(place, words)
				expect(place, total, allowed)
			}
			if kind.label != "" {
				rows := func(label string) int {
					return len(regexp.MustCompile(`(?m)^ *`+label).FindAllString(text.Stdout, -1))
				}
				expect(text.Stdout, rows(kind.label+" "), rows(kind.label+` \(allowed\)`))
			}
		}
	}
}

func TestDiffShowsEachChangeOnce(t *testing.T) {
	older, newer := everyKindOfChange(t)
	path := filepath.Join(t.TempDir(), "page.html")
	text := clitest.Run(t, "diff", older, newer, "--allow-lost", "gfx906", "--html", path)
	text.Expect(t, 1, "no code is left for gfx90a:xnack+", " renamed(float*, int)\n", " was renamed(float*)\n")
	if strings.Contains(text.Stdout, "gained") || strings.Count(text.Stdout, "gfx90a -> gfx90a:xnack-") != 2 {
		t.Errorf("want the feature change once among the targets and once among the sizes:\n%s", text.Stdout)
	}
	page := readDiffPage(t, path)
	if got := fmt.Sprint(page.Grid.Rows, page.Bars); got != "[{[{lost (allowed)} {changed}]}] [{gfx906} {gfx90a → gfx90a:xnack-}]" {
		t.Errorf("the grid and the bars are %s", got)
	}

	var got []string
	for _, k := range clitest.Decode[diffJSON](t, clitest.Run(t, "diff", older, newer, "--json")).Kernels {
		got = append(got, strings.TrimSpace(k.Change+" "+k.Name+" "+k.OldName))
	}
	want := []string{
		"worse _Z7renamedPfi _Z7renamedPf", "worse _Z7heavierv", "new _Z5freshPf", "trade_off _Z6tradedPf", "better _Z7lighterv",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	alone := []string{"diff", older, newer, "--name", "traded", "--gpu", "gfx90a:xnack-"}
	clitest.Run(t, alone...).Expect(t, 1, "REGRESSION  1 trade-off\n")
	clitest.Run(t, append(alone, "--allow-trade-offs")...).Expect(t, 0, "OK  nothing is worse than allowed; 1 trade-off (allowed)\n")
}
