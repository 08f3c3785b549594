package archive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// Laying one tree over another changes neither: images share layers, and installs share
// packages. Folders are copied where both have members, and all else is shared.

// graft is a folder to lay over the one of that name.
type graft struct {
	name string
	dir  *node
	// shown is the path to display for it, or "" if it keeps that of its place.
	shown string
}

// overlay lays a folder over the tree. A folder that meets a link goes where the link
// points, unless replaceLinks is set and it has an entry of its own.
func (t *Tree) overlay(first graft, replaceLinks bool) error {
	for queue := []graft{first}; len(queue) > 0; queue = queue[1:] {
		g := queue[0]
		name, err := t.resolve(g.name)
		if err != nil {
			return err
		}
		g.name = name
		t.replace(name, func(old *node) *node { return merge(old, g, replaceLinks, &queue) })
	}
	return nil
}

func merge(lower *node, upper graft, replaceLinks bool, later *[]graft) *node {
	switch {
	case lower != nil && lower.kind == vfs.Symlink && upper.dir.kind == vfs.Dir && (upper.dir.implied || !replaceLinks):
		*later = append(*later, upper)
		return lower
	case lower == nil || lower.kind != vfs.Dir || upper.dir.kind != vfs.Dir:
		return upper.dir.showing(upper.shown)
	}
	merged := lower.copyDir()
	for _, base := range slices.Sorted(maps.Keys(upper.dir.children)) {
		child := graft{name: path.Join(upper.name, base), dir: upper.dir.children[base]}
		if upper.shown != "" {
			child.shown = joinShown(upper.shown, base)
		}
		merged.children[base] = merge(lower.children[base], child, replaceLinks, later)
	}
	return merged
}

// replace changes the node at a name that holds no link. A result of nil removes it.
func (t *Tree) replace(name string, change func(old *node) *node) {
	t.root = replaced(t.root, strings.Trim(name, "/"), change)
}

func replaced(n *node, rest string, change func(old *node) *node) *node {
	if rest == "" {
		return change(n)
	}
	base, rest, _ := strings.Cut(rest, "/")
	dir := newDir()
	if n != nil && n.kind == vfs.Dir {
		dir = n.copyDir()
	}
	if child := replaced(dir.children[base], rest, change); child != nil {
		dir.children[base] = child
	} else {
		delete(dir.children, base)
	}
	return dir
}

func (n *node) copyDir() *node {
	return &node{kind: vfs.Dir, details: &details{children: maps.Clone(n.children), shown: n.shown}}
}

// showing returns the same member, displayed under another path.
func (n *node) showing(shown string) *node {
	if shown == "" {
		return n
	}
	clone, more := *n, details{}
	if n.details != nil {
		more = *n.details
	}
	more.shown, clone.details = shown, &more
	return &clone
}
