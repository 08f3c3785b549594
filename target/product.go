package target

import (
	_ "embed" // for the tables
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Product is a GPU as it is sold.
type Product struct {
	// Name leaves out "AMD" and "Graphics": "Radeon RX 6700 XT".
	Name      string    `json:"name"`
	Processor Processor `json:"processor"`
	// ComputeUnits counts the CUs of one device, and is 0 if not known. An MI250X is two devices of 110.
	ComputeUnits int `json:"compute_units,omitempty"`
	// Integrated is set for a GPU that is part of the CPU's package.
	Integrated bool `json:"integrated,omitempty"`
}

var (
	//go:embed products.tsv
	productTable string
	//go:embed chips.tsv
	chipTable string
)

// productRow keeps its lists as the table spells them, so that loading it costs little.
type productRow struct {
	Product
	devices, otherNames string
}

// chipRow describes the chips that have one processor.
type chipRow struct {
	processor                    Processor
	integrated                   bool
	codeNames                    []string
	runtimeDevices, otherDevices string
}

// tableRows yields a table's rows, with empty cells for those left off.
func tableRows(text string) iter.Seq[[5]string] {
	return func(yield func([5]string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.TrimRight(line, "\r\n"); line == "" || line[0] == '#' {
				continue
			}
			var cells [5]string
			for i := range cells {
				cells[i], line, _ = strings.Cut(line, "\t")
			}
			if !yield(cells) {
				return
			}
		}
	}
}

var chipRows = sync.OnceValue(func() (rows []chipRow) {
	for cells := range tableRows(chipTable) {
		rows = append(rows, chipRow{Processor(cells[0]), cells[1] == "apu", strings.Split(cells[2], "; "), cells[3], cells[4]})
	}
	return rows
})

var productRows = sync.OnceValue(func() []productRow {
	rows := make([]productRow, 0, strings.Count(productTable, "\n"))
	for cells := range tableRows(productTable) {
		product := Product{Name: cells[1], Processor: Processor(cells[0])}
		if cells[2] != "" {
			product.ComputeUnits, _ = strconv.Atoi(cells[2]) // a test checks the table
		}
		if last := len(rows) - 1; last >= 0 && rows[last].Processor == product.Processor {
			product.Integrated = rows[last].Integrated
		} else {
			product.Integrated = product.Processor.Integrated()
		}
		rows = append(rows, productRow{product, cells[3], cells[4]})
	}
	return rows
})

// Products returns every product, oldest processor first.
func Products() []Product {
	products := make([]Product, len(productRows()))
	for i, row := range productRows() {
		products[i] = row.Product
	}
	return products
}

// Products returns the products that have p.
func (p Processor) Products() []Product {
	var products []Product
	for _, row := range productRows() {
		if row.Processor == p {
			products = append(products, row.Product)
		}
	}
	return products
}

// Integrated reports whether p is made only as part of a CPU's package.
func (p Processor) Integrated() bool {
	return slices.ContainsFunc(chipRows(), func(c chipRow) bool { return c.processor == p && c.integrated })
}

func (c chipRow) product() Product {
	return Product{Name: c.codeNames[0], Processor: c.processor, Integrated: c.integrated}
}

// RuntimeProcessor returns the processor that ROCm's own table gives this chip. Up to
// gfx10, the runtime on Linux trusts that table over the version that the kernel reports.
func (id PCIID) RuntimeProcessor() (Processor, bool) {
	chip, ok := id.chip(func(c chipRow) string { return c.runtimeDevices })
	return chip.processor, ok
}

// onLinux returns the product as ROCm on Linux has it, where [PCIID.RuntimeProcessor] outranks the silicon.
func (p Product) onLinux() Product {
	rows := productRows()
	if i := slices.IndexFunc(rows, func(row productRow) bool { return row.Product == p }); i >= 0 && rows[i].devices != "" {
		device, _ := strconv.ParseUint(rows[i].devices[:4], 16, 16) // a test checks the table
		if pinned, ok := (PCIID{Vendor: VendorAMD, Device: uint16(device)}).RuntimeProcessor(); ok {
			p.Processor = pinned
		}
	}
	return p
}

func (id PCIID) chip(devices func(chipRow) string) (chipRow, bool) {
	if id.Vendor == VendorAMD {
		device := hexDigits(id.Device, 4)
		for _, c := range chipRows() {
			if strings.Contains(devices(c), device) {
				return c, true
			}
		}
	}
	return chipRow{}, false
}

func hexDigits(n uint16, width int) string {
	text := strconv.FormatUint(uint64(n), 16)
	return strings.Repeat("0", width-len(text)) + text
}

// Product returns the product that has this id. The revision and the number of CUs
// (0 if not known) tell apart those that share a chip; where they do not, the
// name lists those that remain, or is the chip's code name if they are many.
func (id PCIID) Product(computeUnits int) (Product, bool) {
	chip, ok := id.chip(func(c chipRow) string { return c.otherDevices })
	if !ok {
		if chip, ok = id.chip(func(c chipRow) string { return c.runtimeDevices }); !ok {
			return Product{}, false
		}
	}
	device, revision := hexDigits(id.Device, 4), hexDigits(uint16(id.Revision), 2)
	var sharing, ofRevision []Product
	for _, row := range productRows() {
		_, rest, found := strings.Cut(row.devices, device)
		if !found {
			continue
		}
		// One chip, 73ff, is sold under two processors. Only its revision may choose the odd one.
		if revisions, _, _ := strings.Cut(rest, " "); id.HasRevision && strings.Contains(revisions, revision) {
			ofRevision = append(ofRevision, row.Product)
		} else if row.Processor == chip.processor {
			sharing = append(sharing, row.Product)
		}
	}
	if len(ofRevision) > 0 {
		sharing = ofRevision
	}
	sameSize := slices.DeleteFunc(slices.Clone(sharing), func(p Product) bool { return p.ComputeUnits != computeUnits })
	if computeUnits > 0 && len(sameSize) > 0 {
		sharing = sameSize
	}
	const mostNames = 5
	if len(sharing) == 0 || len(sharing) > mostNames {
		return chip.product(), true
	}
	return oneOf(sharing), true
}

// oneOf describes a GPU that is any of several products of one processor.
func oneOf(products []Product) Product {
	product := products[0]
	for _, other := range products[1:] {
		brand, model, _ := strings.Cut(other.Name, " ")
		if !strings.HasPrefix(product.Name, brand) {
			model = other.Name
		}
		product.Name += " / " + model
		if other.ComputeUnits != product.ComputeUnits {
			product.ComputeUnits = 0
		}
	}
	return product
}
