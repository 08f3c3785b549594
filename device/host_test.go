package device

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

// confined is sysfs as a control group without GPUs sees it: the kernel refuses to describe them.
type confined struct {
	fs.FS
	nodes []string
}

func (c confined) Open(name string) (fs.File, error) {
	for _, node := range c.nodes {
		if strings.HasPrefix(name, nodesDir+node+"/") {
			return nil, &fs.PathError{Op: "read", Path: name, Err: syscall.EPERM}
		}
	}
	return c.FS.Open(name)
}

func TestHostSeesGPUsThatItMayNotOpen(t *testing.T) {
	const driver = "sys/bus/pci/drivers/amdgpu/"
	root := fakeRoot(map[string]string{
		driver + "bind":                      "",
		driver + "module/version":            "6.8.5\n",
		driver + "0000:03:00.0/device":       "0x740f\n",
		driver + "0000:03:00.0/ras/features": "feature mask: 0x3fbf\n",
		driver + "0000:04:00.0/device":       "0x66af\n",
		driver + "0000:05:00.0/device":       "0x744c\n",
		driver + "0000:06:00.0/device":       "0x7fff\n",
	},
		"gfx_target_version 90010\ncapability 67108864\nlocation_id 768", "gfx_target_version 90006\ncapability 0\nlocation_id 1024",
		"gfx_target_version 110000\nlocation_id 1280", "gfx_target_version 140100\nlocation_id 1536")
	for want, refused := range map[string][]string{
		"gfx90a:sramecc+:xnack-,gfx906:sramecc-:xnack-,gfx1100,gfx1410": nil,
		"gfx90a:sramecc+,gfx906,gfx1100,":                               {"1", "2", "3", "4"},
		"gfx906:sramecc-:xnack-,gfx1100,gfx1410,gfx90a:sramecc+":        {"1"},
	} {
		m := readHost(confined{root, refused})
		var got []string
		for _, gpu := range m.GPUs() {
			got = append(got, gpu.Target.String())
			if gpu.Access != Usable {
				t.Errorf("%s is %s", gpu, gpu.Access)
			}
		}
		if strings.Join(got, ",") != want {
			t.Errorf("with nodes %v refused: got %q, want %q", refused, got, want)
		}
	}
	if m := readHost(confined{fakeRoot(nil, "gfx_target_version 90010"), []string{"1"}}); m.RequireGPU() == nil {
		t.Errorf("with no PCI bus to read, it found %v", m.Devices)
	}
}
