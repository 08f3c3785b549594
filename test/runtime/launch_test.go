package runtime_test

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// outcome is what a runtime did in a case. [tableLegend] describes the fields.
type outcome struct {
	order, seenAs, results []string
	message                string
}

// The results that are not the names of errors.
const (
	launched  = "hipSuccess"
	absent    = "absent"
	segfault  = "SIGSEGV"
	aborted   = "SIGABRT"
	atStartup = "init:" // a prefix
)

// errorTexts gives what a user sees for each result. Every live launch compares it with hipGetErrorString.
var errorTexts = map[string]string{
	"hipErrorInvalidDeviceFunction":  "invalid device function",
	"hipErrorSharedObjectInitFailed": "shared object initialization failed",
	"hipErrorNoBinaryForGpu":         "no kernel image is available for execution on the device",
	"hipErrorNoDevice":               "no ROCm-capable device is detected",
	absent:                           "no ROCm-capable device is detected",
	segfault:                         "Segmentation fault",
	aborted:                          "Aborted",
}

// perturbHeap makes glibc fill new allocations with a pattern. A runtime that reads uninitialized memory
// then ends the same way on every host, whatever the heap held before.
const perturbHeap = "MALLOC_PERTURB_=165"

// busesPerGPU is how far apart the simulator puts GPUs that have no PCI address. The first is on that bus.
const busesPerGPU = 3

// launcher runs cases on one of AMD's runtimes, under the simulator.
type launcher struct {
	rocmtest.Runtime
	// observer is the program built from testdata/observe.c.
	observer string
	// compilerCache, unless it is "", is a directory in which comgr 3 may keep the kernels that HIP compiles
	// for itself at a GPU's first launch. That takes nine tenths of a launch's time.
	compilerCache string
}

// needRuntimes skips a test that cannot launch anything here, before it builds its programs.
func needRuntimes(t *testing.T) {
	testenv.Slow(t)
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("AMD's runtimes need Linux on x86-64")
	}
}

func buildObserver(t *testing.T) string {
	needRuntimes(t)
	program := filepath.Join(t.TempDir(), "observe")
	source := testenv.Repo(t, "test", "runtime", "testdata", "observe.c")
	testenv.Run(t, "", "gcc", "-O1", "-Wall", "-I", filepath.Dir(rocmtest.Source(t, "launch")), "-o", program, source)
	return program
}

// placeLibrary writes a library into the directory that a case asks for.
func placeLibrary(t *testing.T, c testCase, contents []byte) string {
	return hiptest.Write(t, filepath.Join(t.TempDir(), c.directory, libraryName), contents)
}

// check judges the real library for the real runtime, on the topology that the simulator shows.
func (l launcher) check(t *testing.T, c testCase, library string) compat.Report {
	return check(t, library, rocmtest.Topology(t, rocmtest.Machine(t, c.gpus...)), l.HIP(), c.env)
}

// launchWithSettings launches a case as it is, and then with each distinct setting that check advises.
func (l launcher) launchWithSettings(t *testing.T, name string, c testCase, contents []byte) (compat.Report, []row) {
	library := placeLibrary(t, c, contents)
	report := l.check(t, c, library)
	rows := []row{{name: name, testCase: c, outcome: l.launch(t, c, library)}}
	for _, s := range settings(report) {
		fixed := c.with(s.Fix)
		if _, known := outcomesOf(rows)(fixed); !known {
			fixName := name + fixMark + strconv.Itoa(len(rows))
			rows = append(rows, row{name: fixName, testCase: fixed, outcome: l.launch(t, fixed, library)})
		}
	}
	return report, rows
}

// launch launches a library's kernel on each GPU. After a crash, a new process goes on with the next GPU.
func (l launcher) launch(t *testing.T, c testCase, library string) outcome {
	forEachGPU := func(value string) []string { return slices.Repeat([]string{value}, len(c.gpus)) }
	first := l.observe(t, c, library, 0)
	o := outcome{seenAs: forEachGPU(none), results: forEachGPU(absent), message: first.message}
	if len(first.places) == 0 {
		o.results = forEachGPU(atStartup + first.results[0])
		return o
	}

	results := first.results
	for len(results) < len(first.places) {
		next := l.observe(t, c, library, len(results))
		if !slices.Equal(next.places, first.places) {
			t.Fatalf("%v: HIP showed GPUs %v, and then %v", c, first.places, next.places)
		}
		results = append(results, next.results...)
	}
	for i, place := range first.places {
		o.order = append(o.order, strconv.Itoa(place))
		o.seenAs[place], o.results[place] = first.targets[i], results[i]
	}
	return o
}

// observation is what one process showed, in HIP's order. A crash is its last result, and it has at least one.
type observation struct {
	places           []int
	targets, results []string
	message          string
}

func (l launcher) observe(t *testing.T, c testCase, library string, firstDevice int) observation {
	cmd := l.Command(t, l.observer, library, strconv.Itoa(firstDevice))
	cmd.Env = environ.Change(append(cmd.Env, perturbHeap), c.env, nil)
	// comgr would cache what it unbundles too, and can then answer with the code of another bundle.
	if l.compilerCache != "" && !usesClangUnbundler(c) {
		cache := map[string]string{"AMD_COMGR_CACHE": "1", "AMD_COMGR_CACHE_DIR": l.compilerCache}
		cmd.Env = environ.Change(cmd.Env, cache, nil)
	}
	run := rocmtest.Run(t, rocmtest.Machine(t, c.gpus...), cmd)

	var seen observation
	for line := range strings.Lines(run.Stdout) {
		switch fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); fields[0] {
		case "gpu":
			seen.places = append(seen.places, testenv.Must(strconv.Atoi(fields[1]))/busesPerGPU-1)
			seen.targets = append(seen.targets, fields[2])
		case "init", "launch":
			result, text := fields[1], fields[2]
			if result != launched && text != errorTexts[result] {
				t.Errorf("%v: %s reads %q, and errorTexts has %q", c, result, text, errorTexts[result])
			}
			seen.results = append(seen.results, result)
		}
	}
	switch {
	case run.Signal == syscall.SIGSEGV:
		seen.results = append(seen.results, segfault)
	case run.Signal == syscall.SIGABRT:
		seen.results = append(seen.results, aborted)
		seen.message = lastMessage(run.Output)
	case run.Signal != 0 || run.Status != 0 || len(seen.results) == 0:
		t.Fatalf("%v: status %d, signal %d\n%s", c, run.Status, run.Signal, run.Output)
	}
	return seen
}

// usesClangUnbundler reports whether comgr may hand the library's bundle to clang's unbundler.
func usesClangUnbundler(c testCase) bool {
	return c.library.ccob != 0 || c.env["HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION"] == "1"
}

// logPrefix matches how HIP starts a line of its log: the level, the source line, the time and the thread.
var logPrefix = regexp.MustCompile(`^:\d:.* us: +(\[pid:[^]]*\] *)?`)

// lastMessage returns the last line of some output, less what differs from run to run.
func lastMessage(output string) string {
	var last string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "\t") { // observe's own have tabs
			last = line
		}
	}
	return logPrefix.ReplaceAllString(last, "")
}
