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
	// Worse is set if any of these got worse, and Regression if by more than is allowed.
	Worse, Regression bool
}

// costs is the figures that a diff watches. For each, higher is worse.
type costs struct {
	vgprSpills, sgprSpills, scratch, dynamicStack, lostWaves int
}

func costsOf(r *Row) costs {
	return costs{
		vgprSpills:   r.VGPRSpills,
		sgprSpills:   r.SGPRSpills,
		scratch:      r.ScratchBytes,
		dynamicStack: oneIf(r.DynamicStack),
		lostWaves:    -r.Compiler.WavesPerSIMD,
	}
}

// addedCosts returns by how much each cost rose. Of a new kernel, only the spills count.
func (c *KernelChange) addedCosts() costs {
	if c.Old == nil {
		return costs{vgprSpills: c.New.VGPRSpills, sgprSpills: c.New.SGPRSpills}
	}
	added := costs{
		vgprSpills:   c.New.VGPRSpills - c.Old.VGPRSpills,
		sgprSpills:   c.New.SGPRSpills - c.Old.SGPRSpills,
		scratch:      c.New.ScratchBytes - c.Old.ScratchBytes,
		dynamicStack: oneIf(c.New.DynamicStack) - oneIf(c.Old.DynamicStack),
	}
	oldWaves, newWaves := c.Old.Compiler.WavesPerSIMD, c.New.Compiler.WavesPerSIMD
	if oldWaves > 0 && newWaves > 0 {
		added.lostWaves = oldWaves - newWaves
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
	// Each spilled VGPR takes four bytes of scratch, and the whole is rounded up.
	// Allowing the spills would be of no use if that counted against them.
	const bytesPerSpill, scratchRounding = 4, 16
	if c.vgprSpills > 0 && allow.VGPRSpills != 0 {
		c.scratch -= c.vgprSpills*bytesPerSpill + scratchRounding
	}
	over := func(added, allowed int) bool { return allowed >= 0 && added > allowed }
	unboundedScratch := c.dynamicStack > 0 && allow.ScratchBytes >= 0
	return over(c.vgprSpills, allow.VGPRSpills) ||
		over(c.sgprSpills, allow.SGPRSpills) ||
		over(c.lostWaves, allow.Waves) ||
		over(c.scratch, allow.ScratchBytes) ||
		unboundedScratch
}

// kernelKey is what two rows must share to be the same kernel. A nil file matches across files.
type kernelKey struct {
	file   *FilePair
	target target.ID
	name   string
}

// kernelMatcher pairs old kernels with new ones, and records the changes in diff.
type kernelMatcher struct {
	diff  *Diff
	allow Allowance
	// oldRows and newRows hold the rows that have no counterpart yet.
	oldRows, newRows []*Row
}

// compareKernels matches kernels in rounds, each with a looser key than the one before.
func (d *Diff) compareKernels(older, newer *Table, allow Allowance) {
	pairOf := map[*File]*FilePair{}
	for _, pair := range d.Files {
		pairOf[pair.Old] = pair
		pairOf[pair.New] = pair
	}
	m := &kernelMatcher{diff: d, allow: allow, oldRows: pointersTo(older.Rows), newRows: pointersTo(newer.Rows)}
	m.match(func(r *Row) kernelKey {
		return kernelKey{file: pairOf[r.File], target: r.Target, name: nameAsSaved(r.Name)}
	})
	m.match(func(r *Row) kernelKey { return kernelKey{target: r.Target, name: nameAsSaved(r.Name)} })

	// A processor that only one build has is already reported as a target gained or lost.
	m.oldRows = keepProcessorsOf(newer.Targets(), m.oldRows)
	m.newRows = keepProcessorsOf(older.Targets(), m.newRows)
	if len(m.oldRows) > 0 && len(m.newRows) > 0 {
		m.matchByStableName()
	}

	d.Removed = len(m.oldRows)
	d.Added = len(m.newRows)
	for _, row := range m.newRows {
		m.record(nil, row)
	}
	demangleChanges(d.Kernels)
	slices.SortStableFunc(d.Kernels, worstChangeFirst)
}

func pointersTo(rows []Row) []*Row {
	pointers := make([]*Row, len(rows))
	for i := range rows {
		pointers[i] = &rows[i]
	}
	return pointers
}

// nameAsSaved replaces invalid UTF-8 as JSON does, so that a saved table matches as its files would.
func nameAsSaved(name string) string { return strings.Map(func(r rune) rune { return r }, name) }

// keepProcessorsOf drops the rows whose processor has none of the code.
func keepProcessorsOf(code []listing.Code, rows []*Row) []*Row {
	return slices.DeleteFunc(rows, func(r *Row) bool {
		return !slices.ContainsFunc(code, func(c listing.Code) bool { return c.Target.Processor == r.Target.Processor })
	})
}

func (m *kernelMatcher) matchByStableName() {
	names := func(yield func(string) bool) {
		for _, row := range slices.Concat(m.oldRows, m.newRows) {
			if !yield(row.Name) {
				return
			}
		}
	}
	stable := convertNames(names, func(name string) string { return stableName(nameAsSaved(name)) })
	m.match(func(r *Row) kernelKey { return kernelKey{target: r.Target, name: stable(r.Name)} })
	m.match(func(r *Row) kernelKey {
		return kernelKey{target: target.ID{Processor: r.Target.Processor}, name: stable(r.Name)}
	})
}

// match compares the rows that share a key, and leaves the others.
func (m *kernelMatcher) match(keyOf func(*Row) kernelKey) {
	// The rows of one key form a linked list on each side, since a slice for each key would take more
	// memory than the tables do. Positions count from 1, and 0 ends a list.
	firstOld := make(map[kernelKey]int, len(m.oldRows))
	nextOld := make([]int, len(m.oldRows)+1)
	for i, row := range slices.Backward(m.oldRows) {
		key := keyOf(row)
		nextOld[i+1] = firstOld[key]
		firstOld[key] = i + 1
	}
	firstNew := make([]int, len(m.oldRows)+1) // by the position of the key's first old row
	nextNew := make([]int, len(m.newRows)+1)
	for i, row := range slices.Backward(m.newRows) {
		if oldHead := firstOld[keyOf(row)]; oldHead != 0 {
			nextNew[i+1] = firstNew[oldHead]
			firstNew[oldHead] = i + 1
		}
	}

	var oldCopies, newCopies []*Row
	for oldHead, newHead := range firstNew {
		if newHead != 0 {
			oldCopies = moveList(oldCopies[:0], m.oldRows, oldHead, nextOld)
			newCopies = moveList(newCopies[:0], m.newRows, newHead, nextNew)
			m.compareCopies(oldCopies, newCopies)
		}
	}
	isMoved := func(r *Row) bool { return r == nil }
	m.oldRows = slices.DeleteFunc(m.oldRows, isMoved)
	m.newRows = slices.DeleteFunc(m.newRows, isMoved)
}

// moveList appends the linked list that starts at head to dst, and leaves nil in its place in rows.
func moveList(dst, rows []*Row, head int, next []int) []*Row {
	for position := head; position != 0; position = next[position] {
		dst = append(dst, rows[position-1])
		rows[position-1] = nil
	}
	return dst
}

// compareCopies compares one kernel, of which each source file that uses a template has
// its own copy. Copies come and go and change order, so they are compared by rank, and
// a further one that equals an old one is no change.
func (m *kernelMatcher) compareCopies(before, after []*Row) {
	m.diff.Matched += len(after)
	slices.SortStableFunc(before, worstFirst)
	slices.SortStableFunc(after, worstFirst)
	existed := map[costs]bool{}
	if len(before) != len(after) {
		for _, row := range before {
			existed[costsOf(row)] = true
		}
	}
	for i, row := range after {
		if !existed[costsOf(row)] {
			m.record(before[min(i, len(before)-1)], row)
		}
	}
}

// record adds a kernel to the diff if any of its costs changed.
func (m *kernelMatcher) record(oldRow, newRow *Row) {
	change := KernelChange{Old: oldRow, New: newRow}
	added := change.addedCosts()
	if added == (costs{}) {
		return
	}
	change.Worse = added.exceed(Allowance{})
	change.Regression = added.exceed(m.allow)
	m.diff.Kernels = append(m.diff.Kernels, change)
}

// demangleChanges points each change at a copy of its new row that has the demangled name.
func demangleChanges(changes []KernelChange) {
	rows := make([]Row, len(changes))
	for i := range changes {
		rows[i] = *changes[i].New
		changes[i].New = &rows[i]
	}
	Demangle(rows)
}

func worstChangeFirst(a, b KernelChange) int {
	x, y := a.addedCosts(), b.addedCosts()
	bySeverity := cmp.Or(
		oneIf(b.Regression)-oneIf(a.Regression),
		oneIf(b.Worse)-oneIf(a.Worse),
		y.vgprSpills-x.vgprSpills,
		y.scratch-x.scratch,
		y.lostWaves-x.lostWaves,
		y.sgprSpills-x.sgprSpills,
	)
	if bySeverity != 0 {
		return bySeverity
	}
	return cmp.Or(strings.Compare(a.New.Name, b.New.Name), byTarget(a.New, b.New), byPath(a.New, b.New))
}
