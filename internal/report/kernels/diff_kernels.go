package kernels

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Rename is two symbols that were taken for the same kernel.
type Rename struct {
	Old string `json:"old_name"`
	New string `json:"name"`
}

// kernelKey is what two rows must share to be the same kernel. A nil file matches across files.
type kernelKey struct {
	file      *FilePair
	processor target.Processor
	name      string
}

// kernelMatcher pairs old kernels with new ones, and records the changes in diff.
type kernelMatcher struct {
	diff   *Diff
	allow  Allowance
	pairOf map[*File]*FilePair
	// oldRows and newRows hold the rows that have no counterpart yet.
	oldRows, newRows []*Row
	// oldUnwatched and newUnwatched hold the kernels that a build has, and that a filter on spills removed.
	oldUnwatched, newUnwatched map[kernelKey]bool
	renames                    map[Rename]bool
}

// compare matches kernels in rounds, each with a looser name than the one before.
func (m *kernelMatcher) compare(older, newer *Table) {
	d := m.diff
	m.pairOf = map[*File]*FilePair{}
	for _, pair := range d.Files {
		m.pairOf[pair.Old] = pair
		m.pairOf[pair.New] = pair
	}
	m.renames = map[Rename]bool{}
	m.oldRows, m.newRows = pointersTo(older.Rows), pointersTo(newer.Rows)

	m.matchByName(nameAsSaved)
	m.dropLostAndGainedTargets(older.Targets(), newer.Targets())
	for _, loosen := range []func(string) string{kernelname.WithoutUnitHash, withoutVersion, stableName} {
		m.matchLoosely(loosen)
	}

	d.Counts.Removed = len(m.oldRows)
	d.Counts.Added = len(m.newRows)
	for _, row := range m.newRows {
		m.record(judge(nil, row, m.allow))
	}
	demangleChanges(d.Kernels)
	slices.SortStableFunc(d.Kernels, worstChangeFirst)
	d.Renames = slices.SortedFunc(maps.Keys(m.renames), func(a, b Rename) int {
		return cmp.Or(strings.Compare(a.New, b.New), strings.Compare(a.Old, b.Old))
	})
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

func sameSymbol(a, b *Row) bool {
	return a.Name == b.Name || nameAsSaved(a.Name) == nameAsSaved(b.Name)
}

// sourceKey is the same for all copies of a kernel, including those of a static kernel under -fgpu-rdc.
func sourceKey(r *Row) kernelKey {
	return kernelKey{processor: r.Target.Processor, name: kernelname.WithoutUnitHash(nameAsSaved(r.Name))}
}

// unwatchedNames returns the kernels of a table that the filters will remove because they do not spill.
func (d *Diff) unwatchedNames(t *Table) map[kernelKey]bool {
	unwatched := map[kernelKey]bool{}
	for _, f := range d.Filters {
		for i := range t.Rows {
			if row := &t.Rows[i]; !f.Spills.matches(row.Kernel) {
				unwatched[sourceKey(row)] = true
			}
		}
	}
	return unwatched
}

// dropLostAndGainedTargets drops the rows of a target that was lost or gained, which is reported as a whole.
// A file with no counterpart goes by the targets of the whole builds.
func (m *kernelMatcher) dropLostAndGainedTargets(allBefore, allAfter []listing.Code) {
	type code struct {
		pair   *FilePair
		target target.ID
	}
	oldKept, newKept := map[code]bool{}, map[code]bool{}
	isCompared := func(c listing.Code) bool { return m.diff.compares(c.Target) }
	for _, pair := range m.diff.Files {
		before, after := allBefore, allAfter
		if pair.Old != nil && pair.New != nil {
			before, after = pair.Old.Targets, pair.New.Targets
		}
		before, after = sliceutil.Filter(before, isCompared), sliceutil.Filter(after, isCompared)
		for _, c := range before {
			oldKept[code{pair, c.Target}] = variantsOf(c.Target.Processor, before, after).hasSuccessor(c.Target)
		}
		for _, c := range after {
			newKept[code{pair, c.Target}] = variantsOf(c.Target.Processor, before, after).hasPredecessor(c.Target)
		}
	}
	m.oldRows = slices.DeleteFunc(m.oldRows, func(r *Row) bool { return !oldKept[code{m.pairOf[r.File], r.Target}] })
	m.newRows = slices.DeleteFunc(m.newRows, func(r *Row) bool { return !newKept[code{m.pairOf[r.File], r.Target}] })
}

func (m *kernelMatcher) namesLeft(yield func(string) bool) {
	for _, rows := range [...][]*Row{m.oldRows, m.newRows} {
		for _, row := range rows {
			if !yield(row.Name) {
				return
			}
		}
	}
}

// matchLoosely pairs the kernels that are left by a part of their names.
func (m *kernelMatcher) matchLoosely(loosen func(symbol string) string) {
	if len(m.oldRows) == 0 || len(m.newRows) == 0 {
		return
	}
	looseName := convertNames(m.namesLeft, func(name string) string { return loosen(nameAsSaved(name)) })
	for name := range m.namesLeft {
		if looseName(name) != name { // without one such name, the round would find nothing
			m.matchByName(looseName)
			return
		}
	}
}

// matchByName pairs kernels by processor and name: within each pair of files, and then across files.
func (m *kernelMatcher) matchByName(nameOf func(symbol string) string) {
	m.match(func(r *Row) kernelKey {
		return kernelKey{file: m.pairOf[r.File], processor: r.Target.Processor, name: nameOf(r.Name)}
	})
	if len(m.diff.Files) > 1 {
		m.match(func(r *Row) kernelKey { return kernelKey{processor: r.Target.Processor, name: nameOf(r.Name)} })
	}
}

// match compares the rows that share a key and are one kernel, and leaves the others.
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

	var group kernelGroup
	var oldLeft, newLeft []*Row
	for oldHead, newHead := range firstNew {
		if newHead == 0 {
			continue
		}
		group.before = moveList(group.before[:0], m.oldRows, oldHead, nextOld)
		group.after = moveList(group.after[:0], m.newRows, newHead, nextNew)
		if m.isOneKernel(group.before, group.after) {
			m.compareGroup(&group)
		}
		oldLeft = append(oldLeft, group.before...)
		newLeft = append(newLeft, group.after...)
	}
	isMoved := func(r *Row) bool { return r == nil }
	m.oldRows = append(slices.DeleteFunc(m.oldRows, isMoved), oldLeft...)
	m.newRows = append(slices.DeleteFunc(m.newRows, isMoved), newLeft...)
}

