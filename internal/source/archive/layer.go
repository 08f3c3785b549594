package archive

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// layer is one step in the making of an image: files to add, and changes to those below.
type layer struct {
	files *Tree
	// removed holds the names that whiteouts delete, and emptied the opaque folders.
	removed, emptied []string
	// links are hard links to files of lower layers.
	links []hardLink
	// digest is that of the blob, compressed or not.
	digest string
	// plainDigest is that of the tar inside. It is worked out only where nothing states the other.
	plainDigest string
}

type hardLink struct{ name, target string }

// whiteout records a member that stands for a deletion, and reports whether it is one.
func (l *layer) whiteout(name string) bool {
	dir, base := path.Split(name)
	victim, ok := strings.CutPrefix(base, ".wh.")
	switch {
	case !ok:
	case victim == ".wh..opq":
		l.emptied = append(l.emptied, path.Clean(dir))
	case victim != "" && victim != "." && victim != "..":
		l.removed = append(l.removed, dir+victim)
	}
	return ok
}

// digester works out a digest by the same algorithm as another.
type digester struct {
	hash.Hash
	prefix string
}

func digesterLike(digest string) digester {
	if strings.HasPrefix(digest, "sha512:") {
		return digester{sha512.New(), "sha512:"}
	}
	return digester{sha256.New(), "sha256:"}
}

func (d digester) digest() string { return d.prefix + hex.EncodeToString(d.Sum(nil)) }

// layer reads a blob. stated is its digest, if one is known beforehand.
func (r reader) layer(blob io.Reader, stated string) (*layer, error) {
	l := &layer{files: r.newTree()}
	sum, plainSum := digesterLike(stated), digesterLike("")
	in, err := inputStream("", io.TeeReader(blob, sum), -1)
	if err != nil {
		return nil, err
	}
	sumBoth := stated == "" && isCompressed(in.head)
	ahead := readAhead(in.stream)
	defer ahead.Close()
	err = r.decompressed(ahead, func(r reader, contents io.Reader) error {
		if sumBoth {
			contents = io.TeeReader(contents, plainSum)
		}
		// Some tools leave out the closing blocks. The digest tells whether a layer is whole.
		if err := r.tarMembers(l.files, &tarSource{Reader: contents}, l); err != nil {
			return err
		}
		return drain(contents)
	})
	if err == nil {
		err = drain(ahead)
	}
	if err != nil {
		return nil, err
	}
	if l.digest = sum.digest(); sumBoth {
		l.plainDigest = plainSum.digest()
	}
	return l, nil
}

// apply lays the layer over those below. Its whiteouts act on them alone.
func (l *layer) apply(image *Tree) error {
	// Whiteouts come by the thousand, so each folder is copied once and then changed in place.
	own := map[*node]bool{}
	change := func(name string, edit func(children map[string]*node)) {
		name, err := image.resolve(name)
		if dir := image.find(name); err == nil && dir != nil && dir.kind == vfs.Dir {
			if !own[dir] {
				dir = dir.copyDir()
				own[dir] = true
				image.replace(name, func(*node) *node { return dir })
			}
			edit(dir.children)
		}
	}
	for _, name := range l.emptied {
		if !l.replacesLink(image, name) {
			change(name, func(children map[string]*node) { clear(children) })
		}
	}
	for _, name := range l.removed {
		if !l.replacesLink(image, path.Dir(name)) {
			change(path.Dir(name), func(children map[string]*node) { delete(children, path.Base(name)) })
		}
	}
	if err := image.overlay(graft{name: "/", dir: l.files.root}, true); err != nil {
		return err
	}
	if len(l.links) == 0 {
		return nil
	}
	links := &Tree{root: newDir(), budget: image.budget}
	for _, link := range l.links {
		n := image.linkTarget(link.name, link.target)
		if n == nil {
			n = brokenLink(link.target)
		}
		if err := links.add(link.name, n); err != nil {
			return err
		}
	}
	return image.overlay(graft{name: "/", dir: links.root}, true)
}

// replacesLink reports whether the layer puts a folder of its own where a link leads to dir.
// Its whiteouts there must not reach the link's target.
func (l *layer) replacesLink(image *Tree, dir string) bool {
	for ; dir != "/"; dir = path.Dir(dir) {
		upper, lower := l.files.find(dir), image.find(dir)
		if upper != nil && upper.kind == vfs.Dir && !upper.implied && lower != nil && lower.kind == vfs.Symlink {
			return true
		}
	}
	return false
}
