package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// Summary follows the verdict, and says on what that rests: how many GPUs, or machines of a fleet,
// have each verdict, and which GPUs were hidden.
func (c *Check) Summary() string {
	if len(c.Machines) == 0 {
		return "There is no GPU to judge."
	}
	noun, counts := c.countVerdicts()
	summary := cmp.Or(c.tally(counts, noun), "A program would see no GPU")
	if hidden := c.describeHidden(); hidden != "" {
		summary += ", with " + hidden
	}
	summary += "."
	if len(c.Problems) > 0 {
		summary += " " + english.Count(len(c.Problems), "path") + " could not be read."
	}
	return summary
}

// countVerdicts counts GPUs by their worst verdict of all installs.
// It counts machines for a fleet, and where one of several has no GPU to count.
func (c *Check) countVerdicts() (noun string, counts map[compat.Verdict]int) {
	counts = map[compat.Verdict]int{}
	hasNoGPU := func(m compat.Machine) bool { return len(m.GPUs) == 0 }
	if c.IsFleet() || len(c.Machines) > 1 && slices.ContainsFunc(c.Machines, hasNoGPU) {
		for i := range c.Machines {
			counts[c.Machines[i].Verdict]++
		}
		return "machine", counts
	}
	for i := range c.Machines {
		for _, verdict := range worstBy(c.Machines[i].GPUs, func(gpu *compat.GPU) int { return gpu.Index }) {
			counts[verdict]++
		}
	}
	return "GPU", counts
}

// worstBy returns the worst verdict of the GPUs that have each key.
func worstBy[K comparable](gpus []compat.GPU, keyOf func(*compat.GPU) K) map[K]compat.Verdict {
	worst := map[K]compat.Verdict{}
	for i := range gpus {
		key := keyOf(&gpus[i])
		if known, ok := worst[key]; !ok || gpus[i].Verdict.Compare(known) > 0 {
			worst[key] = gpus[i].Verdict
		}
	}
	return worst
}

// tally words counts, the worst verdict first: "on 1 of 4 GPUs; UNKNOWN on 2; OK on 1".
// It does not repeat the check's own verdict.
func (c *Check) tally(counts map[compat.Verdict]int, noun string) string {
	total := 0
	for _, count := range counts {
		total += count
	}
	worstFirst := func(a, b compat.Verdict) int { return b.Compare(a) }
	var clauses []string
	for i, verdict := range slices.SortedFunc(maps.Keys(counts), worstFirst) {
		clause := "on " + english.Number(counts[verdict])
		if i == 0 {
			clause += " of " + english.Count(total, noun)
		}
		switch {
		case i > 0:
			clause = VerdictLabel(verdict).Text + " " + clause
		case verdict != c.Verdict:
			clause = "What could be judged is " + VerdictLabel(verdict).Text + " " + clause
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, "; ")
}

// describeHidden says which GPUs a program would not see, or returns "".
func (c *Check) describeHidden() string {
	const listed = 3
	hiding := sliceutil.Filter(c.Machines, func(m compat.Machine) bool { return len(m.Hidden) > 0 })
	switch {
	case len(hiding) == 0:
		return ""
	case len(c.Machines) > 1:
		return "GPUs hidden on " + english.Count(len(hiding), "machine")
	}
	var clauses []string
	for _, gpu := range hiding[0].Hidden {
		name := cmp.Or(gpu.Name, "an unknown model")
		if processor := string(gpu.Target.Processor); processor != "" && processor != gpu.Name {
			name += ", " + processor
		}
		how := "left out of the container"
		if gpu.By != "" {
			how = "hidden by " + gpu.By
		}
		clauses = append(clauses, fmt.Sprintf("GPU %d (%s) %s", gpu.Index, name, how))
	}
	return english.List(clauses, listed)
}

// WorstInstalls returns up to limit installs, or all for 0, in their own order. None of the rest has a worse verdict.
func (c *Check) WorstInstalls(limit int) []*compat.Install {
	installs := make([]*compat.Install, len(c.Installs))
	for i := range c.Installs {
		installs[i] = &c.Installs[i]
	}
	if limit == 0 {
		return installs
	}
	worst := worstBy(c.GPUs, func(gpu *compat.GPU) string { return gpu.Install })
	return worstOf(installs, limit, func(in *compat.Install) compat.Verdict {
		return cmp.Or(worst[in.Root], compat.Unknown)
	})
}

// WorstGPUs does the same for [Check.AllGPUs], and also returns how many groups there are.
func (c *Check) WorstGPUs(limit int) (worst []GPUGroup, total int) {
	groups := c.AllGPUs()
	return worstOf(groups, limit, func(g GPUGroup) compat.Verdict { return g.Verdict }), len(groups)
}

func worstOf[T any](list []T, limit int, verdict func(T) compat.Verdict) []T {
	if limit == 0 || len(list) <= limit {
		return list
	}
	order := make([]int, len(list))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return verdict(list[b]).Compare(verdict(list[a])) })
	var worst []T
	for _, i := range slices.Sorted(slices.Values(order[:limit])) {
		worst = append(worst, list[i])
	}
	return worst
}
