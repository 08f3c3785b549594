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
	compare    rowCompare
	needsNames bool
}

// rowCompare is negative if a comes before b, and positive if b comes before a.
type rowCompare func(a, b *Row) int

type sortKey struct {
	// names holds the key's main name, and then its aliases.
	names   []string
	compare rowCompare
}

// nameKey is the one key that needs demangled names.
const nameKey = "name"

func sortKeys() []sortKey {
	descending := func(figure func(*Row) int) rowCompare {
		return func(a, b *Row) int { return cmp.Compare(figure(b), figure(a)) }
	}
	return []sortKey{
		{[]string{"worst"}, worstFirst},
		{[]string{nameKey, "demangled", "kernel"}, byName},
		{[]string{"path", "file"}, byPath},
		{[]string{"target", "gpu"}, byTarget},
		{[]string{"vgprs", "vgpr"}, descending(func(r *Row) int { return r.VGPRs })},
		{[]string{"agprs", "agpr"}, descending(func(r *Row) int { return r.AGPRs })},
		{[]string{"sgprs", "sgpr"}, descending(func(r *Row) int { return r.SGPRs })},
		{[]string{"lds", "lds_bytes"}, descending(func(r *Row) int { return r.LDSBytes })},
		{[]string{"scratch", "scratch_bytes"}, descending(func(r *Row) int { return r.ScratchBytes })},
		{[]string{"spills"}, bySpills},
		{[]string{"vgpr_spills"}, descending(func(r *Row) int { return r.VGPRSpills })},
		{[]string{"sgpr_spills"}, descending(func(r *Row) int { return r.SGPRSpills })},
		{[]string{"wave_size", "wave"}, descending(func(r *Row) int { return r.WaveSize })},
		{[]string{"block", "max_flat_workgroup_size"}, descending(func(r *Row) int { return r.MaxBlock })},
		{[]string{"occupancy", "waves_per_simd", "waves"}, byOccupancy},
		{[]string{"limit", "limited_by"}, byLimit},
	}
}

func byName(a, b *Row) int   { return strings.Compare(a.Demangled, b.Demangled) }
func byPath(a, b *Row) int   { return strings.Compare(a.File.Path, b.File.Path) }
func bySpills(a, b *Row) int { return cmp.Or(b.VGPRSpills-a.VGPRSpills, b.SGPRSpills-a.SGPRSpills) }
func byLimit(a, b *Row) int  { return cmp.Compare(a.Compiler.LimitedBy, b.Compiler.LimitedBy) }

func byTarget(a, b *Row) int {
	if a.Target == b.Target { // the usual case, and far cheaper than Compare
		return 0
	}
	return a.Target.Compare(b.Target)
}

// byOccupancy puts the lowest occupancy first, and an unknown one last.
func byOccupancy(a, b *Row) int {
	return cmp.Compare(cmp.Or(a.Compiler.WavesPerSIMD, math.MaxInt), cmp.Or(b.Compiler.WavesPerSIMD, math.MaxInt))
}

// WorstFirst returns the default order: by spills, scratch and occupancy.
func WorstFirst() Order { return Order{compare: worstFirst} }

// worstFirst ranks by what costs most: a VGPR spill goes to memory, an SGPR spill only to a VGPR.
func worstFirst(a, b *Row) int {
	byMemory := cmp.Or(b.VGPRSpills-a.VGPRSpills, b.ScratchBytes-a.ScratchBytes, b.SGPRSpills-a.SGPRSpills)
	if byMemory != 0 {
		return byMemory
	}
	return cmp.Or(byOccupancy(a, b), b.VGPRs-a.VGPRs)
}

// SortKeys lists what [ParseOrder] takes.
func SortKeys() []string {
	var names []string
	for _, key := range sortKeys() {
		names = append(names, key.names[0])
	}
	return names
}

// ParseOrder reads keys with commas between them. Each puts the worst first, or the
// first in the alphabet; a leading minus reverses it.
func ParseOrder(text string) (Order, error) {
	var order Order
	var steps []rowCompare
	keys := sortKeys()
	for word := range strings.SplitSeq(text, ",") {
		name, reverse := strings.CutPrefix(strings.TrimSpace(word), "-")
		name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
		i := slices.IndexFunc(keys, func(key sortKey) bool { return slices.Contains(key.names, name) })
		if i < 0 {
			return Order{}, fmt.Errorf("%q is not a column; the keys are %s", word, strings.Join(SortKeys(), ", "))
		}
		order.needsNames = order.needsNames || keys[i].names[0] == nameKey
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

// Top returns a copy of the first count rows in this order, with their names demangled.
// A count of 0 takes all.
func (t *Table) Top(count int, order Order) []Row {
	if order.needsNames {
		Demangle(t.Rows)
	}
	if count == 0 {
		count = len(t.Rows)
	}
	compare := func(i, j int) int { return cmp.Or(order.compare(&t.Rows[i], &t.Rows[j]), i-j) }
	// Candidates are sorted and trimmed to count whenever they have doubled, so a short list costs one pass.
	var best []int
	cutoff := -1 // the last of the best rows so far
	for i := range t.Rows {
		if cutoff >= 0 && compare(i, cutoff) > 0 {
			continue
		}
		best = append(best, i)
		if len(best)/2 >= count {
			slices.SortFunc(best, compare)
			best = best[:count]
			cutoff = best[count-1]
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
