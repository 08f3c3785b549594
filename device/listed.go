package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/target"
)

// listedGPU is a GPU in a tool's output.
type listedGPU struct {
	Device
	// printed is the processor that the tool gave, which may be an override's.
	printed target.Processor
	// confirmed is set if the chip id or the name agrees with printed; overridden if it does not.
	confirmed, overridden bool
	// evidence says what shows the override, and doubt why the processor cannot be told.
	evidence, doubt string
	// driver tells apart the drivers of one listing, several of which may list the same GPU.
	driver string
}

// listedGPUs returns the AMD GPUs of a listing, each once.
func listedGPUs(l *pasted.Listing) []listedGPU {
	var all []listedGPU
	for _, e := range l.Entries {
		if g := describe(e); isAMDGPU(l.Tool, e, g) {
			g.settle(l.Tool, e)
			all = append(all, g)
		}
	}
	// Take the driver that tells most, and from the others only GPUs in other slots.
	weight, best := map[string]int{}, ""
	for _, g := range all {
		weight[g.driver] += 2
		if g.printed != "" {
			weight[g.driver]++
		}
		if weight[g.driver] > weight[best] {
			best = g.driver
		}
	}
	gpus := slices.DeleteFunc(slices.Clone(all), func(g listedGPU) bool { return g.driver != best })
	for _, g := range all {
		if g.driver != best && !slices.ContainsFunc(gpus, g.maybeSame) {
			gpus = append(gpus, g)
		}
	}
	return gpus
}

func (g listedGPU) maybeSame(other listedGPU) bool {
	if g.PCIAddress != "" && other.PCIAddress != "" {
		return g.PCIAddress == other.PCIAddress
	}
	return g.Target.Processor == other.Target.Processor || g.Target.Processor == "" || other.Target.Processor == ""
}

// describe copies an entry's facts, and leaves the processor for settle.
func describe(e *pasted.Entry) listedGPU {
	g := listedGPU{Device: Device{
		Backend: Pasted, AMD: true, Name: strings.Join(strings.Fields(e.Facts[pasted.Product]), " "),
		ComputeUnits: e.Count(pasted.CUs), WarpSize: e.Count(pasted.WarpSize), MaxClockMHz: e.Count(pasted.ClockMHz),
		MaxThreadsPerBlock: e.Count(pasted.MaxThreads), MemoryBytes: e.Bytes(pasted.Memory), MaxSharedMemoryPerBlock: e.Bytes(pasted.SharedMemory),
		Integrated: e.Facts[pasted.Integrated] == "1" || strings.EqualFold(e.Facts[pasted.Integrated], "APU") ||
			strings.Contains(strings.ToLower(e.Facts[pasted.Type]), "integrated"),
	}}
	if dimensions := [3]int{e.Count(pasted.MaxThreadsX), e.Count(pasted.MaxThreadsY), e.Count(pasted.MaxThreadsZ)}; !slices.Contains(dimensions[:], 0) {
		g.MaxThreadDimensions = dimensions
	}
	// Features that are misspelt or cut short do not spoil the processor.
	processor, _, _ := strings.Cut(e.Target(), ":")
	for _, text := range []string{processor, e.Target()} {
		if id, _, err := target.Find(text); err == nil && isHardware(id.Processor) {
			g.Target, g.printed = id, id.Processor
		}
	}
	if e.Target() == "" {
		g.Name = cmp.Or(g.Name, e.Facts[pasted.Name])
	}
	if n, ok := e.Number(pasted.Cooperative); ok {
		g.CooperativeLaunch = new(n != 0)
	}
	if n, ok := e.Number(pasted.Node); ok {
		g.Node = &n
	}
	if a, ok := e.PCIAddress(); ok {
		g.PCIAddress = english.PCIAddress(a[0], a[1], a[2], a[3])
	}
	if uuid := e.Facts[pasted.UUID]; len(uuid) == len("GPU-0123456789abcdef") && strings.HasPrefix(uuid, "GPU-") {
		g.UUID = uuid
	}
	g.PCIID = listedPCIID(e, g)
	// A chip that is newer than the system's list of PCI ids is called "Device 150e".
	if number, unnamed := strings.CutPrefix(g.Name, "Device"); unnamed {
		if g.PCIID.Device != 0 || g.PCIID.UnmarshalText([]byte("1002:"+strings.TrimSpace(number))) == nil {
			g.Name = ""
		}
	}
	// Mesa counts CUs, where AMD's runtimes count as HIP does.
	fromMesa := strings.Contains(g.Name, "RADV") || strings.Contains(g.Name, "LLVM") || strings.Contains(g.Name, "DRM ")
	if units := e.Count(pasted.Multiprocessors); fromMesa {
		g.ComputeUnits = units
	} else {
		g.Multiprocessors = units
	}
	g.driver = fmt.Sprint(e.Platform, fromMesa)
	return g
}

func listedPCIID(e *pasted.Entry, g listedGPU) target.PCIID {
	fact := pasted.DeviceID
	if e.Count(fact) == 0 {
		fact = pasted.ModelID
	}
	number := e.Count(fact)
	if number == 0 || number > 0xffff {
		return target.PCIID{}
	}
	revision, hasRevision := e.Number(pasted.Revision)
	id := target.PCIID{Vendor: target.VendorAMD, Device: uint16(number), Revision: uint8(revision), HasRevision: hasRevision}
	if fact == pasted.ModelID {
		// A subsystem's number can be that of an unrelated chip, so this one needs a witness.
		product, known := id.Product(0)
		if !known || product.Processor != g.printed && !slices.Contains(processorsNamed(g.Name), product.Processor) {
			return target.PCIID{}
		}
	}
	return id
}

