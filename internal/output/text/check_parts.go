package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// parts prints the parts that block, the required first, and reports whether it printed any.
func (p *Printer) parts(gpu *compat.GPU, root string, view CheckView) bool {
	parts := slices.Clone(gpu.Parts)
	if !view.Verbose {
		parts = slices.DeleteFunc(parts, func(part compat.Part) bool { return part.Verdict == compat.OK })
	}
	if len(parts) == 0 {
		return false
	}
	passing := len(gpu.Parts) - len(parts)
	urgency := func(part compat.Part) int {
		rank := slices.Index([]compat.Verdict{compat.Fails, compat.Unknown, compat.OK}, part.Verdict)
		if part.Role == inventory.Optional && part.Verdict != compat.OK {
			return 2*rank + 3
		}
		return rank * rank * 2
	}
	slices.SortStableFunc(parts, func(a, b compat.Part) int { return cmp.Compare(urgency(a), urgency(b)) })
	shown := rowsToShow(len(parts), view.Verbose)
	table := Table{Indent: "  "}
	paths := make([]string, shown)
	for i := range paths {
		paths[i] = below(root, parts[i].Path)
	}
	folder := sharedFolder(paths)
	for i, part := range parts[:shown] {
		if folder != "" && below(folder, paths[i]) != paths[i] {
			paths[i] = "…" + paths[i][len(folder):]
		}
		cause := part.Cause
		if cause == "" {
			cause = "has " + english.List(part.Targets, 0)
		}
		cells := []Span{Plain(string(part.Role)), Plain(paths[i]), Plain(cause)}
		if view.Verbose {
			cells = slices.Insert(cells, 0, verdictSpan(part.Verdict))
		}
		table.Spans(cells...)
	}
	p.Table(&table)
	if folder != "" {
		p.Line(Span{"  … is " + folder, Faint})
	}
	var rest []string
	if more := len(parts) - shown; more > 0 {
		rest = append(rest, fmt.Sprintf("%s more %s not pass", english.Number(more), english.Plural(more, "does", "do")))
	}
	if passing > 0 {
		rest = append(rest, english.Count(passing, "other part")+english.Plural(passing, " passes", " pass"))
	}
	if len(rest) > 0 {
		p.Line(Span{"  " + strings.Join(rest, ", and ") + "; -v lists all", Faint})
	}
	return true
}
