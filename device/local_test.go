package device

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/gfxkit/gfxkit/target"
)

const nodesDir = "sys/class/kfd/kfd/topology/nodes/"

// fakeRoot returns a file system with a CPU node, a GPU node for each text of properties, and other files.
func fakeRoot(files map[string]string, gpus ...string) fstest.MapFS {
	all := map[string]string{}
	for i, properties := range gpus {
		all[nodesDir+"0/properties"] = "cpu_cores_count 8\nsimd_count 0\n"
		all[fmt.Sprintf("%s%d/properties", nodesDir, i+1)] = fmt.Sprintf("simd_count 80\nsimd_per_cu 2\ndrm_render_minor %d\n%s\n", 128+i, properties)
	}
	maps.Copy(all, files)
	root := fstest.MapFS{}
	for name, text := range all {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func detectOn(root fs.FS, failures map[string]error) Machine {
	devices, status := linuxSystem{root: root, tryOpen: func(name string) error { return failures[name] }}.detect()
	return Machine{OS: target.Linux, Devices: devices, Backends: []BackendStatus{status}}
}

func TestTargetsOfNodes(t *testing.T) {
	const mi210, cezanne = "gfx_target_version 90010\ncapability 67108864", "gfx_target_version 90012"
	retry := map[string]string{"sys/module/amdgpu/parameters/noretry": "0\n"}
	for want, root := range map[string]fstest.MapFS{
		"gfx1031":                fakeRoot(nil, "gfx_target_version 100300\ndevice_id 29663"), // the PCI ID wins
		"gfx1100":                fakeRoot(nil, "gfx_target_version 110000\ndevice_id 29608"), // but not after gfx10
		"gfx1410":                fakeRoot(nil, "gfx_target_version 140100"),
		"":                       fakeRoot(nil, "device_id 29772"), // a known product, but not in ROCm's table
		"gfx90a:sramecc+:xnack-": fakeRoot(nil, mi210),
		"gfx906:sramecc-:xnack-": fakeRoot(nil, "gfx_target_version 90006\ncapability 524288"),
		"gfx90a:sramecc+":        fakeRoot(retry, mi210),
		"gfx90c":                 fakeRoot(nil, cezanne),
		"gfx90c:xnack- gfx1032":  fakeRoot(retry, cezanne, "gfx_target_version 100302"),
	} {
		var got []string
		for _, d := range detectOn(root, nil).Devices {
			got = append(got, d.Target.String())
		}
		if len(got) == 0 || strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRevisionNamesTheProduct(t *testing.T) {
	root := fakeRoot(map[string]string{"sys/class/drm/renderD128/device/revision": "0xc0\n"}, "device_id 29663\nlocation_id 49416\ndomain 1\nunique_id 18446744073709551615")
	d := detectOn(root, nil).Device(0)
	if d.String() != "Radeon RX 6750 XT(40-CU gfx1031)" || d.PCIAddress != "0001:c1:01.0" || d.UUID != "GPU-ffffffffffffffff" {
		t.Errorf("got %s at %s, %s", d, d.PCIAddress, d.UUID)
	}
}

func TestWhyNoGPUWasFound(t *testing.T) {
	const slot = "sys/bus/pci/devices/0000:03:00.0/"
	card := map[string]string{slot + "vendor": "0x1002\n", slot + "device": "0x73e1\n", slot + "class": "0x030000\n"}
	cardAndCPU := maps.Clone(card)
	cardAndCPU[nodesDir+"0/properties"] = "simd_count 0\n"
	oneGPU := fakeRoot(nil, "gfx_target_version 110000")
	for _, c := range []struct {
		root     fs.FS
		failures map[string]error
		want     string
		unsure   bool
	}{
		{fakeRoot(nil), nil, "driver is not loaded", false},
		{fakeRoot(card), nil, "Radeon PRO W6600M(gfx1032), but the amdgpu driver is not loaded", false},
		{fakeRoot(cardAndCPU), nil, "PCIe atomics", false},
		{fakeRoot(map[string]string{"dev/dxg": ""}), nil, "WSL", false},
		{fakeRoot(map[string]string{".dockerenv": ""}), nil, "container without /dev/kfd", false},
		{oneGPU, map[string]error{"/dev/kfd": fs.ErrNotExist}, "container without /dev/kfd", false},
		{oneGPU, map[string]error{"/dev/dri/renderD128": syscall.EPERM}, "--device /dev/dri", false},
		{fakeRoot(map[string]string{"dev/kfd": ""}), nil, "mount /sys", true},
		{fakeRoot(map[string]string{nodesDir + "0/properties": "simd_count x"}), nil, "does not end in a number", true},
		{refusing{oneGPU, "topology/nodes", syscall.EACCES}, nil, "permission denied", true},
	} {
		err, ok := errors.AsType[*NoGPUError](detectOn(c.root, c.failures).RequireGPU())
		if !ok || !strings.Contains(err.Reason, c.want) || err.Unsure != c.unsure {
			t.Errorf("got %#v, want %q and Unsure %v", err, c.want, c.unsure)
		}
	}
}

// refusing is a file system that will not open one file.
type refusing struct {
	files  fs.FS
	suffix string
	err    error
}

func (r refusing) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, r.suffix) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: r.err}
	}
	return r.files.Open(name)
}

func TestNoPermissionIsNotNoGPU(t *testing.T) {
	root := fakeRoot(nil, "gfx_target_version 110000", "gfx_target_version 100306")
	for _, file := range []string{"/dev/kfd", "/dev/dri/renderD129"} {
		m := detectOn(root, map[string]error{file: syscall.EACCES})
		status := m.Backends[0]
		if m.RequireGPU() != nil || len(m.GPUs()) != 2 || m.Device(1).Access != Denied ||
			status.Status != StatusError || !strings.Contains(status.Detail, "no permission to open "+file) {
			t.Errorf("%s: got %+v", file, m)
		}
	}
}

func TestContainerWithSomeOfTheGPUs(t *testing.T) {
	root := fakeRoot(nil, "gfx_target_version 90010", "gfx_target_version 100306", "gfx_target_version 110000")
	m := detectOn(refusing{root, "1/properties", syscall.EPERM}, map[string]error{"/dev/dri/renderD129": fs.ErrNotExist})
	targets, err := m.Targets()
	if fmt.Sprint(targets) != "[gfx1100]" || err != nil || m.Device(0).Access != NotPassed || m.Backends[0].Status != StatusOK {
		t.Errorf("got %v, %v from %+v", targets, err, m)
	}
}

func FuzzKFDProperties(f *testing.F) {
	f.Add("gfx_target_version 90402\ncapability 2893521536\ndevice_id 29857\nmem_banks_count 1")
	f.Add("simd_per_cu 0\nmem_banks_count 18446744073709551615\nlocal_mem_size 18446744073709551615")
	f.Fuzz(func(t *testing.T, properties string) {
		for _, d := range detectOn(fakeRoot(nil, properties), nil).Devices {
			if _, err := (deviceRecord{Device: d}).device(); err != nil {
				t.Errorf("%+v could not be saved: %v", d, err)
			}
		}
	})
}
