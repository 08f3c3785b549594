// Package oci puts container images together from their manifests and layers.
//
// [ReadStore] fetches the parts of an image as it needs them, from a registry or a layout on disk.
// [ReadArchive] takes them from an archive that has already been read, in which they came in any order.
// Either way, no part is trusted before it has matched its digest, the layers are applied in order
// with their whiteouts, and the result is one [memfs.FS] for each tagged image.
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
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// parts gives the parts of images by digest. Documents are checked by the caller, and layers by the implementation.
type parts interface {
	// manifest returns an index or a manifest. The digest "" stands for the one to start from.
	manifest(digest string) ([]byte, error)
	config(digest string) ([]byte, error)
	layers(ctx context.Context, wanted []descriptor) ([]memfs.Layer, error)
}

// assembler follows an index down to the layers of its images.
type assembler struct {
	parts  parts
	budget *budget.Budget
}

// images reads every tagged image, each for one platform.
func (a assembler) images(ctx context.Context) ([]*memfs.FS, error) {
	top, err := decodeDocument[manifest](a.budget, "index", "", a.parts.manifest)
	if err != nil {
		return nil, err
	}
	if !top.isIndex() {
		image, err := a.image(ctx, top)
		if err != nil {
			return nil, err
		}
		return []*memfs.FS{image}, nil
	}
	var images []*memfs.FS
	seen := map[string]bool{}
	for _, builds := range groupByImage(top.Manifests) {
		m, digest, err := a.findManifest(builds)
		if err != nil {
			return nil, err
		}
		if seen[digest] { // another tag of the same image
			continue
		}
		seen[digest] = true
		image, err := a.image(ctx, m)
		if err != nil {
			return nil, err
		}
		image.Tag = cmp.Or(builds[0].tag(), shortDigest(digest))
		images = append(images, image)
	}
	if len(images) == 0 {
		return nil, errors.New("its index lists no image")
	}
	return images, nil
}

// findManifest follows nested indexes from an image's builds to the manifest of one.
func (a assembler) findManifest(builds []descriptor) (m manifest, digest string, err error) {
	for range budget.MaxDepth {
		build, err := selectPlatform(builds)
		if err != nil {
			return manifest{}, "", err
		}
		digest := cmp.Or(build.Digest, "missing") // "" would stand for the top index
		m, err := decodeDocument[manifest](a.budget, "manifest", digest, a.parts.manifest)
		if err != nil || !m.isIndex() {
			return m, digest, err
		}
		builds = slices.Concat(groupByImage(m.Manifests)...)
	}
	err = container.Fatalf("refused: the image's indexes are nested more than %d deep", budget.MaxDepth)
	return manifest{}, "", err
}

// selectPlatform returns the build for linux/amd64, the platform of ROCm, or else the only one.
func selectPlatform(builds []descriptor) (descriptor, error) {
	var others []*platform
	for _, build := range builds {
		if build.Platform == nil || *build.Platform == (platform{OS: "linux", Architecture: "amd64"}) {
			return build, nil
		}
		others = append(others, build.Platform)
	}
	if len(builds) == 1 {
		return builds[0], nil
	}
	const maxListed = 5
	listed := cmp.Or(english.List(others, maxListed), "none")
	return descriptor{}, fmt.Errorf("the image has no linux/amd64 build; it has %s", listed)
}

func (a assembler) image(ctx context.Context, m manifest) (*memfs.FS, error) {
	if m.SchemaVersion != 2 || m.Config.Digest == "" {
		return nil, errors.New("its manifest is not that of an OCI or Docker image of schema 2")
	}
	for _, d := range m.Layers {
		if err := checkLayerDescriptor(d); err != nil {
			return nil, err
		}
	}
	config, err := decodeDocument[imageConfig](a.budget, "configuration", m.Config.Digest, a.parts.config)
	if err != nil {
		return nil, err
	}
	layers, err := a.parts.layers(ctx, m.Layers)
	if err != nil {
		return nil, err
	}
	return applyLayers(ctx, a.budget, layers, config)
}

func checkLayerDescriptor(d descriptor) error {
	if !isDigest(d.Digest) {
		return container.Corruptf("the digest of a layer is not valid")
	}
	isTar := d.MediaType == "" || strings.Contains(d.MediaType, "tar")
	if !isTar || strings.HasSuffix(d.MediaType, "+encrypted") {
		return fmt.Errorf("layer %s is of type %s, which is not supported", shortDigest(d.Digest), d.MediaType)
	}
	return nil
}

func applyLayers(ctx context.Context, b *budget.Budget, layers []memfs.Layer, config imageConfig) (*memfs.FS, error) {
	image := memfs.New(b)
	image.Kind = memfs.Image
	image.Env = config.Config.Env
	for _, layer := range layers {
		// A manifest may list one layer any number of times, so each counts as a member.
		if err := cmp.Or(ctx.Err(), b.CountMember(0)); err != nil {
			return nil, err
		}
		if err := layer.Apply(image); err != nil {
			return nil, err
		}
	}
	return image, nil
}

// layerError says which layer could not be read.
func layerError(digest string, err error) error {
	if container.IsFatal(err) {
		return err
	}
	return fmt.Errorf("layer %s: %w", shortDigest(digest), container.WrapEOF(err))
}

// layerMismatchError is for a layer that is not the one that the image was made with.
func layerMismatchError(digest string) error {
	return container.Corruptf("layer %s does not match its digest", shortDigest(digest))
}
