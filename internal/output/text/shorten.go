package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// separators end a directory in a displayed path. "!" follows the name of an archive.
const separators = `/\!`

// rowsToShow returns how many rows of a list to print.
// It never leaves out a single row, since the line that says so would take as much room.
func rowsToShow(rows int, verbose bool) int {
	const usualRows = 8
	if verbose || rows <= usualRows+1 {
		return rows
	}
	return usualRows
}

// listLimit returns the limit for english.List, where 0 shows all.
func listLimit(usual int, verbose bool) int {
	if verbose {
		return 0
	}
	return usual
}

// firstN returns the first n elements, or all for 0.
func firstN[T any](list []T, n int) []T {
	if n > 0 && n < len(list) {
		return list[:n]
	}
	return list
}

// isInside reports whether path lies in the directory or archive dir.
func isInside(dir, path string) bool { return dir != path && report.RelativePath(dir, path) != path }

// dirToAbbreviate returns the directory that all overlong paths lie in, if leaving it out gains much.
func dirToAbbreviate(paths []string) string {
	const longestPath, shortestDir = 64, 24
	var dir string
	for _, path := range paths {
		if len(path) <= longestPath {
			continue
		}
		dir = cmp.Or(dir, path)
		for dir != "" && !isInside(dir, path) {
			dir = dir[:max(0, strings.LastIndexAny(dir, separators))]
		}
		if len(dir) < shortestDir {
			return ""
		}
	}
	// The widest path sets the width of the column, and may be one that stays whole.
	const leastGain = 12
	var before, after int
	for _, path := range paths {
		width := len(path)
		before = max(before, width)
		if isInside(dir, path) {
			width -= len(dir)
		}
		after = max(after, width)
	}
	if before-after < leastGain {
		return ""
	}
	return dir
}

// shortFileName returns a path's last element. Many directories of kernels are
// named "library", so that name comes with the directory above it.
func shortFileName(path string) string {
	name := pathutil.BaseName(path)
	if name != "library" || name == path {
		return name
	}
	parent := path[:len(path)-len("/library")]
	return path[len(parent)-len(pathutil.BaseName(parent)):]
}

// nameShortener shortens the kernel names of one table.
type nameShortener struct {
	bySymbol map[string]string
	// truncated is set if a name has lost some words.
	truncated bool
}

// newNameShortener takes the symbols of all the kernels that the table shows.
func newNameShortener(symbols []string) *nameShortener {
	const width = 80
	symbols = slices.Compact(slices.Sorted(slices.Values(symbols)))
	labels := kernelname.Labels(symbols)
	s := &nameShortener{bySymbol: map[string]string{}}
	for i, short := range kernelname.Shorten(labels, width) {
		s.bySymbol[symbols[i]] = short
		s.truncated = s.truncated || short != labels[i]
	}
	return s
}

func namesOfRows(rows []kernels.Row) *nameShortener {
	symbols := make([]string, len(rows))
	for i := range rows {
		symbols[i] = rows[i].Name
	}
	return newNameShortener(symbols)
}

func namesOfChanges(changes []kernels.KernelChange) *nameShortener {
	var symbols []string
	for _, c := range changes {
		symbols = append(symbols, c.New.Name)
		if c.Renamed() {
			symbols = append(symbols, c.Old.Name)
		}
	}
	return newNameShortener(symbols)
}

func (s *nameShortener) shorten(symbol string) string { return s.bySymbol[symbol] }

func (p *Printer) truncationNote(names *nameShortener) {
	if names.truncated {
		p.line(faint("Long names keep the words in which they differ; -v shows them in full."))
	}
}
