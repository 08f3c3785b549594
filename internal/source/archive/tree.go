package archive

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// Kind says how a container's files get installed.
type Kind uint8

// The kinds.
const (
	Plain  Kind = iota // an archive, unpacked wherever the user likes
	Wheel              // goes into a Python environment
	Conda              // goes into a conda environment
	System             // a deb or rpm, which goes into the root
	Image              // is a root of its own
)

// KindOf tells a wheel and a conda package by their files, packed or not. Any other folder is Plain.
func KindOf(t vfs.FS, dir string) Kind {
	switch {
	case isConda(t, dir):
		return Conda
	case isWheel(t, dir):
		return Wheel
	}
	return Plain
}

// Tree is the members of a container. It does not change once it has been read.
type Tree struct {
	Kind Kind
	// Starts are the names at which a scan begins.
	Starts []string
	// Env is an image's environment, in the form of os.Environ.
	Env []string
	// doubts holds what the container as a whole leaves open.
	doubts []string

	root   *node
	label  string
	tag    string
	budget *budget
}

// node is one member. Hard links share one. There may be millions, so the rare fields are set apart.
type node struct {
	*details
	facts *filescan.File
	size  int64
	kind  vfs.Type
	// implied is set for a folder that has members, but no entry of its own.
	implied bool
	// corrupt is set if the member's bytes are not those that were packed. The cause is in facts.
	corrupt bool
}

type details struct {
	children map[string]*node
	link     string
	// shown is the path to display, where it does not follow from the parent's.
	shown string
	inner *inner
}

func (r reader) newTree() *Tree {
	return &Tree{Starts: []string{"/"}, root: newDir(), budget: r.budget}
}

func newDir() *node {
	return &node{kind: vfs.Dir, details: &details{children: map[string]*node{}}}
}

func (n *node) child(name string) *node {
	if n == nil || n.details == nil {
		return nil
	}
	return n.children[name]
}

func (n *node) kept() *inner {
	if n == nil || n.details == nil {
		return nil
	}
	return n.inner
}

func (n *node) entry(name string) vfs.Entry {
	entry := vfs.Entry{Name: name, Type: n.kind, Size: n.size}
	if n.kind == vfs.Symlink {
		entry.Link = n.link
	}
	return entry
}

func (n *node) spoil(cause error) {
	n.facts, n.details, n.corrupt = &filescan.File{Err: plain(cause)}, nil, true
}

// walk visits all that is under n, in no order.
func (n *node) walk(name string, visit func(dir, base string, n *node)) {
	for base, child := range n.children {
		visit(name, base, child)
		if child.kind == vfs.Dir {
			child.walk(path.Join(name, base), visit)
		}
	}
}

// find follows no link.
func (t *Tree) find(name string) *node {
	n := t.root
	for base := range strings.SplitSeq(name, "/") {
		if base != "" {
			n = n.child(base)
		}
	}
	return n
}

// Lstat implements [vfs.FS].
func (t *Tree) Lstat(name string) (vfs.Entry, error) {
	n := t.find(name)
	if n == nil {
		return vfs.Entry{}, fs.ErrNotExist
	}
	return n.entry(path.Base(name)), nil
}

// ReadDir implements [vfs.FS].
func (t *Tree) ReadDir(name string) ([]vfs.Entry, error) {
	n := t.find(name)
	if n == nil {
		return nil, fs.ErrNotExist
	} else if n.kind != vfs.Dir {
		return nil, errors.New("not a folder")
	}
	entries := make([]vfs.Entry, 0, len(n.children))
	for _, base := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, n.children[base].entry(base))
	}
	return entries, nil
}

// Content implements [vfs.FS].
func (t *Tree) Content(name string) *filescan.File {
	switch n := t.find(name); {
	case n == nil:
		return &filescan.File{Err: fs.ErrNotExist}
	case n.facts == nil:
		return &filescan.File{Container: n.kept().isContainer()}
	default:
		return n.facts
	}
}

// Display implements [vfs.FS].
func (t *Tree) Display(name string) string {
	shown, rest := t.label+"!", name
	for n, after := t.root, name; n != nil; {
		if n.details != nil && n.shown != "" {
			shown, rest = n.shown, after
		}
		var base string
		base, after, _ = strings.Cut(strings.TrimPrefix(after, "/"), "/")
		n = n.child(base)
	}
	return strings.TrimSuffix(joinShown(shown, strings.TrimPrefix(rest, "/")), "!")
}

// top is what the path of a member starts with when it is shown.
func (t *Tree) top() string { return cmp.Or(t.root.shown, t.label+"!") }

func joinShown(dir, rest string) string {
	if rest == "" || strings.HasSuffix(dir, "!") {
		return dir + rest
	}
	return dir + "/" + rest
}

// Nested returns the contents of a member that is a container, or a layout's marker.
func (t *Tree) Nested(name string) ([]*Tree, error) {
	n := t.find(name)
	found := n.kept()
	switch {
	case n != nil && n.corrupt:
		return nil, nil // it is among the problems
	case !found.isContainer():
		return nil, ErrNotContainer
	case found.open != nil:
		return found.open()
	case path.Base(name) == LayoutMarker:
		name = path.Dir(name)
	}
	return labelled(t.Display(name), found.trees), plain(found.err)
}

// Problems lists the members that failed their checksum, whether or not they seem to
// matter, and whatever else keeps the tree from being the whole truth.
func (t *Tree) Problems() []inventory.Problem {
	var problems []inventory.Problem
	for _, doubt := range t.doubts {
		problems = append(problems, inventory.Problem{Path: t.label, Message: doubt})
	}
	t.root.walk("/", func(dir, base string, n *node) {
		if n.corrupt {
			problems = append(problems, inventory.Problem{Path: t.Display(path.Join(dir, base)), Message: n.facts.Err.Error()})
		}
	})
	slices.SortStableFunc(problems, func(a, b inventory.Problem) int { return strings.Compare(a.Path, b.Path) })
	return problems
}
