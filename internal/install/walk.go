package install

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// place is where a walk stands.
type place struct {
	// dir is a real name, with no link in it.
	dir   string
	scope *scope
	below string
	// start is the named folder.
	start string
}

func (p place) down(name string) place {
	p.dir, p.below = path.Join(p.dir, name), path.Join(p.below, name)
	return p
}

type pendingLink struct {
	in   place
	name string
}

var errSpecial = errors.New("is a pipe, socket or device, not a file or folder")

// walkAll finds the items and the folders of kernels in the source's paths.
func (s *scanner) walkAll() {
	var files []*item
	var folders []place
	for _, given := range s.src.Paths {
		r, name := s.top.Locate(given)
		target, entry, err := r.Resolve(name)
		if err == nil && entry.Type == vfs.Special {
			err = errSpecial
		}
		if err != nil {
			s.addProblem(given, err, false)
			continue
		}
		if _, ok := s.aliases[target]; !ok {
			s.aliases[target] = given
		}
		if r == s.top && target != name { // a link may lead into another system
			r, _ = r.Locate(target)
		}
		if entry.Type == vfs.Dir {
			folders = append(folders, place{dir: target, scope: s.scopeAround(r, target), start: target})
			s.first = cmp.Or(s.first, folders[len(folders)-1].scope)
			continue
		}
		in := s.scopeAround(r, name)
		s.first = cmp.Or(s.first, in)
		files = append(files, &item{name: name, real: target, scope: in, below: path.Base(name), named: true, given: true})
	}
	parallel(len(files), func(i int) { s.visitFile(files[i]) })
	// Outer folders first, so that the order of the arguments does not matter.
	slices.SortStableFunc(folders, func(a, b place) int { return cmp.Compare(a.dir, b.dir) })
	for _, at := range folders {
		s.walk(at)
		s.pool.wait()
	}
	s.followLinks()
	s.settle()
}

func (s *scanner) walk(at place) {
	s.mu.Lock()
	seen := s.walked[at.dir]
	s.walked[at.dir] = true
	s.mu.Unlock()
	if seen || s.ctx.Err() != nil {
		return
	}
	entries, err := s.src.FS.ReadDir(at.dir)
	if err != nil {
		s.addProblem(at.dir, err, false)
	}
	at.scope = s.enter(at, entries)
	if layout := layoutOf(at.dir, entries); layout != nil {
		s.mu.Lock()
		s.folders = append(s.folders, &folder{layout: layout, dir: at.dir, scope: at.scope, below: at.below})
		s.mu.Unlock()
		return
	}
	var files []string
	for _, entry := range entries {
		switch {
		case entry.Type == vfs.Dir && !at.scope.root.IsVirtual(at.dir, entry.Name):
			next := at.down(entry.Name)
			s.pool.add(func() { s.walk(next) })
		case entry.Type == vfs.Regular:
			files = append(files, entry.Name)
		case entry.Type == vfs.Symlink:
			s.mu.Lock()
			s.links = append(s.links, pendingLink{at, entry.Name})
			s.mu.Unlock()
		case entry.Type == vfs.Special:
			s.addSkipped(path.Join(at.dir, entry.Name), "a pipe, socket or device")
		}
	}
	s.pool.each(len(files), func(i int) {
		name := strings.TrimSuffix(at.dir, "/") + "/" + files[i]
		s.visitFile(&item{name: name, real: name, scope: at.scope, below: at.below + "/" + files[i], given: true})
	})
}

func (s *scanner) visitFile(it *item) {
	if it.named || !archive.HasArchiveExt(it.name) {
		it.file = s.read(it.real)
	}
	switch {
	case !it.named && (it.file == nil || it.file.Container):
		s.mu.Lock()
		defer s.mu.Unlock()
		s.containers = append(s.containers, it.real)
	case it.file.Host != nil || it.file.Err != nil || it.hasCode():
		if !it.named {
			_, it.idle = tableRole(it.below, true)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.items = append(s.items, it)
	case it.named && opaque(it) != "":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.opaque = append(s.opaque, it)
	}
}

// followLinks visits what links lead to, after all that can be reached without them.
func (s *scanner) followLinks() {
	for len(s.links) > 0 && s.ctx.Err() == nil {
		links := s.links
		s.links = nil
		slices.SortFunc(links, func(a, b pendingLink) int {
			return cmp.Or(cmp.Compare(a.in.dir, b.in.dir), cmp.Compare(a.name, b.name))
		})
		folders := make([]*place, len(links))
		parallel(len(links), func(i int) { folders[i] = s.followLink(links[i]) })
		for _, at := range folders {
			if at != nil {
				s.walk(*at)
				s.pool.wait()
			}
		}
	}
}

// followLink visits the file that a link leads to, or returns the folder.
func (s *scanner) followLink(link pendingLink) *place {
	at := link.in.down(link.name)
	r := at.scope.root
	target, entry, err := r.Resolve(at.dir)
	switch {
	case errors.Is(err, sysroot.ErrLinkLoop):
		s.addSkipped(at.dir, "a loop of symbolic links")
	case sysroot.IsAbsent(err):
		s.addSkipped(at.dir, "a symbolic link that leads nowhere")
	case err != nil:
		s.addProblem(at.dir, err, false)
	case entry.Type == vfs.Special || r.InVirtual(target):
		s.addSkipped(at.dir, "a link to a pipe, socket or device")
	case entry.Type == vfs.Regular:
		if !s.walked[path.Dir(target)] || isLibraryName(link.name) {
			s.visitFile(&item{name: at.dir, real: target, scope: at.scope, below: at.below, given: true})
		}
	case target != at.start && sysroot.Within(at.start, target):
		s.addSkipped(at.dir, "a link to a folder above the one that was named")
	default:
		at.dir = target
		return &at
	}
	return nil
}

// settle puts what the walk found in a stable order, and keeps one item for each file of a scope.
func (s *scanner) settle() {
	rank := func(it *item) int {
		switch {
		case it.named:
			return 0
		case it.idle != "" && it.name == it.real: // a file is in use if any of its names is
			return 3
		case it.idle != "":
			return 4
		case it.name == it.real:
			return 1
		}
		return 2
	}
	idle := map[string]bool{}
	for _, it := range s.items {
		if it.idle != "" {
			idle[it.name] = true
		}
	}
	slices.SortFunc(s.items, func(a, b *item) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.name, b.name)) })
	type identity struct {
		scope *scope
		file  *filescan.File
	}
	kept := map[identity]bool{}
	s.items = slices.DeleteFunc(s.items, func(it *item) bool {
		it.scope.offer(it)
		// A link to a file that the walk met anyway only lends it another name.
		if !it.named && it.name != it.real && s.walked[path.Dir(it.real)] && (it.idle != "" || !idle[it.real]) {
			return true
		}
		again := kept[identity{it.scope, it.file}]
		kept[identity{it.scope, it.file}] = true
		return again
	})
	slices.SortFunc(s.folders, func(a, b *folder) int { return cmp.Compare(a.dir, b.dir) })
	slices.Sort(s.containers)
	s.containers = slices.Compact(s.containers)
}
