package device

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/target"
)

const reasonNoRenderNode = "the kernel has AMD GPUs, but none of their /dev/dri/renderD* files can be opened here; " +
	rocm.PassDevicesAdvice

// Local returns this machine as KFD describes it, with the runtime's environment variables from
// environ, a list such as os.Environ returns. It needs no ROCm and loads no library.
// If it finds no GPU, [Machine.RequireGPU] says why. Windows and WSL have no KFD: use package probe there.
//
// In a process that runs under "gfxkit simulate", it returns the simulated machine, whatever environ holds.
func Local(environ []string) Machine {
	if dir := simdir.Current(); dir != "" {
		return simulatedMachine(dir, RuntimeEnv(environ))
	}
	m := Machine{Env: RuntimeEnv(environ)}
	status := kfdAbsent("only Linux has the amdgpu compute driver (KFD)")
	switch runtime.GOOS {
	case "linux":
		m.OS = target.Linux
		m.Devices, status = linuxSystem{root: sysfsDir("/"), tryOpen: tryOpenReadWrite}.detect()
		m.Notes = unknownProcessorNotes(m.Devices)
	case "darwin":
		m.OS = target.MacOS
		status = kfdAbsent("ROCm does not run on macOS")
	case "windows":
		m.OS = target.Windows
	}
	m.Backends = []BackendStatus{status}
	return m
}

// linuxSystem is a running Linux system, or a fake one in a test.
type linuxSystem struct {
	root fs.FS
	// tryOpen opens a device file as the runtime would, and closes it again.
	tryOpen func(name string) error
}

func tryOpenReadWrite(name string) error {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// isCgroupRefusal reports whether a control group refused access. A file's mode gives EACCES instead.
func isCgroupRefusal(err error) bool { return errors.Is(err, syscall.EPERM) }

// detect returns the GPUs that KFD lists. The status says why there are none, or why they cannot be used.
func (s linuxSystem) detect() ([]Device, BackendStatus) {
	t, err := findTopology(s.root, systemNodeDirs)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diagnoseNoTopology(s.root)
	}
	var gpus []Device
	if err == nil {
		gpus, err = t.gpus()
	}
	if err != nil {
		return nil, kfdError("cannot read the KFD topology: " + err.Error())
	}
	if len(gpus) == 0 {
		return nil, diagnoseOnlyCPUs(s.root)
	}
	status := s.checkAccess(gpus)
	return gpus, status
}

// checkAccess opens the device files that the runtime opens, and sets the Access of each GPU.
func (s linuxSystem) checkAccess(gpus []Device) BackendStatus {
	status := kfdOK()
	accessTo := func(name string) Access {
		err := s.tryOpen(name)
		switch {
		case err == nil:
			return Usable
		case errors.Is(err, fs.ErrNotExist), isCgroupRefusal(err):
			return NotPassed
		}
		status = kfdError(describeOpenFailure(name, err))
		return Denied
	}

	kfdAccess := accessTo(rocm.KFDDevice)
	for i := range gpus {
		g := &gpus[i]
		if g.Access == Usable && kfdAccess != NotPassed && g.RenderNode != "" {
			g.Access = accessTo(g.RenderNode)
		}
		if g.Access == Usable {
			g.Access = kfdAccess
		}
	}
	switch {
	case kfdAccess == NotPassed:
		return kfdAbsent("the kernel has AMD GPUs, but this is a container without /dev/kfd; " +
			rocm.PassDevicesAdvice)
	case !slices.ContainsFunc(gpus, Device.isPassed):
		return kfdAbsent(reasonNoRenderNode)
	}
	return status
}

func describeOpenFailure(name string, err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "no permission to open " + name + ", so programs find no GPU; join the group that owns it " +
			"(" + rocm.JoinGroupsCommand + ", then log in again; in a container, --group-add)"
	}
	return err.Error() + ", so programs find no GPU; the kernel's log (dmesg) may say why"
}
