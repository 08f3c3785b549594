package archive

import (
	"errors"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// maxLinks is Linux's bound on the links in one path.
const maxLinks = 40

// memberName makes a name from an archive absolute. No ".." leads above the root.
func memberName(raw string) string { return path.Clean("/" + raw) }

// resolve follows the links in a name, as far as it exists, without leaving the tree.
func (t *Tree) resolve(name string) (string, error) {
	done, n := "/", t.root
	for links, rest := 0, name; rest != ""; {
		var base string
		base, rest, _ = strings.Cut(rest, "/")
		switch next := n.child(base); {
		case base == "" || base == ".":
		case base == "..":
			done = path.Dir(done)
			n = t.find(done)
		case next != nil && next.kind == vfs.Symlink:
			if links++; links > maxLinks {
				return "", damaged("the links in %s form a loop", name)
			}
			if rest = next.link + "/" + rest; path.IsAbs(rest) {
				done, n = "/", t.root
			}
		default:
			done, n = path.Join(done, base), next
			if err := t.budget.checkName(len(done)); err != nil {
				return "", err
			}
		}
	}
	return done, nil
}

// folder returns the folder of that name, and makes what is missing of it.
func (t *Tree) folder(name string) (*node, error) {
	if n := t.find(name); n != nil && n.kind == vfs.Dir {
		return n, nil
	}
	resolved, err := t.resolve(name)
	if err != nil {
		return nil, err
	}
	n := t.root
	for base := range strings.FieldsFuncSeq(resolved, func(r rune) bool { return r == '/' }) {
		next := n.child(base)
		if next == nil {
			if err := t.budget.count(len(base)); err != nil {
				return nil, err
			}
			next = newDir()
			next.implied = true
			n.children[strings.Clone(base)] = next
		} else if next.kind != vfs.Dir {
			return nil, damaged("%s is used as both a file and a folder", strings.TrimPrefix(name, "/"))
		}
		n = next
	}
	return n, nil
}

// add puts a member in its place. As when unpacking, the last of one name wins.
func (t *Tree) add(name string, n *node) error {
	if err := t.budget.checkName(len(name)); err != nil {
		return err
	}
	dir, base := path.Split(name)
	if err := t.budget.count(len(base)); err != nil || base == "" {
		return err
	}
	parent, err := t.folder(dir)
	if err != nil {
		return err
	}
	switch old := parent.children[base]; {
	case old == nil || old.kind != vfs.Dir || len(old.children) == 0 && n.kind != vfs.Dir:
		parent.children[strings.Clone(base)] = n // the clone lets go of the full name
	case n.kind == vfs.Dir:
		old.implied = false
	default:
		return damaged("%s is used as both a file and a folder", name[1:])
	}
	return nil
}

func (t *Tree) addFile(name string, size int64) (*node, error) {
	if err := t.budget.declare(size); err != nil {
		return nil, err
	}
	file := &node{size: size}
	return file, t.add(name, file)
}

func (t *Tree) addSymlink(name, link string) error {
	if err := t.budget.checkName(len(link)); err != nil {
		return err
	}
	if err := t.budget.keep(len(link)); err != nil {
		return err
	}
	return t.add(name, &node{kind: vfs.Symlink, details: &details{link: strings.Clone(link)}})
}

// linkTarget returns what a hard link of that name stands for, or nil if the tree lacks it.
func (t *Tree) linkTarget(name, target string) *node {
	dir, err := t.resolve(path.Dir(target))
	if err != nil {
		return nil
	}
	n := t.find(dir).child(path.Base(target))
	if n == nil || n.kind == vfs.Dir {
		return nil
	}
	return n.linked(name, target)
}

// linked returns the member that was read as first, for another of its names.
func (n *node) linked(name, first string) *node {
	if n.kind == vfs.Regular && n.facts == nil && n.size > 0 && filescan.IsRelevant(name, nil) && !filescan.IsRelevant(first, nil) {
		// Some files matter by name, and under its first name this one went by unread.
		return &node{size: n.size, facts: &filescan.File{Err: errors.New("a hard link to " + first[1:] + ", which was not read")}}
	}
	return n
}
