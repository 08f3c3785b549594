package target

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// Product is a GPU as it is sold.
type Product struct {
	// Name leaves out "AMD" and "Graphics": "Radeon RX 6700 XT".
	Name      string    `json:"name"`
	Processor Processor `json:"processor"`
	// ComputeUnits counts the CUs of one device, and is 0 if not known. An MI250X is two devices of 110.
	ComputeUnits int `json:"compute_units,omitempty"`
	// MemoryBytes is the VRAM of one device. It is 0 if not known, and for an iGPU, which has none of its own.
	// A product that is sold in several sizes has its usual one, unless [Find] was given another.
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
	// Integrated is set for an iGPU: a GPU that is part of the CPU's package.
	Integrated bool `json:"integrated,omitempty"`
}

// Products returns every product, oldest processor first.
func Products() []Product {
	rows := productRows()
	products := make([]Product, len(rows))
	for i, row := range rows {
		products[i] = row.Product
	}
	return products
}

// Products returns the products that have the processor p.
func (p Processor) Products() []Product {
	var products []Product
	for _, row := range productRows() {
		if row.Processor == p {
			products = append(products, row.Product)
		}
	}
	return products
}

// Integrated reports whether p is made only as an iGPU: as part of a CPU's package.
func (p Processor) Integrated() bool {
	return slices.ContainsFunc(chipRows(), func(c chipRow) bool { return c.processor == p && c.integrated })
}

// isInstinct reports whether p is one of AMD's data-centre cards.
func (p Product) isInstinct() bool {
	// Only Instinct cards have a processor with AGPRs. This test also covers their code names.
	if p.Processor.Has(AGPRs) {
		return true
	}
	// A merged name can list Radeon cards too.
	return strings.HasPrefix(p.Name, "Instinct") && !strings.Contains(p.Name, "Radeon")
}

// onLinux returns p with the processor that ROCm on Linux treats it as: see [PCIID.RuntimeProcessor].
func (p Product) onLinux() Product {
	if ids := p.row().pciIDs(); len(ids) > 0 {
		if processor, ok := ids[0].RuntimeProcessor(); ok {
			p.Processor = processor
		}
	}
	return p
}

// dependsOnSystem reports whether ROCm on Linux treats p as another processor than it has.
func (p Product) dependsOnSystem() bool { return p.onLinux() != p }

// isSoldWith reports whether the table has this size of memory for p.
func (p Product) isSoldWith(gibibytes int) bool {
	return slices.Contains(strings.Split(p.row().sizes, ","), strconv.Itoa(gibibytes))
}

// isInLaptops reports whether laptops have p. Those of the Polaris and Vega years have cards under
// the desktop's names. Before and after, the name has an M or an S: R9 M280X, RX 6800S, RX 6850M XT.
func (p Product) isInLaptops() bool {
	if p.Integrated || p.Processor.ISA().Major == 8 || p.Processor == "gfx900" || p.Processor == "gfx904" {
		return true
	}
	number := modelNumber(p.Name)
	return number != "" && strutil.ContainsOneOf(p.Name, "M"+number, number+"M", number+"S")
}

// row returns p's row of the table, which is zero for a code name or a merged product.
func (p Product) row() productRow {
	for _, row := range productRows() {
		if row.Name == p.Name && row.Processor == p.Processor {
			return row
		}
	}
	return productRow{}
}

// mergeProducts describes a GPU that is one of several products with the same processor:
// "Radeon RX 6700 / RX 6700 XT".
func mergeProducts(products []Product) Product {
	merged := products[0]
	for _, other := range products[1:] {
		brand, model, _ := strings.Cut(other.Name, " ")
		if strings.HasPrefix(merged.Name, brand) {
			merged.Name += " / " + model
		} else {
			merged.Name += " / " + other.Name
		}
		if other.ComputeUnits != merged.ComputeUnits {
			merged.ComputeUnits = 0
		}
		if other.MemoryBytes != merged.MemoryBytes {
			merged.MemoryBytes = 0
		}
	}
	return merged
}
