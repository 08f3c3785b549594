package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// gridLimits are the most rows and columns of a grid, or 0 for all.
type gridLimits struct{ rows, columns int }

// checkGrid has the verdict of each part on each group of GPUs. It is nil if no part was judged.
func checkGrid(c *report.Check, limits gridLimits) *grid {
	groups, allGroups := c.WorstGPUs(limits.columns)
	g := &grid{Title: "Parts and GPUs"}
	var rows pool[string, gridRow]
	for column, group := range groups {
		g.Columns = append(g.Columns, gpuColumn(c, group))
		install := c.InstallOf(group.GPU)
		for _, part := range group.Parts {
			row := rows.index(part.Path, func() gridRow {
				title := badge{Text: part.Path, Detail: string(part.Role)}
				if len(c.Installs) == 1 {
					title.Text = report.RelativePath(install.Root, part.Path)
				}
				return gridRow{Part: title, Cells: make([]badge, len(groups))}
			})
			rows.values[row].Cells[column] = newBadge(report.PartLabel(part), report.DescribePart(part, install))
		}
	}
	if len(rows.values) == 0 {
		return nil
	}
	// In a large install the few parts that fail must not be lost among those that pass.
	g.Rows = rows.values
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int {
		return cmp.Or(a.rankBy(bad)-b.rankBy(bad), a.rankBy(caution)-b.rankBy(caution))
	})

	var leftOut []string
	if more := len(g.Rows) - limits.rows; limits.rows > 0 && more > 0 {
		g.Rows = g.Rows[:limits.rows]
		leftOut = append(leftOut, english.Count(more, "more part"))
	}
	if more := allGroups - len(groups); more > 0 {
		leftOut = append(leftOut, english.Count(more, "more column"))
	}
	if len(leftOut) > 0 {
		g.Note = "Left out, with no worse verdict than these: " + english.List(leftOut, 0) + ". -v shows all."
	}
	return g
}

// rankBy is lower for a row that has a cell of this tone than for one that has none.
func (r gridRow) rankBy(t tone) int {
	if slices.ContainsFunc(r.Cells, func(cell badge) bool { return cell.Tone == t }) {
		return 0
	}
	return 1
}

// gpuColumn names a group of GPUs, with what tells it from another group of the same model.
func gpuColumn(c *report.Check, group report.GPUGroup) badge {
	const maxMachines = 2
	column := badge{Text: cmp.Or(group.Name, group.Target.String())}
	var details []string
	processor := group.Target.Processor
	if column.Text != group.Target.String() {
		details = append(details, string(processor))
	}
	if seenAs := group.SeenAs.Processor; seenAs != "" && seenAs != processor {
		details = append(details, "as "+string(seenAs))
	}
	if c.IsFleet() {
		details = append(details, "in "+english.List(slices.Compact(slices.Clone(group.Machines)), maxMachines))
	}
	if len(c.Installs) > 1 {
		details = append(details, "for "+group.Install)
	}
	column.Detail = strings.Join(details, " ")
	return column
}
