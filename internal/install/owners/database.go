package owners

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
)

// database is a directory with one record for each package.
type database struct {
	root *sysroot.Root
	dir  string
	// suffix ends the names of the directory's entries. file is the record in each, if they are directories.
	suffix, file string
}

// catalog is what has been read of a database.
type catalog struct {
	// entries are sorted, and lack the suffix.
	entries []string
	// byProject has the first entry for each text before a dash, in lower case.
	byProject map[string]string
	searches  int
	// index is nil until there have been many searches.
	index *pkgdb.Index
}

// searchesBeforeIndex is how many searches go by the names of packages. An index needs every record to be read.
const searchesBeforeIndex = 64

func (f *Finder) catalogOf(db database) *catalog {
	if f.catalogs[db] != nil {
		return f.catalogs[db]
	}
	c := &catalog{byProject: map[string]string{}}
	for _, entry := range db.root.List(db.dir) {
		if name, ok := strings.CutSuffix(entry.Name, db.suffix); ok {
			c.entries = append(c.entries, name)
		}
	}
	for _, entry := range slices.Backward(c.entries) {
		project, _, _ := strings.Cut(entry, "-")
		c.byProject[strings.ToLower(project)] = entry
	}
	f.catalogs[db] = c
	return c
}

func (f *Finder) recordOf(db database, entry string) *pkgdb.Record {
	return f.record(db.root, path.Join(db.dir, entry+db.suffix, db.file))
}

// search returns the entry, without its suffix, whose record lists one of the paths, or "".
// A system has thousands, so those that are named like an element of the first path come first.
func (f *Finder) search(db database, paths ...string) string {
	top, _, _ := strings.Cut(paths[0], "/")
	hints := []string{strings.ToLower(strings.Trim(top, "_")), rocm.LibraryKey(paths[0])}
	var likely, others []string
	for _, entry := range f.candidates(db, paths) {
		name := strings.ToLower(entry + db.suffix)
		if slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) }) {
			likely = append(likely, entry)
		} else {
			others = append(others, entry)
		}
	}
	for _, entry := range slices.Concat(likely, others) {
		if slices.ContainsFunc(paths, f.recordOf(db, entry).Lists) {
			return entry
		}
	}
	return ""
}

// candidates returns, in order, the entries whose records may list one of the paths.
func (f *Finder) candidates(db database, paths []string) []string {
	c := f.catalogOf(db)
	c.searches++
	if c.searches <= searchesBeforeIndex {
		return c.entries
	}
	if c.index == nil {
		records := make([]*pkgdb.Record, len(c.entries))
		for i, entry := range c.entries {
			records[i] = f.recordOf(db, entry)
		}
		c.index = pkgdb.NewIndex(records)
	}
	var positions []int
	for _, name := range paths {
		positions = append(positions, c.index.Listing(name)...)
	}
	slices.Sort(positions)
	entries := make([]string, len(positions))
	for i, position := range positions {
		entries[i] = c.entries[position]
	}
	return entries
}
