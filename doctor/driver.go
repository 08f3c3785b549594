package doctor

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// checkMachine finds what keeps the runtime from reaching the GPUs, and records the GPUs that it would then have.
func (e *exam) checkMachine() {
	switch {
	case !e.hasLocalDriver():
		e.checkDescription()
	case e.system.IsWSL() && !e.system.Exists(rocm.KFDDevice):
		e.checkWSL()
	default:
		e.checkDriver()
		e.checkDeviceFiles()
	}
	for i, gpu := range e.machine.GPUs() {
		if gpu.PCIeAtomics != nil && !*gpu.PCIeAtomics {
			e.add(noAtomics(gpuText(i, gpu)))
		}
	}
}

func (e *exam) isLocalLinux() bool { return e.sameHost && e.machine.OS == target.Linux }

// hasLocalDriver reports whether this system's driver and device files are those of the machine.
func (e *exam) hasLocalDriver() bool { return e.isLocalLinux() && !e.simulated }

func (e *exam) hasNVIDIACard() bool {
	return e.sameHost && !e.simulated && len(e.system.Cards(linuxsys.VendorNVIDIA)) > 0
}

// checkDescription reports what the machine says of itself, where there are no files to look at.
func (e *exam) checkDescription() {
	noGPU := e.noGPU()
	switch {
	case noGPU == nil:
		if slices.ContainsFunc(e.machine.GPUs(), isDenied) {
			e.add(describedAsDenied())
		}
	case e.machine.OS == target.MacOS:
		e.add(onMacOS())
	case e.machine.OS == target.Windows:
		e.add(noGPUOnWindows(noGPU))
	default:
		e.add(describedWithoutGPU(noGPU, len(e.machine.GPUs()) > 0))
	}
}

// checkSupport reports the first GPU that the newest release of ROCm cannot use.
// That is a fault unless it or an installed runtime can use some GPU.
func (e *exam) checkSupport(installed []checked) {
	if len(e.repaired.GPUs()) == 0 {
		return
	}
	judge := func(runtime inventory.Runtime) *compat.Report {
		return compat.CheckMachines([]device.Machine{e.repaired}, compat.Options{Runtime: runtime})
	}
	report := judge(inventory.Runtime{})
	worst, ok := worstGPU(report)
	if !ok || worst.Verdict.Runs() {
		return
	}
	verdicts := slices.Clone(report.GPUs)
	for _, c := range sliceutil.Filter(installed, checked.isRuntimeAlone) {
		verdicts = append(verdicts, judge(c.inventory.Installs[0].Runtime).GPUs...)
	}
	finding := unsupported(worst)
	switch {
	case slices.ContainsFunc(verdicts, func(gpu compat.GPU) bool { return gpu.Verdict.Runs() }):
		finding.Severity = Warning
	case slices.ContainsFunc(verdicts, func(gpu compat.GPU) bool { return gpu.Verdict == compat.Unknown }):
		finding.Severity = Unknown
	}
	e.add(finding)
}

// checkDriver explains each card on the PCI bus that KFD does not list, or else why there is no GPU at all.
func (e *exam) checkDriver() {
	listed, noGPU := e.machine.GPUs(), e.noGPU()
	if len(listed) == 0 && noGPU.Unsure {
		e.add(describedWithoutGPU(noGPU, false))
		return
	}
	cards := e.system.Cards(linuxsys.VendorAMD)
	if len(listed) == 0 && len(cards) == 0 {
		e.add(noCard(e.system.HasPCIBus(), len(e.system.Cards(linuxsys.VendorNVIDIA)) > 0, e.system.IsContainer()))
		return
	}

	var groups []absentCards
	for _, card := range cards {
		if slices.ContainsFunc(listed, func(gpu device.Device) bool { return mayBeCard(gpu, card) }) {
			continue
		}
		gpu := device.Device{AMD: true, PCIID: card.ID, PCIAddress: card.Address}
		gpu.Target.Processor, _ = card.ID.RuntimeProcessor() // on Linux, ROCm goes by its own table first
		gpu = gpu.Identify()
		found := absentCards{Absence: e.system.WhyAbsent(card), driver: card.Driver, gpus: []device.Device{gpu}}
		if i := slices.IndexFunc(groups, found.hasSameCause); i >= 0 {
			groups[i].gpus = append(groups[i].gpus, gpu)
		} else {
			groups = append(groups, found)
		}
		if len(listed) == 0 && gpu.Target.Processor != "" {
			e.repaired.Devices = append(e.repaired.Devices, gpu)
		}
	}
	for _, group := range groups {
		finding := cardsAbsent(group, e.system.IsContainer())
		switch {
		case len(listed) == 0:
		case group.Cause == linuxsys.Reserved: // somebody chose that
			finding.Severity = Note
		default:
			finding.Severity = Warning
		}
		e.add(finding)
	}
}

// mayBeCard reports whether a GPU of KFD is a card or one of its partitions.
// KFD gives no address for a GPU that a control group withholds.
func mayBeCard(gpu device.Device, card linuxsys.Card) bool {
	if gpu.PCIAddress == "" {
		return card.Driver == linuxsys.AMDGPU
	}
	slot, _, _ := strings.Cut(card.Address, ".")
	return strings.HasPrefix(gpu.PCIAddress, slot+".")
}

// absentCards are the cards that KFD leaves out for one cause.
type absentCards struct {
	linuxsys.Absence
	driver string
	gpus   []device.Device
}

func (a absentCards) hasSameCause(other absentCards) bool {
	dependsOnModel := a.Cause == linuxsys.Skipped || a.Cause == linuxsys.OldDriver
	sameModel := a.gpus[0].PCIID == other.gpus[0].PCIID
	return a.Absence == other.Absence && a.driver == other.driver && (sameModel || !dependsOnModel)
}
