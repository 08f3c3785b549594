package loader

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// partLoader judges one part on all of a machine's GPUs.
type partLoader struct {
	hip     *hip
	devices *devices
	bundles *bundleLoader
	side    *sideLoader
}

// findingOf returns where the finding on a part is kept for a GPU, given by its index.
type findingOf func(gpu int) *Finding

// load stores a finding on the part for each GPU that is judged.
func (l *partLoader) load(part *Part, finding findingOf) {
	view := &l.devices.view
	// A linked binary registers its bundles for all visible GPUs at once.
	forAllGPUs := part.Side == nil && part.Loading == inventory.Linked
	targets := slices.Clip(l.devices.targets)
	var findings []Finding
	if forAllGPUs {
		findings = l.bundles.loadClasses(part.Classes, targets)
	} else {
		targets = nil
	}
	for i, seen := range view.GPUs {
		if !isJudged(seen) {
			continue
		}
		at := slices.Index(targets, seen.Target)
		if at < 0 {
			at = len(targets)
			targets = append(targets, seen.Target)
			findings = append(findings, l.loadAlone(part, seen.Target))
		}
		*finding(i) = findings[at]
		if findings[at].Verdict != Fails && part.Damage != "" {
			*finding(i) = unreadable(part.Damage)
		}
	}

	switch {
	case forAllGPUs:
		l.propagateMissingCode(part.Classes, view.Order, finding)
	case part.Loading == inventory.Linked && len(view.Order) > 1:
		// A library that is picked from a set is then loaded like any other, for every visible GPU.
		for _, i := range view.Order {
			if choice := l.side.pick(part.Side, view.GPUs[i].Target); choice != nil {
				l.propagateMissingCode(classify(choice.Bundles), []int{i}, finding)
			}
		}
	}
}

// loadAlone judges a part as if there were no other GPU.
func (l *partLoader) loadAlone(part *Part, gpu target.ID) Finding {
	switch {
	case part.Side != nil:
		return l.side.load(part.Part, gpu)
	case part.Loading == inventory.LinkInput:
		return judgeByName(part, gpu, LinkInput, LinkInputNotBuilt)
	case part.Loading == inventory.OpenMP:
		return judgeByName(part, gpu, OpenMPImage, NotBuilt)
	}
	return l.bundles.loadClasses(part.Classes, []target.ID{gpu})[0]
}

// judgeByName is for code that HIP does not load. Only its absence gives a sure verdict.
func judgeByName(part *Part, gpu target.ID, ifPresent, ifAbsent Reason) Finding {
	suits := func(id target.ID) bool { return id.Matches(gpu) || id.Processor == target.SPIRV }
	if slices.ContainsFunc(part.Targets, suits) {
		return unknown(Cause{Reason: ifPresent})
	}
	return fails(CategoryBuild, nil, Cause{Reason: ifAbsent, GPU: gpu, Targets: part.Targets})
}

// propagateMissingCode fails the GPUs that lose a bundle because another visible GPU has no entry in it.
// Only those among users, the GPUs that need these bundles, are changed.
func (l *partLoader) propagateMissingCode(classes []BundleClass, users []int, finding findingOf) {
	view, targets := &l.devices.view, l.devices.targets
	if len(targets) < 2 {
		return
	}
	for _, class := range classes {
		_, hasEntry := l.bundles.load(class.Bundle, targets)
		first := slices.IndexFunc(view.Order, func(i int) bool {
			return !hasEntry[slices.Index(targets, view.GPUs[i].Target)]
		})
		if first < 0 || !slices.Contains(hasEntry, true) {
			continue
		}
		affected, err := l.affectedGPUs(class.Bundle, first)
		for _, i := range affected {
			switch found := finding(i); {
			case !slices.Contains(users, i):
			case found.Verdict == Fails:
				found.Error = err // this error comes before any rejection of the GPU's own code
			default:
				cause := Cause{Reason: OtherGPUNotBuilt, OtherGPU: l.devices.scenario.Ref(view.Order[first])}
				*found = fails(CategoryOtherGPU, err, cause)
			}
		}
	}
}

// affectedGPUs returns the GPUs that lose a bundle when the one at a position in HIP's order has no entry in it.
func (l *partLoader) affectedGPUs(b *inventory.Bundle, position int) ([]int, *rocm.Error) {
	h, order := l.hip, l.devices.view.Order
	unbundlerIsPerGPU := &rocm.OwnUnbundlerIsPerGPU
	if h.usesComgr() {
		unbundlerIsPerGPU = &rocm.ComgrIsPerGPU
	}
	switch {
	case h.loadsEagerly():
		return order, rocm.StaticFunction
	case h.has(unbundlerIsPerGPU):
		return nil, nil
	case h.has(&rocm.MissingCodeFailsAllGPUs):
		return order, h.noEntryError()
	case b.Container == inventory.Compressed && h.has(&rocm.CompressedIsPerGPU),
		takesGenericPath(h, b),
		h.flag(rocm.EnvNewUnbundler, false) && h.has(&rocm.ReadsNewUnbundlerVariable),
		!h.has(&rocm.MissingCodeFailsLaterGPUs):
		return nil, nil
	}
	return order[position:], h.noEntryError()
}
