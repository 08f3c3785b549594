package text

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// components prints a table of components, the worst verdict first.
func (s installSection) components(components []compat.Component) {
	components = slices.Clone(components)
	slices.SortStableFunc(components, func(a, b compat.Component) int { return b.Verdict.Compare(a.Verdict) })
	t := &table{indent: "  "}
	for _, c := range components {
		t.row(verdictSpan(c.Verdict), plain(string(c.Role)), plain(c.Name), plain(c.Cause))
	}
	s.p.table(t)
}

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
		cells := []span{plain(string(part.Role)), plain(path), plain(report.DescribePart(part, s.install))}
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
	if s.verbose {
		s.lostKernels(parts)
	}
}

// lostKernels lists the kernels that each part cannot launch. The JSON has them all.
func (s installSection) lostKernels(parts []compat.Part) {
	const listed = 50
	for _, part := range parts {
		if len(part.LostKernels) == 0 {
			continue
		}
		s.p.linef("  %s cannot launch %s:", s.relative(part.Path), english.Count(len(part.LostKernels), "kernel"))
		for _, name := range firstN(part.LostKernels, listed) {
			s.p.line(plain("    " + name))
		}
		if more := len(part.LostKernels) - listed; more > 0 {
			s.p.line(faint("    and " + english.Number(more) + " more; --json lists all"))
		}
	}
}
