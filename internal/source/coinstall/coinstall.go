// Package coinstall works out what installing several packages would give.
//
// A library in one package often needs one in another, as a host wheel needs its device wheel.
// [GroupCoinstallable] sorts packages into the sets that belong together, and [Install] lays a set
// out as its package manager would, so that it can be judged as one file system.
package coinstall

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// GroupCoinstallable sorts containers that were given together into the sets that would be installed
// together: the wheels, the conda packages, the debs and rpms. Packages that would overwrite
// each other's code, as two versions of one do, go into different sets, each with all the
// packages that conflict with none. Any other container is a set of its own.
func GroupCoinstallable(containers []*memfs.FS) [][]*memfs.FS {
	containers = mergeDuplicates(containers)
	byKind := map[memfs.Kind][]*memfs.FS{}
	for _, c := range containers {
		byKind[c.Kind] = append(byKind[c.Kind], c)
	}
	var sets [][]*memfs.FS
	for _, c := range containers {
		switch sameKind := byKind[c.Kind]; {
		case c.Kind == memfs.Plain || c.Kind == memfs.Image:
			sets = append(sets, []*memfs.FS{c})
		case c == sameKind[0]:
			sets = append(sets, splitConflicts(sameKind)...)
		}
	}
	return sets
}

// mergeDuplicates makes one of a container that was reached twice, or by several paths inside it.
func mergeDuplicates(containers []*memfs.FS) []*memfs.FS {
	var unique []*memfs.FS
	indexes := map[*memfs.Node]int{}
	for _, c := range containers {
		if i, seen := indexes[c.Root()]; seen {
			unique[i] = unique[i].WithStarts(slices.Concat(unique[i].Starts, c.Starts)...)
			continue
		}
		indexes[c.Root()] = len(unique)
		unique = append(unique, c)
	}
	return unique
}

// splitConflicts puts each package that conflicts with another into the first set where it does not.
func splitConflicts(packages []*memfs.FS) [][]*memfs.FS {
	installed := map[*memfs.FS]*memfs.Node{} // a wheel's files are compared where they end up
	for _, p := range packages {
		installed[p] = p.Root()
		if alone, err := Install([]*memfs.FS{p}); err == nil {
			installed[p] = alone.Root()
		}
	}
	var sets [][]*memfs.FS
	var common []*memfs.FS
	for _, p := range packages {
		fits := func(set []*memfs.FS) bool {
			return !slices.ContainsFunc(set, func(other *memfs.FS) bool {
				return other != p && conflicts(installed[p], installed[other])
			})
		}
		if fits(packages) {
			common = append(common, p)
		} else if i := slices.IndexFunc(sets, fits); i >= 0 {
			sets[i] = append(sets[i], p)
		} else {
			sets = append(sets, []*memfs.FS{p})
		}
	}
	if sets == nil {
		return [][]*memfs.FS{common}
	}
	for i := range sets {
		sets[i] = append(sets[i], common...)
	}
	return sets
}

// conflicts reports whether laying one node over the other would hide something that bears on a verdict.
func conflicts(a, b *memfs.Node) bool {
	switch {
	case a.IsDir() && b.IsDir():
		return dirsConflict(a, b)
	case a.Facts == nil && b.Facts == nil:
		return a.Type != b.Type && !a.IsSymlink() && !b.IsSymlink()
	}
	// Device packages may each carry a copy of the same side file, but not of the same binary.
	return !reflect.DeepEqual(a.Facts, b.Facts) || a.Facts.Host != nil
}

func dirsConflict(a, b *memfs.Node) bool {
	if len(a.Children()) > len(b.Children()) {
		a, b = b, a
	}
	for base, child := range a.Children() {
		if other := b.Child(base); other != nil && conflicts(child, other) {
			return true
		}
	}
	return false
}

// Install returns the file system that installing one set of [GroupCoinstallable] would give.
// Each file is still shown under the path of its package.
func Install(set []*memfs.FS) (*memfs.FS, error) {
	first := set[0]
	if len(set) == 1 && first.Kind != memfs.Wheel {
		return first, nil
	}
	merged := first.NewEmpty()
	merged.Kind, merged.Path, merged.Sources = first.Kind, first.Path, set
	var starts []string
	for _, p := range set {
		subtrees := []memfs.Subtree{{Name: "/", Node: p.Root(), Display: p.DisplayPrefix()}}
		if p.Kind == memfs.Wheel {
			ensurePythonEnv(merged, p.DisplayPrefix())
			subtrees = wheelSubtrees(p)
		}
		for _, subtree := range subtrees {
			if err := merged.Overlay(subtree, memfs.FollowLinks); err != nil {
				return nil, err
			}
		}
		for _, start := range p.Starts {
			starts = append(starts, installedName(p, start, subtrees))
		}
	}
	return merged.WithStarts(starts...), nil
}

// installedName returns the name that a member of a package has once its subtrees are laid.
// The first subtree is the package's top directory, and the others were taken out of it.
func installedName(p *memfs.FS, name string, subtrees []memfs.Subtree) string {
	if name == "/" {
		return name
	}
	display := memfs.JoinDisplay(p.DisplayPrefix(), name[1:]) + "/"
	for _, subtree := range slices.Backward(subtrees[1:]) {
		if rest, ok := strings.CutPrefix(display, subtree.Display+"/"); ok {
			return path.Join(subtree.Name, rest)
		}
	}
	return path.Join(subtrees[0].Name, name)
}
