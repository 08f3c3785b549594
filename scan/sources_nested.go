package scan

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// extrasFolders hold what comes with software and is not run with it.
var extrasFolders = [...]string{"test", "tests", "share", "doc", "docs", "example", "examples", "samples"}

// scan visits a source, and returns those of the containers in it that are to be judged.
// Software that is installed loads nothing from an archive, so there they stay closed.
func (o *opener) scan(src source, kind archive.Kind) []string {
	if o.ctx.Err() != nil {
		return nil
	}
	containers, hasCode := o.visit(src)
	if kind == archive.Wheel || kind != archive.Plain && hasCode {
		return nil
	}
	return slices.DeleteFunc(containers, func(name string) bool { return isStray(src, name, hasCode) })
}

// isStray looks at the folders from a container up to the path that was named. Those above it
// do not count, so that naming a folder of wheels works wherever it is.
func isStray(src source, name string, hasCode bool) bool {
	has := func(dir, base string) bool { return vfs.Has(src.tree, dir, base) }
	named := startOf(src, name)
	below := strings.TrimPrefix(name, strings.TrimSuffix(named, "/"))
	if archive.IsData(below) || strings.Contains(name, "/site-packages/") || strings.Contains(name, "/dist-packages/") {
		return true
	}
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		switch {
		case has(dir, "pyvenv.cfg"), has(dir, "conda-meta"):
			return true
		case path.Base(dir) == "blobs" && has(path.Dir(dir), archive.LayoutMarker): // layers are read with their image
			return true
		case hasCode && has(dir, "etc") && has(dir, "usr"): // a root file system
			return true
		case dir == named || dir == "/":
			return false
		case hasCode && slices.Contains(extrasFolders[:], path.Base(dir)):
			return true
		}
	}
}

// startOf returns the deepest of the source's paths that holds name. One that was reached
// by a link out of them counts as named by its folder.
func startOf(src source, name string) string {
	start := ""
	for _, given := range src.paths {
		if src.host { // the scan reports names without links
			if resolved, err := filepath.EvalSymlinks(vfs.DiskPath(given)); err == nil {
				given, _ = vfs.DiskName(resolved)
			}
		}
		if len(given) > len(start) && strings.HasPrefix(name, strings.TrimSuffix(given, "/")+"/") {
			start = given
		}
	}
	return cmp.Or(start, path.Dir(name))
}
