package kernels

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/target"
)

// FilePair is one part in both builds. Old or New is nil if it is in only one.
type FilePair struct {
	Old, New *File
}

// Path is the path in the new build, or else in the old.
func (p *FilePair) Path() string { return cmp.Or(p.New, p.Old).Path }

// NeedKernels reports whether an old file has no counterpart by its path. Only the names of
// its kernels can tell whether it was renamed, or whether it took some GPU's code with it.
func NeedKernels(older, newer *Table) bool { return len(pairByPath(older, newer).oldFiles) > 0 }

// pairFiles finds each file's counterpart: by as much of the end of its path as they
// share, versions aside; failing that, by a kernel that both have.
func pairFiles(older, newer *Table) []*FilePair {
	m := pairByPath(older, newer)
	m.matchByKernel(older, newer)
	for _, file := range m.oldFiles {
		m.pairs = append(m.pairs, &FilePair{Old: file})
	}
	for _, file := range m.newFiles {
		m.pairs = append(m.pairs, &FilePair{New: file})
	}
	slices.SortStableFunc(m.pairs, func(a, b *FilePair) int { return strings.Compare(a.Path(), b.Path()) })
	return m.pairs
}

func pairByPath(older, newer *Table) *fileMatcher {
	if len(older.Files) == 1 && len(newer.Files) == 1 {
		return &fileMatcher{pairs: []*FilePair{{Old: older.Files[0], New: newer.Files[0]}}}
	}
	m := &fileMatcher{oldFiles: slices.Clone(older.Files), newFiles: slices.Clone(newer.Files)}
	m.matchByPath()
	return m
}

// fileMatcher pairs old files with new ones.
type fileMatcher struct {
	// oldFiles and newFiles hold the files that have no counterpart yet.
	oldFiles, newFiles []*File
	pairs              []*FilePair
}

// matchByPath pairs files by the last elements of their paths, the longest match first.
func (m *fileMatcher) matchByPath() {
	const maxDepth = 32
	spellings := map[*File]pathSpellings{}
	longest := 0
	for _, file := range slices.Concat(m.oldFiles, m.newFiles) {
		spellings[file] = spellPath(file.Path)
		longest = max(longest, len(spellings[file][0]))
	}
	for depth := min(longest, maxDepth); depth > 0; depth-- {
		for strictness := range len(pathSpellings{}) {
			matchFiles(m, func(f *File) []string {
				elements := spellings[f][strictness]
				if len(elements) < depth {
					return nil
				}
				return []string{strings.Join(elements[:depth], "/")}
			})
		}
	}
}

// pathSpellings holds a path's elements, from the last to the first, in three forms: as they are,
// without versions in the directories, and without any version. They are tried in that order, so that
// of two versions in one build, each is paired with its own if it can be.
type pathSpellings [3][]string

// versionInName matches what a release changes in a name: "so.4.3", "-6.3.3", the hash
// that auditwheel adds, and Python's tag. It leaves the digits of "gfx906" alone.
var versionInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-[0-9a-f]{8}\b|[-_.+]v?[0-9]+\b|[0-9]+(\.[0-9]+)+|\bcp(ython-)?[0-9]+`)
})

func spellPath(path string) pathSpellings {
	exact := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' || r == '!' })
	if len(exact) == 0 {
		return pathSpellings{}
	}
	slices.Reverse(exact)
	unversioned := make([]string, len(exact))
	for i, element := range exact {
		unversioned[i] = versionInName().ReplaceAllString(element, "")
	}
	return pathSpellings{exact, slices.Concat(exact[:1], unversioned[1:]), unversioned}
}

// matchByKernel pairs files that have a kernel in common. Where each GPU has its own file, all have
// the same kernels. So the same target comes first, and another counts only if there is no choice.
func (m *fileMatcher) matchByKernel(older, newer *Table) {
	if len(m.oldFiles) == 0 || len(m.newFiles) == 0 {
		return
	}
	rowsOf := map[*File][]*Row{}
	for _, row := range slices.Concat(pointersTo(older.Rows), pointersTo(newer.Rows)) {
		rowsOf[row.File] = append(rowsOf[row.File], row)
	}
	keysBy := func(targetOf func(*Row) target.ID) func(*File) []builtKernel {
		return func(f *File) []builtKernel {
			keys := make([]builtKernel, len(rowsOf[f]))
			for i, row := range rowsOf[f] {
				keys[i] = builtKernel{target: targetOf(row), name: row.Name}
			}
			return keys
		}
	}
	matchFiles(m, keysBy(func(r *Row) target.ID { return r.Target }))
	m.matchUnambiguous(keysBy(func(r *Row) target.ID { return target.ID{Processor: r.Target.Processor} }))
	m.matchUnambiguous(keysBy(func(*Row) target.ID { return target.ID{} }))
}

type builtKernel struct {
	target target.ID
	name   string
}

// matchUnambiguous pairs files by the keys that only one file on each side has.
func (m *fileMatcher) matchUnambiguous(keysOf func(*File) []builtKernel) {
	ambiguous := map[builtKernel]bool{}
	for _, files := range [][]*File{m.oldFiles, m.newFiles} {
		owner := map[builtKernel]*File{}
		for _, file := range files {
			for _, key := range keysOf(file) {
				if other := owner[key]; other != nil && other != file {
					ambiguous[key] = true
				}
				owner[key] = file
			}
		}
	}
	matchFiles(m, func(f *File) []builtKernel {
		return slices.DeleteFunc(keysOf(f), func(key builtKernel) bool { return ambiguous[key] })
	})
}

// matchFiles pairs the files that have a key in common.
func matchFiles[K comparable](m *fileMatcher, keysOf func(*File) []K) {
	if len(m.oldFiles) == 0 || len(m.newFiles) == 0 {
		return
	}
	candidates := map[K][]*File{}
	for _, file := range m.oldFiles {
		for _, key := range keysOf(file) {
			candidates[key] = append(candidates[key], file)
		}
	}
	paired := map[*File]bool{}
	takeCandidate := func(keys []K) *File {
		for _, key := range keys {
			for len(candidates[key]) > 0 {
				old := candidates[key][0]
				candidates[key] = candidates[key][1:]
				if !paired[old] {
					paired[old] = true
					return old
				}
			}
		}
		return nil
	}
	var unpaired []*File
	for _, file := range m.newFiles {
		if old := takeCandidate(keysOf(file)); old != nil {
			m.pairs = append(m.pairs, &FilePair{Old: old, New: file})
		} else {
			unpaired = append(unpaired, file)
		}
	}
	m.newFiles = unpaired
	m.oldFiles = slices.DeleteFunc(m.oldFiles, func(file *File) bool { return paired[file] })
}
