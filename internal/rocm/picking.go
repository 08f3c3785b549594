package rocm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

// ReleasePicker describes a Python package that ships one library for each release of ROCm.
// It picks by the version of HIP that its framework was built for, whichever runtime is loaded.
type ReleasePicker struct {
	// RevisedIn is the version from which it reads Variable, and falls back to the nearest file of the
	// same major release. Before that it needs the exact file, and numbers it major*10 + minor.
	RevisedIn SoftwareVersion
	// Variable is an environment variable that gives the number in the file's name.
	Variable string
}

// PickerOf returns the library that a path names, if that picks among its files by release. Otherwise it returns nil.
func PickerOf(name string) *Library {
	for _, library := range libraries {
		if library.Picker != nil && strings.Contains(name, library.Name) {
			return library
		}
	}
	return nil
}

// PicksByRelease reports whether a path names a library that picks among its files by the release of ROCm.
func PicksByRelease(name string) bool { return PickerOf(name) != nil }

// ReadsVariable reports whether a version of the package reads the picker's Variable. An unknown one is taken to.
func (p *ReleasePicker) ReadsVariable(version SoftwareVersion) bool {
	return !version.IsKnown() || version.AtLeast(p.RevisedIn)
}

// Pick is the outcome of picking from an [inventory.PerROCm] set.
type Pick struct {
	// Choice is nil if the set has no file to load.
	Choice *inventory.Choice
	// Wanted is the release that the software asks for, unless a variable names the file.
	Wanted inventory.Version
	// Misnumbered is the number that it then looks for in a file's name, if that is not Wanted's.
	Misnumbered string
}

// PickForRelease picks from an [inventory.PerROCm] set as the software would, with a release's runtime.
func PickForRelease(side *inventory.SideFiles, release Release) Pick {
	first := func(suits func(inventory.Choice) bool) *inventory.Choice {
		if i := slices.IndexFunc(side.Choices, suits); i >= 0 {
			return &side.Choices[i]
		}
		return nil
	}
	named := func(releases ...inventory.Version) *inventory.Choice {
		return first(func(c inventory.Choice) bool { return slices.Contains(releases, c.ROCm) })
	}
	if side.Variable != "" {
		return Pick{Choice: first(func(c inventory.Choice) bool { return c.Path == side.Sought })}
	}
	hip := cmp.Or(release.HIP(), release).Version()
	var library *Library
	if len(side.Choices) > 0 {
		library = PickerOf(side.Choices[0].Path)
	}
	if library == nil { // other software may go by either number
		return Pick{Choice: named(release.Version(), hip), Wanted: release.Version()}
	}

	wanted := cmp.Or(side.Chosen, hip)
	const base = 10
	switch version := ParseSoftwareVersion(side.Version); {
	case version.AtLeast(library.Picker.RevisedIn):
		return Pick{Choice: nearestOfMajor(side.Choices, wanted), Wanted: wanted}
	case version.IsKnown() && wanted.Minor >= base:
		number := wanted.Major*base + wanted.Minor
		carried := inventory.Version{Major: number / base, Minor: number % base}
		return Pick{Choice: named(carried), Wanted: wanted, Misnumbered: strconv.Itoa(number)}
	}
	return Pick{Choice: named(wanted), Wanted: wanted}
}

// nearestOfMajor returns the newest choice of the same major release that is not after the one wanted,
// or else the oldest that is. It returns nil if there is none.
func nearestOfMajor(choices []inventory.Choice, wanted inventory.Version) *inventory.Choice {
	var below, above *inventory.Choice
	for i := range choices {
		switch c := &choices[i]; {
		case c.ROCm.Major != wanted.Major:
		case c.ROCm.Minor <= wanted.Minor && (below == nil || c.ROCm.Minor > below.ROCm.Minor):
			below = c
		case c.ROCm.Minor > wanted.Minor && (above == nil || c.ROCm.Minor < above.ROCm.Minor):
			above = c
		}
	}
	return cmp.Or(below, above)
}
