package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func releaseOf(v inventory.Version) release { return release(v.Major*100 + min(v.Minor, 99)) }

func (r release) version() inventory.Version {
	return inventory.Version{Major: int(r / 100), Minor: int(r % 100)}
}

func (r release) String() string { return r.version().String() }

func newestRelease() release { return releases[len(releases)-1].rocm }

func (h history) at(r release) certainty {
	holds := no
	for _, step := range h {
		if step.release <= r {
			holds = step.holds
		}
	}
	return holds
}

// since returns the first release after r that is sure to follow the history, or 0.
func (h history) since(r release) release {
	for _, step := range h {
		if step.release > r && step.holds == yes {
			return step.release
		}
	}
	return 0
}

// runtime is the runtime that an install is judged for.
type runtime struct {
	inventory.Runtime
	// candidates are the releases that it may be, newest first. Mostly there is one.
	candidates []release
	// assumed is set when nothing said which release it is.
	assumed bool
}

// resolveRuntime fills in what the files left open, and says so in Source.
func resolveRuntime(found inventory.Runtime) runtime {
	rt := runtime{Runtime: found}
	major := cmp.Or(found.AtLeast.Major, found.LinkedMajor)
	switch {
	case !found.ROCm.IsZero():
		rt.candidates = []release{releaseOf(found.ROCm)}
	case !found.HIP.IsZero():
		rt.candidates = []release{rocmWithHIP(releaseOf(found.HIP))}
	case found.Path != "":
		rt.candidates = releasesFrom(major, releaseOf(found.AtLeast))
		rt.Source = "its version is not stated"
		if oldest := rt.candidates[len(rt.candidates)-1]; oldest != rt.candidates[0] {
			rt.Source += fmt.Sprintf(", so each release from %s on was tried", oldest)
		}
	case found.LinkedMajor != 0:
		rt.candidates = releasesFrom(found.LinkedMajor, 0)[:1]
		rt.assumed, rt.Source = true, fmt.Sprintf("assumed: the newest with HIP %d, which the software links; no runtime was found", found.LinkedMajor)
	default:
		rt.candidates = []release{newestRelease()}
		rt.assumed, rt.Source = true, "assumed: the newest known; no runtime was found"
	}
	rt.ROCm = rt.candidates[0].version()
	if rt.HIP.IsZero() {
		rt.HIP = hipOf(rt.candidates[0]).version()
	}
	return rt
}

// releasesFrom returns the releases with a major version of HIP (0 for any) and at least
// a given HIP, newest first. For a HIP beyond the table it returns the nearest release.
func releasesFrom(major int, atLeast release) []release {
	var found []release
	for _, row := range slices.Backward(releases) {
		if (major == 0 || row.hip.version().Major == major) && row.hip >= atLeast {
			found = append(found, row.rocm)
		}
	}
	if len(found) == 0 {
		return []release{rocmWithHIP(max(atLeast, release(major*100)))}
	}
	return found
}

func rocmWithHIP(hip release) release {
	if hip >= releases[len(releases)-1].hip {
		return newestRelease()
	}
	for _, row := range releases {
		if row.hip == hip {
			return row.rocm
		}
	}
	return hip
}

// hipOf returns 0 for a release that the table lacks: the two numbers need not be alike.
func hipOf(rocm release) release {
	for _, row := range releases {
		if row.rocm == rocm {
			return row.hip
		}
	}
	return 0
}

// warnings says where the verdict reaches beyond the table, or beyond what the software links.
func (rt runtime) warnings() []string {
	var warnings []string
	if rt.candidates[0] > newestRelease() || releaseOf(rt.HIP) > hipOf(newestRelease()) {
		warnings = append(warnings, fmt.Sprintf("This runtime is newer than gfxkit, which took the rules of ROCm %s.", newestRelease()))
	}
	if rt.LinkedMajor != 0 && !rt.HIP.IsZero() && rt.HIP.Major != rt.LinkedMajor {
		warnings = append(warnings, fmt.Sprintf("The software links HIP %d, and will not start with HIP %d alone. Only its GPU code was judged for ROCm %s.",
			rt.LinkedMajor, rt.HIP.Major, rt.ROCm))
	}
	if rt.OtherMajor != "" {
		warnings = append(warnings, fmt.Sprintf("The software needs HIP %d. The one found here, %s, is another major version and will not do.", rt.LinkedMajor, rt.OtherMajor))
	}
	return warnings
}

// follows reports whether the runtime of this trial has a behaviour.
func (t *trial) follows(r *rule) bool {
	return t.settle(r.at(t.release, t.runtime.Debian), r.claim)
}

func (r *rule) at(rocm release, debian bool) certainty {
	if debian && r.debian.release == rocm {
		return r.debian.holds
	}
	return r.history.at(rocm)
}

func (t *trial) settle(holds certainty, claim string) bool {
	if holds == unsure {
		return t.guesses.choose(fmt.Sprintf("whether ROCm %s %s", t.release, claim), 2) == 0
	}
	return holds == yes
}

// processorHistory returns when HIP and ROCr know a processor.
func processorHistory(p target.Processor) (hip, rocr history) {
	for _, row := range knownProcessors {
		if slices.Contains(row.processors, p) {
			if row.rocr == nil {
				return row.hip, row.hip
			}
			return row.hip, row.rocr
		}
	}
	return nil, nil
}

// knows reports whether HIP and ROCr know the processor that a GPU is labelled as.
func (t *trial) knows(p target.Processor) (hip, rocr bool) {
	hipHistory, rocrHistory := processorHistory(p)
	gpu := slices.IndexFunc(t.gpus, func(gpu device.Device) bool { return gpu.Target.Processor == p })
	switch {
	case p.Known() || gpu < 0:
	case p != "":
		hipHistory, rocrHistory = unlistedProcessor, unlistedProcessor
	case t.gpus[gpu].Backend != device.KFD: // what KFD does not tell us, it does not tell the runtime
		hipHistory, rocrHistory = history{{0, unsure}}, history{{0, unsure}}
	}
	rocrRelease := t.release
	if t.runtime.Debian && t.release == debianMixed.hip {
		rocrRelease = debianMixed.rocr
	}
	claim := "knows " + cmp.Or(string(p), "the GPU whose processor could not be told")
	return t.settle(hipHistory.at(t.release), claim), t.settle(rocrHistory.at(rocrRelease), claim)
}

// launchError returns what the user sees of a missing entry, and of refused code.
func (t *trial) launchError() (noEntry, refused string) {
	for _, row := range launchErrors {
		if row.from <= t.release {
			noEntry, refused = row.noEntry, row.refused
		}
	}
	if noEntry == errorNoInit && !t.usesComgr() {
		noEntry = errorNoFunction
	}
	return noEntry, refused
}

// needs words the release that a rule asks for.
func (t *trial) needs(r *rule) string {
	if since := r.history.since(t.release); since != 0 {
		return fmt.Sprintf("which needs ROCm %s", since)
	}
	return fmt.Sprintf("which ROCm %s does not load", t.release)
}
