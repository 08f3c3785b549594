package doctor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

func newFinding(kind fault.Kind, severity Severity, message string, fixes ...compat.Fix) Finding {
	return Finding{Kind: kind, Severity: severity, Message: message, Fixes: sliceutil.NonNil(fixes)}
}

func withRisk(fix compat.Fix, level compat.RiskLevel, risk string) compat.Fix {
	fix.RiskLevel, fix.Risk = level, risk
	return fix
}

func gpuText(index int, gpu device.Device) string {
	return fmt.Sprintf("GPU %d (%s)", index, cmp.Or(string(gpu.Target.Processor), gpu.Name, "unnamed"))
}

func judgedGPUText(gpu compat.GPU) string {
	return gpuText(gpu.Index, device.Device{Name: gpu.Name, Target: gpu.Target})
}

func noAtomics(gpu string) Finding {
	return newFinding(fault.PCIeAtomics, Warning,
		gpu+" has no PCIe atomics, so kernels that call printf or assert cannot start on it", advice.EnableAtomics())
}

func unsupported(gpu compat.GPU) Finding {
	kind := cmp.Or(advice.KindOf(gpu.Reason), fault.UnsupportedGPU)
	finding := newFinding(kind, Fault, onGPUText(gpu, gpu.Cause), gpu.Fixes...)
	if kind == fault.NoDevice && len(gpu.Fixes) == 0 {
		finding.Fixes = append(finding.Fixes, advice.ReadKernelLog())
	}
	return finding
}

func onMacOS() Finding {
	return newFinding(fault.NoDevice, Fault, "ROCm does not run on macOS",
		advice.Fix(compat.FixReplaceBuild, "use the program's Metal back end"))
}

// noGPUOnWindows is never sure: HIP's library may be missing while a program brings its own.
func noGPUOnWindows(err *device.NoGPUError) Finding {
	return newFinding(fault.NoDevice, Unknown,
		"on Windows only HIP tells which GPUs ROCm can use, and it lists none: "+err.Reason,
		advice.UpdateWindowsDriver())
}

func describedWithoutGPU(err *device.NoGPUError, hasWithheldGPUs bool) Finding {
	finding := newFinding(fault.NoDevice, Fault, err.Error())
	if err.Unsure {
		finding.Severity = Unknown
	}
	fix := advice.ReadKernelLog()
	if hasWithheldGPUs {
		fix = advice.PassDevices()
	}
	finding.Fixes = append(finding.Fixes, fix)
	return finding
}

func noCard(hasBus, hasNVIDIA, inContainer bool) Finding {
	finding := newFinding(fault.NoDevice, Fault, "there is no AMD GPU on the PCI bus",
		advice.Fix(compat.FixChangeHardware, "if one is fitted, check its slot, its power cables and the firmware's "+
			"settings; in a virtual machine, pass it through"))
	switch {
	case hasNVIDIA:
		finding.Message += ", only one of NVIDIA's, which ROCm does not use"
	case !hasBus:
		finding.Message = "no AMD GPU is visible here: there is neither an amdgpu driver nor a PCI bus"
	}
	if inContainer {
		fix := advice.Fix(compat.FixPassDevices, "on a host that has one, "+rocm.PassDevicesAdvice)
		finding.Fixes = append([]compat.Fix{fix}, finding.Fixes...)
	}
	return finding
}

// cardsAbsent is the fault of cards that KFD does not list.
func cardsAbsent(a absentCards, inContainer bool) Finding {
	names := make([]string, len(a.gpus))
	for i, gpu := range a.gpus {
		names[i] = cmp.Or(gpu.Name, "the AMD GPU "+gpu.PCIID.String()) + " at " + gpu.PCIAddress
	}
	const listed = 2
	finding := whyAbsent(a)
	finding.Message = "ROCm cannot use " + english.List(names, listed) + ": " + finding.Message
	if inContainer {
		for i := range finding.Fixes {
			advice.Qualify(&finding.Fixes[i], "on the host, ")
		}
	}
	return finding
}

func whyAbsent(a absentCards) Finding {
	processor := a.gpus[0].Target.Processor
	switch a.Cause {
	case linuxsys.BootParameter:
		return newFinding(fault.Driver, Fault, "the kernel was started with "+a.Setting+", which turns amdgpu off",
			advice.Fix(compat.FixChangeSystem, "remove "+a.Setting+" from the kernel's command line "+
				"(with GRUB, in /etc/default/grub, then run sudo update-grub), and reboot"))
	case linuxsys.Blacklisted:
		commentOut := `/^\s*` + strings.Fields(a.Setting)[0] + `\s\+amdgpu\b/s/^/#/`
		return newFinding(fault.Driver, Fault,
			fmt.Sprintf("%s has %q, which keeps the driver from loading", a.File, a.Setting),
			advice.Fix(compat.FixChangeSystem, "comment that line out, and load the driver",
				advice.Sudo("sed", "-i", commentOut, a.File), rocm.LoadDriverCommand))
	case linuxsys.Reserved:
		return newFinding(fault.Driver, Fault,
			"it is bound to "+a.driver+", which keeps it for a virtual machine", rebind(a))
	case linuxsys.OldDriver:
		if processor.ISA().Major < 7 {
			return newFinding(fault.UnsupportedGPU, Fault,
				"it has the radeon driver, and is older than any that ROCm supports")
		}
		return newFinding(fault.Driver, Fault, "it has the radeon driver, and not amdgpu",
			advice.Fix(compat.FixChangeDriver,
				"add radeon.cik_support=0 amdgpu.cik_support=1 to the kernel's command line, and reboot"))
	case linuxsys.NotBound:
		return newFinding(fault.Driver, Fault,
			"amdgpu is loaded and did not take it; usually the kernel is too old for it, or firmware is missing",
			advice.ReadKernelLog(), advice.UpdateDriver())
	case linuxsys.Skipped:
		if rocm.KFDNeedsAtomics(processor) {
			return newFinding(fault.PCIeAtomics, Fault,
				"amdgpu does not offer it for compute, which for "+string(processor)+" usually means no PCIe atomics",
				advice.EnableAtomics(), advice.ReadKernelLog())
		}
		return newFinding(fault.Driver, Fault, "amdgpu does not offer it for compute: "+
			"the kernel does not support that on this GPU, or the slot lacks PCIe atomics",
			advice.ReadKernelLog(), advice.UpdateDriver())
	}
	return newFinding(fault.Driver, Fault, "the amdgpu driver is not loaded", advice.LoadDriver())
}

func rebind(a absentCards) compat.Fix {
	write := func(text, file string) string {
		return shell.Join(target.Linux, "echo", text) + " | " + advice.Sudo("tee", file)
	}
	commands := []string{rocm.LoadDriverCommand}
	for _, gpu := range a.gpus {
		dir := "/sys/bus/pci/devices/" + gpu.PCIAddress
		commands = append(commands,
			write(linuxsys.AMDGPU, dir+"/driver_override"),
			write(gpu.PCIAddress, dir+"/driver/unbind"),
			write(gpu.PCIAddress, "/sys/bus/pci/drivers_probe"))
	}
	return withRisk(advice.Fix(compat.FixChangeDriver, "give it to amdgpu until the next boot", commands...),
		compat.MediumRisk, "Shut down any virtual machine that uses it first.")
}
