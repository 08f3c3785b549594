package gputest

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

// Families is a set of GPU families, as MIOpen's tests group them. Sets combine as
// bits do: GFX90A|GFX94X, or All&^GFX900.
type Families uint64

// Each family is one processor or a few related ones. An X stands for any last digit of the processor's name.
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

	// All is every family, including those that later releases add.
	All = ^Families(0)
)

// familyNames is in the order of the bits.
var familyNames = [...]string{
	"gfx900", "gfx906", "gfx908", "gfx90a", "gfx94X", "gfx950",
	"gfx103X", "gfx110X", "gfx115X", "gfx117X", "gfx120X", "gfx125X",
}

// FamilyOf returns the family of a real or a mock device, or an error if it belongs to none.
func FamilyOf(d device.Device) (Families, error) {
	if processor := string(d.Target.Processor); processor != "" {
		wildcard := processor[:len(processor)-1] + "X"
		for bit, name := range familyNames {
			if name == processor || name == wildcard {
				return 1 << bit, nil
			}
		}
	}
	return 0, fmt.Errorf("%s is in none of the families %s", d, All)
}

// Contains reports whether the device belongs to one of the families.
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