// moveList appends the linked list that starts at head to dst, and leaves nil in its place in rows.
func moveList(dst, rows []*Row, head int, next []int) []*Row {
	for position := head; position != 0; position = next[position] {
		dst = append(dst, rows[position-1])
		rows[position-1] = nil
	}
	return dst
}

// isOneKernel reports whether each side has just one candidate, in any number of copies.
// Among several overloads, any choice would be a guess.
func (m *kernelMatcher) isOneKernel(before, after []*Row) bool {
	for _, rows := range [...][]*Row{before, after} {
		isAnother := func(r *Row) bool { return r.Name != rows[0].Name && sourceKey(r) != sourceKey(rows[0]) }
		if slices.ContainsFunc(rows, isAnother) {
			return false
		}
	}
	if before[0].Name == after[0].Name {
		return true
	}
	// A kernel that only started or stopped spilling was not renamed.
	oldKey, newKey := sourceKey(before[0]), sourceKey(after[0])
	return oldKey == newKey || !m.newUnwatched[oldKey] && !m.oldUnwatched[newKey]
}

// record counts a kernel of the new build, and lists it if any of its costs changed.
func (m *kernelMatcher) record(change KernelChange) {
	if change.Old != nil {
		m.diff.Counts.Matched++
	}
	if change.Renamed() {
		m.diff.Counts.Renamed++
		m.renames[Rename{Old: change.Old.Name, New: change.New.Name}] = true
	}
	if change.Kind != unchanged {
		m.diff.Kernels = append(m.diff.Kernels, change)
	}
}

// demangleChanges points each change at copies of its rows that have the demangled names.
func demangleChanges(changes []KernelChange) {
	var named []**Row
	for i := range changes {
		named = append(named, &changes[i].New)
		if changes[i].Renamed() {
			named = append(named, &changes[i].Old)
		}
	}
	rows := make([]Row, len(named))
	for i, row := range named {
		rows[i] = **row
		*row = &rows[i]
	}
	Demangle(rows)
}
