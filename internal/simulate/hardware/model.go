package hardware

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// model is what the product table offers to complete a GPU with.
type model struct {
	processor target.Processor
	// product is the GPU's own if identified is set, and else the likeliest. It is zero if the processor has none.
	product    target.Product
	identified bool
	// similar lists the processor's products, the likeliest first. They fill in what the table lacks for product.
	similar []target.Product
}

// models remembers the answers of [modelOf], which is slow, for a machine whose GPUs are alike.
type models map[modelKey]model

// modelKey has all that [modelOf] reads.
type modelKey struct {
	processor    target.Processor
	name         string
	id           target.PCIID
	computeUnits int
}

func (known models) of(d device.Device) model {
	key := modelKey{d.Target.Processor, d.Name, d.PCIID, d.ComputeUnits}
	if _, ok := known[key]; !ok {
		known[key] = modelOf(d)
	}
	return known[key]
}

// modelOf finds d's product. Of those that fit equally well it takes the largest, as the best known of its chip.
func modelOf(d device.Device) model {
	m := model{processor: d.Target.Processor, similar: d.Target.Processor.Products()}
	m.product, m.identified = identify(d, m.similar)

	chip := d.PCIID.Device
	if id, ok := m.product.PCIID(); ok && chip == 0 {
		chip = id.Device
	}
	misfits := make(map[string]int, len(m.similar))
	for _, product := range m.similar {
		misfits[product.Name] = misfit(product, chip, d.ComputeUnits)
	}
	slices.SortStableFunc(m.similar, func(a, b target.Product) int {
		return cmp.Or(misfits[a.Name]-misfits[b.Name], b.ComputeUnits-a.ComputeUnits)
	})
	if !m.identified && len(m.similar) > 0 {
		m.product = m.similar[0]
	}
	return m
}

// identify returns the one of products that d's name, or else its PCI ID, stands for.
func identify(d device.Device, products []target.Product) (target.Product, bool) {
	byID, _ := d.PCIID.Product(d.ComputeUnits)
	byName := target.Product{Name: d.Name}
	if !hasName(products, d.Name) {
		_, byName, _ = target.Find(d.Name) // an unknown name gives no product
	}
	for _, name := range []string{byName.Name, byID.Name} {
		if i := slices.IndexFunc(products, func(p target.Product) bool { return p.Name == name }); i >= 0 {
			return products[i], true
		}
	}
	return target.Product{}, false
}

func hasName(products []target.Product, name string) bool {
	return slices.ContainsFunc(products, func(p target.Product) bool { return p.Name == name })
}

// misfit ranks a product for a GPU with this PCI device number and so many compute units. Either is 0 if not known.
func misfit(product target.Product, chip uint16, computeUnits int) int {
	const otherSize, noPCIID, otherChip = 1, 2, 4
	rank := 0
	id, hasID := product.PCIID()
	if computeUnits != 0 && product.ComputeUnits != computeUnits {
		rank += otherSize
	}
	if !hasID {
		rank += noPCIID
	}
	if chip != 0 && id.Device != chip {
		rank += otherChip
	}
	return rank
}

// isVague reports whether d's name is one that the tables gave it for several products: a list, or a code name.
// A code name that a tool printed is what that machine calls the GPU.
func isVague(d device.Device, source device.Backend) bool {
	if hasName(d.Target.Processor.Products(), d.Name) {
		return false
	}
	if byID, _ := d.PCIID.Product(d.ComputeUnits); byID.Name == d.Name {
		return true
	}
	_, byName, _ := target.Find(d.Name) // an unknown name gives no product
	return source != device.Pasted && byName.Name == d.Name
}

// computeUnits returns the likeliest count, or 0, and whether it is that of the GPU's own product.
func (m model) computeUnits() (count int, known bool) {
	return figure(m, func(p target.Product) int { return p.ComputeUnits })
}

// memoryBytes returns the likeliest size, or 0, and whether it is that of the GPU's own product.
func (m model) memoryBytes() (size int64, known bool) {
	return figure(m, func(p target.Product) int64 { return p.MemoryBytes })
}

func figure[N int | int64](m model, of func(target.Product) N) (value N, known bool) {
	if value := of(m.product); value != 0 {
		return value, m.identified
	}
	if others := sliceutil.Filter(m.similar, func(p target.Product) bool { return of(p) != 0 }); len(others) > 0 {
		return of(others[0]), false
	}
	return 0, false
}

// pciID returns the likeliest ID with which the runtime finds the model's processor.
func (m model) pciID() target.PCIID {
	chip := target.Product{Processor: m.processor}
	for _, product := range slices.Concat([]target.Product{m.product}, m.similar, []target.Product{chip}) {
		if id, ok := product.PCIID(); ok && runtimeAccepts(id, m.processor) {
			return id
		}
	}
	return target.PCIID{Vendor: target.VendorAMD, Device: defaultPCIDevice}
}

// runtimeAccepts reports whether the runtime takes a GPU with this ID for the processor p that KFD reports.
func runtimeAccepts(id target.PCIID, p target.Processor) bool {
	own, overrides := rocm.ProcessorByPCIID(id, isaOf(p))
	return !overrides || own == p
}
