package inventory

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Runtime is what the files say about the HIP runtime that an install loads.
// Any field may be empty: package compat then assumes a value, and says that it did.
type Runtime struct {
	// ROCm is the release, and HIP the version of the library. They can differ: ROCm 10.0 has HIP 7.15.
	ROCm Version `json:"rocm"`
	HIP  Version `json:"hip"`
	// Path is the runtime's library, if one was found.
	Path string `json:"path"`
	// Source says in a few words where the versions came from.
	Source string `json:"source"`
	// LinkedMajor is the HIP major version that the software asks the dynamic linker for.
	LinkedMajor int `json:"linked_major,omitzero"`
	// OtherMajor is the path of a runtime of another major version, when that is all there is.
	OtherMajor string `json:"other_major,omitzero"`
	// AtLeast is a lower bound on the HIP version, for when the exact one cannot be told.
	AtLeast Version `json:"at_least,omitzero"`
	// Debian is set for a build from Debian's packages, which differ from AMD's of the same version.
	Debian bool `json:"debian,omitzero"`
	// Patched is set for a build with Debian's patch that loads a related processor's code
	// on a GPU that has none of its own, such as gfx1030's on gfx1031.
	Patched bool `json:"patched,omitzero"`
}

// Version is a release's major and minor number. Patch releases load the same code,
// so they are not told apart. The zero Version means "not known".
type Version struct {
	Major, Minor int
}

// ParseVersion reads the first two numbers of text such as "6.3", "6.3.3-74" or "7.10.0a20251124".
func ParseVersion(text string) (Version, error) {
	majorText, rest, _ := strings.Cut(strings.TrimSpace(text), ".")
	minorText := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	major, majorErr := strconv.ParseUint(majorText, 10, 16)
	minor, minorErr := strconv.ParseUint(minorText, 10, 16)
	if majorErr != nil || minorErr != nil || major == 0 {
		return Version{}, fmt.Errorf("%q is not a version such as 6.3 or 6.3.3", text)
	}
	return Version{Major: int(major), Minor: int(minor)}, nil
}

// IsZero reports whether the version is not known.
func (v Version) IsZero() bool { return v == Version{} }

// Compare orders versions by number.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor))
}

// String returns "6.3", or "" for the zero Version.
func (v Version) String() string {
	if v.IsZero() {
		return ""
	}
	return strconv.Itoa(v.Major) + "." + strconv.Itoa(v.Minor)
}

// MarshalText returns [Version.String].
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what [Version.MarshalText] writes.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v = Version{}
	if len(text) > 0 {
		*v, err = ParseVersion(string(text))
	}
	return err
}