// processorsNamed returns the processors that a GPU of this name may have.
func processorsNamed(name string) []target.Processor {
	id, _, err := target.Find(name)
	if err == nil && isHardware(id.Processor) {
		return []target.Processor{id.Processor}
	}
	var processors []target.Processor
	if ambiguous, ok := errors.AsType[*target.AmbiguousError](err); ok {
		for _, candidate := range ambiguous.Candidates {
			processors = append(processors, candidate.Processor)
		}
	}
	return processors
}

func isAMDGPU(tool *pasted.Tool, e *pasted.Entry, g listedGPU) bool {
	if vendor, ok := e.Number(pasted.VendorID); ok && vendor != target.VendorAMD {
		return false
	}
	kind, name := strings.ToUpper(e.Facts[pasted.Type]), strings.ToLower(g.Name)
	hasWord := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case kind != "" && !strings.Contains(kind, "GPU"):
		return false
	case e.Target() != "":
		return e.Target() != "gfx000"
	case tool.NameFirst && e.Facts[pasted.Name] != "":
		return kind != ""
	case g.PCIID.Device != 0:
		_, known := g.PCIID.Product(0)
		return known || tool.OnlyAMD || tool.NameFirst || e.Facts[pasted.VendorID] != ""
	case kind == "" && hasWord("ryzen", "athlon", "epyc", "processor", "w/ radeon", "with radeon", "cpu"):
		// A CPU's name often has its GPU's in it.
		return false
	case tool.OnlyAMD:
		return name != "" || g.PCIAddress != ""
	}
	return hasWord("radeon", "instinct") || len(processorsNamed(g.Name)) > 0
}

// settle decides the processor from the chip id, the name and what the tool printed.
func (g *listedGPU) settle(tool *pasted.Tool, e *pasted.Entry) {
	// The runtime counted multiprocessors by the processor that it believed in.
	g.Device = g.withCounts()
	possible, witness := g.witness(tool)
	switch {
	case g.printed == "" && len(possible) == 1:
		g.Target.Processor = possible[0]
	case g.printed == "":
		g.doubt = g.whatIsMissing(possible, e.Target())
	case slices.Contains(possible, g.printed):
		g.confirmed = true
	case !g.printed.Known() || g.printed.Retired():
		// No override can name an unknown processor, and early MI300s really were gfx940 and gfx941.
		g.confirmed = true
	case len(possible) == 1:
		g.relabel(possible[0], tool.SeesOverride, fmt.Sprintf("by its %s it is %s", witness, possible[0]))
	case len(possible) > 1:
		g.relabel("", tool.SeesOverride, fmt.Sprintf("by its %s it is %s", witness, joined(possible, " or ")))
	case g.Integrated && !g.printed.Integrated() && !g.printed.Has(target.AGPRs) && len(g.printed.Products()) > 0:
		g.relabel("", tool.SeesOverride, "it is integrated, and no integrated GPU has that processor")
	}
	g.Device = g.withProduct()
}

// witness returns the processors that the GPU may have by something that no override changes.
func (g *listedGPU) witness(tool *pasted.Tool) (possible []target.Processor, what string) {
	if product, ok := g.PCIID.Product(g.ComputeUnits); ok {
		possible = []target.Processor{product.Processor}
		if pinned, ok := g.PCIID.RuntimeProcessor(); ok && pinned == g.printed {
			possible[0] = pinned
		} else if tool.LinuxOnly {
			possible[0] = processorOnLinux(g.PCIID, product)
		}
		return possible, fmt.Sprintf("chip id (0x%04x)", g.PCIID.Device)
	}
	possible = processorsNamed(g.Name)
	// Cards that are newer than their driver share "AMD Radeon Graphics" with the APUs.
	if len(possible) > 4 && g.printed != "" {
		return nil, ""
	}
	return possible, fmt.Sprintf("name (%s)", g.Name)
}

func (g *listedGPU) relabel(actual target.Processor, overridden bool, evidence string) {
	g.Target, g.overridden, g.evidence = target.ID{Processor: actual}, overridden, evidence
	g.doubt = fmt.Sprintf("it is printed as %s, but %s; unset %s first", g.printed, evidence, EnvOverride)
	g.Multiprocessors = 0
	if g.WarpSize != 0 {
		g.WarpSize = actual.WaveSize()
	}
}

func (g *listedGPU) whatIsMissing(possible []target.Processor, printed string) string {
	missing := "it has no gfx name and no PCI device id"
	switch {
	case printed != "":
		missing = fmt.Sprintf("%.40q is not a processor's name", printed)
	case g.PCIID.Device != 0:
		missing = fmt.Sprintf("it has no gfx name, and the PCI id %s is not a known one", g.PCIID)
	}
	switch {
	case len(possible) > 1:
		return fmt.Sprintf("%s, and the name %q fits %s", missing, g.Name, joined(possible, ", "))
	case g.Name != "":
		return fmt.Sprintf("%s, and %.80q is not a known product", missing, g.Name)
	}
	return missing
}
