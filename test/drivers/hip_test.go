//go:build linux && amd64 && !static

package drivers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
	"github.com/gfxkit/gfxkit/target"
)

func TestHIPOnAMDsRuntimes(t *testing.T) {
	testenv.Slow(t)
	gfxkit := clitest.Binary(t)
	machine := rocmtest.Machine(t, "gfx1031", "gfx90a:sramecc+")
	for i, units := range []int{40, 64} {
		d := &machine.Devices[i]
		d.Name, d.ComputeUnits, d.MaxClockMHz = fmt.Sprint("Card ", i), units, 2500
		d.MemoryBytes, d.VRAMBytes = 8<<30, 8<<30
	}
	run := func(t *testing.T, cmd *exec.Cmd, env device.Env) device.Machine {
		t.Helper()
		result := rocmtest.Run(t, machine, cmd, environ.Change(nil, env, nil)...)
		if result.Status != 0 {
			t.Fatalf("%s: %s\n%s", cmd, cmd.ProcessState, result.Output)
		}
		return parse(t, result.Stdout)
	}

	rdna := device.Device{
		Backend: device.HIP, AMD: true, MaxThreadsPerBlock: 1024, MaxThreadDimensions: [3]int{1024, 1024, 1024},
		MaxSharedMemoryPerBlock: 64 << 10, MaxClockMHz: 2500, MemoryBytes: 8 << 30, CooperativeLaunch: new(true),
		VRAMBytes: 8 << 30, FreeVRAMBytes: new(int64(8 << 30)),
	}
	cdna := rdna
	rdna.Name, cdna.Name = "Card 0", "Card 1"
	rdna.Target, rdna.ComputeVersion, rdna.PCIAddress = target.ID{Processor: "gfx1031"}, "10.3", "0000:03:00.0"
	rdna.ComputeUnits, rdna.Multiprocessors, rdna.WarpSize = 40, 20, 32
	cdna.Target, cdna.ComputeVersion, cdna.PCIAddress = target.ID{Processor: "gfx90a", SRAMECC: target.On, XNACK: target.Off}, "9.0", "0000:06:00.0"
	cdna.ComputeUnits, cdna.Multiprocessors, cdna.WarpSize = 64, 64, 64

	// Debian's runtime has the old layout of properties, and is started through its own loader.
	for runtime, version := range map[string]string{"debian-13": "HIP 5.7", "rocm-6.0": "HIP 6.0", "rocm-6.3": "HIP 6.3"} {
		t.Run(runtime, func(t *testing.T) {
			hip := rocmtest.Fetch(t, runtime)
			args := []string{"detect", "--backend", "hip", "--json"}
			m := run(t, hip.Command(t, gfxkit, args...), nil)
			expectStatus(t, m, device.HIP, device.StatusOK, version)
			expectEqual(t, []device.Device{rdna, cdna}, m.Devices)

			env := device.Env{
				device.EnvOverride: "10.3.0", device.EnvROCrVisible: "1,0", device.EnvHIPVisible: "1", device.EnvXNACK: "1", "GPU_ENABLE_WGP_MODE": "0",
			}
			m = run(t, hip.Command(t, gfxkit, args...), env)
			expectEqual(t, []device.Device{rdna, cdna}, m.Devices)
			expectEqual(t, env, m.Env)
			expectEqual(t, []int{0}, m.View().Order)
		})
	}

	t.Run("OpenCL and Vulkan, which would list real GPUs, are not asked", func(t *testing.T) {
		hip := rocmtest.Fetch(t, rocmtest.ROCm63)
		m := run(t, hip.Command(t, gfxkit, "detect", "--backend", "hip,opencl,vulkan", "--json"),
			device.Env{"LD_LIBRARY_PATH": hip.LibDir() + ":" + radeonDrivers(t)})
		expectEqual(t, []device.Device{rdna, cdna}, m.Devices)
	})
}

// fakeHIPDevice is the GPU of testdata/hip.c.
func fakeHIPDevice() device.Device {
	return device.Device{
		Backend: device.HIP, Name: "AMD Radeon RX 6700 XT", AMD: true, Target: target.ID{Processor: "gfx1031"}, ComputeVersion: "10.3",
		ComputeUnits: 40, Multiprocessors: 20, WarpSize: 32, MaxThreadsPerBlock: 1024, MaxThreadDimensions: [3]int{1000, 512, 64},
		MaxSharedMemoryPerBlock: 64 << 10, MaxClockMHz: 2424, MemoryBytes: 12 << 30, CooperativeLaunch: new(false), PCIAddress: "0000:03:00.0",
	}
}

func TestHIPBesideOpenCLAndVulkan(t *testing.T) {
	// The fake has every name, so that no runtime of the host is found first.
	names := []string{"libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"}
	hip := fakeDriver(t, "hip.c", names, "-w", "-DCRASH=0", "-I", testenv.HIPHeaders(t))
	m := detect(t, []string{"LD_LIBRARY_PATH=" + hip + ":" + radeonDrivers(t)}, "--backend", "hip,opencl,vulkan")

	merged := fakeHIPDevice()
	merged.AlsoSeenBy = []device.Backend{device.OpenCL, device.Vulkan}
	merged.PCIID = target.PCIID{Vendor: 0x1002, Device: 0x73df}
	expectEqual(t, []device.Device{merged}, m.GPUs())
	if extra := m.Device(1); extra.Target.Processor != "gfx803" || extra.Access != device.OutsideROCm {
		t.Errorf("want the RX 580 listed as outside ROCm, got %+v", extra)
	}
}

// windowsSDK builds a fake of HIP's DLL, and returns the variable that leads to it.
func windowsSDK(t *testing.T, crash string) []string {
	sdk := t.TempDir()
	object, dll := filepath.Join(sdk, "hip.obj"), filepath.Join(sdk, "bin", "amdhip64.dll")
	if err := os.Mkdir(filepath.Dir(dll), 0o755); err != nil {
		t.Fatal(err)
	}
	flags := append(testenv.BareClangFlags(t, "x86_64-pc-windows-msvc"), "-w", "-DCRASH="+crash, "-I", testenv.HIPHeaders(t))
	testenv.Run(t, "", "clang-22", append(flags, "-c", "-o", object, "testdata/hip.c")...)
	testenv.Run(t, "", "lld-link-22", "/dll", "/noentry", "/nodefaultlib", "/out:"+dll, object)
	return []string{`HIP_PATH=Z:` + strings.ReplaceAll(sdk, "/", `\`)}
}

func TestHIPOnWindows(t *testing.T) {
	run := clitest.UnderWine(t)
	run(nil, "detect", "--format", "targets").Expect(t, 2, "no HIP runtime")
	run(windowsSDK(t, "1"), "check", hiptest.Sample(t)).Expect(t, 2, "determine which AMD GPUs", "the hip driver crashed (exit status 0xc0000005)")

	withSDK := windowsSDK(t, "0")
	result := run(withSDK, "detect", "--backend", "kfd,hip,cuda", "--json")
	result.Expect(t, 0, `"os": "windows"`)
	expectEqual(t, []device.Device{fakeHIPDevice()}, parse(t, result.Stdout).Devices)
	run(withSDK, "check", hiptest.Sample(t)).Expect(t, 1, "RX 6700 XT", "gfx1031")
}
