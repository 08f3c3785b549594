package oci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// HoldsImages reports whether an archive is an OCI layout, or the output of docker save.
// It goes by the layers too, so that an image whose index is lost is not taken for a plain archive.
func HoldsImages(archive *memfs.FS) bool {
	top := archive.Root()
	if top.Child(LayoutMarker) != nil {
		return true
	}
	for _, n := range top.Children() {
		if part := cmp.Or(n.Payload(), n.Child(savedLayer).Payload()); part != nil && part.Layer != nil {
			return true
		}
	}
	list := top.Child(savedManifest).Payload()
	return list != nil &&
		bytes.Contains(list.Document, []byte(`"Layers"`)) && bytes.Contains(list.Document, []byte(`"Config"`))
}

// ReadArchive returns the images in a directory of an archive. The members that satisfy
// [IsDocument] and [IsLayer] must have their payloads.
func ReadArchive(ctx context.Context, archive *memfs.FS, dir string, b *budget.Budget) ([]*memfs.FS, error) {
	parts := archiveParts{archive: archive, dir: dir}
	if archive.Lookup(dir).Child(LayoutMarker) != nil {
		return assembler{parts: parts, budget: b}.images(ctx)
	}
	return readSaved(ctx, parts, b)
}

// archiveParts is the parts of images that lie in a directory of an archive.
type archiveParts struct {
	archive *memfs.FS
	dir     string
}

// payloadAt follows links, which docker save writes for a layer that it has written before.
func (a archiveParts) payloadAt(name string) (memfs.Payload, error) {
	resolved, err := a.archive.Resolve(path.Join(a.dir, container.CleanName(name)))
	if err != nil {
		return memfs.Payload{}, err
	}
	n := a.archive.Lookup(resolved)
	if n == nil {
		return memfs.Payload{}, errors.New("it is missing from the archive")
	}
	if payload := n.Payload(); payload != nil {
		return *payload, payload.Err
	}
	return memfs.Payload{}, n.Corruption()
}

func (a archiveParts) documentAt(name string) ([]byte, error) {
	payload, err := a.payloadAt(name)
	return payload.Document, err
}

func (a archiveParts) layerAt(name string) (memfs.Layer, error) {
	payload, err := a.payloadAt(name)
	if err == nil && payload.Layer == nil {
		err = container.Corruptf("it is not a tar file")
	}
	return payload.Layer, err
}

func (a archiveParts) manifest(digest string) ([]byte, error) { return a.documentAt(blobPath(digest)) }

func (a archiveParts) config(digest string) ([]byte, error) { return a.documentAt(blobPath(digest)) }

func (a archiveParts) layers(_ context.Context, wanted []descriptor) ([]memfs.Layer, error) {
	layers := make([]memfs.Layer, len(wanted))
	for i, d := range wanted {
		layer, err := a.layerAt(blobPath(d.Digest))
		if err != nil {
			return nil, layerError(d.Digest, err)
		}
		if layer.Digest() != d.Digest {
			return nil, layerMismatchError(d.Digest)
		}
		layers[i] = layer
	}
	return layers, nil
}

// savedImage is one element of the manifest.json that docker save writes. Its parts are given by path.
type savedImage struct {
	Config           string
	RepoTags, Layers []string
}

func readSaved(ctx context.Context, parts archiveParts, b *budget.Budget) ([]*memfs.FS, error) {
	fetch := func(string) ([]byte, error) { return parts.documentAt(savedManifest) }
	list, err := decodeDocument[[]savedImage](b, savedManifest, "", fetch)
	if err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, errors.New("its manifest.json lists no image")
	}
	images := make([]*memfs.FS, len(list))
	for i, saved := range list {
		image, err := saved.read(ctx, parts, b)
		if err != nil {
			return nil, err
		}
		image.Tag = strconv.Itoa(i + 1)
		if len(saved.RepoTags) > 0 {
			image.Tag = saved.RepoTags[0]
		}
		images[i] = image
	}
	return images, nil
}

func (s savedImage) read(ctx context.Context, parts archiveParts, b *budget.Budget) (*memfs.FS, error) {
	sum := strings.TrimSuffix(strings.TrimPrefix(path.Base(s.Config), sha256Prefix), ".json")
	fetch := func(string) ([]byte, error) { return parts.documentAt(s.Config) }
	config, err := decodeDocument[imageConfig](b, "configuration", sha256Prefix+sum, fetch)
	if err != nil {
		return nil, err
	}
	if len(config.RootFS.DiffIDs) != len(s.Layers) {
		return nil, container.Corruptf("the image's manifest and configuration list different layers")
	}
	layers := make([]memfs.Layer, len(s.Layers))
	for i, name := range s.Layers {
		diffID := config.RootFS.DiffIDs[i]
		layer, err := parts.layerAt(name)
		if err != nil {
			return nil, layerError(diffID, err)
		}
		digestInName := BlobDigest(container.CleanName(name))
		if layer.Digest() != diffID && layer.DiffID() != diffID && layer.Digest() != digestInName {
			return nil, layerMismatchError(diffID)
		}
		layers[i] = layer
	}
	return applyLayers(ctx, b, layers, config)
}
