package device

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

// pastedGPU is an AMD GPU in the output of a tool.
type pastedGPU struct {
	Device
	tool   *pasted.Tool
	driver pastedDriver
	// printedName is the name that the tool printed. Name may come from the product table instead.
	printedName string
	// candidates are the processors that its PCI ID or its name allow.
	candidates []target.Processor
	// refusal is the message with which the kernel's compute driver left it out.
	refusal string
	// printed is the processor that the tool printed. Under an override it is not the real one.
	printed target.Processor
	// seenAs is the processor that the ROCm runtime gave, if a tool asked it. printedAs is the tool's words for that.
	seenAs    target.Processor
	printedAs string
	// unconfirmed is the printed target, while Target is empty because an override may have caused it.
	unconfirmed target.ID
	// confirmed is set if the PCI ID or the name agrees with printed, or printed cannot be an override's.
	confirmed bool
	// overridden is set if an override must have been active. evidence then says what shows it.
	overridden bool
	evidence   string
	// whyUnknown says why the processor is not known, if it is not.
	whyUnknown string
}

// pastedDriver distinguishes the drivers in one listing. Several of them may list the same GPU.
type pastedDriver struct {
	platform int // of OpenCL
	isMesa   bool
}

func (g pastedGPU) hasProcessor() bool   { return g.Target.Processor != "" }
func (g pastedGPU) lacksProcessor() bool { return g.Target.Processor == "" }

// isDescribed reports whether more is known of the GPU than that it exists.
func (g pastedGPU) isDescribed() bool {
	return g.Name != "" || g.PCIID.Device != 0 || g.Integrated || g.seenAs != ""
}

// label names the GPU in a note.
func (g pastedGPU) label() string {
	if g.Name == "" && g.lacksProcessor() {
		return cmp.Or(string(g.seenAs), g.PCIAddress, "an AMD GPU")
	}
	return Device{Name: g.Name, Target: g.Target}.String()
}

// gpusInListing returns the AMD GPUs of a listing, each once. os is "" if the system is not known.
func gpusInListing(l *pasted.Listing, os target.OS) []pastedGPU {
	var gpus []pastedGPU
	for _, e := range l.Entries {
		g := newPastedGPU(e)
		if isAMDGPU(l.Tool, e, g.Device) {
			g.tool = l.Tool
			g.resolveProcessor(l.Tool, e, os)
			if e.Fields[pasted.XNACKOn] != "" && g.Target.Processor.Has(target.XNACK) {
				g.Target.XNACK = target.On
			}
			gpus = append(gpus, g)
		}
	}
	if l.Tool.Repeats {
		gpus = dropRepeats(gpus)
		if l.Tool.Partial && !l.Tool.Hearsay { // these print the members of a set, in no order
			slices.SortStableFunc(gpus, func(a, b pastedGPU) int { return a.printed.Compare(b.printed) })
		}
		return gpus
	}
	gpus = dropDuplicates(gpus)
	if haveNodes(gpus) && !l.Tool.RuntimeOrder {
		slices.SortStableFunc(gpus, func(a, b pastedGPU) int { return cmp.Compare(*a.Node, *b.Node) })
	}
	// KFD numbers GPUs as the kernel finds them, which is usually along the bus. neofetch's order is arbitrary.
	lacksAddress := func(g pastedGPU) bool { return g.PCIAddress == "" }
	if l.Tool.Incidental && !l.Tool.RuntimeOrder && !slices.ContainsFunc(gpus, lacksAddress) {
		slices.SortStableFunc(gpus, func(a, b pastedGPU) int { return cmp.Compare(a.PCIAddress, b.PCIAddress) })
	}
	return gpus
}

// dropDuplicates keeps the GPUs of the most informative driver, and then those of the other
// drivers that are certainly different ones.
func dropDuplicates(all []pastedGPU) []pastedGPU {
	best := mostInformativeDriver(all)
	gpus := slices.DeleteFunc(slices.Clone(all), func(g pastedGPU) bool { return g.driver != best })
	for _, g := range all {
		if g.driver != best && !slices.ContainsFunc(gpus, g.mayBeSame) {
			gpus = append(gpus, g)
		}
	}
	return gpus
}

