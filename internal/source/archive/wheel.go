package archive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Wheels are laid out as in a Python environment, so that a run path from
// a module to the environment's lib folder leads where it would after pip.
const (
	wheelPrefix  = "/env"
	sitePackages = wheelPrefix + "/lib/python3/site-packages"
)

// wheelSchemes says where the folders of a wheel's NAME.data go.
var wheelSchemes = [...]struct{ folder, goesTo string }{
	{"purelib", sitePackages}, {"platlib", sitePackages}, {"scripts", wheelPrefix + "/bin"},
	{"headers", wheelPrefix + "/include"}, {"data", wheelPrefix},
}

// isWheel is false for a folder that pip has installed into, which has several records or an INSTALLER file.
func isWheel(t vfs.FS, dir string) bool {
	entries, _ := t.ReadDir(dir)
	records := slices.DeleteFunc(entries, func(e vfs.Entry) bool {
		return !strings.HasSuffix(e.Name, ".dist-info") || !vfs.Has(t, dir, e.Name+"/WHEEL")
	})
	return len(records) == 1 && !vfs.Has(t, dir, records[0].Name+"/INSTALLER")
}

// wheelGrafts says where a wheel's files go in env, and prepares env for the first wheel.
func wheelGrafts(wheel, env *Tree) []graft {
	if env.find(sitePackages) == nil {
		for dir := sitePackages; dir != "/"; dir = path.Dir(dir) { // these are in no wheel, and show as the wheel itself
			env.replace(dir, func(old *node) *node {
				if old == nil {
					old = newDir()
				}
				return old.showing(wheel.top())
			})
		}
	}
	top := wheel.root.copyDir()
	grafts := []graft{{sitePackages, top, wheel.top()}}
	for _, base := range slices.Sorted(maps.Keys(top.children)) {
		data := top.children[base]
		if !strings.HasSuffix(base, ".data") || data.kind != vfs.Dir {
			continue
		}
		rest := data.copyDir()
		top.children[base] = rest
		for _, scheme := range wheelSchemes {
			if dir := data.child(scheme.folder); dir != nil && dir.kind == vfs.Dir {
				grafts = append(grafts, graft{scheme.goesTo, dir, joinShown(wheel.top(), base+"/"+scheme.folder)})
				delete(rest.children, scheme.folder)
			}
		}
	}
	return grafts
}
