package device

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gfxkit/gfxkit/target"
)

const (
	passDevices        = "start the container with --device /dev/kfd --device /dev/dri"
	reasonNoRenderNode = "the kernel has AMD GPUs, but none of their /dev/dri/renderD* files can be opened here; " + passDevices
)

// Local returns this machine as KFD describes it, under the runtime's variables in
// environ, a list such as os.Environ's. It needs no ROCm and loads no library.
// [Machine.RequireGPU] says why it found nothing. Windows and WSL have no KFD: use package probe there.
func Local(environ []string) Machine {
	m := Machine{OS: target.Linux, Env: RuntimeEnv(environ)}
	status := BackendStatus{KFD, StatusAbsent, "only Linux has the KFD driver"}
	switch runtime.GOOS {
	case "linux":
		m.Devices, status = system{sysFolder("/"), openReadWrite}.detect()
		m.Notes = unusableNodes(m.Devices)
	case "darwin":
		m.OS, status.Detail = target.MacOS, "ROCm does not run on macOS"
	case "windows":
		m.OS = target.Windows
	default:
		m.OS = ""
	}
	m.Backends = []BackendStatus{status}
	return m
}

// system is a running Linux, or a test's stand-in for one.
type system struct {
	root fs.FS
	// open tries a device file as the runtime would.
	open func(name string) error
}

func openReadWrite(name string) error {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// isNotPermitted tells a control group's refusal from a file's mode, which gives EACCES.
func isNotPermitted(err error) bool { return errors.Is(err, syscall.EPERM) }

func (s system) detect() ([]Device, BackendStatus) {
	t, err := findTopology(s.root, nodeFolders[:2])
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.whyNone(false)
	}
	var gpus []kfdGPU
	if err == nil {
		gpus, err = t.gpus()
	}
	if err != nil {
		return nil, BackendStatus{KFD, StatusError, "cannot read the KFD topology: " + err.Error()}
	}
	if len(gpus) == 0 {
		return nil, s.whyNone(true)
	}
	status := s.tryAccess(gpus)
	return devicesOf(gpus), status
}

func devicesOf(gpus []kfdGPU) []Device {
	var devices []Device
	for _, g := range gpus {
		devices = append(devices, g.Device)
	}
	return devices
}

// tryAccess opens what the runtime opens, and marks the GPUs that it could not use.
func (s system) tryAccess(gpus []kfdGPU) BackendStatus {
	status := BackendStatus{Name: KFD, Status: StatusOK}
	access := func(name string) Access {
		switch err := s.open(name); {
		case err == nil:
			return Usable
		case errors.Is(err, fs.ErrNotExist), isNotPermitted(err):
			return NotPassed
		case errors.Is(err, fs.ErrPermission):
			status = BackendStatus{KFD, StatusError, "no permission to open " + name +
				", so programs find no GPU; join the group that owns it (sudo usermod -aG render,video $USER, then log in again; in a container, --group-add)"}
		default:
			status = BackendStatus{KFD, StatusError, err.Error() + ", so programs find no GPU; the kernel's log (dmesg) may say why"}
		}
		return Denied
	}
	driver := access("/dev/kfd")
	for i := range gpus {
		g := &gpus[i]
		if g.Access == Usable && driver != NotPassed && g.renderMinor > 0 {
			g.Access = access(fmt.Sprintf("/dev/dri/renderD%d", g.renderMinor))
		}
		if g.Access == Usable {
			g.Access = driver
		}
	}
	switch {
	case driver == NotPassed:
		return BackendStatus{KFD, StatusAbsent, "the kernel has AMD GPUs, but this is a container without /dev/kfd; " + passDevices}
	case !slices.ContainsFunc(gpus, func(g kfdGPU) bool { return g.Access != NotPassed }):
		return BackendStatus{KFD, StatusAbsent, reasonNoRenderNode}
	}
	return status
}

// whyNone looks for the reason that KFD lists no GPU.
func (s system) whyNone(hasTopology bool) BackendStatus {
	t := topology{files: s.root}
	absent := func(detail string) BackendStatus { return BackendStatus{KFD, StatusAbsent, detail} }
	if t.exists("dev/dxg") || strings.Contains(strings.ToLower(t.line("proc/sys/kernel/osrelease")), "microsoft") {
		return absent("this is WSL, which has no KFD driver: only ROCm's own runtime for WSL can list the GPUs")
	}
	if !hasTopology && t.exists("dev/kfd") {
		return BackendStatus{KFD, StatusError, "/dev/kfd is here, but /sys/class/kfd is not; mount /sys in this sandbox"}
	}
	if card, ok := s.cardOnBus(); ok {
		if hasTopology {
			return absent("the amdgpu driver is loaded but does not offer " + card + " for compute: the GPU is too old or too new for this kernel, " +
				"is bound to another driver, or its slot lacks PCIe atomics; 'dmesg | grep kfd' says which")
		}
		return absent("the PCI bus has " + card + ", but the amdgpu driver is not loaded or lacks KFD; try 'sudo modprobe amdgpu'")
	}
	switch {
	case hasTopology:
		return absent("the KFD driver is loaded and lists only CPUs")
	case t.exists(".dockerenv") || t.exists("run/.containerenv") || t.exists("run/secrets/kubernetes.io"):
		return absent("this is a container without /dev/kfd, and its host shows no amdgpu driver; on a host that has one, " + passDevices)
	}
	return absent("the amdgpu driver is not loaded (there is no /sys/class/kfd), and the PCI bus shows no AMD GPU")
}

// cardOnBus names the first AMD GPU on the PCI bus, which needs no driver.
func (s system) cardOnBus() (string, bool) {
	const bus, display, accelerator = "sys/bus/pci/devices", "0x03", "0x12"
	t := topology{files: s.root}
	slots, _ := fs.ReadDir(s.root, bus) // a bus that cannot be read shows no card
	for _, slot := range slots {
		read := func(name string) string { return t.line(path.Join(bus, slot.Name(), name)) }
		if read("vendor") != "0x1002" {
			continue
		}
		d, class := Device{AMD: true}, read("class")
		if !strings.HasPrefix(class, display) && !strings.HasPrefix(class, accelerator) ||
			d.PCIID.UnmarshalText([]byte("1002:"+strings.TrimPrefix(read("device"), "0x"))) != nil {
			continue
		}
		if d = d.Identify(); d.Target.Processor == "" {
			return "the AMD GPU " + d.PCIID.String(), true
		}
		return d.String(), true
	}
	return "", false
}
