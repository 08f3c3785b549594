//go:build linux && amd64 && !static

package drivers

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

var libcuda = []string{"libcuda.so.1"}

func TestCUDA(t *testing.T) {
	path := "LD_LIBRARY_PATH=" + fakeDriver(t, "cuda.c", libcuda, "-Werror", "-I", testenv.CUDAHeaders(t))
	m := detect(t, []string{path}, "--backend", "cuda")
	expectStatus(t, m, device.CUDA, device.StatusOK, "CUDA 12.4")
	first := device.Device{
		Backend: device.CUDA, WarpSize: 32, MaxThreadsPerBlock: 1024, MaxThreadDimensions: [3]int{1000, 512, 64}, MaxSharedMemoryPerBlock: 49152,
	}
	second := first
	first.Name, first.ComputeVersion, first.Multiprocessors, first.MemoryBytes = "NVIDIA H100 PCIe", "9.0", 114, 80<<30
	first.CooperativeLaunch, first.MaxClockMHz, first.PCIAddress = new(true), 1755, "0000:c1:00.0"
	second.Name, second.ComputeVersion, second.Multiprocessors, second.MemoryBytes = "Orin", "8.7", 8, 6<<30
	second.CooperativeLaunch, second.Integrated = new(false), true
	expectEqual(t, []device.Device{first, second}, m.Devices)

	for code, want := range map[string]device.BackendStatus{
		"100": {Status: device.StatusAbsent, Detail: "finds no device"},
		"34":  {Status: device.StatusAbsent, Detail: "stub"},
		"803": {Status: device.StatusError, Detail: "cuInit failed with error 803"},
	} {
		expectStatus(t, detect(t, []string{path, "CUDA_INIT=" + code}, "--backend", "cuda"), device.CUDA, want.Status, want.Detail)
	}
}

func radeonDrivers(t *testing.T) string {
	testenv.SystemHeader(t, "CL/cl_ext.h")
	testenv.SystemHeader(t, "vulkan/vulkan_core.h")
	return fakeDriver(t, "radeon.c", []string{"libOpenCL.so.1", "libvulkan.so.1"}, "-Werror")
}

func TestAMDsOpenCLAndVulkanDevices(t *testing.T) {
	m := detect(t, []string{"LD_LIBRARY_PATH=" + radeonDrivers(t)}, "--backend", "vulkan,opencl")
	expectEqual(t, []device.Device{{
		Backend: device.OpenCL, AlsoSeenBy: []device.Backend{device.Vulkan}, Name: "AMD Radeon RX 6700 XT", AMD: true,
		Target: target.ID{Processor: "gfx1031"}, ComputeVersion: "2.0", ComputeUnits: 40, Multiprocessors: 20, WarpSize: 32,
		MemoryBytes: 8 << 30, PCIID: target.PCIID{Vendor: 0x1002, Device: 0x73df}, PCIAddress: "0000:03:00.0",
	}, {
		Backend: device.Vulkan, Name: "AMD Radeon RX 580 Series (RADV POLARIS10)", AMD: true,
		Target: target.ID{Processor: "gfx803"}, ComputeVersion: "1.3", ComputeUnits: 36, Multiprocessors: 36,
		MemoryBytes: 8 << 30, PCIID: target.PCIID{Vendor: 0x1002, Device: 0x67df}, PCIAddress: "0000:09:00.0",
	}}, m.Devices)
}

func TestAFaultyDriverAffectsOnlyItsOwnAnswer(t *testing.T) {
	faulty, garbage := fakeDriver(t, "faulty.c", libcuda), t.TempDir()
	write(t, filepath.Join(garbage, libcuda[0]), strings.Repeat("not a library\n", 100))
	others := radeonDrivers(t)
	want := detect(t, []string{"LD_LIBRARY_PATH=" + others}, "--backend", "opencl,vulkan").Devices
	for _, c := range []struct{ fault, dir, timeout, detail string }{
		{"crash", faulty, "1m", "crashed (SIGSEGV"},
		{"abort", faulty, "1m", `after printing "assertion failed in the driver"`},
		{"exit", faulty, "1m", "driver exited"},
		{"hang", faulty, "5s", "did not answer within 5s"},
		{"count", faulty, "1m", "gave a count of 1073741824"},
		{"missing symbol", fakeDriver(t, "faulty.c", libcuda, "-DINCOMPLETE"), "1m", "lacks the function cuDeviceTotalMem_v2"},
		{"garbage", garbage, "1m", "invalid ELF header"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			pidFile := filepath.Join(t.TempDir(), "pid")
			m := detect(t, []string{"LD_LIBRARY_PATH=" + c.dir + ":" + others, "FAULT=" + c.fault, "PID_FILE=" + pidFile},
				"--backend", "cuda,opencl,vulkan", "--timeout", c.timeout)
			expectStatus(t, m, device.CUDA, device.StatusError, c.detail)
			expectEqual(t, want, m.Devices)
			if c.fault == "hang" {
				expectExited(t, pidFile)
			}
		})
	}
}

func expectExited(t *testing.T, pidFile string) {
	t.Helper()
	pid, err := os.ReadFile(pidFile)
	if _, statErr := os.Stat("/proc/" + string(pid)); err != nil || statErr == nil {
		t.Errorf("the child %s is still there (%v)", pid, err)
	}
}

func TestCancellingEndsTheChildren(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	environ := []string{"LD_LIBRARY_PATH=" + fakeDriver(t, "faulty.c", libcuda), "FAULT=hang", "PID_FILE=" + pidFile}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if pid, _ := os.ReadFile(pidFile); len(pid) > 0 {
				cancel()
			}
		}
	}()
	_, err := probe.Detect(ctx, probe.Options{Backends: []device.Backend{device.CUDA}, Environ: environ, Timeout: time.Minute})
	cancel()
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	expectExited(t, pidFile)
}

func TestWhatADriverPrintsIsNotItsAnswer(t *testing.T) {
	environ := []string{"LD_LIBRARY_PATH=" + fakeDriver(t, "faulty.c", libcuda), "FAULT=noise"}
	result := clitest.Command{Args: []string{"detect", "--backend", "cuda"}, Environ: environ}.Run(t)
	result.Expect(t, 0, "Noisy", "non-AMD GPU")
	if output := result.Stdout + result.Stderr; strings.Contains(output, "noise") || strings.Contains(output, "\x1b") {
		t.Errorf("the driver reached the terminal: %.300q", output)
	}
}

func TestAHangingChildEndsItselfIfTheParentIsKilled(t *testing.T) {
	testenv.Slow(t)
	pidFile := filepath.Join(t.TempDir(), "pid")
	parent := exec.Command(clitest.Binary(t), "detect", "--backend", "cuda", "--timeout", "3s")
	parent.Env = []string{"LD_LIBRARY_PATH=" + fakeDriver(t, "faulty.c", libcuda), "FAULT=hang", "PID_FILE=" + pidFile}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var pid []byte
	await(t, "the driver to hang", func() bool { pid, _ = os.ReadFile(pidFile); return len(pid) > 0 })
	_ = parent.Process.Kill()
	_ = parent.Wait()
	await(t, "the child to end", func() bool {
		line, _ := os.ReadFile("/proc/" + string(pid) + "/cmdline") // empty for a zombie that nobody collects
		return len(line) == 0
	})
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
