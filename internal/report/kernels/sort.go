package kernels

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Order compares rows. Where it finds two equal, they keep the order of their files.
type Order struct {
	compare    func(a, b *Row) int
	needsNames bool
}

type sortKey struct {
	// names holds the name in the JSON, then shorter ones.
	names   []string
	compare func(a, b *Row) int
}

func sortKeys() []sortKey {
	most := func(figure func(*Row) int) func(a, b *Row) int {
		return func(a, b *Row) int { return cmp.Compare(figure(b), figure(a)) }
	}
	return []sortKey{
		{[]string{"worst"}, worstFirst},
		{[]string{"name", "demangled", "kernel"}, func(a, b *Row) int { return strings.Compare(a.Demangled, b.Demangled) }},
		{[]string{"path", "file"}, func(a, b *Row) int { return strings.Compare(a.File.Path, b.File.Path) }},
		{[]string{"target", "gpu"}, compareTargets},
		{[]string{"vgprs", "vgpr"}, most(func(r *Row) int { return r.VGPRs })},
		{[]string{"agprs", "agpr"}, most(func(r *Row) int { return r.AGPRs })},
		{[]string{"sgprs", "sgpr"}, most(func(r *Row) int { return r.SGPRs })},
		{[]string{"lds", "lds_bytes"}, most(func(r *Row) int { return r.LDSBytes })},
		{[]string{"scratch", "scratch_bytes"}, most(func(r *Row) int { return r.ScratchBytes })},
		{[]string{"spills"}, func(a, b *Row) int { return cmp.Or(b.VGPRSpills-a.VGPRSpills, b.SGPRSpills-a.SGPRSpills) }},
		{[]string{"vgpr_spills"}, most(func(r *Row) int { return r.VGPRSpills })},
		{[]string{"sgpr_spills"}, most(func(r *Row) int { return r.SGPRSpills })},
		{[]string{"wave_size", "wave"}, most(func(r *Row) int { return r.WaveSize })},
		{[]string{"block", "max_flat_workgroup_size"}, most(func(r *Row) int { return r.MaxBlock })},
		{[]string{"occupancy", "waves_per_simd", "waves"}, func(a, b *Row) int { return cmp.Compare(wavesOrMost(a), wavesOrMost(b)) }},
		{[]string{"limit", "limited_by"}, func(a, b *Row) int { return cmp.Compare(a.Compiler.LimitedBy, b.Compiler.LimitedBy) }},
	}
}

func compareTargets(a, b *Row) int {
	if a.Target == b.Target {
		return 0
	}
	return a.Target.Compare(b.Target)
}

// WorstFirst is the order of a listing that was not asked for another.
func WorstFirst() Order { return Order{compare: worstFirst} }

// worstFirst ranks by what costs most: a VGPR spill goes to memory, an SGPR spill only to a VGPR.
func worstFirst(a, b *Row) int {
	if byMemory := cmp.Or(b.VGPRSpills-a.VGPRSpills, b.ScratchBytes-a.ScratchBytes, b.SGPRSpills-a.SGPRSpills); byMemory != 0 {
		return byMemory
	}
	return cmp.Or(cmp.Compare(wavesOrMost(a), wavesOrMost(b)), b.VGPRs-a.VGPRs)
}

// wavesOrMost puts a kernel whose occupancy is not known after the others.
func wavesOrMost(r *Row) int { return cmp.Or(r.Compiler.WavesPerSIMD, math.MaxInt) }

// SortKeys lists what [ParseOrder] takes.
func SortKeys() []string {
	var names []string
	for _, key := range sortKeys() {
		names = append(names, key.names[0])
	}
	return names
}

// ParseOrder reads keys with commas between them. Each puts the worst first, or the
// first in the alphabet; a leading minus turns it round.
func ParseOrder(text string) (Order, error) {
	var order Order
	var steps []func(a, b *Row) int
	keys := sortKeys()
	for word := range strings.SplitSeq(text, ",") {
		name, reverse := strings.CutPrefix(strings.TrimSpace(word), "-")
		name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
		i := slices.IndexFunc(keys, func(key sortKey) bool { return slices.Contains(key.names, name) })
		if i < 0 {
			return Order{}, fmt.Errorf("%q is not a column; the keys are %s", word, strings.Join(SortKeys(), ", "))
		}
		order.needsNames = order.needsNames || keys[i].names[0] == "name"
		step := keys[i].compare
		if reverse {
			step = func(a, b *Row) int { return keys[i].compare(b, a) }
		}
		steps = append(steps, step)
	}
	order.compare = func(a, b *Row) int {
		for _, step := range steps {
			if c := step(a, b); c != 0 {
				return c
			}
		}
		return 0
	}
	return order, nil
}

// First returns a copy of the first count rows in this order, with their names demangled.
// A count of 0 takes all.
func (t *Table) First(count int, order Order) []Row {
	if order.needsNames {
		Demangle(t.Rows)
	}
	if count == 0 {
		count = len(t.Rows)
	}
	compare := func(i, j int) int { return cmp.Or(order.compare(&t.Rows[i], &t.Rows[j]), i-j) }
	// Candidates are sorted and cut back whenever they have doubled, so a short list costs one pass.
	var best []int
	last := -1
	for i := range t.Rows {
		if last >= 0 && compare(i, last) > 0 {
			continue
		}
		if best = append(best, i); len(best)/2 >= count {
			slices.SortFunc(best, compare)
			best, last = best[:count], best[count-1]
		}
	}
	slices.SortFunc(best, compare)
	rows := make([]Row, min(count, len(best)))
	for i := range rows {
		rows[i] = t.Rows[best[i]]
	}
	Demangle(rows)
	return rows
}
