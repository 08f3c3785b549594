package memfs

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Subtree is a node to lay over the one at Name.
type Subtree struct {
	Name string
	Node *Node
	// Display is the path to show for it, or "" if it takes that of its new parent.
	Display string
}

// LinkPolicy says what happens to a directory that is laid over a symbolic link.
type LinkPolicy uint8

const (
	// FollowLinks puts its members where the link points, as a package manager does.
	FollowLinks LinkPolicy = iota
	// ReplaceLinks replaces the link, as an image's layer does, unless the directory is only implied.
	ReplaceLinks
)

// Overlay lays a subtree over the file system. Directories that both have are copied and merged;
// for all else the subtree's node wins, and is shared.
func (f *FS) Overlay(top Subtree, links LinkPolicy) error {
	m := merger{links: links, queue: []Subtree{top}}
	for len(m.queue) > 0 {
		upper := m.queue[0]
		m.queue = m.queue[1:]
		name, err := f.Resolve(upper.Name)
		if err != nil {
			return err
		}
		upper.Name = name
		f.Replace(name, func(lower *Node) *Node { return m.merge(lower, upper) })
	}
	return nil
}

type merger struct {
	links LinkPolicy
	// queue holds the directories that met a link. They are laid once the link can be resolved.
	queue []Subtree
}

func (m *merger) merge(lower *Node, upper Subtree) *Node {
	followsLinks := m.links == FollowLinks || upper.Node.implied
	if lower.IsSymlink() && upper.Node.IsDir() && followsLinks {
		m.queue = append(m.queue, upper)
		return lower
	}
	if !lower.IsDir() || !upper.Node.IsDir() {
		return upper.Node.ShownAs(upper.Display)
	}
	merged := lower.CopyDir()
	for _, base := range slices.Sorted(maps.Keys(upper.Node.Children())) {
		child := Subtree{Name: path.Join(upper.Name, base), Node: upper.Node.Child(base)}
		if upper.Display != "" {
			child.Display = JoinDisplay(upper.Display, base)
		}
		merged.Children()[base] = m.merge(lower.Child(base), child)
	}
	return merged
}

// Replace puts the result of change at a name that holds no link, and copies the directories above it.
// change gets nil if there is no node there yet, and must not return nil.
func (f *FS) Replace(name string, change func(old *Node) *Node) {
	f.root = replace(f.root, strings.Trim(name, "/"), change)
}

func replace(n *Node, rest string, change func(old *Node) *Node) *Node {
	if rest == "" {
		return change(n)
	}
	dir := NewDir()
	if n.IsDir() {
		dir = n.CopyDir()
	}
	base, rest, _ := strings.Cut(rest, "/")
	dir.Children()[base] = replace(dir.Child(base), rest, change)
	return dir
}
