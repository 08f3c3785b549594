package hardware

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// What a GPU has if neither its source nor the product table says.
const (
	defaultName             = "Radeon Graphics"
	defaultComputeUnits     = 40
	defaultIGPUComputeUnits = 8
	defaultMemoryBytes      = 8 << 30
	defaultClockMHz         = 2500
	// defaultPCIDevice is the number of no chip.
	defaultPCIDevice = 1
)

// maxComputeUnits is far more than any GPU has, and keeps the runtime's 32-bit arithmetic from overflowing.
const maxComputeUnits = 4096

// newGPU completes one device, which is one of so many partitions of its card. What depends on the other GPUs is
// left as the source states it.
func (m *Machine) newGPU(source device.Device, partitions int, known models) (GPU, error) {
	source = source.Identify()
	if source.ComputeUnits < 0 || source.ComputeUnits > maxComputeUnits {
		return GPU{}, fmt.Errorf("no GPU has %d compute units", source.ComputeUnits)
	}
	g := GPU{Device: asKFDReports(source), ISA: isaOf(source.Target.Processor)}
	if source.PCIAddress != "" {
		address := pci.ParseAddress(source.PCIAddress)
		if address == nil || !address.IsValid() {
			return GPU{}, fmt.Errorf("%q is not a PCI address such as 0000:03:00.0", source.PCIAddress)
		}
		g.address = *address
	}
	m.setASICRevision(&g)

	model := known.of(g.Device)
	assumed := slices.Concat(g.setName(model, source.Backend), g.setSize(model, partitions), g.setSRAMECC(model))
	if len(assumed) > 0 {
		label := device.Device{Name: source.Name, Target: source.Target}
		m.note("%s: assumed %s", label, english.List(assumed, 0))
	}
	m.setPCIID(&g, model)
	g.Device = CompleteMemory(g.Device).Identify()
	return g, nil
}

// asKFDReports returns the facts about d's hardware, without those that belong to another backend's API.
func asKFDReports(d device.Device) device.Device {
	processor := nearestKnown(d.Target.Processor)
	d.AlsoSeenBy, d.Access = nil, device.Usable
	d.ComputeVersion, d.MaxAllocationBytes, d.Multiprocessors = "", 0, 0
	d.WarpSize = processor.WaveSize()
	d.MaxThreadsPerBlock = target.MaxBlock
	d.MaxThreadDimensions = [3]int{target.MaxBlock, target.MaxBlock, target.MaxBlock}
	d.MaxSharedMemoryPerBlock = int64(processor.Limits().LDSBytes)
	d.MaxClockMHz = cmp.Or(max(d.MaxClockMHz, 0), defaultClockMHz)
	d.PCIeAtomics = cmp.Or(d.PCIeAtomics, new(true))
	if d.Backend != device.KFD {
		d.Backend, d.DriverVersion = device.KFD, ""
	}
	d.DriverInKernel = d.DriverInKernel || d.DriverVersion == ""
	if uniqueID(d.UUID) == 0 {
		d.UUID = ""
	}
	return d
}

// uniqueID returns the number in a UUID such as "GPU-00000000deadbeef", or 0 if there is none.
func uniqueID(uuid string) uint64 {
	id, err := strconv.ParseUint(strings.TrimPrefix(uuid, "GPU-"), 16, 64)
	if err != nil {
		return 0
	}
	return id
}

// setASICRevision gives a revision to a processor whose first silicon the runtime can report as another one.
func (m *Machine) setASICRevision(g *GPU) {
	hardware := g.ISA.Processor()
	switch strict := rocm.StrictVariant(hardware); {
	case strict == "":
	case g.Target.Processor == strict:
		g.Target.Processor, g.ASICRevision = hardware, new(0)
		m.note("%s is a %s of revision 0, which the runtime reports so only with %s=0",
			strict, hardware, rocm.EnvDisableStrict)
	case g.ASICRevision == nil:
		g.ASICRevision = new(1)
	}
}

// setName names the GPU, and returns what it assumed.
func (g *GPU) setName(model model, source device.Backend) (assumed []string) {
	switch {
	case g.Name == "" || g.Name == string(g.Target.Processor), isVague(g.Device, source):
		g.Name = cmp.Or(model.product.Name, defaultName)
		if !model.identified {
			assumed = []string{"the name " + g.Name}
		}
	case source == device.Pasted, g.Name != model.product.Name:
		g.MarketingName = g.Name
		return nil
	}
	// The product table leaves out the maker, with which libdrm's names start.
	g.MarketingName = "AMD " + g.Name
	return assumed
}

// setSize gives the GPU compute units and memory, and returns what it assumed.
func (g *GPU) setSize(model model, partitions int) (assumed []string) {
	cardUnits, unitsAreKnown := model.computeUnits()
	if g.ComputeUnits == 0 {
		fallback := defaultComputeUnits
		if g.Integrated {
			fallback = defaultIGPUComputeUnits
		}
		g.ComputeUnits = cmp.Or(cardUnits/partitions, fallback)
		if !unitsAreKnown || partitions > 1 {
			assumed = append(assumed, english.Count(g.ComputeUnits, "compute unit"))
		}
	}
	if g.MemoryBytes > 0 || g.VRAMBytes > 0 || g.Integrated {
		return assumed
	}
	cardMemory, memoryIsKnown := model.memoryBytes()
	g.MemoryBytes = cmp.Or(cardMemory, defaultMemoryBytes)
	if hasChiplets(g.Target.Processor) && cardUnits > g.ComputeUnits && cardUnits%g.ComputeUnits == 0 {
		g.MemoryBytes /= int64(cardUnits / g.ComputeUnits) // a partition has its share
		memoryIsKnown = false
	}
	if !memoryIsKnown {
		assumed = append(assumed, fmt.Sprintf("%.3g GiB of memory", float64(g.MemoryBytes)/(1<<30)))
	}
	return assumed
}

// setSRAMECC decides a state that the source leaves open, and returns what it assumed.
// A product has its usual state. A bare processor has sramecc off.
func (g *GPU) setSRAMECC(model model) (assumed []string) {
	if !g.Target.Processor.Has(target.SRAMECC) || g.Target.SRAMECC != target.Any {
		return nil
	}
	if usual, _, _ := target.Find(model.product.Name); model.identified && usual.SRAMECC == target.On {
		g.Target.SRAMECC = target.On
		return []string{"sramecc on"}
	}
	g.Target.SRAMECC = target.Off
	return []string{"sramecc off"}
}

// setPCIID gives the GPU a PCI ID with a revision.
func (m *Machine) setPCIID(g *GPU, model model) {
	usual := model.pciID()
	switch {
	case g.PCIID.Vendor != target.VendorAMD || g.PCIID.Device == 0:
		g.PCIID = usual
	case !runtimeAccepts(g.PCIID, g.Target.Processor):
		m.note("%s has the PCI ID %s in place of %s, which ROCm on Linux would take for another processor",
			g.Device, usual, g.PCIID)
		g.PCIID = usual
	case !g.PCIID.HasRevision && g.PCIID.Device == usual.Device:
		g.PCIID.Revision = usual.Revision
	}
	g.PCIID.HasRevision = true
}

// partitionCount returns the number of devices, d among them, that are partitions of d's card.
func partitionCount(d device.Device, all []device.Device) int {
	slot := func(d device.Device) string {
		text, _, _ := strings.Cut(d.PCIAddress, ".")
		return text
	}
	if d.PCIAddress == "" || !hasChiplets(d.Target.Processor) {
		return 1
	}
	count := 0
	for _, other := range all {
		if slot(other) == slot(d) {
			count++
		}
	}
	return count
}
