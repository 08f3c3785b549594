package rocm

import "github.com/gfxkit/gfxkit/target"

// The AMDGPU_FAMILY_ values of Linux's amdgpu_drm.h.
const (
	familyUnknown = 0
	familyCI      = 120
	familyKV      = 125
	familyVI      = 130
	familyCZ      = 135
	familyAI      = 141
	familyRV      = 142
	familyNV      = 143
	familyVGH     = 144
	familyGC1100  = 145
	familyYC      = 146
	familyGC1101  = 148
	familyGC1036  = 149
	familyGC1150  = 150
	familyGC1037  = 151
	familyGC1200  = 152
)

// DriverFamily returns the number of the family that the amdgpu driver reports for a GPU, or 0.
//
// Source: Linux, amdgpu_discovery_set_ip_blocks; before GFX9, the chips that amdgpu_drm.h lists beside each family.
func DriverFamily(isa target.ISA) uint32 {
	// APUs have families of their own.
	switch isa.Processor() {
	case "gfx700", "gfx703":
		return familyKV
	case "gfx801", "gfx810":
		return familyCZ
	case "gfx902", "gfx909", "gfx90c":
		return familyRV
	case "gfx1033":
		return familyVGH
	case "gfx1035":
		return familyYC
	case "gfx1036":
		return familyGC1036
	case "gfx1037":
		return familyGC1037
	case "gfx1103":
		return familyGC1101
	}
	if isa.Major == 11 && isa.Minor >= 5 {
		return familyGC1150
	}
	switch isa.Major {
	case 7:
		return familyCI
	case 8:
		return familyVI
	case 9:
		return familyAI
	case 10:
		return familyNV
	case 11:
		return familyGC1100
	case 12:
		return familyGC1200
	}
	return familyUnknown
}
