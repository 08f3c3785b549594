package gputest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/device"
)

// Run runs test once for each of [Devices], in a subtest named as in "gfx1030(40)".
// It fails t if the families have no known device, since nothing would be tested.
func Run(t *testing.T, families Families, test func(t *testing.T, d device.Device)) {
	t.Helper()
	devices := Devices(families)
	if len(devices) == 0 {
		t.Fatalf("gputest: no device is known in the families: %s", families)
	}
	for _, d := range devices {
		t.Run(d.Brief(), func(t *testing.T) { test(t, d) })
	}
}

// Require returns the real GPU if it belongs to one of the families, and otherwise skips the test.
// That GPU is the one that HIP numbers 0 in this process's environment. HSA_OVERRIDE_GFX_VERSION
// does not change its family. Require reads KFD, so on Windows and WSL use [RequireOn].
func Require(t testing.TB, families Families) device.Device {
	t.Helper()
	return RequireOn(t, device.Local(os.Environ()), families)
}

// RequireOn is [Require] for a given machine, such as one that package probe has detected.
func RequireOn(t testing.TB, m device.Machine, families Families) device.Device {
	t.Helper()
	if err := m.RequireGPU(); err != nil {
		t.Skipf("needs a GPU of %s; %v", families, err)
	}
	gpus, view := m.GPUs(), m.View()
	if len(view.Order) == 0 {
		t.Skipf("needs a GPU of %s; programs see none here, and 'gfxkit detect' says why", families)
	}
	gpu := gpus[view.Order[0]]
	if !families.Contains(gpu) {
		t.Skipf("needs a GPU of %s; the first here is %s", families, gpu)
	}
	return gpu
}

// MachineFile saves m in the test's temporary directory, and returns the path for "gfxkit --machine".
func MachineFile(t testing.TB, m device.Machine) string {
	t.Helper()
	var text bytes.Buffer
	if err := m.Save(&text); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "mock.json")
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
