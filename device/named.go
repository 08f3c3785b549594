package device

import (
	"cmp"
	"fmt"

	"github.com/gfxkit/gfxkit/target"
)

// ForGPU returns a machine whose only GPU is the one named: a processor, alias, target
// ID, product or PCI id, as [target.Find] takes them. A feature that the name does
// not state is [target.Any].
func ForGPU(name string) (Machine, error) {
	id, product, err := target.Find(name)
	switch p := id.Processor; {
	case err != nil:
		return Machine{}, err
	case p == target.SPIRV:
		return Machine{}, fmt.Errorf("%s is a form of code, not a GPU; name a processor such as gfx1100", p)
	case p.IsGeneric():
		return Machine{}, fmt.Errorf("%s is a generic target, not a GPU; name one of its members: %s", p, joined(p.Members(), ", "))
	}
	d := Device{
		Backend: Named, AMD: true, Target: id, Name: product.Name, Integrated: id.Processor.Integrated(),
		ComputeUnits: product.ComputeUnits, WarpSize: id.Processor.WaveSize(),
	}
	return Machine{Name: cmp.Or(product.Name, id.String()), Devices: []Device{d.withCounts()}}, nil
}

// Identify returns d with what follows from the rest filled in, if it is an AMD GPU:
// the processor from the PCI id or the name, the name from the PCI id, whether it
// is integrated, and either of ComputeUnits and Multiprocessors from the other.
func (d Device) Identify() Device {
	if !d.AMD || d.Software {
		return d
	}
	if d.Target.Processor == "" {
		if product, ok := d.PCIID.Product(d.ComputeUnits); ok {
			d.Target.Processor = product.Processor
		} else if id, _, err := target.Find(d.Name); err == nil && isHardware(id.Processor) {
			d.Target.Processor = id.Processor
			// Only a target ID states features; those of a product are just its usual ones.
			if stated, err := target.ParseID(d.Name); err == nil && stated == id {
				d.Target = id
			}
		}
	}
	return d.withProduct()
}

// processorOnLinux returns what ROCm's own table, which it consults up to gfx10, makes of a product.
func processorOnLinux(id target.PCIID, product target.Product) target.Processor {
	if pinned, ok := id.RuntimeProcessor(); ok && product.Processor.ISA().Major <= 10 {
		return pinned
	}
	return product.Processor
}

func isHardware(p target.Processor) bool { return p != "" && p != target.SPIRV && !p.IsGeneric() }

// withProduct fills in what the tables say of a device whose processor is settled.
func (d Device) withProduct() Device {
	d = d.withCounts()
	d.Integrated = d.Integrated || d.Target.Processor.Integrated()
	if d.Name == "" {
		product, ok := d.PCIID.Product(d.ComputeUnits)
		if ok && (product.Processor == d.Target.Processor || processorOnLinux(d.PCIID, product) == d.Target.Processor) {
			d.Name = product.Name
		}
	}
	return d
}

func joined[T any](items []T, separator string) string {
	var text []byte
	for i, item := range items {
		if i > 0 {
			text = append(text, separator...)
		}
		text = fmt.Append(text, item)
	}
	return string(text)
}
