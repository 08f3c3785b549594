package archive

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
)

// ResolveMember is the reverse of [Tree.Display]. Given the trees of one file and what follows its
// label in a shown path, such as "!lib/liba.so" or ":tag!in.zip", it returns the trees to scan.
func ResolveMember(trees []*Tree, rest string) ([]*Tree, error) {
	if rest == "" {
		return trees, nil
	}
	tags := make([]string, len(trees))
	for i, t := range trees {
		tags[i] = t.tag
		after, tagged := strings.CutPrefix(rest, ":"+t.tag)
		if (tagged || len(trees) == 1) && (after == "" || after[0] == '!') {
			return t.inside(strings.TrimPrefix(after, "!"))
		}
	}
	if len(trees) == 0 || tags[0] == "" {
		return nil, errors.New("a path inside an archive follows a \"!\"")
	}
	return nil, fmt.Errorf("name one of its images, as FILE:TAG; it has %s", english.List(tags, 5))
}

func (t *Tree) inside(shown string) ([]*Tree, error) {
	for end := range len(shown) + 1 {
		if end < len(shown) && shown[end] != '!' && shown[end] != ':' {
			continue
		}
		name, err := t.resolve(memberName(shown[:end]))
		if err != nil {
			return nil, err
		}
		if t.find(name).child(LayoutMarker) != nil {
			name = path.Join(name, LayoutMarker)
		}
		if t.find(name).kept().isContainer() {
			nested, err := t.Nested(name)
			if err == nil {
				return ResolveMember(nested, shown[end:])
			}
			return nil, err
		}
	}
	if shown == "" {
		return []*Tree{t}, nil
	}
	return []*Tree{t.startingAt(memberName(shown))}, nil
}

func (t *Tree) startingAt(names ...string) *Tree {
	clone := *t
	clone.Starts = slices.Compact(slices.Sorted(slices.Values(names)))
	return &clone
}

// Same reports whether two trees are views of one container.
func (t *Tree) Same(other *Tree) bool { return t.root == other.root }
