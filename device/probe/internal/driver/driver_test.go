package driver

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

func TestGLVersionNumber(t *testing.T) {
	for full, want := range map[string]string{
		"4.6.0 NVIDIA 550.54.14": "4.6", "4.5 (Compatibility Profile) Mesa 22.3.6": "4.5", "OpenGL ES 3.2 Mesa 24.0.5": "ES 3.2", "": "",
	} {
		if got := glVersionNumber(full); got != want {
			t.Errorf("%q gives %q, want %q", full, got, want)
		}
	}
}

// A later release of HIP adds names at the front.
func TestHIPFileNames(t *testing.T) {
	linux, windows := hipFileNames()
	for got, want := range map[string]string{
		strings.Join(linux, " "):   "libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5 libamdhip64.so",
		strings.Join(windows, " "): "amdhip64_7.dll amdhip64_6.dll amdhip64.dll",
	} {
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}

func TestReadPCIFindsARenderersCard(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has DRM")
	}
	root, was := t.TempDir(), drmClass
	drmClass = filepath.Join(root, "drm")
	t.Cleanup(func() { drmClass = was })
	slot := filepath.Join(root, "0001:C3:00.1")
	for _, err := range []error{
		os.Mkdir(slot, 0o755), os.MkdirAll(filepath.Join(drmClass, "card1"), 0o755),
		os.Symlink(slot, filepath.Join(drmClass, "card1", "device")),
		os.WriteFile(filepath.Join(slot, "vendor"), []byte("0x1002\n"), 0o600),
		os.WriteFile(filepath.Join(slot, "device"), []byte("0x73df\n"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var d Device
	readPCI(&d, "/dev/dri/card1")
	if diff := cmp.Diff(Device{VendorID: 0x1002, DeviceID: 0x73df, Address: &pci.Address{Domain: 1, Bus: 0xc3, Function: 1}}, d); diff != "" {
		t.Error(diff)
	}
}

// FuzzHIPProperties feeds both layouts whatever an unknown HIP version might write.
func FuzzHIPProperties(f *testing.F) {
	f.Add([]byte{})
	f.Add(append(make([]byte, hip5Layout.gcnArchName), "gfx90a:xnack-"...))
	f.Add(append(make([]byte, hip6Layout.gcnArchName), "gfx1100"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		var properties hipProperties
		copy(properties[:], data)
		for _, layout := range []hipLayout{hip5Layout, hip6Layout} {
			if d, err := layout.device(&properties); err == nil && d.Arch[:3] != "gfx" {
				t.Errorf("%q was taken for a target", d.Arch)
			}
		}
	})
}
