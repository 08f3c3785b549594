// Package pci reads the ways in which tools write the address and the ID of a PCI device.
package pci

import "fmt"

// Address is the location of a device on the PCI bus.
type Address struct {
	Domain, Bus, Device, Function uint32
	// NoDomain is set if the source does not report the domain.
	NoDomain bool
}

// ParseAddress parses an address such as "0000:03:00.0". It returns nil for other text.
func ParseAddress(text string) *Address {
	var a Address
	if _, err := fmt.Sscanf(text, "%x:%x:%x.%x", &a.Domain, &a.Bus, &a.Device, &a.Function); err != nil {
		return nil
	}
	return &a
}

// String formats the address as Linux does: "0000:03:00.0".
func (a Address) String() string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", a.Domain, a.Bus, a.Device, a.Function)
}

// IsValid reports whether each number fits its field: 8 bits of bus, 5 of device and 3 of function.
func (a Address) IsValid() bool { return a.Bus < 1<<8 && a.Device < 1<<5 && a.Function < 1<<3 }

// IsZero reports whether every number is 0, as in the answer of a driver that does not know the address.
func (a Address) IsZero() bool {
	return a.Domain == 0 && a.Bus == 0 && a.Device == 0 && a.Function == 0
}

// Matches reports whether a and b are the same address. A missing domain matches any.
func (a Address) Matches(b Address) bool {
	sameDomain := a.Domain == b.Domain || a.NoDomain || b.NoDomain
	return sameDomain && a.Bus == b.Bus && a.Device == b.Device && a.Function == b.Function
}
