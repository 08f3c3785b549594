package compat

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// slimmedStep holds the operands of a step of the kind [FixReinstall] that undoes slimming.
type slimmedStep struct {
	// archives are the packages and images that hold the parts. No package manager can restore those.
	archives []string
	// staysUnknown is set if the original could not be judged either.
	staysUnknown bool
}

// slimmedRemedies returns the remedies for a GPU of a slimmed install. They are those of the original,
// each after a reinstall where it needs one. Of the remedies for the software as it is, only settings are kept:
// nobody needs to build what a reinstall brings back.
func slimmedRemedies(s scenario, result loader.Result, gpu *searchedGPU, asItIs []remedy) []remedy {
	original := s.original()
	before := original.judge()
	now, was := gpu.outlineIn(result), gpu.outlineIn(before)

	var found []remedy
	if isGain(now, was) && was.Verdict.Runs() {
		found = afterReinstall(s, gpu, remedy{}, now)
	} else {
		for _, r := range searchRemedies(original, before, gpu) {
			found = append(found, afterReinstall(s, gpu, r, now)...)
		}
		if isGain(now, was) && !slices.ContainsFunc(found, reinstallsSlimmed) {
			found = append(afterReinstall(s, gpu, remedy{}, now), found...)
		}
	}
	if !slices.ContainsFunc(found, reinstallsSlimmed) {
		return asItIs
	}
	slices.SortStableFunc(found, func(a, b remedy) int {
		return sliceutil.FalseFirst(a.kind != FixReinstall, b.kind != FixReinstall)
	})

	// To hide a GPU or unset a variable is less work, and no risk.
	comesFirst := func(r remedy) bool {
		return r.kind == FixHideGPUs || r.onlyPrerequisites && r.kind != FixApplicationSetting
	}
	remedies := sliceutil.Filter(asItIs, comesFirst)
	for _, r := range slices.Concat(found, sliceutil.Filter(asItIs, func(r remedy) bool { return r.onlySettings() })) {
		isListed := func(other remedy) bool { return slices.EqualFunc(r.steps, other.steps, isSameStep) }
		if !slices.ContainsFunc(remedies, isListed) {
			r.software = s.Software
			remedies = append(remedies, r)
		}
	}
	return remedies
}

// lostOverride returns the processor as which a failing GPU could run until slimming removed its code, or "".
// It counts only an override that would have been recommended, and only if no other takes its place.
func (o *outcome) lostOverride(gpu int) target.Processor {
	judged := &o.result.GPUs[gpu]
	if o.install.slimmed == nil || judged.Slimmed != nil || judged.Category != loader.CategoryBuild {
		return ""
	}
	isRecommended := func(r remedy) bool {
		return r.kind == FixOverride && r.onlySettings() && (o.install.wantsOnlySettings() || !r.isRisky())
	}
	if slices.ContainsFunc(o.remediesFor(gpu), isRecommended) {
		return ""
	}
	return searchOnce(o.lostOverrides, o, gpu, func(gpu *searchedGPU) target.Processor {
		original := o.original()
		for _, r := range overrideProcessor(newFixSearch(original, original.judge(), gpu)) {
			if isRecommended(r) && gpu.outlineIn(o.with(r.steps...).judge()).Slimmed != nil {
				return r.steps[slices.IndexFunc(r.steps, func(s step) bool { return s.Kind == FixOverride })].Targets[0]
			}
		}
		return ""
	})
}

func reinstallsSlimmed(r remedy) bool { return r.steps[0].slimmed != nil }

// isGain reports whether a GPU may run through ROCm with the removed code, and does better than without.
func isGain(without, with *loader.GPUResult) bool {
	if with.Fallback != 0 || !with.Verdict.Runs() && with.Verdict != loader.Unknown {
		return false
	}
	return with.Verdict < without.Verdict || without.Verdict == loader.Limited && without.Slimmed != nil
}

// afterReinstall returns a remedy for the original as one for the slimmed software, or none if it does not pass there.
// now is the GPU's judgement without any remedy.
func afterReinstall(s scenario, gpu *searchedGPU, r remedy, now *loader.GPUResult) []remedy {
	if slices.ContainsFunc(r.steps, cannotBeJudged) {
		return []remedy{r}
	}
	without := s.with(r.steps...).judge()
	passesAlone := len(r.steps) > 0 && gpu.outlineIn(without).Verdict.Runs()
	// A GPU that did not run is not sent to reinstall for the sake of an optional part.
	isEnough := passesAlone && !now.Verdict.Runs() && gpu.outlineIn(without).Fallback == 0
	if reinstall, ok := unslimStep(s, without); ok && !isEnough {
		steps := slices.Concat([]step{reinstall}, r.steps)
		if with := gpu.outlineIn(s.with(steps...).judge()); isGain(gpu.outlineIn(without), with) {
			if with.Verdict == loader.Unknown {
				steps[0].slimmed.staysUnknown, steps[0].risk = true, LowRisk
			}
			if r.kind != FixRebuild && !r.isRisky() {
				r.kind = FixReinstall
			}
			return []remedy{{kind: r.kind, steps: steps}}
		}
	}
	if passesAlone {
		return []remedy{r}
	}
	return nil
}

// unslimStep reinstalls the parts from which slimming removed code that some GPU of a result needs.
func unslimStep(s scenario, result loader.Result) (step, bool) {
	var indexes []int
	var paths, archives []string
	var packages []inventory.Package
	for i := range result.GPUs {
		gpu := &result.GPUs[i]
		for p := range gpu.Parts {
			if gpu.Parts[p].Slimmed == nil {
				continue
			}
			part := s.Parts()[p].Part
			indexes = append(indexes, p)
			paths = append(paths, part.Path)
			packages = append(packages, removedCodeSupplier(part, gpu.Seen.Target.Processor))
			if archive := archiveOf(part.Path); archive != "" {
				archives = sliceutil.AppendUnique(archives, archive)
			}
		}
	}
	if len(archives) > 0 {
		packages = nil
	}
	reinstall := reinstallStep(s, paths, packages)
	reinstall.Paths = sliceutil.AppendUnique(nil, paths...)
	reinstall.unsupplied = sliceutil.AppendUnique(nil, reinstall.unsupplied...)
	reinstall.slimmed = &slimmedStep{archives: archives}
	reinstall.apply = s.install.unslim(func(p int) bool { return slices.Contains(indexes, p) })
	return reinstall, len(indexes) > 0
}

// archiveOf returns the archive that a path lies in, or "". A "!" follows its name, but can be in a directory's too.
func archiveOf(member string) string {
	for i, c := range member {
		if c == '!' && strings.ContainsFunc(path.Ext(pathutil.BaseName(member[:i])), unicode.IsLetter) {
			return member[:i]
		}
	}
	return ""
}

// removedCodeSupplier returns the package that a slimmed part had a processor's code from. Where each GPU's
// side files come in a package of their own, the part's owner is a kept GPU's, as only its files are left.
func removedCodeSupplier(part *inventory.Part, processor target.Processor) inventory.Package {
	pkg := supplierOf(part, processor)
	if part.Side == nil || part.Side.Slimmed == nil {
		return pkg
	}
	if wheel := rocm.WheelWithPack(part.Side, pkg.Name, processor); wheel != "" {
		pkg.Name = wheel
		return pkg
	}
	for _, kept := range part.Side.Slimmed.For {
		if stem, isKeptGPUs := strings.CutSuffix(pkg.Name, "-"+string(kept)); isKeptGPUs {
			pkg.Name = stem + "-" + string(processor)
		}
	}
	return pkg
}