func mostInformativeDriver(gpus []pastedGPU) pastedDriver {
	const pointsPerGPU, pointsPerProcessor = 2, 1
	points := map[pastedDriver]int{}
	var best pastedDriver
	for _, g := range gpus {
		points[g.driver] += pointsPerGPU
		if g.printed != "" {
			points[g.driver] += pointsPerProcessor
		}
		if points[g.driver] > points[best] {
			best = g.driver
		}
	}
	return best
}

func (g pastedGPU) mayBeSame(other pastedGPU) bool {
	if g.PCIAddress != "" && other.PCIAddress != "" {
		return g.PCIAddress == other.PCIAddress
	}
	return g.Target.Processor == other.Target.Processor || g.lacksProcessor() || other.lacksProcessor()
}

// newPastedGPU converts the fields of an entry. The target is the printed one until resolveProcessor checks it.
func newPastedGPU(e *pasted.Entry) pastedGPU {
	d := Device{
		Backend:                 Pasted,
		Name:                    strings.Join(strings.Fields(e.Fields[pasted.Product]), " "),
		Target:                  printedTarget(e),
		AMD:                     true,
		Integrated:              isPrintedAsIntegrated(e),
		ComputeUnits:            e.Int(pasted.CUs),
		WarpSize:                e.Int(pasted.WarpSize),
		MaxThreadsPerBlock:      e.Int(pasted.MaxThreads),
		MaxSharedMemoryPerBlock: e.Bytes(pasted.SharedMemory),
		MaxClockMHz:             e.Int(pasted.ClockMHz),
		MemoryBytes:             e.Bytes(pasted.Memory),
	}
	if e.Target() == "" {
		d.Name = cmp.Or(d.Name, e.Fields[pasted.Name])
	}
	dimensions := [3]int{e.Int(pasted.MaxThreadsX), e.Int(pasted.MaxThreadsY), e.Int(pasted.MaxThreadsZ)}
	if !slices.Contains(dimensions[:], 0) {
		d.MaxThreadDimensions = dimensions
	}
	if n, ok := e.Number(pasted.Cooperative); ok {
		d.CooperativeLaunch = new(n != 0)
	}
	if n, ok := e.Number(pasted.Node); ok {
		d.Node = &n
	}
	if a, ok := e.PCIAddress(); ok {
		d.PCIAddress = pci.Address{Domain: a.Domain, Bus: a.Bus, Device: a.Device, Function: a.Function}.String()
	}
	if uuid := e.Fields[pasted.UUID]; len(uuid) == uuidLength && strings.HasPrefix(uuid, uuidPrefix) {
		d.UUID = uuid
	}
	d.PCIID = printedPCIID(e, d)
	d = withoutPlaceholderName(d)

	// Mesa counts CUs. AMD's own runtimes count as HIP does.
	isMesa := strutil.ContainsOneOf(d.Name, "RADV", "LLVM", "DRM ")
	if isMesa {
		d.ComputeUnits = e.Int(pasted.Multiprocessors)
	} else {
		d.Multiprocessors = e.Int(pasted.Multiprocessors)
	}
	return pastedGPU{
		Device:      d,
		driver:      pastedDriver{platform: e.Platform, isMesa: isMesa},
		printedName: d.Name,
		refusal:     e.Fields[pasted.Refusal],
		printed:     d.Target.Processor,
	}
}

// printedTarget returns the entry's target ID, or only its processor if the features are misspelled or truncated.
func printedTarget(e *pasted.Entry) target.ID {
	whole := e.Target()
	processor, _, _ := strings.Cut(whole, ":")
	for _, text := range []string{whole, processor} {
		if id, _, err := target.Find(text); err == nil && isHardware(id.Processor) {
			return id
		}
	}
	return target.ID{}
}

