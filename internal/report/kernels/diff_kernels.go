package kernels

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// KernelChange is a kernel whose spills, scratch or occupancy changed.
type KernelChange struct {
	// Old is nil for a kernel that is new and spills.
	Old, New *Row
	// Worse is set if any of the figures is; Regression if by more than is allowed.
	Worse, Regression bool
}

// costs is the figures that a diff watches, each the higher the worse.
type costs struct {
	vgprSpills, sgprSpills, scratch, dynamicStack, lostWaves int
}

// cost is what the change added.
func (c *KernelChange) cost() costs {
	if c.Old == nil {
		return costs{vgprSpills: c.New.VGPRSpills, sgprSpills: c.New.SGPRSpills}
	}
	added := costs{
		vgprSpills: c.New.VGPRSpills - c.Old.VGPRSpills, sgprSpills: c.New.SGPRSpills - c.Old.SGPRSpills,
		scratch: c.New.ScratchBytes - c.Old.ScratchBytes, dynamicStack: oneIf(c.New.DynamicStack) - oneIf(c.Old.DynamicStack),
	}
	if before, after := c.Old.Compiler.WavesPerSIMD, c.New.Compiler.WavesPerSIMD; before > 0 && after > 0 {
		added.lostWaves = before - after
	}
	return added
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (c costs) exceed(allow Allowance) bool {
	over := func(added, allowed int) bool { return allowed >= 0 && added > allowed }
	// Each spilled VGPR takes four bytes of scratch, and the whole is rounded up.
	// Allowing the spills would be of no use if that counted against them.
	const spillSize, rounding = 4, 16
	if c.vgprSpills > 0 && allow.VGPRSpills != 0 {
		c.scratch -= c.vgprSpills*spillSize + rounding
	}
	return over(c.vgprSpills, allow.VGPRSpills) || over(c.sgprSpills, allow.SGPRSpills) || over(c.lostWaves, allow.Waves) ||
		over(c.scratch, allow.ScratchBytes) || c.dynamicStack > 0 && allow.ScratchBytes >= 0
}

// kernelKey is what two rows must share to be the same kernel.
type kernelKey struct {
	pair   *FilePair
	target target.ID
	name   string
}

// kernelMatcher holds the old and the new rows that have no counterpart yet.
type kernelMatcher struct {
	diff  *Diff
	allow Allowance
	left  [2][]*Row
}

func (d *Diff) compareKernels(older, newer *Table, allow Allowance) {
	pairOf := map[*File]*FilePair{}
	for _, pair := range d.Files {
		pairOf[pair.Old], pairOf[pair.New] = pair, pair
	}
	m := &kernelMatcher{diff: d, allow: allow}
	for side, rows := range [2][]Row{older.Rows, newer.Rows} {
		for i := range rows {
			m.left[side] = append(m.left[side], &rows[i])
		}
	}
	// JSON cannot hold a name that is not UTF-8, and a saved side must match as the file would.
	m.match(func(r *Row) kernelKey { return kernelKey{pairOf[r.File], r.Target, asInJSON(r.Name)} })
	m.match(func(r *Row) kernelKey { return kernelKey{nil, r.Target, asInJSON(r.Name)} })
	m.dropWithoutCounterpart(older.Targets(), newer.Targets())
	if len(m.left[0]) > 0 && len(m.left[1]) > 0 {
		lasting := convertNames(func(yield func(string) bool) {
			for _, row := range slices.Concat(m.left[0], m.left[1]) {
				if !yield(row.Name) {
					return
				}
			}
		}, func(name string) string { return lastingName(asInJSON(name)) })
		m.match(func(r *Row) kernelKey { return kernelKey{nil, r.Target, lasting(r.Name)} })
		m.match(func(r *Row) kernelKey {
			return kernelKey{nil, target.ID{Processor: r.Target.Processor}, lasting(r.Name)}
		})
	}
	d.Removed, d.Added = len(m.left[0]), len(m.left[1])
	for _, row := range m.left[1] {
		m.record(nil, row)
	}
	d.nameAndSortKernels()
}

func asInJSON(name string) string { return strings.Map(func(r rune) rune { return r }, name) }

// dropWithoutCounterpart forgets the kernels of processors that only one build has:
// the targets already tell of those.
func (m *kernelMatcher) dropWithoutCounterpart(before, after []listing.Code) {
	for side, other := range [2][]listing.Code{after, before} {
		m.left[side] = slices.DeleteFunc(m.left[side], func(r *Row) bool {
			return !slices.ContainsFunc(other, func(c listing.Code) bool { return c.Target.Processor == r.Target.Processor })
		})
	}
}

// match compares the rows that share a key, and leaves the others.
func (m *kernelMatcher) match(key func(*Row) kernelKey) {
	// The rows of a key form a chain on each side, which starts at the place of its first
	// old row. Places count from 1. A slice for each key would take more than the tables do.
	before, after := m.left[0], m.left[1]
	firstOld := make(map[kernelKey]int, len(before))
	nextOld, firstNew, nextNew := make([]int, len(before)+1), make([]int, len(before)+1), make([]int, len(after)+1)
	for i, row := range slices.Backward(before) {
		k := key(row)
		nextOld[i+1], firstOld[k] = firstOld[k], i+1
	}
	for i, row := range slices.Backward(after) {
		if first := firstOld[key(row)]; first != 0 {
			nextNew[i+1], firstNew[first] = firstNew[first], i+1
		}
	}
	take := func(into, rows []*Row, place int, next []int) []*Row {
		for into = into[:0]; place != 0; place = next[place] {
			into, rows[place-1] = append(into, rows[place-1]), nil
		}
		return into
	}
	var oldCopies, newCopies []*Row
	for first, counterpart := range firstNew {
		if counterpart != 0 {
			oldCopies, newCopies = take(oldCopies, before, first, nextOld), take(newCopies, after, counterpart, nextNew)
			m.compareCopies(oldCopies, newCopies)
		}
	}
	for side := range m.left {
		m.left[side] = slices.DeleteFunc(m.left[side], func(r *Row) bool { return r == nil })
	}
}

// compareCopies compares one kernel, of which each source file that uses a template has
// its own copy. Copies come and go and change places, so they are compared by rank, and
// a further one that equals an old one is no change.
func (m *kernelMatcher) compareCopies(before, after []*Row) {
	m.diff.Matched += len(after)
	slices.SortStableFunc(before, worstFirst)
	slices.SortStableFunc(after, worstFirst)
	known := map[costs]bool{}
	absolute := func(r *Row) costs {
		return costs{r.VGPRSpills, r.SGPRSpills, r.ScratchBytes, oneIf(r.DynamicStack), -r.Compiler.WavesPerSIMD}
	}
	sameCount := len(before) == len(after)
	if !sameCount {
		for _, old := range before {
			known[absolute(old)] = true
		}
	}
	for i, now := range after {
		if !known[absolute(now)] {
			m.record(before[min(i, len(before)-1)], now)
		}
	}
}

func (m *kernelMatcher) record(old, now *Row) {
	change := KernelChange{Old: old, New: now}
	if added := change.cost(); added != (costs{}) {
		change.Worse, change.Regression = added.exceed(Allowance{}), added.exceed(m.allow)
		m.diff.Kernels = append(m.diff.Kernels, change)
	}
}

func (d *Diff) nameAndSortKernels() {
	rows := make([]Row, len(d.Kernels))
	for i := range rows {
		rows[i] = *d.Kernels[i].New
	}
	Demangle(rows)
	for i := range rows {
		d.Kernels[i].New = &rows[i]
	}
	slices.SortStableFunc(d.Kernels, func(a, b KernelChange) int {
		x, y := a.cost(), b.cost()
		byCost := cmp.Or(y.vgprSpills-x.vgprSpills, y.scratch-x.scratch, y.lostWaves-x.lostWaves, y.sgprSpills-x.sgprSpills)
		if c := cmp.Or(oneIf(b.Regression)-oneIf(a.Regression), oneIf(b.Worse)-oneIf(a.Worse), byCost); c != 0 {
			return c
		}
		return cmp.Or(strings.Compare(a.New.Name, b.New.Name), compareTargets(a.New, b.New), strings.Compare(a.New.File.Path, b.New.File.Path))
	})
}
