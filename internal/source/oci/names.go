package oci

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/datafile"
)

// An archive is read once, and an image's index may come last. So its parts are recognised by their
// names and first bytes as they go by, before it is known whether the archive holds an image at all.

// LayoutMarker is the file that makes a directory an OCI image layout.
const LayoutMarker = "oci-layout"

// BlobsDir is the directory of a layout that holds all parts but the index.
const BlobsDir = "blobs"

const (
	layoutIndex = "index.json"
	// savedManifest lists the images in the output of docker save.
	savedManifest = "manifest.json"
	// savedLayer is the name of each layer there, in older versions.
	savedLayer = "layer.tar"
)

// MayBePart reports whether a member of an archive is named like a part of an image.
func MayBePart(name string) bool {
	isIndex := name == "/"+savedManifest || path.Base(name) == layoutIndex
	namedLikePart := isIndex || isNamedByHash(name)
	return namedLikePart && !datafile.InDataDir(name)
}

// IsDocument reports whether a member that starts with head looks like an index, manifest or configuration.
func IsDocument(name string, head []byte) bool {
	start := bytes.TrimLeft(head, " \t\r\n")
	isJSON := bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))
	return isJSON && MayBePart(name)
}

// IsLayer reports whether a member that starts with head looks like a layer.
func IsLayer(name string, head []byte) bool {
	mayBeTar := tar.Match(head) || tar.MatchEmpty(head) || decompress.Match(head)
	if !mayBeTar || !isNamedByHash(name) || datafile.InDataDir(name) {
		return false
	}
	return BlobDigest(name) != "" || strings.Contains(path.Base(name), ".tar")
}

// BlobDigest returns the digest that a name in an OCI layout states, or "".
func BlobDigest(name string) string {
	algorithmDir := path.Dir(name)
	if path.Base(path.Dir(algorithmDir)) != BlobsDir {
		return ""
	}
	if digest := path.Base(algorithmDir) + ":" + path.Base(name); isDigest(digest) {
		return digest
	}
	return ""
}

// blobPath is the reverse of [BlobDigest], relative to the layout. The digest "" stands for the index.
func blobPath(digest string) string {
	if digest == "" {
		return layoutIndex
	}
	return BlobsDir + "/" + strings.Replace(digest, ":", "/", 1)
}

// isNamedByHash knows the names that docker, podman, skopeo and crane give an image's parts.
func isNamedByHash(name string) bool {
	base := path.Base(name)
	if base == savedLayer {
		base = path.Base(path.Dir(name))
	}
	sum, _, _ := strings.Cut(strings.TrimPrefix(base, sha256Prefix), ".")
	isSHA256 := len(sum) == hex.EncodedLen(sha256.Size) && isDigest(sha256Prefix+sum)
	return isSHA256 || BlobDigest(name) != ""
}
