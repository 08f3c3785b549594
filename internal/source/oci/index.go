package oci

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// indexReader follows an index down to its images, and adds them to an assembler.
type indexReader struct {
	*assembler
	fileNames
	// visited holds the digests that have been followed. The value is nil unless one led to a single image.
	visited map[string]*image
}

// addIndex adds the images of the index or manifest that a registry or directory starts from.
func (a *assembler) addIndex(what string, top part, names fileNames) {
	r := indexReader{assembler: a, fileNames: names, visited: map[string]*image{}}
	m, err := decodeDocument[manifest](a, what, top)
	r.add(&image{err: err}, m, 0)
}

// add takes an index or manifest, of which found has the tag, the digest, and any error in reading it.
func (r indexReader) add(found *image, m manifest, depth int) {
	switch {
	case found.err != nil:
	case m.isIndex() && depth > budget.MaxDepth:
		found.err = container.Fatalf("refused: the image's indexes are nested more than %d deep", budget.MaxDepth)
	case m.isIndex() && len(m.Manifests) == 0 && depth > 0:
		found.err = errors.New("its index lists no image")
	case m.isIndex():
		for _, builds := range groupByTag(m.Manifests) {
			r.addBuilds(builds, cmp.Or(builds[0].tag(), found.tag), depth+1)
		}
		return
	case m.isArtifact():
		r.passedOver[r.partsOf(m).key()] = true
		r.addArtifact(found, m.artifactType(), slices.Concat(m.Layers, m.Blobs))
		return
	default:
		described := r.partsOf(m)
		found.config, found.layers, found.err = described.config, described.layers, checkManifest(m)
	}
	r.images = append(r.images, found)
}

// addBuilds takes the entries of an index that have one tag, or none.
func (r indexReader) addBuilds(entries []descriptor, tag string, depth int) {
	selected, others, err := selectPlatform(entries)
	if err != nil {
		r.images = append(r.images, &image{tag: tag, digest: others[0].Digest, err: err})
	}
	before := len(r.images)
	for _, d := range selected {
		r.addEntry(d, tag, depth)
	}
	if err != nil || slices.ContainsFunc(r.images[before:], func(i *image) bool { return !r.isPresent(i) }) {
		return // manifest.json may list the build that was saved instead
	}
	for _, d := range others {
		r.otherPlatforms[d.Digest] = *d.Platform
		if p := r.manifestPart(d); r.parts.hasFile(p.name) {
			m, _ := decodeDocument[manifest](r.assembler, "manifest", p) // damage to it changes no verdict
			r.passedOver[r.partsOf(m).key()] = true
		}
	}
}

func (r indexReader) isPresent(i *image) bool { return i.err == nil && r.parts.hasFile(i.config.name) }

func (r indexReader) addEntry(d descriptor, tag string, depth int) {
	if _, isVisited := r.visited[d.Digest]; !isVisited {
		r.visited[d.Digest] = nil
		before := len(r.images)
		r.follow(d, tag, depth)
		if len(r.images) == before+1 {
			r.visited[d.Digest] = r.images[before]
		}
	}
	if found := r.visited[d.Digest]; found != nil {
		found.addNames(tag, d.refName())
		found.aliases = append(found.aliases, d.Digest)
	}
}

// follow adds what an index's entry leads to.
func (r indexReader) follow(d descriptor, tag string, depth int) {
	found := &image{tag: tag, digest: d.Digest}
	if d.isBlob() {
		r.addArtifact(found, d.MediaType, []descriptor{d})
		return
	}
	var m manifest
	m, found.err = decodeDocument[manifest](r.assembler, "manifest", r.manifestPart(d))
	hasNoFiles := found.err != nil || (len(m.Layers) == 0 && !m.isIndex() && !m.isArtifact())
	if d.isAttestation() && hasNoFiles && !container.IsFatal(found.err) {
		r.artifactTypes = append(r.artifactTypes, cmp.Or(d.ArtifactType, "an attestation"))
		return
	}
	r.add(found, m, depth)
}

// addArtifact leaves an artifact's blobs to be judged as any other file in its directory.
// If one may hold software and is no such file, the artifact counts as an image that could not be read.
func (r indexReader) addArtifact(found *image, artifactType string, blobs []descriptor) {
	isUnread := func(d descriptor) bool { return d.mayHoldSoftware() && !r.parts.hasFile(r.blobPart(d).name) }
	switch i := slices.IndexFunc(blobs, isUnread); {
	case i < 0:
		r.artifactTypes = append(r.artifactTypes, artifactType)
		return
	case r.blobPart(blobs[i]).name == "":
		found.err = fmt.Errorf("an artifact of type %s, not an image; download its files, and give those", artifactType)
	default:
		found.err = fmt.Errorf("an artifact of type %s, whose blob %s is missing",
			artifactType, shortDigest(blobs[i].Digest))
	}
	r.images = append(r.images, found)
}

// partsOf returns an image with the configuration and layers of a manifest.
func (r indexReader) partsOf(m manifest) *image {
	described := &image{config: r.blobPart(m.Config)}
	for _, d := range m.Layers {
		described.layers = append(described.layers, r.blobPart(d))
	}
	return described
}

// groupByTag keeps the order of the entries.
func groupByTag(entries []descriptor) [][]descriptor {
	var groups [][]descriptor
	indexes := map[string]int{}
	for _, d := range entries {
		i, ok := indexes[d.tag()]
		if !ok {
			i = len(groups)
			indexes[d.tag()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

// selectPlatform sets apart the builds for other platforms than that of ROCm, linux/amd64, unless there is only one.
// Entries that name no platform are always selected.
func selectPlatform(entries []descriptor) (selected, others []descriptor, err error) {
	hasAMD64 := false
	var platforms []string
	for _, d := range entries {
		switch {
		case d.Platform == nil || *d.Platform == platform{} || d.isAttestation():
			selected = append(selected, d)
		case d.Platform.mayBeLinuxAMD64():
			selected, hasAMD64 = append(selected, d), true
		default:
			others, platforms = append(others, d), append(platforms, d.Platform.String())
		}
	}
	slices.Sort(platforms)
	switch platforms = slices.Compact(platforms); {
	case hasAMD64:
		return selected, others, nil
	case len(platforms) <= 1:
		return entries, nil, nil
	}
	err = fmt.Errorf("the image has no linux/amd64 build; it has %s", english.List(platforms, maxListed))
	return selected, others, err
}

func checkManifest(m manifest) error {
	if m.SchemaVersion != 2 || m.Config.Digest == "" {
		return errors.New("its manifest is not that of an OCI or Docker image of schema 2")
	}
	for _, d := range m.Layers {
		if !isDigest(d.Digest) {
			return container.Corruptf("the digest of a layer is not valid")
		}
		isTar := d.MediaType == "" || strings.Contains(d.MediaType, "tar")
		if !isTar || strings.HasSuffix(d.MediaType, "+encrypted") {
			return fmt.Errorf("layer %s is of type %s, which is not supported", shortDigest(d.Digest), d.MediaType)
		}
	}
	return nil
}
