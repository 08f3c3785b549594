// Package system tells whether a system's package manager owns a file. It knows dpkg, RPM, pacman, apk,
// Portage and Nix, on this machine and in any unpacked root file system that holds the file.
//
// Package owners finds names for advice, and gives up where it cannot. Here a file that may be owned counts as owned.
package system

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/install/owners"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/inventory"
)

// database is a package manager's knowledge of one root file system.
type database interface {
	// owner takes a slash-separated path below the root.
	owner(inside string) (pkg inventory.Package, owned bool)
}

// Finder answers for the files below one directory. It reads a database only when a file may be in it.
// It is safe for concurrent use.
type Finder struct {
	root string

	mu sync.Mutex
	// databases has those of each directory that was tried as a root file system.
	databases map[string][]database
}

// Owners returns a finder for the directory at a real, absolute path.
func Owners(root string) *Finder { return &Finder{root: root, databases: map[string][]database{}} }

// Of returns the package that owns the file at a slash-separated name. The package's name is empty if
// it is not known, as with RPM.
func (f *Finder) Of(name string) (pkg inventory.Package, owned bool) {
	file := filepath.Join(f.root, filepath.FromSlash(name))
	pkg = owners.StoreOwner(filepath.ToSlash(file))
	owned = pkg.Manager == inventory.Nix
	if !owned {
		pkg, owned = f.search(file)
	}
	if !pkgdb.IsName(pkg.Name) { // it goes into commands
		pkg.Name = ""
	}
	return pkg, owned
}

func (f *Finder) search(file string) (inventory.Package, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	inside := ""
	for dir := file; dir != filepath.Dir(dir); {
		dir, inside = filepath.Dir(dir), path.Join(filepath.Base(dir), inside)
		if top, _, _ := strings.Cut(inside, "/"); top == "home" || top == "tmp" {
			continue
		}
		for _, db := range f.databasesOf(dir) {
			for _, spelling := range spellings(dir, inside) {
				if pkg, owned := db.owner(spelling); owned {
					return pkg, true
				}
			}
		}
	}
	return inventory.Package{}, false
}

func (f *Finder) databasesOf(root string) []database {
	databases, ok := f.databases[root]
	if !ok {
		databases = slices.Concat(findLists(root), findRPM(root))
		f.databases[root] = databases
	}
	return databases
}

// spellings returns the paths that a package may have used for a file. With a merged /usr, /lib is a link.
func spellings(root, inside string) []string {
	if short, ok := strings.CutPrefix(inside, "usr/"); ok {
		if top, _, _ := strings.Cut(short, "/"); isLink(filepath.Join(root, top)) {
			return []string{inside, short}
		}
	}
	return []string{inside}
}

// mayBePackaged is the answer if a database cannot be read. /usr/local is the administrator's.
func mayBePackaged(inside string) bool {
	top, _, _ := strings.Cut(inside, "/")
	return slices.Contains([]string{"usr", "opt", "bin", "sbin", "lib", "lib64"}, top) &&
		!strings.HasPrefix(inside, "usr/local/")
}
