package kernels

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// FilePair is one part in both builds. Old or New is nil if it is in only one.
type FilePair struct {
	Old, New *File
}

// Path is the path in the new build, or else in the old.
func (p *FilePair) Path() string { return cmp.Or(p.New, p.Old).Path }

// versionInName matches what a release changes in a name: "so.4.3", "-6.3.3", the hash
// that auditwheel adds, and Python's tag. It leaves the digits of "gfx906" alone.
var versionInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-[0-9a-f]{8}\b|[-_.+]v?[0-9]+\b|[0-9]+(\.[0-9]+)+|\bcp(ython-)?[0-9]+`)
})

// backwards returns a path's elements from the last to the first.
func backwards(path string) []string {
	elements := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' || r == '!' })
	slices.Reverse(elements)
	return elements
}

// pairFiles finds each file's counterpart: by as much of the end of its path as they
// share, versions aside; failing that, by a kernel that both have.
func pairFiles(older, newer *Table) []*FilePair {
	if len(older.Files) == 1 && len(newer.Files) == 1 {
		return []*FilePair{{older.Files[0], newer.Files[0]}}
	}
	m := &matcher{left: [2][]*File{slices.Clone(older.Files), slices.Clone(newer.Files)}}
	exact, loose, depth := map[*File][]string{}, map[*File][]string{}, 0
	for _, file := range slices.Concat(older.Files, newer.Files) {
		exact[file] = backwards(file.Path)
		for _, element := range exact[file] {
			loose[file] = append(loose[file], versionInName().ReplaceAllString(element, ""))
		}
		depth = max(depth, len(exact[file]))
	}
	const deepest = 32
	for depth = min(depth, deepest); depth > 0; depth-- {
		// Of two versions side by side, each keeps to its own if it can.
		m.match(func(f *File) []string { return suffixKey(exact[f], depth) })
		m.match(func(f *File) []string {
			if len(loose[f]) == 0 {
				return nil
			}
			return suffixKey(append(exact[f][:1:1], loose[f][1:]...), depth)
		})
		m.match(func(f *File) []string { return suffixKey(loose[f], depth) })
	}
	names := map[*File][]string{}
	for _, t := range []*Table{older, newer} {
		for i := range t.Rows {
			names[t.Rows[i].File] = append(names[t.Rows[i].File], t.Rows[i].Name)
		}
	}
	m.match(func(f *File) []string { return names[f] })
	for _, file := range m.left[0] {
		m.pairs = append(m.pairs, &FilePair{Old: file})
	}
	for _, file := range m.left[1] {
		m.pairs = append(m.pairs, &FilePair{New: file})
	}
	slices.SortStableFunc(m.pairs, func(a, b *FilePair) int { return strings.Compare(a.Path(), b.Path()) })
	return m.pairs
}

func suffixKey(elements []string, depth int) []string {
	if len(elements) < depth {
		return nil
	}
	return []string{strings.Join(elements[:depth], "/")}
}

type matcher struct {
	// left holds the old and the new files that have no counterpart yet.
	left  [2][]*File
	pairs []*FilePair
}

// match pairs the files that have a key in common.
func (m *matcher) match(keys func(*File) []string) {
	if len(m.left[0]) == 0 || len(m.left[1]) == 0 {
		return
	}
	waiting, taken := map[string][]*File{}, map[*File]bool{}
	for _, file := range m.left[0] {
		for _, key := range keys(file) {
			waiting[key] = append(waiting[key], file)
		}
	}
	m.left[1] = slices.DeleteFunc(m.left[1], func(file *File) bool {
		for _, key := range keys(file) {
			for len(waiting[key]) > 0 {
				old := waiting[key][0]
				if waiting[key] = waiting[key][1:]; !taken[old] {
					taken[old], m.pairs = true, append(m.pairs, &FilePair{old, file})
					return true
				}
			}
		}
		return false
	})
	m.left[0] = slices.DeleteFunc(m.left[0], func(file *File) bool { return taken[file] })
}
