package rocm

import (
	"slices"
	"strconv"
	"strings"
)

// SoftwareVersion is the version of a package or library: major, minor and patch.
// Unlike a release of ROCm, it can start with 0. The zero value is a version that is not known.
type SoftwareVersion [3]int

// ParseSoftwareVersion reads the leading numbers of text such as "0.49.2", "0.50.0.dev0" or "2.9+rocm6.4".
func ParseSoftwareVersion(text string) SoftwareVersion {
	var version SoftwareVersion
	for i := range version {
		rest := strings.TrimLeft(text, "0123456789")
		version[i], _ = strconv.Atoi(text[:len(text)-len(rest)])
		var hasMore bool
		text, hasMore = strings.CutPrefix(rest, ".")
		if !hasMore {
			break
		}
	}
	return version
}

// IsKnown reports whether the version is not the zero value.
func (v SoftwareVersion) IsKnown() bool { return v != SoftwareVersion{} }

// AtLeast reports whether v is other or a later version.
func (v SoftwareVersion) AtLeast(other SoftwareVersion) bool {
	return slices.Compare(v[:], other[:]) >= 0
}
