package target

import "fmt"

// ISA is the version of a processor's instruction set: 10.3.1 for gfx1031. It does not
// identify a generic target, which shares its version with one of its members.
type ISA struct {
	Major, Minor, Stepping int
}

// ISAOf returns the version of a processor, alias or generic target. As in LLVM,
// "generic" is 6.0.0, "generic-hsa" is 7.0.0, and an unknown name is 0.0.0.
func ISAOf(name string) ISA {
	switch name {
	case "generic":
		return ISA{Major: 6}
	case "generic-hsa":
		return ISA{Major: 7}
	}
	return Processor(name).ISA()
}

// String returns the decimal form that HSA_OVERRIDE_GFX_VERSION takes: "9.0.10" for gfx90a.
func (v ISA) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Stepping) }

// MarshalText returns [ISA.String].
func (v ISA) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Processor returns the name that hardware of this version has, known or not.
// It is "" for a version that has no name, as the last two numbers are one hexadecimal digit each.
func (v ISA) Processor() Processor {
	const maxHexDigit = 15
	if v.Major <= 0 || v.Minor < 0 || v.Minor > maxHexDigit || v.Stepping < 0 || v.Stepping > maxHexDigit {
		return ""
	}
	return Processor(fmt.Sprintf("gfx%d%x%x", v.Major, v.Minor, v.Stepping))
}
