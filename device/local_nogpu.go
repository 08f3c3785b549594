package device

import (
	"io/fs"

	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

const (
	reasonWSL = "this is WSL, which has no KFD driver: only ROCm's own runtime for WSL can list the GPUs"
	askDoctor = "; 'gfxkit doctor' says what to do"
)

// diagnoseNoTopology finds out why the system has no KFD topology.
func diagnoseNoTopology(root fs.FS) BackendStatus {
	system := linuxsys.System{Root: root}
	if system.IsWSL() {
		return kfdAbsent(reasonWSL)
	}
	if system.Exists(rocm.KFDDevice) {
		return kfdError("/dev/kfd exists, but /sys/class/kfd does not; mount /sys in this sandbox")
	}
	if gpu, cause, ok := firstAbsentGPU(system); ok {
		remedy := "; try '" + rocm.LoadDriverCommand + "'"
		if cause != linuxsys.NotLoaded {
			remedy = askDoctor
		}
		return kfdAbsent("the PCI bus has " + gpu + ", but the amdgpu driver is not loaded or lacks KFD" + remedy)
	}
	if system.IsContainer() {
		return kfdAbsent("this is a container without /dev/kfd, and its host shows no amdgpu driver; " +
			"on a host that has one, " + rocm.PassDevicesAdvice)
	}
	return kfdAbsent("the amdgpu driver is not loaded (there is no /sys/class/kfd), and the PCI bus shows no AMD GPU")
}

// diagnoseOnlyCPUs finds out why the KFD topology lists no GPU.
func diagnoseOnlyCPUs(root fs.FS) BackendStatus {
	system := linuxsys.System{Root: root}
	if system.IsWSL() {
		return kfdAbsent(reasonWSL)
	}
	gpu, cause, ok := firstAbsentGPU(system)
	switch {
	case !ok:
		return kfdAbsent("the KFD driver is loaded and lists only CPUs")
	case cause == linuxsys.Reserved, cause == linuxsys.OldDriver:
		return kfdAbsent("the amdgpu driver is loaded, but " + gpu + " is bound to another driver" + askDoctor)
	}
	return kfdAbsent("the amdgpu driver is loaded but does not offer " + gpu + " for compute: " +
		"the GPU is too old or too new for this kernel, or its slot lacks PCIe atomics; 'dmesg | grep kfd' says which")
}

// firstAbsentGPU describes the first AMD GPU on the PCI bus of a system whose KFD lists none.
func firstAbsentGPU(system linuxsys.System) (description string, cause linuxsys.Cause, ok bool) {
	cards := system.Cards(linuxsys.VendorAMD)
	if len(cards) == 0 {
		return "", 0, false
	}
	gpu := Device{AMD: true, PCIID: cards[0].ID}.Identify()
	description = gpu.String()
	if gpu.Target.Processor == "" {
		description = "the AMD GPU " + gpu.PCIID.String()
	}
	return description, system.WhyAbsent(cards[0]).Cause, true
}
