package target

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// VendorAMD is the PCI vendor number of AMD's GPUs.
const VendorAMD = 0x1002

// The number of hexadecimal digits in each field of a PCI ID.
const (
	vendorDigits   = 4
	deviceDigits   = 4
	revisionDigits = 2
)

// PCIID identifies a model of chip on the PCI bus. Every card of that model has the same one.
type PCIID struct {
	Vendor, Device uint16
	// Revision distinguishes the products that share a chip. Few sources give it.
	Revision    uint8
	HasRevision bool
}

// String returns "1002:73df", or "1002:73df:c1" with a revision.
func (id PCIID) String() string {
	if id.HasRevision {
		return fmt.Sprintf("%04x:%04x:%02x", id.Vendor, id.Device, id.Revision)
	}
	return fmt.Sprintf("%04x:%04x", id.Vendor, id.Device)
}

// MarshalText returns [PCIID.String].
func (id PCIID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText parses the form of [PCIID.String], in upper or lower case.
func (id *PCIID) UnmarshalText(text []byte) error {
	vendorText, rest, _ := strings.Cut(string(text), ":")
	deviceText, revisionText, hasRevision := strings.Cut(rest, ":")
	vendor, vendorOK := parseHex(vendorText, vendorDigits)
	device, deviceOK := parseHex(deviceText, deviceDigits)
	var revision uint16
	revisionOK := true
	if hasRevision {
		revision, revisionOK = parseHex(revisionText, revisionDigits)
	}
	if !vendorOK || !deviceOK || !revisionOK {
		return fmt.Errorf("%q is not a PCI ID such as 1002:73df", text)
	}
	*id = PCIID{Vendor: vendor, Device: device, Revision: uint8(revision), HasRevision: hasRevision}
	return nil
}

func parseHex(text string, digits int) (uint16, bool) {
	n, err := strconv.ParseUint(text, 16, 16)
	return uint16(n), err == nil && len(text) == digits
}

func formatHex(n uint16, digits int) string {
	text := strconv.FormatUint(uint64(n), 16)
	return strings.Repeat("0", digits-len(text)) + text
}

// RuntimeProcessor returns the processor that the ROCm runtime's own table gives this chip. Up to
// gfx10, the runtime on Linux trusts that table over the version that the kernel reports.
func (id PCIID) RuntimeProcessor() (Processor, bool) {
	chip, ok := id.findChip(runtimeDevices)
	return chip.processor, ok
}

func runtimeDevices(c chipRow) string { return c.runtimeDevices }
func otherDevices(c chipRow) string   { return c.otherDevices }

// findChip returns the chip that has id's device number in a column of chips.tsv.
func (id PCIID) findChip(column func(chipRow) string) (chipRow, bool) {
	if id.Vendor != VendorAMD {
		return chipRow{}, false
	}
	device := formatHex(id.Device, deviceDigits)
	for _, chip := range chipRows() {
		if strings.Contains(column(chip), device) {
			return chip, true
		}
	}
	return chipRow{}, false
}

// Product returns the product that has this ID. The revision and the number of compute units
// (0 if not known) distinguish the products that share a chip. If several remain, the result's
// name lists them, or is the chip's code name if they are many.
func (id PCIID) Product(computeUnits int) (Product, bool) {
	const maxListed = 5
	chip, ok := id.findChip(otherDevices)
	if !ok {
		chip, ok = id.findChip(runtimeDevices)
	}
	if !ok {
		return Product{}, false
	}
	candidates := id.candidates(chip.processor)
	sameSize := sliceutil.Filter(candidates, func(p Product) bool { return p.ComputeUnits == computeUnits })
	if computeUnits > 0 && len(sameSize) > 0 {
		candidates = sameSize
	}
	if len(candidates) == 0 || len(candidates) > maxListed {
		return chip.product(chip.codeNames[0]), true
	}
	return mergeProducts(candidates), true
}

// candidates returns the products with id's device number and revision or, if there are none,
// those with its device number and the chip's usual processor.
func (id PCIID) candidates(usual Processor) []Product {
	device := formatHex(id.Device, deviceDigits)
	revision := formatHex(uint16(id.Revision), revisionDigits)
	var byRevision, byDevice []Product
	for _, row := range productRows() {
		_, rest, found := strings.Cut(row.devices, device)
		if !found {
			continue
		}
		revisions, _, _ := strings.Cut(rest, " ")
		switch {
		case id.HasRevision && strings.Contains(revisions, revision):
			byRevision = append(byRevision, row.Product)
		// One chip, 73ff, is sold with two processors. Only its revision may select the unusual one.
		case row.Processor == usual:
			byDevice = append(byDevice, row.Product)
		}
	}
	if len(byRevision) > 0 {
		return byRevision
	}
	return byDevice
}

// PCIID returns an ID that p is sold with. Of several, it is the first for which [PCIID.Product] gives p alone.
// It has no revision if p's is not known. A product with no known ID gets that of a chip with its processor,
// if there is one.
func (p Product) PCIID() (PCIID, bool) {
	ids := p.row().pciIDs()
	if len(ids) == 0 {
		return p.Processor.anyPCIID()
	}
	// An ID that needs no count of compute units is the better one.
	for _, computeUnits := range []int{0, p.ComputeUnits} {
		for _, id := range ids {
			if found, _ := id.Product(computeUnits); found.Name == p.Name {
				return id, true
			}
		}
	}
	return ids[0], true
}

// anyPCIID returns the ID of the first chip that has the processor p.
func (p Processor) anyPCIID() (PCIID, bool) {
	for _, chip := range chipRows() {
		if chip.processor != p {
			continue
		}
		for text := range strings.FieldsSeq(chip.runtimeDevices + " " + chip.otherDevices) {
			device, _ := parseHex(text, deviceDigits)
			id := PCIID{Vendor: VendorAMD, Device: device}
			// One device number, 73a8, is listed for two processors.
			if inRuntime, ok := id.RuntimeProcessor(); !ok || inRuntime == p {
				return id, true
			}
		}
	}
	return PCIID{}, false
}

// pciIDs returns an ID for each device number and revision of the row.
func (row productRow) pciIDs() []PCIID {
	var ids []PCIID
	for entry := range strings.FieldsSeq(row.devices) {
		deviceText, revisions, _ := strings.Cut(entry, ":")
		device, _ := parseHex(deviceText, deviceDigits) // a test checks the table
		for revisionText := range strings.SplitSeq(revisions, ",") {
			revision, hasRevision := parseHex(revisionText, revisionDigits)
			ids = append(ids, PCIID{VendorAMD, device, uint8(revision), hasRevision})
		}
	}
	return ids
}
