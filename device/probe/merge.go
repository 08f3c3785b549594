package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// merge returns each device once: the GPUs in the order in which they were first listed, and then
// the software renderers.
func merge(results []backendResult) []device.Device {
	var gpus []gpuObservations
	var software []device.Device
	queriedROCm := false
	for _, result := range results {
		queriedROCm = queriedROCm || isROCm(result.status.Name)
		for _, o := range result.observations {
			if o.Software {
				software = addSoftware(software, o.Device)
			} else {
				gpus = addGPU(gpus, o)
			}
		}
	}
	var devices []device.Device
	for _, gpu := range gpus {
		d := gpu.combine()
		if d.AMD && queriedROCm && !isROCm(d.Backend) {
			d.Access = device.OutsideROCm
		}
		devices = append(devices, d)
	}
	return append(devices, software...)
}

func isROCm(b device.Backend) bool { return b == device.KFD || b == device.HIP }

// addSoftware appends a software renderer, unless its backend has listed it already.
func addSoftware(renderers []device.Device, d device.Device) []device.Device {
	isSame := func(other device.Device) bool { return other.Backend == d.Backend && other.Name == d.Name }
	if slices.ContainsFunc(renderers, isSame) {
		return renderers
	}
	return append(renderers, d)
}

// gpuObservations holds the observations of one GPU, the most trusted first.
type gpuObservations []observation

// addGPU adds o to the GPU that it most likely describes, or else as a new GPU.
// One driver never lists a GPU twice, so identical cards are paired in order.
func addGPU(gpus []gpuObservations, o observation) []gpuObservations {
	best, bestMatch := -1, noEvidence
	for i, gpu := range gpus {
		if slices.ContainsFunc(gpu, o.hasSameDriver) {
			continue
		}
		if m := gpu.match(o); m > bestMatch {
			best, bestMatch = i, m
		}
	}
	if best < 0 {
		return append(gpus, gpuObservations{o})
	}
	gpus[best] = append(gpus[best], o)
	return gpus
}

// match is the strength of the evidence that two observations are of the same GPU.
type match int

const (
	different match = iota - 1
	noEvidence
	sameProcessor
	sameModel
	sameAddress
)

// match returns the first conclusive result of comparing o with each observation, or else the strongest.
func (gpu gpuObservations) match(o observation) match {
	best := noEvidence
	for _, other := range gpu {
		m := compare(other, o)
		if m == different || m == sameAddress {
			return m
		}
		best = max(best, m)
	}
	return best
}

func compare(a, b observation) match {
	if a.address != nil && b.address != nil {
		if a.address.Matches(*b.address) {
			return sameAddress
		}
		return different
	}
	haveIDs := a.PCIID.Device != 0 && b.PCIID.Device != 0
	sameID := a.PCIID.Vendor == b.PCIID.Vendor && a.PCIID.Device == b.PCIID.Device
	haveProcessors := a.Target.Processor != "" && b.Target.Processor != ""
	switch {
	case haveIDs && !sameID:
		return different
	case haveProcessors && a.Target.Processor != b.Target.Processor:
		return different
	case haveIDs:
		return sameModel
	case a.Name != "" && productName(a.Name) == productName(b.Name):
		return sameModel
	case haveProcessors:
		return sameProcessor
	}
	return noEvidence
}

// translationLayers are drivers that run on top of another, and give its device's name in parentheses.
var translationLayers = []string{"D3D12", "Direct3D12", "zink"}

// productName removes what drivers put around the name of a product, as in
// "D3D12 (NVIDIA GeForce RTX 3060)" and "NVIDIA GeForce RTX 3060/PCIe/SSE2".
func productName(name string) string {
	if outer, inner, ok := strings.Cut(name, "("); ok && strutil.ContainsOneOf(outer, translationLayers...) {
		name = strings.TrimSuffix(inner, ")")
	}
	for _, suffixStart := range []string{" (", "/PCI", " Compute Engine"} {
		name, _, _ = strings.Cut(name, suffixStart)
	}
	return strings.TrimPrefix(name, "Mesa ")
}

// combine describes the GPU as its first observation does, with gaps filled from the others.
func (gpu gpuObservations) combine() device.Device {
	d := gpu[0].Device
	for _, o := range gpu[1:] {
		if o.Backend != d.Backend && !slices.Contains(d.AlsoSeenBy, o.Backend) {
			d.AlsoSeenBy = append(d.AlsoSeenBy, o.Backend)
		}
		addHardwareInfo(&d, o.Device)
		if o.Backend == device.HIP && o.Target.Processor == d.Target.Processor {
			addHIPInfo(&d, o.Device)
		}
	}
	return d
}

// addHardwareInfo fills the gaps in d that are facts about the hardware.
// Limits and versions belong to one API, and are not copied.
func addHardwareInfo(d *device.Device, from device.Device) {
	d.Name = cmp.Or(d.Name, from.Name)
	d.UUID = cmp.Or(d.UUID, from.UUID)
	d.PCIID = cmp.Or(d.PCIID, from.PCIID)
	d.PCIAddress = cmp.Or(d.PCIAddress, from.PCIAddress)
	d.AMD = d.AMD || from.AMD
	d.Integrated = d.Integrated || from.Integrated
	d.MaxClockMHz = cmp.Or(d.MaxClockMHz, from.MaxClockMHz)
	d.MemoryBytes = cmp.Or(d.MemoryBytes, from.MemoryBytes)
	d.ComputeUnits = cmp.Or(d.ComputeUnits, from.ComputeUnits)
	d.Multiprocessors = cmp.Or(d.Multiprocessors, from.Multiprocessors)
	// ROCm cannot use a GPU whose processor KFD does not report, even if another driver knows it.
	if d.Backend != device.KFD {
		d.Target = cmp.Or(d.Target, from.Target)
	}
}

// addHIPInfo copies what only HIP reports. HIP is the API of KFD's devices, so its answers apply to them.
func addHIPInfo(d *device.Device, hip device.Device) {
	d.Target = hip.Target
	d.CooperativeLaunch = hip.CooperativeLaunch
	d.ComputeVersion = cmp.Or(d.ComputeVersion, hip.ComputeVersion)
	if strings.Contains(d.Name, " / ") { // the PCI ID fits several products
		d.Name = cmp.Or(hip.Name, d.Name)
	}
}
