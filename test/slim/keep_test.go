package slim_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/cli"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/slim"
)

// fatLibrary returns a library with one bundle for each space-separated list of targets.
// Each code object takes several pages, so that the file shrinks without it.
func fatLibrary(bundles ...string) []byte {
	var library hiptest.Library
	for _, targets := range bundles {
		var entries []hiptest.Entry
		for name := range strings.FieldsSeq(targets) {
			entry := hiptest.Entry{Label: "hip-spirv64-amd-amdhsa--amdgcnspirv", Code: hiptest.SPIRV()}
			switch {
			case strings.HasSuffix(name, "generic"):
				entry = hiptest.Entries(6, name)[0]
			case name != "amdgcnspirv":
				entry = hiptest.Entries(5, name)[0]
			}
			entry.Code = append(entry.Code, bytes.Repeat([]byte{1}, 16<<10)...)
			entries = append(entries, entry)
		}
		library.Bundles = append(library.Bundles, hiptest.Bundle(entries...))
	}
	return library.Bytes()
}

// bundlesOf is the reverse of fatLibrary.
func bundlesOf(t *testing.T, path string) []string {
	t.Helper()
	inv := testenv.Must(scan.Scan(t.Context(), []string{path}, scan.Options{NoDeps: true}))
	var bundles []string
	for _, bundle := range inv.Installs[0].Parts[0].Bundles {
		var targets []string
		for _, entry := range bundle.Entries {
			targets = append(targets, entry.Target.String())
		}
		bundles = append(bundles, strings.Join(targets, " "))
	}
	return bundles
}

func machineWith(env device.Env, gpus ...string) device.Machine {
	var devices []device.Device
	for _, name := range gpus {
		devices = append(devices, testenv.Must(gputest.New(name)))
	}
	machine := gputest.Machine(devices...)
	machine.Env = env
	return machine
}

func keptFor(report slim.Report) string {
	var list []string
	for _, kept := range report.Kept {
		list = append(list, fmt.Sprintf("%s:%s", kept.Target, kept.Reason))
	}
	return strings.Join(list, " ")
}

