package gputest

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

// Families is a set of GPU families, as MIOpen's tests group them. Sets combine as
// bits do: GFX90A|GFX94X, or All&^GFX900.
type Families uint64

// The families. An X stands for any last digit of the processor's name.
const (
	GFX900 Families = 1 << iota
	GFX906
	GFX908
	GFX90A
	GFX94X
	GFX950
	GFX103X
	GFX110X
	GFX115X
	GFX117X
	GFX120X
	GFX125X

	// All also holds the families that later releases add.
	All = ^Families(0)
)

// familyNames is in the order of the bits.
var familyNames = [...]string{
	"gfx900", "gfx906", "gfx908", "gfx90a", "gfx94X", "gfx950",
	"gfx103X", "gfx110X", "gfx115X", "gfx117X", "gfx120X", "gfx125X",
}

// FamilyOf returns the family of a real or a mock device, and an error if it is of none.
func FamilyOf(d device.Device) (Families, error) {
	if p := string(d.Target.Processor); p != "" {
		for bit, name := range familyNames {
			if name == p || name == p[:len(p)-1]+"X" {
				return 1 << bit, nil
			}
		}
	}
	return 0, fmt.Errorf("%s is of none of the families %s", d, All)
}

// Contains reports whether the device is of one of the families.
func (f Families) Contains(d device.Device) bool {
	family, err := FamilyOf(d)
	return err == nil && f&family != 0
}

// String returns the families' names, as in "gfx90a|gfx94X", or "none".
func (f Families) String() string {
	var names []string
	for bit, name := range familyNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, "|")
}