func isPrintedAsIntegrated(e *pasted.Entry) bool {
	return e.Fields[pasted.Integrated] == "1" ||
		strings.EqualFold(e.Fields[pasted.Integrated], "APU") ||
		strings.Contains(strings.ToLower(e.Fields[pasted.Type]), "integrated")
}

// printedPCIID returns the entry's PCI ID, or zero. d must have the entry's name and target.
func printedPCIID(e *pasted.Entry, d Device) target.PCIID {
	field := pasted.DeviceID
	if e.Int(field) == 0 {
		field = pasted.ModelID
	}
	number := e.Int(field)
	if number == 0 || number > math.MaxUint16 {
		return target.PCIID{}
	}
	revision, hasRevision := e.Number(pasted.Revision)
	id := target.PCIID{
		Vendor:      target.VendorAMD,
		Device:      uint16(number),
		Revision:    uint8(revision),
		HasRevision: hasRevision,
	}
	if field == pasted.DeviceID {
		return id
	}
	// This may be a subsystem ID, which can equal the device ID of an unrelated chip.
	// So the printed processor or the name must agree with it.
	product, known := id.Product(0)
	if !known {
		return target.PCIID{}
	}
	if product.Processor == d.Target.Processor || slices.Contains(processorsForName(d.Name), product.Processor) {
		return id
	}
	return target.PCIID{}
}

// withoutPlaceholderName turns a name such as "Device 150e" into a PCI ID. Tools print that for a
// chip that is newer than the system's list of PCI IDs.
func withoutPlaceholderName(d Device) Device {
	digits, isPlaceholder := strings.CutPrefix(d.Name, "Device")
	if !isPlaceholder {
		return d
	}
	if d.PCIID.Device == 0 {
		id, ok := parseAMDDeviceID(strings.TrimSpace(digits))
		if !ok {
			return d
		}
		d.PCIID = id
	}
	d.Name = ""
	return d
}

// cpuProcessor is what rocm_agent_enumerator prints for a CPU.
const cpuProcessor = "gfx000"

// cpuNameParts show that a name is a CPU's, even if it includes the name of an iGPU.
var cpuNameParts = []string{"ryzen", "athlon", "epyc", "processor", "w/ radeon", "with radeon", "cpu"}

// isAMDGPU reports whether an entry, which d was converted from, is an AMD GPU.
// It goes by the most reliable field that the tool printed.
func isAMDGPU(tool *pasted.Tool, e *pasted.Entry, d Device) bool {
	if vendor, ok := e.Number(pasted.VendorID); ok && vendor != target.VendorAMD {
		return false
	}
	deviceType := strings.ToUpper(e.Fields[pasted.Type])
	name := strings.ToLower(d.Name)
	switch {
	case deviceType != "" && !strings.Contains(deviceType, "GPU"):
		return false
	case e.Target() != "":
		return e.Target() != cpuProcessor
	case tool.NameFirst && e.Fields[pasted.Name] != "":
		// The name is not a processor, so this is a CPU unless the tool says otherwise.
		return deviceType != ""
	case d.PCIID.Device != 0:
		_, known := d.PCIID.Product(0)
		if e.Fields[pasted.Instance] != "" { // Windows lists AMD's bridges and audio functions alike
			return known || strutil.ContainsOneOf(name, "radeon", "instinct", "display", "video")
		}
		return known || tool.OnlyAMD || tool.NameFirst || e.Fields[pasted.VendorID] != ""
	case tool.Incidental && e.Fields[pasted.VendorID] != "":
		return true
	case deviceType == "" && strutil.ContainsOneOf(name, cpuNameParts...):
		return false
	case tool.OnlyAMD:
		return name != "" || d.PCIAddress != ""
	}
	return strutil.ContainsOneOf(name, "radeon", "instinct") || len(processorsForName(d.Name)) > 0
}
