package kernels

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// kernelGroup is the rows of one kernel for one processor. There is one for each feature setting,
// and each source file that uses a template has its own copy.
//
// There can be a million groups, so one value serves them all and keeps its memory.
type kernelGroup struct {
	before, after []*Row
	targets       Variants
	changes       []KernelChange
}

// compareGroup compares each new row with the old ones whose target it succeeds.
// It leaves in the group the rows whose target has no counterpart.
func (m *kernelMatcher) compareGroup(g *kernelGroup) {
	g.targets.Old = sortByTarget(g.before, g.targets.Old[:0])
	g.targets.New = sortByTarget(g.after, g.targets.New[:0])
	for _, newID := range g.targets.New {
		g.changes = g.changes[:0]
		for _, oldID := range g.targets.Old {
			if g.targets.succeeds(oldID, newID) {
				g.compareCopies(rowsFor(oldID, g.before), rowsFor(newID, g.after), m.allow)
			}
		}
		for _, change := range g.changes {
			m.record(change)
		}
	}
	g.before = slices.DeleteFunc(g.before, func(r *Row) bool { return g.targets.hasSuccessor(r.Target) })
	g.after = slices.DeleteFunc(g.after, func(r *Row) bool { return g.targets.hasPredecessor(r.Target) })
}

// sortByTarget sorts rows by target and then worst first, and appends their distinct targets to ids.
func sortByTarget(rows []*Row, ids []target.ID) []target.ID {
	slices.SortStableFunc(rows, func(a, b *Row) int {
		if order := byTarget(a, b); order != 0 {
			return order
		}
		return worstFirst(a, b)
	})
	for i, row := range rows {
		if i == 0 || row.Target != rows[i-1].Target {
			ids = append(ids, row.Target)
		}
	}
	return ids
}

// rowsFor returns the run of sorted rows that has the target. There must be one.
func rowsFor(id target.ID, rows []*Row) []*Row {
	rows = rows[slices.IndexFunc(rows, func(r *Row) bool { return r.Target == id }):]
	if end := slices.IndexFunc(rows, func(r *Row) bool { return r.Target != id }); end >= 0 {
		return rows[:end]
	}
	return rows
}

// compareCopies puts one change for each new copy in g.changes. Copies come and go and change order,
// so they are compared by rank, and a further one that equals an old one is no change.
//
// Where several old targets merge, it is called for each, and keeps the change that some GPU suffers most from.
func (g *kernelGroup) compareCopies(before, after []*Row, allow Allowance) {
	existed := map[costs]*Row{}
	if len(before) != len(after) {
		for _, row := range before {
			existed[costsOf(row)] = row
		}
	}
	for i, row := range after {
		old := existed[costsOf(row)]
		if old == nil {
			old = before[min(i, len(before)-1)]
		}
		change := judge(old, row, allow)
		if i == len(g.changes) {
			g.changes = append(g.changes, change)
		} else if graverFirst(change, g.changes[i]) < 0 {
			g.changes[i] = change
		}
	}
}
