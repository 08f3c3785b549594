package record

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
)

// Outside returns the paths of the RECORD files that list a changed file but lie above the tree, as they do
// when a package's own directory or one file is named. [Update] leaves them stale.
func Outside(t *tree.Tree, changes []tree.Change) []string {
	if len(changes) == 0 {
		return nil
	}
	var records []string
	if t.IsFile {
		records = listing(t.Root, "", changes)
	}
	below := ""
	for dir := t.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		below = path.Join(filepath.Base(dir), below)
		records = append(records, listing(filepath.Dir(dir), below, changes)...)
	}
	return records
}

// listing returns the RECORD files of a site directory that list a change of the tree at a path below it.
func listing(site, below string, changes []tree.Change) []string {
	var records []string
	entries, _ := os.ReadDir(site) // what cannot be read is not reported
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), rocm.DistInfoSuffix) {
			continue
		}
		name := filepath.Join(site, entry.Name(), pkgdb.WheelFiles)
		files := readListed(name)
		if slices.ContainsFunc(changes, func(c tree.Change) bool { return files.Lists(path.Join(below, c.Name)) }) {
			records = append(records, name)
		}
	}
	return records
}

func readListed(name string) *pkgdb.Record {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	return pkgdb.Read(filepath.ToSlash(name), file)
}