func TestKeepsWhatTheLoaderWouldSelect(t *testing.T) {
	machine := func(env device.Env, gpus ...string) string { return gputest.MachineFile(t, machineWith(env, gpus...)) }
	for name, c := range map[string]struct {
		before, after []string
		args          []string
		kept          string
	}{
		"its own": {
			before: []string{"gfx90a gfx1030 gfx1100 gfx1101"}, args: []string{"--gpu", "RX 7900 XTX"},
			after: []string{"gfx1100"}, kept: "gfx1100:own",
		},
		"both states of xnack": {
			before: []string{"gfx908:xnack- gfx90a:xnack+ gfx90a:xnack- gfx90c"}, args: []string{"--gpu", "gfx90a:xnack-"},
			after: []string{"gfx90a:xnack+ gfx90a:xnack-"}, kept: "gfx90a:own",
		},
		"generic code only where it has no own": {
			before: []string{"gfx10-3-generic gfx11-generic gfx1100", "gfx10-3-generic gfx11-generic"},
			args:   []string{"--gpu", "gfx1100", "--rocm", "7.0"},
			after:  []string{"gfx1100", "gfx11-generic"}, kept: "gfx1100:own gfx11-generic:generic",
		},
		"generic code for the other state of xnack": {
			before: []string{"gfx906:xnack- gfx9-generic gfx1100"}, args: []string{"--gpu", "gfx906", "--rocm", "7.0"},
			after: []string{"gfx906:xnack- gfx9-generic"}, kept: "gfx906:own gfx9-generic:generic",
		},
		"generic code that a later release loads": {
			before: []string{"gfx11-generic gfx90a"}, args: []string{"--gpu", "gfx1100", "--rocm", "6.3"},
			after: []string{"gfx11-generic"}, kept: "gfx11-generic:generic",
		},
		"generic code that shields it from an iGPU without code": {
			before: []string{"gfx90a gfx1100 gfx11-generic"},
			args:   []string{"--machine", machine(nil, "gfx1036", "gfx1100"), "--rocm", "6.4"},
			after:  []string{"gfx1100 gfx11-generic"}, kept: "gfx1100:own gfx11-generic:generic",
		},
		"SPIR-V only where nothing else suits": {
			before: []string{"amdgcnspirv gfx1100 gfx90a", "amdgcnspirv gfx90a"}, args: []string{"--gpu", "gfx1100", "--rocm", "7.0"},
			after: []string{"gfx1100", "amdgcnspirv"}, kept: "gfx1100:own amdgcnspirv:generic",
		},
		"a recommended override's target": {
			before: []string{"gfx90a gfx1030 gfx1100"}, args: []string{"--gpu", "RX 6700 XT"},
			after: []string{"gfx1030"}, kept: "gfx1030:override",
		},
		"no override's target beside its own": {
			before: []string{"gfx1030 gfx1031"}, args: []string{"--gpu", "gfx1031"},
			after: []string{"gfx1031"}, kept: "gfx1031:own",
		},
		"its own beside that of an override which is set": {
			before: []string{"gfx1030 gfx1031 gfx1032"},
			args:   []string{"--gpu", "gfx1031", "--env", device.EnvOverride + "=10.3.0"},
			after:  []string{"gfx1030 gfx1031"}, kept: "gfx1030:override gfx1031:own",
		},
		"a hidden GPU's": {
			before: []string{"gfx90a gfx1030 gfx1100"},
			args:   []string{"--machine", machine(device.Env{device.EnvHIPVisible: "1"}, "gfx1030", "gfx1100")},
			after:  []string{"gfx1030 gfx1100"}, kept: "gfx1030:own gfx1100:own",
		},
		"an override's target for a hidden GPU": {
			before: []string{"gfx90a gfx1030 gfx1100"},
			args:   []string{"--machine", machine(device.Env{device.EnvHIPVisible: "1"}, "gfx1031", "gfx1100")},
			after:  []string{"gfx1030 gfx1100"}, kept: "gfx1030:override gfx1100:own",
		},
		"an override's target for a discrete GPU that the recommendation leaves out": {
			before: []string{"gfx90a gfx1030 gfx1100"}, args: []string{"--machine", machine(nil, "gfx1100", "gfx1031"), "--rocm", "6.0"},
			after: []string{"gfx1030 gfx1100"}, kept: "gfx1030:override gfx1100:own",
		},
		"generic code for a processor that is newer than gfxkit": {
			before: []string{"gfx90a gfx1100 gfx11-generic"}, args: []string{"--gpu", "gfx1100,gfx1159", "--rocm", "7.0"},
			after: []string{"gfx1100 gfx11-generic"}, kept: "gfx1100:own gfx11-generic:generic",
		},
		"nothing for an iGPU that is to be hidden": {
			before: []string{"gfx90a gfx1100"}, args: []string{"--machine", machine(nil, "gfx1036", "gfx1100"), "--rocm", "6.3"},
			after: []string{"gfx1100"}, kept: "gfx1100:own",
		},
		"a fleet's": {
			before: []string{"gfx908 gfx90a gfx942 gfx1030 gfx1100"},
			args: []string{
				"--machine", machine(nil, "gfx942", "gfx942"), "--machine", machine(nil, "gfx942", "gfx942"),
				"--machine", machine(nil, "gfx1032"), "--gpu", "gfx908",
			},
			after: []string{"gfx908 gfx942 gfx1030"}, kept: "gfx908:own gfx942:own gfx1030:override",
		},
	} {
		t.Run(name, func(t *testing.T) {
			library := hiptest.Write(t, filepath.Join(t.TempDir(), "libfat.so"), fatLibrary(c.before...))
			args := append([]string{library}, c.args...)
			before := runCheck(t, args...)
			report := runSlim(t, append(args, "--in-place")...)
			if diff := cmp.Diff(c.after, bundlesOf(t, library)); diff != "" {
				t.Errorf("the bundles differ (-want +got):\n%s", diff)
			}
			if got := keptFor(report); got != c.kept {
				t.Errorf("kept %q, want %q", got, c.kept)
			}
			for i, gpu := range runCheck(t, args...).GPUs {
				if gpu.Verdict != before.GPUs[i].Verdict {
					t.Errorf("%s went from %s to %s", gpu.Target, before.GPUs[i].Verdict, gpu.Verdict)
				}
			}
			if again := runSlim(t, append(args, "--in-place")...); len(again.Files) > 0 {
				t.Errorf("a second run changed %+v", again.Files)
			}
		})
	}
}

func TestKeepsAPatchedRuntimesRelative(t *testing.T) {
	library := hiptest.Write(t, filepath.Join(t.TempDir(), "libfat.so"), fatLibrary("gfx1010 gfx1030 gfx1100"))
	debian13 := inventory.Runtime{HIP: inventory.Version{Major: 5, Minor: 7}, Debian: true, Patched: true}
	machines := []device.Machine{machineWith(nil, "gfx1031")}
	report := testenv.Must(slim.Run(t.Context(), library, machines, slim.Options{InPlace: true, Runtime: debian13}))
	if got := bundlesOf(t, library); !slices.Equal(got, []string{"gfx1030"}) || keptFor(*report) != "gfx1030:relative" {
		t.Errorf("the library has %q, and the report %q", got, keptFor(*report))
	}
}

