package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Release is a version of ROCm or HIP as one number: 6_04 is 6.4, and 7_14 is 7.14.
type Release int

// ReleaseOf converts a version to a Release.
func ReleaseOf(v inventory.Version) Release { return Release(v.Major*100 + min(v.Minor, 99)) }

// Version converts a Release to a version.
func (r Release) Version() inventory.Version {
	return inventory.Version{Major: int(r / 100), Minor: int(r % 100)}
}

func (r Release) String() string { return r.Version().String() }

// Newest returns the newest release of ROCm that gfxkit knows.
func Newest() Release { return Releases[len(Releases)-1].ROCm }

// HIP returns the version of HIP in a release of ROCm, or 0 if the release is not known.
func (r Release) HIP() Release {
	for _, row := range Releases {
		if row.ROCm == r {
			return row.HIP
		}
	}
	return 0
}

// WithHIP returns the release of ROCm that has a version of HIP.
// For a HIP beyond the table, that is the newest release.
func WithHIP(hip Release) Release {
	if hip >= Newest().HIP() {
		return Newest()
	}
	for _, row := range Releases {
		if row.HIP == hip {
			return row.ROCm
		}
	}
	return hip
}

// Certainty says whether a fact holds.
type Certainty uint8

// A fact is Unsure until it has been measured, or read in the source.
const (
	No Certainty = iota
	Unsure
	Yes
)

// Change is the release from which a fact has a certainty.
type Change struct {
	From  Release
	Holds Certainty
}

// History lists the changes of a fact, oldest first. Before the first, the fact does not hold.
type History []Change

// At reports whether the fact holds in a release.
func (h History) At(r Release) Certainty {
	holds := No
	for _, change := range h {
		if change.From <= r {
			holds = change.Holds
		}
	}
	return holds
}

// FirstAfter returns the first release after r in which the fact surely starts to hold, or 0.
func (h History) FirstAfter(r Release) Release {
	for _, change := range h {
		if change.From > r && change.Holds == Yes {
			return change.From
		}
	}
	return 0
}

// Behavior is something that the runtime does in some releases.
type Behavior struct {
	// Question completes "whether ROCm 6.4 ...". It is needed if History has an [Unsure] change.
	Question string
	History  History
	// Debian replaces History in just those releases where Debian's build is known to differ.
	Debian []Change
}

// At reports whether a release has the behavior, in Debian's build or in AMD's.
func (b *Behavior) At(r Release, debian bool) Certainty {
	for _, change := range b.Debian {
		if debian && change.From == r {
			return change.Holds
		}
	}
	return b.History.At(r)
}

// LoadsCodeObject returns the behavior of loading one version of code object.
func LoadsCodeObject(version int) *Behavior {
	return &loadsCodeObject[min(max(version, 0), NewestCodeObject)]
}

// NewestCodeObject is the highest version that [LoadsCodeObject] tells apart.
const NewestCodeObject = len(loadsCodeObject) - 1

// CompressedFormat returns what is known about one version of compressed offload bundle, or nil.
func CompressedFormat(version int) *Compression {
	if version < 1 || version >= len(compressedFormats) {
		return nil
	}
	return &compressedFormats[version]
}

// LoadsGenericOn returns the behavior of loading a generic target's code on one of its members,
// from an offload bundle or from elsewhere.
func LoadsGenericOn(p target.Processor, inBundle bool) *Behavior {
	for i := range genericExceptions {
		exception := &genericExceptions[i]
		if slices.Contains(exception.processors, p) && (inBundle || !exception.bundlesOnly) {
			return &exception.loads
		}
	}
	return &LoadsGeneric
}

// HIPWithHSA returns the version of HIP that came with libhsa-runtime64.so.1.N,
// or 0 if no release, or more than one, had that N.
func HIPWithHSA(n int) Release {
	for _, row := range Releases {
		if n != 0 && row.HSA == n {
			return row.HIP
		}
	}
	return 0
}
