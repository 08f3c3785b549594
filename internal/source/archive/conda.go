package archive

import (
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// isConda knows the first format, a tarball of the files with an info folder.
func isConda(t vfs.FS, dir string) bool {
	return vfs.Has(t, dir, "info/index.json") && (vfs.Has(t, dir, "info/files") || vfs.Has(t, dir, "info/paths.json"))
}

// isCondaV2 knows the second, a zip of two tarballs: the files, and the info folder.
func isCondaV2(t *Tree) bool { return t.find("/metadata.json") != nil && condaTarball(t) != "" }

func condaTarball(t *Tree) string {
	found := ""
	for base := range t.root.children {
		if strings.HasPrefix(base, "pkg-") && strings.HasSuffix(base, ".tar.zst") {
			if found != "" {
				return ""
			}
			found = path.Join("/", base)
		}
	}
	return found
}

func condaPayload(t *Tree) (*Tree, error) {
	for _, n := range t.root.children {
		if n.corrupt {
			return nil, n.facts.Err
		}
	}
	trees, err := t.Nested(condaTarball(t))
	if err != nil {
		return nil, err
	}
	trees[0].Kind = Conda
	return trees[0], nil
}