// On ROCm 6.3, a GPU without code makes those after it fail.
func TestKeepsAnotherGPUOfTheHostOnlyIfAKeptOneNeedsIt(t *testing.T) {
	for want, host := range map[string]device.Machine{
		"gfx1030 gfx1100": machineWith(nil, "gfx1100", "gfx1030"),
		"gfx1030":         machineWith(nil, "gfx1030", "gfx1100"),
	} {
		library := hiptest.Write(t, filepath.Join(t.TempDir(), "libfat.so"), fatLibrary("gfx90a gfx1030 gfx1100"))
		opts := slim.Options{InPlace: true, Host: &host, Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 3}}}
		report := testenv.Must(slim.Run(t.Context(), library, []device.Machine{machineWith(nil, "gfx1030")}, opts))
		if got := bundlesOf(t, library); !slices.Equal(got, []string{want}) {
			t.Errorf("the library has %q, want %q", got, want)
		}
		if keptOther := strings.Contains(keptFor(*report), "gfx1100:other_gpu"); keptOther != strings.Contains(want, "gfx1100") {
			t.Errorf("the report says %q", keptFor(*report))
		}
	}
}

func TestRefusesAndChangesNothing(t *testing.T) {
	// With a generic entry in a bundle, ROCm 6.4 loads it for each GPU apart. That entry is no kept GPU's.
	twoGPUs := gputest.MachineFile(t, machineWith(nil, "gfx90a", "gfx1100"))
	for name, c := range map[string]struct {
		args []string
		want string
	}{
		"no code would be left": {[]string{"--gpu", "gfx942"}, "no GPU code would be left"},
		"a verdict gets worse":  {[]string{"--machine", twoGPUs, "--rocm", "6.4"}, "would go from ok to fails on gfx1100"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := installtest.Files{"lib/libfat.so": fatLibrary("gfx10-3-generic gfx1030 gfx1100")}.Write(t)
			before, output := snapshot(t, dir), filepath.Join(t.TempDir(), "small")
			for _, mode := range [][]string{nil, {"--in-place"}, {"--output", output}} {
				args := slices.Concat([]string{"slim", dir}, c.args, mode)
				clitest.Run(t, args...).Expect(t, 1, "REFUSED", c.want)
				report := clitest.Decode[slim.Report](t, clitest.Run(t, append(args, "--json")...))
				if report.Applied || len(report.Refusals) == 0 || report.Refusals[0].After != compat.Fails {
					t.Errorf("the report is %+v", report)
				}
			}
			if _, err := os.Lstat(output); err == nil || !maps.Equal(before, snapshot(t, dir)) {
				t.Error("something was written")
			}
		})
	}
}

func TestRefusesToTakeAwayTheLastGPUThatWorks(t *testing.T) {
	dir := installtest.Files{"liba.so": fatLibrary("gfx1030 gfx1100")}.Write(t)
	runSlim(t, dir, "--gpu", "gfx1100", "--in-place")
	hiptest.Write(t, filepath.Join(dir, "libb.so"), fatLibrary("gfx1030 gfx1100"))
	before := snapshot(t, dir)
	clitest.Run(t, "slim", dir, "--gpu", "gfx1030", "--in-place").Expect(t, 1, "REFUSED", "reinstall it first")
	if !maps.Equal(before, snapshot(t, dir)) {
		t.Error("the software was changed")
	}
}

func TestReinstallsADistributionThatHasOnlySideFiles(t *testing.T) {
	const other = "torch/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat"
	gpus := []string{"gfx1030", "gfx1100"}
	dir := installtest.Venv(installtest.Merge(installtest.Torch(gpus, gpus), installtest.Files{
		"device_gfx1030-1.0.dist-info/METADATA": nil,
		"device_gfx1030-1.0.dist-info/RECORD":   []byte(other + ",,\n"),
	})).Write(t)
	commands := runSlim(t, dir, "--gpu", "gfx1100").Reinstall
	if len(commands) != 1 || !strings.Contains(commands[0], "device-gfx1030==1.0") {
		t.Errorf("the commands are %q", commands)
	}
}

