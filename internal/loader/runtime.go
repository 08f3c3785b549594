package loader

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// Runtime is the runtime that a scenario is judged for.
type Runtime struct {
	// Runtime is what the scan found, with the versions of the newest candidate filled in.
	inventory.Runtime
	// Candidates are the releases that it may be, newest first. Mostly there is one.
	Candidates []rocm.Release
	Basis      Basis
}

// Basis says how the candidates for a runtime were chosen.
type Basis uint8

// The bases, from the most to the least certain.
const (
	// VersionStated means that the files or the user gave the version.
	VersionStated Basis = iota
	// VersionNotStated means that a runtime was found, so every release that it could be is a candidate.
	VersionNotStated
	// NewestLinked means that none was found, so the newest with the HIP that the software links is assumed.
	NewestLinked
	// NewestKnown means that nothing is known, so the newest release is assumed.
	NewestKnown
)

// ResolveRuntime works out which releases a runtime may be.
func ResolveRuntime(found inventory.Runtime) Runtime {
	rt := Runtime{Runtime: found}
	switch {
	case !found.ROCm.IsZero():
		rt.Candidates = []rocm.Release{rocm.ReleaseOf(found.ROCm)}
	case !found.HIP.IsZero():
		rt.Candidates = []rocm.Release{rocm.WithHIP(rocm.ReleaseOf(found.HIP))}
	case found.Path != "":
		rt.Basis = VersionNotStated
		rt.Candidates = releasesFrom(cmp.Or(found.AtLeast.Major, found.LinkedMajor), rocm.ReleaseOf(found.AtLeast))
	case found.LinkedMajor != 0:
		rt.Basis = NewestLinked
		rt.Candidates = releasesFrom(found.LinkedMajor, 0)[:1]
	default:
		rt.Basis = NewestKnown
		rt.Candidates = []rocm.Release{rocm.Newest()}
	}
	rt.ROCm = rt.Newest().Version()
	if rt.HIP.IsZero() {
		rt.HIP = rt.Newest().HIP().Version()
	}
	return rt
}

// releasesFrom returns the releases whose HIP has a major version (0 for any) and is at least
// minHIP, newest first. For a HIP beyond the table it returns the nearest release.
func releasesFrom(major int, minHIP rocm.Release) []rocm.Release {
	var found []rocm.Release
	for _, row := range slices.Backward(rocm.Releases[:]) {
		majorMatches := major == 0 || row.HIP.Version().Major == major
		if majorMatches && row.HIP >= minHIP {
			found = append(found, row.ROCm)
		}
	}
	if len(found) == 0 {
		firstOfMajor := rocm.ReleaseOf(inventory.Version{Major: major})
		return []rocm.Release{rocm.WithHIP(max(minHIP, firstOfMajor))}
	}
	return found
}

// Newest returns the newest release that the runtime may be.
func (rt *Runtime) Newest() rocm.Release { return rt.Candidates[0] }

// Oldest returns the oldest release that the runtime may be.
func (rt *Runtime) Oldest() rocm.Release { return rt.Candidates[len(rt.Candidates)-1] }

// IsAssumed reports whether no runtime was found or named.
func (rt *Runtime) IsAssumed() bool { return rt.Basis == NewestLinked || rt.Basis == NewestKnown }

// Surely reports whether every candidate is known to have a behavior.
func (rt *Runtime) Surely(b *rocm.Behavior) bool {
	return !slices.ContainsFunc(rt.Candidates, func(r rocm.Release) bool { return b.At(r, rt.Debian) != rocm.Yes })
}
