package runtime_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The recorded libraries are built again in Go, with the same tables and headers, as clang would take minutes.
func TestRecordedLaunches(t *testing.T) {
	rows := testenv.Table(t, "mockgpu", "observed-7.2.tsv")
	files := fixtures{t: t, dir: t.TempDir()}
	runtime := hiptest.Library{Soname: "libamdhip64.so.7"}.Write(t,
		filepath.Join(files.dir, "usr", "lib", "x86_64-linux-gnu", "libamdhip64.so.7.2.53211"))

	var verdicts, unknown int
	for _, row := range rows {
		library := files.library(row["flags"], row["ccob"])
		report := check(t, library, files.machine(row["gpus"]), runtime, envOf(t, row["env"]))
		results, seenAs := strings.Fields(row["results"]), strings.Fields(row["seen_as"])
		fail := func(format string, args ...any) {
			t.Errorf("%s: %s\n%v", row["case"], fmt.Sprintf(format, args...), row)
		}
		for i, result := range results {
			at := slices.IndexFunc(report.GPUs, func(gpu compat.GPU) bool { return gpu.Index == i })
			if at < 0 {
				if seenAs[i] != "-" {
					fail("GPU %d is visible to the runtime, and not in the report", i)
				}
				continue
			}
			gpu := report.GPUs[at]
			verdicts++
			switch {
			case seenAs[i] != "-" && gpu.SeenAs.String() != seenAs[i]:
				fail("GPU %d is said to be seen as %s", i, gpu.SeenAs)
			case gpu.Verdict == compat.Unknown:
				unknown++
				if !isInDoubt(row) {
					fail("GPU %d is unknown: %s", i, gpu.Cause)
				}
			case (gpu.Verdict == compat.OK) != (result == launched):
				fail("GPU %d: %s (%s)", i, gpu.Verdict, gpu.Cause)
			case !slices.Contains(recordedErrors[result], gpu.Error):
				fail("GPU %d: the error is said to be %q", i, gpu.Error)
			}
		}
		allLaunch := row["order"] != "-" && !slices.Contains(results, "SIGSEGV")
		if report.Verdict == compat.OK && !allLaunch {
			fail("the machine is said to be ok")
		}
		if order := hipOrder(t, files.machine(row["gpus"]), row, seenAs); order != row["order"] {
			fail("the GPUs are said to be in the order %s", order)
		}
	}
	t.Logf("%d launches, %d verdicts, of which %d are unknown", len(rows), verdicts, unknown)
	if len(rows) < 1000 {
		t.Errorf("only %d rows were read", len(rows))
	}
}

// recordedErrors gives the texts that go with each recorded result. The record does not say why a process aborted.
var recordedErrors = map[string][]string{
	launched:                {""},
	"SIGSEGV":               {segfault},
	"absent":                {noDevice},
	"init:hipErrorNoDevice": {noDevice},
	"init:SIGABRT":          {aborted, "Cannot retrieve Static function"},
}

// isInDoubt reports whether GPUs with different sramecc may compete for an entry of a compressed bundle.
func isInDoubt(row map[string]string) bool {
	seenAs := row["seen_as"]
	return row["ccob"] != "-" && strings.Contains(seenAs, "sramecc+") && strings.Contains(seenAs, "sramecc-")
}

// hipOrder returns the order that the variables give to the GPUs which HIP showed.
func hipOrder(t *testing.T, machineDir string, row map[string]string, seenAs []string) string {
	if row["order"] == "-" || slices.ContainsFunc(strings.Fields(row["gpus"]), isUnknownToROCr) {
		return row["order"] // such a GPU shifts the indexes, in a way that depends on the release
	}
	machine, err := device.Load(machineDir)
	if err != nil {
		t.Fatal(err)
	}
	machine.Env = envOf(t, row["env"])
	var order []string
	for _, i := range machine.View().Order {
		if seenAs[i] != "-" {
			order = append(order, strconv.Itoa(i))
		}
	}
	return strings.Join(order, " ")
}

func isUnknownToROCr(gpu string) bool {
	return strings.HasPrefix(gpu, "gfx125") || strings.HasPrefix(gpu, "gfx940") || strings.HasPrefix(gpu, "gfx941")
}

// The recorded loader is that of ROCm 7.12 and 7.13. A library runs if all of its units do.
func TestRecordedKpackChoices(t *testing.T) {
	rows := testenv.Table(t, "mockgpu", "observed-kpack.tsv")
	files := fixtures{t: t, dir: t.TempDir()}
	for _, row := range rows {
		tree := filepath.Join(files.dir, row["case"])
		library := applyChange(t, tree, splitLibrary(t, tree, row), row["change"])
		env := envOf(t, strings.ReplaceAll(row["env"], "$TREE", filepath.ToSlash(tree)))
		gpu := check(t, library, files.machine(row["gpu"]), "7.13", env).GPUs[0]

		want, wantError := compat.OK, ""
		if slices.ContainsFunc(strings.Fields(row["results"]), func(result string) bool { return result != launched }) {
			want, wantError = compat.Fails, "device kernel image is invalid"
		}
		if gpu.Verdict != want || gpu.Error != wantError {
			t.Errorf("%s: %s with %q (%s) %+v\n%v", row["case"], gpu.Verdict, gpu.Error, gpu.Cause, gpu.Parts, row)
		}
	}
	t.Logf("%d choices, none unknown", len(rows))
	if len(rows) < 200 {
		t.Errorf("only %d rows were read", len(rows))
	}
}

