package oci

import (
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/parallel"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// maxLayerWorkers bounds the layers that are read at once. Each keeps up to three cores busy.
const maxLayerWorkers = 4

// Store holds the parts of images by digest, as a registry or an OCI layout does.
type Store struct {
	// Manifest opens an index or a manifest. The digest "" stands for the one to start from.
	Manifest func(digest string) (io.ReadCloser, error)
	// Blob opens a configuration or a layer.
	Blob func(digest string) (io.ReadCloser, error)
}

// LayoutStore returns the store of the OCI layout in a directory of this machine. No link leads out of it.
func LayoutStore(dir string) Store {
	open := func(digest string) (io.ReadCloser, error) { return vfs.OpenWithin(dir, blobPath(digest)) }
	return Store{Manifest: open, Blob: open}
}

// LayerReader reads the blob of a layer that should have this digest. It is called from several goroutines.
type LayerReader func(ctx context.Context, blob io.Reader, digest string) (*Layer, error)

// ReadStore returns the images of a store.
func ReadStore(ctx context.Context, store Store, b *budget.Budget, readLayer LayerReader) ([]*memfs.FS, error) {
	return assembler{parts: storeParts{store: store, budget: b, readLayer: readLayer}, budget: b}.images(ctx)
}

// storeParts reads parts on demand.
type storeParts struct {
	store     Store
	budget    *budget.Budget
	readLayer LayerReader
}

func (s storeParts) manifest(digest string) ([]byte, error) {
	return s.document(s.store.Manifest, digest)
}

func (s storeParts) config(digest string) ([]byte, error) { return s.document(s.store.Blob, digest) }

func (s storeParts) document(open func(string) (io.ReadCloser, error), digest string) ([]byte, error) {
	body, err := open(digest)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return s.budget.Limits.ReadDocument(body)
}

func (s storeParts) layers(ctx context.Context, wanted []descriptor) ([]memfs.Layer, error) {
	for _, d := range wanted {
		s.budget.ExpectInput(max(d.Size, 0))
	}
	layers := make([]memfs.Layer, len(wanted))
	err := parallel.Run(ctx, min(parallel.Workers(), maxLayerWorkers), func(start parallel.StartFunc) error {
		for i, d := range wanted {
			err := start(func(ctx context.Context) (err error) {
				layers[i], err = s.layer(ctx, d)
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return layers, err
}

func (s storeParts) layer(ctx context.Context, d descriptor) (memfs.Layer, error) {
	blob, err := s.store.Blob(d.Digest)
	if err != nil {
		return nil, layerError(d.Digest, err)
	}
	defer blob.Close()
	layer, err := s.readLayer(ctx, s.budget.Meter(ctx, streamio.Exactly(blob, d.Size)), d.Digest)
	if err != nil {
		return nil, layerError(d.Digest, err)
	}
	if layer.Digest() != d.Digest {
		return nil, layerMismatchError(d.Digest)
	}
	return layer, nil
}
