package sysroot

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	atBoundary := rest == "" || rest[0] == '/' || dir == "/"
	return ok && atBoundary
}

// CommonDir returns the deepest directory that holds both names, or is one of them.
func CommonDir(a, b string) string {
	for !Within(b, a) && a != "/" {
		a = path.Dir(a)
	}
	return a
}

// HasEntry reports whether a sorted directory listing has an entry of this name.
func HasEntry(entries []vfs.Entry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e vfs.Entry, name string) int {
		return strings.Compare(e.Name, name)
	})
	return found
}
