package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// This file holds what [Options.SettingsWithin] changes in the search for fixes.

// RiskLevels returns the levels of risk, from the lowest to the highest.
func RiskLevels() []RiskLevel { return []RiskLevel{NoRisk, LowRisk, MediumRisk, HighRisk} }

func (p *preparedInstall) wantsOnlySettings() bool { return p.settingsWithin != "" }

// allows reports whether the options admit a remedy.
func (p *preparedInstall) allows(r remedy) bool {
	if !p.wantsOnlySettings() {
		return true
	}
	isMoreThanSetting := func(s step) bool { return len(s.Env)+len(s.Unset) == 0 }
	isWithin := higherRisk(p.settingsWithin, r.risk()) == p.settingsWithin
	return isWithin && !slices.ContainsFunc(r.steps, isMoreThanSetting)
}

// removeKnownFault is the last resort for software that fails on every GPU: settings under which the verdict on
// one is unknown. They set an override, say, where a file could not be read. It returns nil if none do.
func removeKnownFault(outcomes []*outcome) *Recommendation {
	mayRun := func(gpu loader.GPUResult) bool { return gpu.Verdict != loader.NotJudged && gpu.Verdict != loader.Fails }
	for _, o := range outcomes {
		usesROCm := len(o.Parts()) > 0 || o.install.Runtime.Path != ""
		if !usesROCm || slices.ContainsFunc(o.result.GPUs, mayRun) {
			continue
		}
		lastResorts := map[int][]remedy{}
		for gpu := range o.result.GPUs {
			if o.result.GPUs[gpu].Verdict != loader.Fails {
				continue
			}
			lastResort := searchOnce(lastResorts, o, gpu, func(gpu *searchedGPU) []remedy {
				search := newFixSearch(o.scenario, o.result, gpu)
				search.acceptsUnknown = true
				return search.runStrategies()
			})
			found := slices.Concat(o.remediesFor(gpu), lastResort, o.resetKernelDirs(gpu))
			if len(found) > 0 {
				return &Recommendation{Fix: found[0].fix(), GPUs: []int{}}
			}
		}
	}
	return nil
}

// resetKernelDirs unsets the variables that lead libraries to kernel directories which fail on a GPU.
// Whether their own directories pass, perhaps with an override, shows only in another scan.
func (o *outcome) resetKernelDirs(gpu int) []remedy {
	reset := step{Step: Step{Kind: FixUnsetVariable}, unchecked: true, risk: LowRisk}
	for p, found := range o.result.GPUs[gpu].Parts {
		part := o.Parts()[p]
		isAtFault := found.Verdict == loader.Fails && part.Role != inventory.Optional
		if isAtFault && part.Side != nil && part.Side.Variable != "" {
			reset.Unset = sliceutil.AppendUnique(reset.Unset, part.Side.Variable)
		}
	}
	if len(reset.Unset) == 0 {
		return nil
	}
	return sliceutil.Filter(remedyOf(reset), o.install.allows)
}
