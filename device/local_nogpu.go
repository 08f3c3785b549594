package device

import (
	"io/fs"
	"path"
	"strings"
)

const reasonWSL = "this is WSL, which has no KFD driver: only ROCm's own runtime for WSL can list the GPUs"

// diagnoseNoTopology finds out why the system has no KFD topology.
func diagnoseNoTopology(root fs.FS) BackendStatus {
	if isWSL(root) {
		return kfdAbsent(reasonWSL)
	}
	if exists(root, "dev/kfd") {
		return kfdError("/dev/kfd exists, but /sys/class/kfd does not; mount /sys in this sandbox")
	}
	if gpu, ok := firstGPUOnPCIBus(root); ok {
		return kfdAbsent("the PCI bus has " + gpu +
			", but the amdgpu driver is not loaded or lacks KFD; try 'sudo modprobe amdgpu'")
	}
	if isContainer(root) {
		return kfdAbsent("this is a container without /dev/kfd, and its host shows no amdgpu driver; " +
			"on a host that has one, " + adviceForContainers)
	}
	return kfdAbsent("the amdgpu driver is not loaded (there is no /sys/class/kfd), and the PCI bus shows no AMD GPU")
}

// diagnoseOnlyCPUs finds out why the KFD topology lists no GPU.
func diagnoseOnlyCPUs(root fs.FS) BackendStatus {
	if isWSL(root) {
		return kfdAbsent(reasonWSL)
	}
	if gpu, ok := firstGPUOnPCIBus(root); ok {
		return kfdAbsent("the amdgpu driver is loaded but does not offer " + gpu + " for compute: " +
			"the GPU is too old or too new for this kernel, is bound to another driver, " +
			"or its slot lacks PCIe atomics; 'dmesg | grep kfd' says which")
	}
	return kfdAbsent("the KFD driver is loaded and lists only CPUs")
}

func isWSL(root fs.FS) bool {
	return exists(root, "dev/dxg") ||
		strings.Contains(strings.ToLower(readLine(root, "proc/sys/kernel/osrelease")), "microsoft")
}

func isContainer(root fs.FS) bool {
	return exists(root, ".dockerenv") || exists(root, "run/.containerenv") || exists(root, "run/secrets/kubernetes.io")
}

// firstGPUOnPCIBus describes the first AMD GPU on the PCI bus. That needs no GPU driver.
func firstGPUOnPCIBus(root fs.FS) (description string, ok bool) {
	const (
		devicesDir       = "sys/bus/pci/devices"
		vendorAMD        = "0x1002"
		classDisplay     = "0x03"
		classAccelerator = "0x12"
	)
	entries, _ := fs.ReadDir(root, devicesDir) // a bus that cannot be read shows no GPU
	for _, entry := range entries {
		dir := path.Join(devicesDir, entry.Name())
		if readLine(root, dir+"/vendor") != vendorAMD {
			continue
		}
		class := readLine(root, dir+"/class")
		if !strings.HasPrefix(class, classDisplay) && !strings.HasPrefix(class, classAccelerator) {
			continue
		}
		id, ok := readPCIID(root, dir)
		if !ok {
			continue
		}
		gpu := Device{AMD: true, PCIID: id}.Identify()
		if gpu.Target.Processor == "" {
			return "the AMD GPU " + id.String(), true
		}
		return gpu.String(), true
	}
	return "", false
}
