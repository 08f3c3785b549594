package compat

import (
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/target"
)

// useVulkan cannot be judged again, as it leaves ROCm. It is for Windows, where no override works.
func useVulkan(f *fixSearch) []remedy {
	notBuilt := f.judged.Verdict == loader.Fails && f.judged.Category == loader.CategoryBuild
	if f.scenario.OS != target.Windows || !notBuilt {
		return nil
	}
	return remedyOf(step{Step: Step{Kind: FixUseVulkan}, risk: LowRisk})
}
