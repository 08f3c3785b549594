// Package oci puts container images together from their manifests and layers.
//
// [ReadStore] fetches the parts of images from a registry. A [Dir] has them as files: on the disk, or in an
// archive that has already been read, in which they came in any order. Either way, no part is trusted before
// it has matched its digest, and the layers are applied in order with their whiteouts.
//
// The result is one [memfs.FS] for each image. An image that cannot be read does not hide the others:
// it gives an empty one, with the cause as its caveat.
//
// go-containerregistry checks the form of digests here, and logs in to registries in package remote.
// Its readers of images (layout, tarball and remote) are not used: in v0.22.1 each of them imports
// package net, which the library must not link, and tarball has to open its file anew for every part,
// which a pipe does not allow.
package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

const (
	// maxLayerWorkers bounds the layers that are read at once. Each keeps up to three cores busy.
	maxLayerWorkers = 4
	// maxListed bounds the items of a list in an error.
	maxListed = 5
)

// ErrOnlyArtifacts is returned where all that is listed is artifacts, such as signatures.
var ErrOnlyArtifacts = errors.New("it holds no image, only artifacts")

// LayerReader reads the blob of a layer. digest is "" if none is known beforehand.
// It is called from several goroutines.
type LayerReader func(ctx context.Context, blob io.Reader, digest string) (*Layer, error)

// part refers to an index, a manifest, a configuration or a layer.
type part struct {
	// digest is "" if nothing states one.
	digest string
	// name is its file in a directory, or "" in a registry.
	name string
	// size is -1 if nothing states it.
	size int64
	// diffID is the digest of a layer's tar file, where that is what identifies the layer.
	diffID string

	isManifest bool
	// isForeign is set for a layer that tools do not copy with its image.
	isForeign bool
}

// parts gives the parts of images. The caller compares them with their digests.
type parts interface {
	document(p part) ([]byte, error)
	// expect announces layers that are about to be asked for.
	expect(b *budget.Budget, layers []part)
	layer(ctx context.Context, p part, b *budget.Budget, read LayerReader) (memfs.Layer, error)
	// hasFile reports whether there is a file of that name. A registry has none.
	hasFile(name string) bool
}

// image is an image that has been found, and whose layers have not been read.
type image struct {
	// tag is "" for an image without a name.
	tag string
	// aliases are its other names.
	aliases []string
	// digest is that of its manifest, or else of its configuration.
	digest string
	config part
	layers []part
	// err says why it cannot be read.
	err error
}

// assembler collects the images of one registry or directory, and then reads them.
type assembler struct {
	parts     parts
	budget    *budget.Budget
	readLayer LayerReader

	images []*image
	// passedOver holds the keys of the manifests that are artifacts, or builds for other platforms.
	passedOver    map[string]bool
	artifactTypes []string
	// otherPlatforms holds the platforms of those builds, by the digests of their manifests.
	otherPlatforms map[string]platform
	// layers holds those that have been read, as images share them.
	layers map[part]memfs.Layer
}

func newAssembler(p parts, b *budget.Budget, readLayer LayerReader) *assembler {
	return &assembler{
		parts: p, budget: b, readLayer: readLayer,
		passedOver: map[string]bool{}, otherPlatforms: map[string]platform{}, layers: map[part]memfs.Layer{},
	}
}

// readAll reads the images that were collected. The failure of the only one is an error.
func (a *assembler) readAll(ctx context.Context) ([]*memfs.FS, error) {
	if len(a.images) == 0 {
		return nil, a.noImageError()
	}
	tags := distinctTags(a.images)
	aliases := distinctAliases(a.images, tags)
	list := make([]*memfs.FS, len(a.images))
	for i, found := range a.images {
		fsys, err := a.read(ctx, found)
		if err != nil && (len(list) == 1 || container.IsFatal(err)) {
			return nil, err
		}
		if err != nil {
			fsys = memfs.New(a.budget)
			fsys.Kind, fsys.Caveats = memfs.Image, []string{container.WrapEOF(err).Error()}
		}
		fsys.Tag, fsys.Aliases = tags[i], aliases[i]
		list[i] = fsys
	}
	return list, nil
}

func (a *assembler) noImageError() error {
	if len(a.artifactTypes) == 0 {
		return errors.New("it lists no image")
	}
	types := slices.Compact(slices.Sorted(slices.Values(a.artifactTypes)))
	return fmt.Errorf("%w: %s", ErrOnlyArtifacts, english.List(types, maxListed))
}

func (a *assembler) read(ctx context.Context, found *image) (*memfs.FS, error) {
	if found.err != nil {
		return nil, found.err
	}
	config, err := decodeDocument[imageConfig](a, "configuration", found.config)
	if err != nil {
		return nil, err
	}
	layers, err := a.readLayers(ctx, found.layers)
	if err != nil {
		return nil, err
	}
	fsys := memfs.New(a.budget)
	fsys.Kind, fsys.Env = memfs.Image, config.Config.Env
	for _, layer := range layers {
		// A manifest may list one layer any number of times, so each counts as a member.
		if err := cmp.Or(ctx.Err(), a.budget.CountMember(0)); err != nil {
			return nil, err
		}
		if err := layer.Apply(fsys); err != nil {
			return nil, err
		}
	}
	return fsys, nil
}

func (a *assembler) readLayers(ctx context.Context, wanted []part) ([]memfs.Layer, error) {
	var unread []part
	for _, p := range wanted {
		if _, isListed := a.layers[p]; !isListed {
			a.layers[p] = nil
			unread = append(unread, p)
		}
	}
	a.parts.expect(a.budget, unread)
	// With the largest first, no core is left with one of those at the end.
	slices.SortStableFunc(unread, func(p, q part) int { return cmp.Compare(q.size, p.size) })
	read := make([]memfs.Layer, len(unread))
	err := parallel.Run(ctx, min(parallel.Workers(), maxLayerWorkers), func(start parallel.StartFunc) error {
		for i, p := range unread {
			err := start(func(ctx context.Context) (err error) {
				read[i], err = a.verifiedLayer(ctx, p)
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	for i, p := range unread {
		a.layers[p] = read[i]
		if read[i] == nil {
			delete(a.layers, p)
		}
	}
	layers := make([]memfs.Layer, len(wanted))
	for i, p := range wanted {
		layers[i] = a.layers[p]
	}
	return layers, err
}

func (a *assembler) verifiedLayer(ctx context.Context, p part) (memfs.Layer, error) {
	name := "layer " + shortDigest(cmp.Or(p.diffID, p.digest))
	layer, err := a.parts.layer(ctx, p, a.budget, a.readLayer)
	switch {
	case container.IsFatal(err):
		return nil, err
	case err != nil && p.isForeign && !a.parts.hasFile(p.name):
		return nil, fmt.Errorf("%s is a foreign layer, which is kept at another address and is not fetched", name)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, container.WrapEOF(err))
	}
	matchesDiffID := p.diffID != "" && (layer.Digest() == p.diffID || layer.DiffID() == p.diffID)
	if layer.Digest() != p.digest && !matchesDiffID {
		return nil, container.Corruptf("%s does not match its digest", name)
	}
	return layer, nil
}

// key is the same wherever one image is listed.
func (i *image) key() string {
	digests := make([]string, len(i.layers))
	for n, layer := range i.layers {
		digests[n] = layer.digest
	}
	return i.config.digest + " " + strings.Join(digests, " ")
}