func TestADryRunPredictsBothWaysOfWriting(t *testing.T) {
	files := installtest.Merge(
		installtest.Files{"lib/libfat.so": fatLibrary("gfx1030 gfx1100", "gfx1030"), "notes.txt": []byte("gfx1030")},
		installtest.Tensile("gfx1030", "gfx1100").In("lib/rocblas/library"),
	)
	dir, output := files.Write(t), filepath.Join(t.TempDir(), "small")
	before := snapshot(t, dir)
	dry := runSlim(t, dir, "--gpu", "gfx1100")
	copied := runSlim(t, dir, "--gpu", "gfx1100", "--output", output)
	if dry.Applied || !maps.Equal(before, snapshot(t, dir)) {
		t.Fatal("the input was changed")
	}
	sizeBefore := sizeOnDisk(t, dir)
	inPlace := runSlim(t, dir, "--gpu", "gfx1100", "--in-place")
	if diff := cmp.Diff(snapshot(t, output), snapshot(t, dir)); diff != "" {
		t.Errorf("the copy differs from the result in place:\n%s", diff)
	}
	for _, report := range []slim.Report{dry, copied, inPlace} {
		if report.BytesBefore != sizeBefore || report.BytesAfter != sizeOnDisk(t, dir) || !slices.Equal(report.Files, dry.Files) {
			t.Errorf("the report is %+v, for a change from %d to %d bytes", report, sizeBefore, sizeOnDisk(t, dir))
		}
	}
	for _, file := range dry.Files {
		info, err := os.Lstat(file.Path)
		if isGone := err != nil; isGone != (file.Action == slim.Delete) || (!isGone && info.Size() != file.BytesAfter) {
			t.Errorf("%+v is now %v, %v", file, info, err)
		}
	}
}

func sizeOnDisk(t *testing.T, dir string) (size int64) {
	for name := range snapshot(t, dir) {
		if info := testenv.Must(os.Lstat(dir + name)); info.Mode().IsRegular() {
			size += info.Size()
		}
	}
	return size
}

func TestBadRequestsChangeNothing(t *testing.T) {
	files := installtest.Files{"libfat.so": fatLibrary("gfx1030 gfx1100"), "machines/broken.json": []byte("{")}
	dir := files.Write(t)
	good := gputest.MachineFile(t, machineWith(nil, "gfx1100"))
	before := snapshot(t, dir)
	for want, args := range map[string][]string{
		"needs one path":           {"--gpu", "gfx1100"},
		"not both":                 {dir, "--gpu", "gfx1100", "--output", "x"},
		"--output is empty":        {dir, "--gpu", "gfx1100", "--in-place=false", "--output="},
		"no such file":             {filepath.Join(dir, "absent"), "--gpu", "gfx1100"},
		"download it first":        {"https://example.invalid/torch.whl", "--gpu", "gfx1100"},
		"does not look up names":   {"llama-bench", "--gpu", "gfx1100"},
		"member of an archive":     {files.Tar(t) + "!libfat.so", "--gpu", "gfx1100"},
		"only a wheel":             {files.Tar(t), "--gpu", "gfx1100"},
		"Every machine has to be":  {dir, "--machine", good, "--machine", filepath.Join(dir, "machines")},
		"AMD GPU":                  {dir, "--machine", gputest.MachineFile(t, gputest.Machine())},
		"no telling which code to": {dir, "--machine", gputest.MachineFile(t, gputest.Machine(device.Device{AMD: true, Name: "New GPU"}))},
	} {
		clitest.Run(t, append([]string{"slim", "--in-place"}, args...)...).Expect(t, 2, want)
	}
	if !maps.Equal(before, snapshot(t, dir)) {
		t.Error("the software was changed")
	}
}

func TestAnInterruptedRunSaysHowToFinish(t *testing.T) {
	dir := installtest.Files{"libfat.so": fatLibrary("gfx1030 gfx1100")}.Write(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	status := cli.Run(ctx, cli.Process{Args: []string{"slim", dir, "--gpu", "gfx1100", "--in-place"}, Stdout: &out, Stderr: &out})
	if status != cli.Interrupted || !strings.Contains(out.String(), "the same command finishes the job") {
		t.Errorf("it exited with %d, and printed %q", status, &out)
	}
}

func TestProgressReachesItsTotals(t *testing.T) {
	dir := installtest.Files{"libfat.so": fatLibrary("gfx1030 gfx1100"), "notes.txt": []byte("text")}.Write(t)
	var mu sync.Mutex
	reached := map[slim.Stage]bool{}
	opts := slim.Options{Output: filepath.Join(t.TempDir(), "small"), Progress: func(p slim.Progress) {
		mu.Lock()
		defer mu.Unlock()
		reached[p.Stage] = reached[p.Stage] || (p.Total > 0 && p.Done == p.Total)
	}}
	testenv.Must(slim.Run(t.Context(), dir, []device.Machine{machineWith(nil, "gfx1100")}, opts))
	if !reached[slim.Planning] || !reached[slim.Writing] {
		t.Errorf("the stages that reached their totals: %v", reached)
	}
}
