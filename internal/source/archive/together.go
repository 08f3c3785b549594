package archive

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Together sorts containers that were given together into the sets that would be installed
// together: the wheels, the conda packages, the debs and rpms. Packages that would overwrite
// each other's code, as two versions of one do, go into different sets, each with all the
// packages that clash with none. Any other container is a set of its own.
func Together(trees []*Tree) [][]*Tree {
	var sets [][]*Tree
	trees = distinct(trees)
	for i, t := range trees {
		sameKind := func(other *Tree) bool { return other.Kind == t.Kind }
		switch {
		case t.Kind == Plain || t.Kind == Image:
			sets = append(sets, []*Tree{t})
		case slices.IndexFunc(trees, sameKind) == i:
			sets = append(sets, apart(slices.DeleteFunc(slices.Clone(trees), func(o *Tree) bool { return !sameKind(o) }))...)
		}
	}
	return sets
}

// distinct makes one of a container that was reached twice, or by several paths inside it.
func distinct(trees []*Tree) (kept []*Tree) {
	places := map[*node]int{}
	for _, t := range trees {
		if at, seen := places[t.root]; seen {
			kept[at] = kept[at].startingAt(slices.Concat(kept[at].Starts, t.Starts)...)
		} else {
			places[t.root], kept = len(kept), append(kept, t)
		}
	}
	return kept
}

func apart(packages []*Tree) [][]*Tree {
	var sets [][]*Tree
	var common []*Tree
	placed := map[*Tree]*node{} // a wheel's files are compared where they end up
	for _, p := range packages {
		placed[p] = p.root
		if installed, err := Install([]*Tree{p}); err == nil {
			placed[p] = installed.root
		}
	}
	for _, p := range packages {
		clashes := func(other *Tree) bool { return other != p && clash(placed[p], placed[other]) }
		if !slices.ContainsFunc(packages, clashes) {
			common = append(common, p)
			continue
		}
		at := slices.IndexFunc(sets, func(set []*Tree) bool { return !slices.ContainsFunc(set, clashes) })
		if at < 0 {
			at, sets = len(sets), append(sets, nil)
		}
		sets[at] = append(sets[at], p)
	}
	if sets == nil {
		return [][]*Tree{common}
	}
	for i := range sets {
		sets[i] = append(sets[i], common...)
	}
	return sets
}

// clash reports whether laying one over the other would hide something that bears on a verdict.
// Device packages may each carry a copy of the same side file.
func clash(a, b *node) bool {
	if a.kind != vfs.Dir || b.kind != vfs.Dir {
		if a.facts == nil && b.facts == nil {
			return a.kind != b.kind && a.kind != vfs.Symlink && b.kind != vfs.Symlink
		}
		return !reflect.DeepEqual(a.facts, b.facts) || a.facts.Host != nil
	}
	if len(a.children) > len(b.children) {
		a, b = b, a
	}
	for base, child := range a.children {
		if other := b.children[base]; other != nil && clash(child, other) {
			return true
		}
	}
	return false
}

// Install returns the tree that installing one set of [Together] would give.
func Install(set []*Tree) (*Tree, error) {
	first := set[0]
	if len(set) == 1 && first.Kind != Wheel {
		return first, nil
	}
	merged := &Tree{Kind: first.Kind, root: newDir(), label: first.label, budget: first.budget}
	for _, p := range set {
		grafts := []graft{{"/", p.root, p.top()}}
		if p.Kind == Wheel {
			grafts = wheelGrafts(p, merged)
		}
		for _, g := range grafts {
			if err := merged.overlay(g, false); err != nil {
				return nil, err
			}
		}
		for _, start := range p.Starts {
			merged.Starts = append(merged.Starts, installedAt(p, start, grafts))
		}
	}
	return merged.startingAt(merged.Starts...), nil
}

// installedAt returns the name that a member of a package has once its grafts are laid.
func installedAt(p *Tree, name string, grafts []graft) string {
	if name == "/" {
		return name
	}
	shown := joinShown(p.top(), name[1:]) + "/"
	for _, g := range slices.Backward(grafts[1:]) {
		if rest, ok := strings.CutPrefix(shown, g.shown+"/"); ok {
			return path.Join(g.name, rest)
		}
	}
	return path.Join(grafts[0].name, name)
}
