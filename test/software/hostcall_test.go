package software_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const (
	// hostCallBody reads the address of the buffer for host calls, as printf does.
	hostCallBody = `{ *p = ((long __attribute__((address_space(4))) *)__builtin_amdgcn_implicitarg_ptr())[10]; }` + "\n"
	hostCallLogs = `extern "C" __global__ void logs(long *p) ` + hostCallBody
	hostCallFree = `extern "C" __global__ void add(float *p) { p[0] += 1; }` + "\n"
)

func hostCallLibrary(t *testing.T, source string, flags ...string) string {
	t.Helper()
	flags = append(flags, "-mcode-object-version=5")
	return hiptest.Build{Targets: []string{"gfx1030"}, Source: source, Flags: flags}.Library(t)
}

// hostCallMachine saves a machine with one gfx1030 for each state of PCIe atomics.
func hostCallMachine(t *testing.T, atomics ...*bool) string {
	t.Helper()
	var gpus []device.Device
	for _, state := range atomics {
		gpu := testenv.Must(gputest.New("gfx1030"))
		gpu.PCIeAtomics = state
		gpus = append(gpus, gpu)
	}
	return gputest.MachineFile(t, gputest.Machine(gpus...))
}

// hostCallVerdicts returns the verdict on each GPU of each machine, and the whole report.
func hostCallVerdicts(t *testing.T, args ...string) (verdicts, text string) {
	t.Helper()
	result := clitest.Run(t, append([]string{"check", "--json"}, args...)...)
	report := clitest.Decode[struct {
		GPUs []struct{ Verdict string }
	}](t, result)
	var all []string
	for _, gpu := range report.GPUs {
		all = append(all, gpu.Verdict)
	}
	return strings.Join(all, " "), result.Stdout
}

func TestHostCallsNeedAtomics(t *testing.T) {
	const torchSum = `namespace at::native {
template <class, class, class> struct sum_functor {};
template <int, class> __global__ void reduce_kernel(long *p) ` + hostCallBody + `
template __global__ void reduce_kernel<512, sum_functor<float, float, float>>(long *);
}`
	machine := hostCallMachine(t, new(true), new(false), nil)
	for _, c := range []struct{ path, want, says string }{
		{hostCallLibrary(t, hostCallFree), "ok ok ok", ""},
		{hostCallLibrary(t, hostCallLogs), "ok fails ok", "the operation cannot be performed in the present state"},
		{hostCallLibrary(t, hostCallFree+hostCallLogs, "--offload-compress"), "ok limited ok", "1 of its 2 kernels (logs)"},
		{hostCallLibrary(t, hostCallFree+torchSum), "ok fails ok", "at::native::reduce_kernel"},
		{hiptest.LibraryFor("gfx1030").Write(t, filepath.Join(t.TempDir(), "libempty.so")), "ok ok ok", ""},
	} {
		got, text := hostCallVerdicts(t, c.path, "--machine", machine, "--rocm", "7.2")
		if got != c.want || !strings.Contains(text, c.says) {
			t.Errorf("got %s, want %s and %q:\n%s", got, c.want, c.says, text)
		}
	}
	clitest.Run(t, "detect", "--machine", machine).Expect(t, 0, "GPU 1 has no PCIe atomics")
}

func TestFleetTellsMachinesApartByAtomics(t *testing.T) {
	with, without := hostCallMachine(t, new(true)), hostCallMachine(t, new(false))
	got, text := hostCallVerdicts(t, hostCallLibrary(t, hostCallLogs), "--machine", with, "--machine", without)
	if got != "ok fails" {
		t.Errorf("got %s:\n%s", got, text)
	}
}

func TestRebuildIsOfferedWithoutAtomics(t *testing.T) {
	path := hiptest.LibraryFor("gfx1100").Write(t, filepath.Join(t.TempDir(), "liba.so"))
	clitest.Run(t, "check", path, "--machine", hostCallMachine(t, new(false)), "--rocm", "7.2", "--json").
		Expect(t, 1, `"kind": "rebuild"`)
}

func TestHostCallsEqualTheRuntimes(t *testing.T) {
	mock := testenv.MockGPU(t)
	launcher := filepath.Join(t.TempDir(), "launch")
	testenv.Run(t, "", "gcc", "-o", launcher, testenv.Shared(t, "mockgpu", "launch.c"))
	library := hostCallLibrary(t, hostCallFree+hostCallLogs)
	root := t.TempDir()
	testenv.Run(t, "", mock, "topology", root, "--gpu", "gfx1030")
	topology := filepath.Join(root, "sys/class/kfd/kfd/topology")
	path := filepath.Join(topology, "nodes/1/io_links/0/properties")
	properties := string(hiptest.ReadFile(t, path))

	for _, c := range []struct {
		runtime string
		// links are pairs of a type and flags.
		links [][2]int
	}{
		{"rocm-6.0", [][2]int{{2, 13}}},
		{"rocm-6.3", [][2]int{{2, 0}, {2, 1}, {2, 5}, {2, 9}, {2, 12}, {2, 13}, {2, 29}, {11, 1}, {11, 13}, {0, 0}}},
		{"debian-experimental", [][2]int{{2, 1}, {2, 13}}},
	} {
		hip := strings.TrimSpace(testenv.Run(t, "", mock, "lib", "--runtime", c.runtime))
		for _, link := range c.links {
			edit := strings.NewReplacer("type 2\n", fmt.Sprintln("type", link[0]), "flags 1\n", fmt.Sprintln("flags", link[1]))
			hiptest.Write(t, path, []byte(edit.Replace(properties)))

			launch := func(kernel string) string {
				// The mock starts one program on a topology of its own, so env stands between.
				args := []string{"run", "--gpu", "gfx1030", "--", "env", "MOCKGPU_TOPOLOGY=" + topology,
					"LD_LIBRARY_PATH=" + filepath.Dir(hip)}
				if strings.HasPrefix(c.runtime, "debian") {
					args = append(args, filepath.Join(filepath.Dir(hip), "ld-linux-x86-64.so.2"))
				}
				output, _ := exec.Command(mock, append(args, launcher, library, kernel)...).Output()
				return strings.TrimSpace(string(output))
			}
			launched := launch("logs")
			want := map[string]string{"0\thipSuccess": "ok", "0\thipErrorIllegalState": "limited"}[launched]
			if want == "limited" && launch("add") != "0\thipSuccess" {
				t.Errorf("%s, link %v: a kernel without host calls did not launch", c.runtime, link)
			}
			if got, _ := hostCallVerdicts(t, library, "--machine", root, "--rocm", hip); got != want {
				t.Errorf("%s, link %v: check says %s, and the launch gave %q", c.runtime, link, got, launched)
			}
		}
	}
}
