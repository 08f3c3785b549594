package text

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/english"
)

// parts prints a table of parts. otherPassing counts those that are left out because they pass.
func (s installSection) parts(parts []compat.Part, otherPassing int) {
	shown := parts[:rowsToShow(len(parts), s.verbose)]
	paths := make([]string, len(shown))
	for i, part := range shown {
		paths[i] = s.relative(part.Path)
	}
	dir := dirToAbbreviate(paths)

	t := &table{indent: "  "}
	for i, part := range shown {
		path := paths[i]
		inDir := path == dir || isInside(dir, path)
		if dir != "" && inDir {
			path = "…" + path[len(dir):]
		}
		cause := part.Cause
		if cause == "" {
			cause = "built for " + english.Join(part.Targets, ", ")
		}
		if part.Note != "" {
			cause = part.Note + "; " + cause
		}
		cells := []span{plain(string(part.Role)), plain(path), plain(cause)}
		if s.verbose {
			cells = slices.Insert(cells, 0, verdictSpan(part.Verdict))
		}
		t.row(cells...)
	}
	s.p.table(t)
	if dir != "" {
		s.p.line(faint("  … is " + dir))
	}

	var leftOut []string
	if more := len(parts) - len(shown); more > 0 {
		leftOut = append(leftOut, english.Number(more)+english.Plural(more, " more does not pass", " more do not pass"))
	}
	if otherPassing > 0 {
		verb := english.Plural(otherPassing, " passes", " pass")
		leftOut = append(leftOut, english.Count(otherPassing, "other part")+verb)
	}
	if len(leftOut) > 0 {
		s.p.line(faint("  " + strings.Join(leftOut, ", and ") + "; -v lists all"))
	}
}