// splitLibrary writes a library and its archives as AMD's splitter does,
// which numbers the units anew in each archive.
func splitLibrary(t *testing.T, tree string, row map[string]string) string {
	const name = "lib/libadd.so"
	units := strings.Fields(row["units"])
	keysByTarget := map[string]map[string][]string{}
	for _, unit := range units {
		for id := range strings.SplitSeq(unit, ",") {
			if keysByTarget[id] == nil {
				keysByTarget[id] = map[string][]string{}
			}
			keysByTarget[id][name+"#"+strconv.Itoa(len(keysByTarget[id]))] = []string{id}
		}
	}
	var archives []string
	for id, keys := range keysByTarget {
		archives = append(archives, "add_lib_"+id+".kpack")
		hiptest.Write(t, filepath.Join(tree, ".kpack", archives[len(archives)-1]), installtest.Kpack(keys))
	}
	if slices.Sort(archives); strings.Join(archives, " ") != row["archives"] {
		t.Fatalf("%s: wrote %v, and the splitter wrote %s", row["case"], archives, row["archives"])
	}
	paths := []string{"../.kpack/add_lib_@GFXARCH@.kpack"}
	split := &hiptest.Kpack{KernelName: name, SearchPaths: paths, Bundles: len(units)}
	return hiptest.Library{Kpack: split}.Write(t, filepath.Join(tree, name))
}

// applyChange does to a tree what the record describes, and returns the path by which the library is opened.
func applyChange(t *testing.T, tree, library, change string) string {
	words := strings.Fields(change)
	last := words[len(words)-1]
	var err error
	switch words[0] {
	case "-":
	case "deleted":
		err = os.Remove(filepath.Join(tree, ".kpack", last))
	case "cut":
		// The recorded archives are longer, so that 200 bytes end before their table of contents. So do 70 here.
		err = os.Truncate(filepath.Join(tree, ".kpack", last), 70)
	case "moved":
		err = os.Rename(filepath.Join(tree, ".kpack", words[1]), filepath.Join(tree, "moved.kpack"))
	case "opened":
		link := filepath.Join(tree, last)
		testenv.Check(os.MkdirAll(filepath.Dir(link), 0o755))
		library, err = link, os.Symlink(library, link)
	default:
		t.Fatalf("the change %q is not known", change)
	}
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func envOf(t *testing.T, text string) device.Env {
	var env device.Env
	if err := json.Unmarshal([]byte(text), &env); err != nil {
		t.Fatal(err)
	}
	return env
}

// fixtures writes each library and machine once.
type fixtures struct {
	t     *testing.T
	dir   string
	paths map[string]string
}

func (f *fixtures) once(key string, write func(dir string) string) string {
	if f.paths == nil {
		f.paths = map[string]string{}
	}
	if f.paths[key] == "" {
		f.paths[key] = write(filepath.Join(f.dir, strconv.Itoa(len(f.paths))))
	}
	return f.paths[key]
}

// library returns what clang builds with some flags and a version of compression.
func (f *fixtures) library(flags, compression string) string {
	return f.once(flags+compression, func(dir string) string {
		var targets []string
		var version int
		for flag := range strings.FieldsSeq(flags) {
			switch name, value, _ := strings.Cut(flag, "="); name {
			case "--offload-arch":
				targets = append(targets, strings.Split(value, ",")...)
			case "-mcode-object-version":
				version = testenv.Must(strconv.Atoi(value))
			}
		}
		slices.Sort(targets)
		entries := hiptest.Entries(version, targets...)
		if strings.Contains(flags, "--offload-new-driver") {
			for i := range entries {
				entries[i].Label = strings.Replace(entries[i].Label, "hipv4-", "hip-", 1)
			}
		}
		bundle := hiptest.Bundle(entries...)
		if strings.Contains(flags, "--offload-compress") {
			bundle = hiptest.Compress(bundle, testenv.Must(strconv.Atoi(compression)))
		}
		return hiptest.Library{Bundles: [][]byte{bundle}}.Write(f.t, filepath.Join(dir, "libadd.so"))
	})
}

// machine returns a directory with the KFD topology of a CPU and some GPUs, such as "gfx90a:sramecc+ gfx1036".
func (f *fixtures) machine(gpus string) string {
	return f.once(gpus, func(dir string) string {
		write := func(node int, name, text string) {
			nodeDir := filepath.Join(dir, "sys", "class", "kfd", "kfd", "topology", "nodes", strconv.Itoa(node))
			hiptest.Write(f.t, filepath.Join(nodeDir, name), []byte(text))
		}
		write(0, "gpu_id", "0\n")
		write(0, "properties", "cpu_cores_count 8\nsimd_count 0\n")
		for i, gpu := range strings.Fields(gpus) {
			name, sramecc, _ := strings.Cut(strings.TrimPrefix(gpu, "gfx"), ":")
			major := testenv.Must(strconv.Atoi(name[:len(name)-2]))
			rest := int(testenv.Must(strconv.ParseUint(name[len(name)-2:], 16, 8)))
			capability := 0
			if sramecc == "sramecc+" {
				capability = 1 << 26
			}
			write(i+1, "gpu_id", strconv.Itoa(1001+i)+"\n")
			write(i+1, "properties", fmt.Sprintf(
				"simd_count 80\nsimd_per_cu 2\nvendor_id 4098\ndevice_id 1\nlocation_id %d\ndrm_render_minor %d\n"+
					"gfx_target_version %d\ncapability %d\n",
				768*(i+1), 128+i, major*10000+rest/16*100+rest%16, capability))
		}
		return dir
	})
}
