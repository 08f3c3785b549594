package walk

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// link is a symbolic link that is yet to be followed.
type link struct {
	dir   position
	entry string
}

// followLinks visits what the symbolic links lead to, and then what the links found there lead to.
func (w *walker) followLinks() {
	for len(w.links) > 0 && !w.fsys.Cancelled() {
		links := w.links
		w.links = nil
		slices.SortFunc(links, func(a, b link) int {
			return cmp.Or(cmp.Compare(a.dir.name, b.dir.name), cmp.Compare(a.entry, b.entry))
		})
		dirs := make([]*position, len(links))
		parallel.Each(len(links), func(i int) { dirs[i] = w.followLink(links[i]) })
		for _, dir := range dirs {
			if dir != nil {
				w.walkTree(*dir)
			}
		}
	}
}

// followLink visits the file that a link leads to. If it leads to a directory to walk, it returns that.
func (w *walker) followLink(l link) *position {
	at := l.dir.child(l.entry)
	skip := func(cause scanfs.SkipCause) { w.fsys.Skip(at.name, scanfs.SkipReason{Cause: cause}) }

	root := at.scope.Root
	realName, entry, err := root.Resolve(at.name)
	switch {
	case errors.Is(err, sysroot.ErrLinkLoop):
		skip(scanfs.LinkLoop)
	case sysroot.IsAbsent(err):
		skip(scanfs.DanglingLink)
	case err != nil:
		w.fsys.AddProblem(at.name, err)
	case entry.Type == vfs.Special || root.InVirtual(realName):
		skip(scanfs.LinkToSpecial)
	case entry.Type == vfs.Regular:
		// Another name for a file that was visited matters only if a binary could ask for it.
		if !w.result.Visited(vfs.Parent(realName)) || rocm.IsLibraryName(l.entry) {
			w.visitFile(at.name, realName, at.relPath, at.scope)
		}
	case realName != at.arg && sysroot.Within(at.arg, realName):
		skip(scanfs.LinkToAncestor)
	default:
		at.name = realName
		return &at
	}
	return nil
}
