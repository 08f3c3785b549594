package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// hideLimitingGPUs is for a GPU that loses an optional part only because another GPU has no code in it.
func hideLimitingGPUs(f *fixSearch) []remedy {
	if f.judged.Category != loader.CategoryOtherGPU {
		return nil
	}
	result := f.scenario.judge()
	hide := hideAllBut(f.scenario, result, func(i int) bool {
		return result.GPUs[i].Verdict == loader.OK || result.GPUs[i].Category == loader.CategoryOtherGPU
	})
	if len(hide.GPUs) == 0 || f.gpu.outlineIn(f.scenario.with(hide).judge()).Verdict != loader.OK {
		return nil
	}
	return remedyOf(hide)
}

// hideAllBut returns the step that leaves visible only the GPUs for which keep is true, in their present order.
// It shows no GPU that is hidden now, so it stays within what a scheduler has assigned.
func hideAllBut(s scenario, result loader.Result, keep func(gpu int) bool) step {
	hide := step{Step: Step{Kind: FixHideGPUs}}
	var kept []int
	for i := range result.GPUs {
		switch gpu := &result.GPUs[i]; {
		case gpu.Verdict == loader.NotJudged || gpu.Seen.HIPIndex < 0:
		case keep(i):
			kept = append(kept, i)
		default:
			hide.GPUs = append(hide.GPUs, i)
			hide.hidden = append(hide.hidden, s.Ref(i))
		}
	}
	rank := make([]int, len(result.GPUs)) // 0 for a GPU that is not in HIP's order
	for position, i := range result.View.Order {
		rank[i] = position + 1
	}
	slices.SortStableFunc(kept, func(a, b int) int { return rank[a] - rank[b] })
	for position, i := range kept {
		kept[position] = result.GPUs[i].Seen.HIPIndex
	}
	hide.Env = device.Env{rocm.EnvHIPVisible: english.Join(kept, ",")}
	return hide
}

// hideDropped returns the step that hides the GPUs which ROCr does not know. HIP's list cannot name those.
func hideDropped(s scenario, result loader.Result) step {
	hide := step{Step: Step{Kind: FixHideGPUs}}
	type listed struct{ rocrIndex, hipIndex int }
	var kept []listed
	rocrIndex := 0
	for i := range result.GPUs {
		switch gpu := &result.GPUs[i]; {
		case gpu.Seen.State == device.Unreachable:
			continue
		case gpu.Seen.HIPIndex >= 0:
			kept = append(kept, listed{rocrIndex, gpu.Seen.HIPIndex})
		case gpu.Verdict == loader.Fails:
			hide.GPUs = append(hide.GPUs, i)
			hide.hidden = append(hide.hidden, s.Ref(i))
		}
		rocrIndex++
	}
	slices.SortFunc(kept, func(a, b listed) int { return a.hipIndex - b.hipIndex })
	indexes := make([]int, len(kept))
	for i, gpu := range kept {
		indexes[i] = gpu.rocrIndex
	}
	hide.Env = device.Env{rocm.EnvROCrVisible: english.Join(indexes, ",")}
	return hide
}
