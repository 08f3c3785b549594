package target

import (
	"fmt"
	"strconv"
	"strings"
)

// VendorAMD is the PCI vendor number of AMD's GPUs.
const VendorAMD = 0x1002

// PCIID names a model of chip on the PCI bus. Every card of that model has the same one.
type PCIID struct {
	Vendor, Device uint16
	// Revision tells apart the products that share a chip. Few sources give it.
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

// UnmarshalText reads what [PCIID.String] gives, in either case.
func (id *PCIID) UnmarshalText(text []byte) error {
	malformed := func() error { return fmt.Errorf("%q is not a PCI id such as 1002:73df", text) }
	fields := strings.SplitN(string(text), ":", 3)
	if len(fields) < 2 {
		return malformed()
	}
	var numbers [3]uint64
	for i, field := range fields {
		number, err := strconv.ParseUint(field, 16, 16)
		if err != nil || len(field) != [...]int{4, 4, 2}[i] {
			return malformed()
		}
		numbers[i] = number
	}
	*id = PCIID{uint16(numbers[0]), uint16(numbers[1]), uint8(numbers[2]), len(fields) == 3}
	return nil
}
