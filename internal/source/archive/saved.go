package archive

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/pathutil"
)

// Images at rest: an OCI layout in a folder or an archive, and the files of docker save.

// Layout returns the store of the OCI layout in a folder. No link leads out of it.
func Layout(dir string) Store {
	open := func(digest string) (io.ReadCloser, error) {
		name := filepath.FromSlash(blobPath(digest))
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, pathutil.UnwrapPathError(err)
		}
		defer func() { _ = root.Close() }()
		if info, err := root.Stat(name); err != nil {
			return nil, pathutil.UnwrapPathError(err)
		} else if !info.Mode().IsRegular() {
			return nil, errors.New("not a regular file")
		}
		file, err := root.Open(name)
		if err != nil {
			return nil, pathutil.UnwrapPathError(err)
		}
		return file, nil
	}
	return Store{Manifest: open, Blob: open}
}

func blobPath(digest string) string {
	if digest == "" {
		return "index.json"
	}
	return "blobs/" + strings.Replace(digest, ":", "/", 1)
}

// blobDigest returns the digest that a name in an OCI layout states, or "".
func blobDigest(name string) string {
	dir := path.Dir(name)
	if digest := path.Base(dir) + ":" + path.Base(name); path.Base(path.Dir(dir)) == "blobs" && isDigest(digest) {
		return digest
	}
	return ""
}

// isHashName knows the names that docker, podman, skopeo and crane give an image's parts.
func isHashName(name string) bool {
	base := path.Base(name)
	if base == "layer.tar" {
		base = path.Base(path.Dir(name))
	}
	sum, _, _ := strings.Cut(strings.TrimPrefix(base, "sha256:"), ".")
	return blobDigest(name) != "" || len(sum) == 64 && isHex(sum)
}

func isIndexName(name string) bool {
	return name == "/manifest.json" || path.Base(name) == "index.json"
}

func mayBeImagePart(name string) bool {
	return (isIndexName(name) || isHashName(name)) && !IsData(name)
}

func isLayer(name string, head []byte) bool {
	return (isTar(head) || isEmptyTar(head) || isCompressed(head)) && isHashName(name) && !IsData(name) &&
		(blobDigest(name) != "" || strings.Contains(path.Base(name), ".tar"))
}

func isDocument(name string, in input) bool {
	const largest = 4 << 20 // what registries accept
	start := bytes.TrimLeft(in.head, " \t\r\n")
	isJSON := len(start) > 0 && (start[0] == '{' || start[0] == '[')
	return in.size <= largest && (isJSON && mayBeImagePart(name) || isEnvScript(name))
}

// members is the parts of images that lie in a folder of a tree.
type members struct {
	tree *Tree
	dir  string
}

// part follows links, which docker save writes for a layer that it has written before.
func (m members) part(name string) *inner {
	resolved, err := m.tree.resolve(path.Join(m.dir, memberName(name)))
	n := m.tree.find(resolved)
	switch {
	case err != nil:
		return &inner{err: err}
	case n == nil:
		return &inner{err: errors.New("it is missing from the archive")}
	case n.corrupt:
		return &inner{err: n.facts.Err}
	}
	return cmp.Or(n.kept(), &inner{})
}

func (m members) document(_ reader, name string) ([]byte, error) {
	found := m.part(name)
	return found.document, found.err
}

func (m members) layer(name string) (*layer, error) {
	found := m.part(name)
	if found.layer == nil && found.err == nil {
		return nil, damaged("it is not a tar file")
	}
	return found.layer, found.err
}

func (m members) manifest(r reader, digest string) ([]byte, error) {
	return m.document(r, blobPath(digest))
}

func (m members) config(r reader, digest string) ([]byte, error) { return m.manifest(r, digest) }

func (m members) layers(_ reader, wanted []descriptor) ([]*layer, error) {
	layers := make([]*layer, len(wanted))
	for i, d := range wanted {
		l, err := m.layer(blobPath(d.Digest))
		if err := layerError(short(d.Digest), err == nil && l.digest == d.Digest, err); err != nil {
			return nil, err
		}
		layers[i] = l
	}
	return layers, nil
}

// holdsImages goes by the parts too, so that an image whose index is lost is not taken for a plain archive.
func holdsImages(t *Tree) bool {
	if t.root.child(LayoutMarker) != nil {
		return true
	}
	for _, n := range t.root.children {
		if part := cmp.Or(n.kept(), n.child("layer.tar").kept()); part != nil && part.layer != nil {
			return true
		}
	}
	list := t.find("/manifest.json").kept()
	return list != nil && bytes.Contains(list.document, []byte(`"Layers"`)) && bytes.Contains(list.document, []byte(`"Config"`))
}

func (r reader) imagesIn(t *Tree, dir string) ([]*Tree, error) {
	if t.find(dir).child(LayoutMarker) != nil {
		return r.images(members{t, dir})
	}
	return r.dockerSave(members{t, dir})
}

// findLayouts puts together the images of the OCI layouts that lie deeper in a tree.
func (r reader) findLayouts(t *Tree) error {
	var dirs []string
	t.root.walk("/", func(dir, base string, _ *node) {
		if base == LayoutMarker && !r.flat && !IsData(dir+"/") {
			dirs = append(dirs, dir)
		}
	})
	for _, dir := range dirs {
		var found inner
		if found.trees, found.err = r.imagesIn(t, dir); isFatal(found.err) {
			return found.err
		}
		t.replace(path.Join(dir, LayoutMarker), func(*node) *node { return &node{details: &details{inner: &found}} })
	}
	return nil
}

// savedImage is one element of manifest.json. Its parts are given by path.
type savedImage struct {
	Config           string
	RepoTags, Layers []string
}

func (r reader) dockerSave(from members) ([]*Tree, error) {
	list, err := decodePart[[]savedImage](r, "manifest.json", "", func(r reader, _ string) ([]byte, error) {
		return from.document(r, "manifest.json")
	})
	if err != nil {
		return nil, err
	} else if len(list) == 0 {
		return nil, errors.New("its manifest.json lists no image")
	}
	trees := make([]*Tree, len(list))
	for i, saved := range list {
		if trees[i], err = r.savedImage(from, saved); err != nil {
			return nil, err
		}
		trees[i].tag = append(saved.RepoTags, strconv.Itoa(i+1))[0]
	}
	return trees, nil
}

func (r reader) savedImage(from members, saved savedImage) (*Tree, error) {
	digest := "sha256:" + strings.TrimSuffix(strings.TrimPrefix(path.Base(saved.Config), "sha256:"), ".json")
	config, err := decodePart[imageConfig](r, "configuration", digest, func(r reader, _ string) ([]byte, error) {
		return from.document(r, saved.Config)
	})
	if err != nil {
		return nil, err
	}
	if len(config.RootFS.DiffIDs) != len(saved.Layers) {
		return nil, damaged("the image's manifest and configuration list different layers")
	}
	layers := make([]*layer, len(saved.Layers))
	for i, name := range saved.Layers {
		want := config.RootFS.DiffIDs[i]
		l, err := from.layer(name)
		matches := err == nil && (l.digest == want || l.plainDigest == want || l.digest == blobDigest(memberName(name)))
		if err := layerError(short(want), matches, err); err != nil {
			return nil, err
		}
		layers[i] = l
	}
	return r.stack(layers, config)
}
