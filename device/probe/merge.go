package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

// merge returns each device once, in the order in which they were first seen, software last.
func merge(answers []answer) []device.Device {
	var gpus [][]sighting
	var software []device.Device
	askedROCm := false
	for _, a := range answers {
		askedROCm = askedROCm || isROCm(a.status.Name)
		for _, s := range a.sightings {
			if !s.Software {
				gpus = place(gpus, s)
			} else if !slices.ContainsFunc(software, func(d device.Device) bool { return d.Backend == s.Backend && d.Name == s.Name }) {
				software = append(software, s.Device)
			}
		}
	}
	var devices []device.Device
	for _, sightings := range gpus {
		d := combine(sightings)
		if d.AMD && askedROCm && !isROCm(d.Backend) {
			d.Access = device.OutsideROCm
		}
		devices = append(devices, d)
	}
	return append(devices, software...)
}

func isROCm(b device.Backend) bool { return b == device.KFD || b == device.HIP }

// place adds s to the sightings of the GPU that it is likeliest to be, or else as a new GPU.
// One driver never lists a GPU twice, so identical cards pair off in order.
func place(gpus [][]sighting, s sighting) [][]sighting {
	best, bestMatch := -1, unrelated
	for i, seen := range gpus {
		if slices.ContainsFunc(seen, func(o sighting) bool { return o.Backend == s.Backend && o.driver == s.driver }) {
			continue
		}
		if m := matchAll(seen, s); m > bestMatch {
			best, bestMatch = i, m
		}
	}
	if best < 0 {
		return append(gpus, []sighting{s})
	}
	gpus[best] = append(gpus[best], s)
	return gpus
}

// match is the strength of the evidence that two sightings are of one GPU.
type match int

const (
	different match = iota - 1
	unrelated
	sameProcessor
	sameModel
	sameSlot
)

func matchAll(seen []sighting, s sighting) match {
	best := unrelated
	for _, other := range seen {
		m := matchOne(other, s)
		if m == different || m == sameSlot {
			return m
		}
		best = max(best, m)
	}
	return best
}

func matchOne(a, b sighting) match {
	if p, q := a.address, b.address; p != nil && q != nil {
		if p.Bus == q.Bus && p.Device == q.Device && p.Function == q.Function && (p.Domain == q.Domain || p.NoDomain || q.NoDomain) {
			return sameSlot
		}
		return different
	}
	haveIDs := a.PCIID.Device != 0 && b.PCIID.Device != 0
	haveProcessors := a.Target.Processor != "" && b.Target.Processor != ""
	switch {
	case haveIDs && (a.PCIID.Vendor != b.PCIID.Vendor || a.PCIID.Device != b.PCIID.Device),
		haveProcessors && a.Target.Processor != b.Target.Processor:
		return different
	case haveIDs, a.Name != "" && productName(a.Name) == productName(b.Name):
		return sameModel
	case haveProcessors:
		return sameProcessor
	}
	return unrelated
}

// productName takes off what drivers put around a product's name, as in
// "D3D12 (NVIDIA GeForce RTX 3060)" and "NVIDIA GeForce RTX 3060/PCIe/SSE2".
func productName(name string) string {
	if wrapper, inner, ok := strings.Cut(name, "("); ok && slices.ContainsFunc([]string{"D3D12", "Direct3D12", "zink"},
		func(layer string) bool { return strings.Contains(wrapper, layer) }) {
		name = strings.TrimSuffix(inner, ")")
	}
	for _, end := range []string{" (", "/PCI", " Compute Engine"} {
		name, _, _ = strings.Cut(name, end)
	}
	return strings.TrimPrefix(name, "Mesa ")
}

// combine describes a GPU as its first sighting does. The others fill gaps, but only with
// facts of the hardware: limits and versions are those of one API, and do not carry over.
func combine(sightings []sighting) device.Device {
	d := sightings[0].Device
	for _, s := range sightings[1:] {
		if s.Backend != d.Backend && !slices.Contains(d.AlsoSeenBy, s.Backend) {
			d.AlsoSeenBy = append(d.AlsoSeenBy, s.Backend)
		}
		d.Name, d.UUID = cmp.Or(d.Name, s.Name), cmp.Or(d.UUID, s.UUID)
		d.PCIID, d.PCIAddress = cmp.Or(d.PCIID, s.PCIID), cmp.Or(d.PCIAddress, s.PCIAddress)
		d.AMD, d.Integrated = d.AMD || s.AMD, d.Integrated || s.Integrated
		d.MaxClockMHz, d.MemoryBytes = cmp.Or(d.MaxClockMHz, s.MaxClockMHz), cmp.Or(d.MemoryBytes, s.MemoryBytes)
		d.ComputeUnits, d.Multiprocessors = cmp.Or(d.ComputeUnits, s.ComputeUnits), cmp.Or(d.Multiprocessors, s.Multiprocessors)
		// ROCm cannot use a GPU whose processor KFD does not tell, whoever else knows it.
		if d.Backend != device.KFD {
			d.Target = cmp.Or(d.Target, s.Target)
		}
		// HIP is the API of KFD's devices, so its answers do carry over.
		if s.Backend == device.HIP && s.Target.Processor == d.Target.Processor {
			d.Target, d.CooperativeLaunch, d.ComputeVersion = s.Target, s.CooperativeLaunch, cmp.Or(d.ComputeVersion, s.ComputeVersion)
			if strings.Contains(d.Name, " / ") { // the PCI id left a choice of products
				d.Name = cmp.Or(s.Name, d.Name)
			}
		}
	}
	return d
}
