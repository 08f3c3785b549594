package text

import (
	"cmp"
	"strings"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/output/escape"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/internal/report"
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

// nameShortener shortens kernel names for a table. The zero value is ready to use.
type nameShortener struct {
	cache map[string]string
	// truncated is set once a name has lost its middle.
	truncated bool
}

func (s *nameShortener) shorten(name string) string {
	const head, ellipsis, tail = 50, "...", 27 // the end tells a template's instances apart
	if short, ok := s.cache[name]; ok {
		return short
	}
	short := kernelname.Short(name)
	if chars := []rune(escape.Text(short)); len(chars) > head+len(ellipsis)+tail {
		short = string(chars[:head]) + ellipsis + string(chars[len(chars)-tail:])
		s.truncated = true
	}
	if s.cache == nil {
		s.cache = map[string]string{}
	}
	s.cache[name] = short
	return short
}

func (p *Printer) truncationNote(names *nameShortener) {
	if names.truncated {
		p.line(faint("Long names are truncated; -v shows them in full."))
	}
}
