package device

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// ForGPU returns a machine whose only GPU is the one named. The name is a processor, alias, target
// ID, product or PCI ID, as [target.Find] accepts them. A feature that it does not state is [target.Any].
func ForGPU(name string) (Machine, error) {
	id, product, err := target.Find(name)
	if err != nil {
		return Machine{}, err
	}
	p := id.Processor
	if p == target.SPIRV {
		return Machine{}, fmt.Errorf("%s is a code format, not a GPU; name a processor such as gfx1100", p)
	}
	if p.IsGeneric() {
		return Machine{}, fmt.Errorf("%s is a generic target, not a GPU; name one of its members: %s",
			p, english.Join(p.Members(), ", "))
	}
	d := Device{
		Backend:      Named,
		Name:         product.Name,
		Target:       id,
		AMD:          true,
		Integrated:   p.Integrated(),
		ComputeUnits: product.ComputeUnits,
		WarpSize:     p.WaveSize(),
		MemoryBytes:  product.MemoryBytes,
	}
	var pciID target.PCIID
	if pciID.UnmarshalText(pci.CanonicalID(name)) == nil {
		d.PCIID = pciID
	}
	return Machine{Name: cmp.Or(product.Name, id.String()), Devices: []Device{d.withUnitCounts()}}, nil
}

// Identify returns a copy of d in which, for an AMD GPU, missing fields are derived from the others:
// the processor from the PCI ID or the name, the name from the PCI ID, Integrated from the
// processor, and either of ComputeUnits and Multiprocessors from the other.
// A card whose processor depends on the operating system, as the RX 6750 GRE 10GB's does, gets none.
func (d Device) Identify() Device {
	if !d.AMD || d.Software {
		return d
	}
	if d.Target.Processor == "" {
		d.Target = d.inferTarget()
	}
	return d.withProductInfo()
}

// inferTarget returns d's target with the processor that its PCI ID or else its name gives.
func (d Device) inferTarget() target.ID {
	inferred := d.Target
	if product, ok := d.PCIID.Product(d.ComputeUnits); ok {
		if !d.dependsOnSystem() {
			inferred.Processor = product.Processor
		}
		return inferred
	}
	found, _, err := target.Find(d.Name)
	if err != nil || !isHardware(found.Processor) {
		return inferred
	}
	// Features count only if the name is a target ID. Those of a product are just its usual ones.
	if parsed, err := target.ParseID(d.Name); err == nil && parsed == found {
		return found
	}
	inferred.Processor = found.Processor
	return inferred
}

// withProductInfo fills in what the tables say about a device whose processor has been decided.
func (d Device) withProductInfo() Device {
	d = d.withUnitCounts()
	d.Integrated = d.Integrated || d.Target.Processor.Integrated()
	if d.Name != "" {
		return d
	}
	product, ok := d.PCIID.Product(d.ComputeUnits)
	if !ok {
		return d
	}
	if d.Target.Processor == product.Processor || d.Target.Processor == processorOnLinux(d.PCIID, product) {
		d.Name = product.Name
	}
	return d
}

// processorsForName returns the processors that a GPU of this name may have.
func processorsForName(name string) []target.Processor {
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

// isHardware reports whether a GPU can have the processor p. Only code is generic or SPIR-V.
func isHardware(p target.Processor) bool { return p != "" && p != target.SPIRV && !p.IsGeneric() }

// parseAMDDeviceID returns the PCI ID of AMD's device with this hexadecimal number, such as "73df".
func parseAMDDeviceID(digits string) (target.PCIID, bool) {
	var id target.PCIID
	err := id.UnmarshalText([]byte("1002:" + digits))
	return id, err == nil
}
