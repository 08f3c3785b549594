package oci

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/source/budget"
)

// These types have only the fields that are used. Those of go-containerregistry reject a whole document
// for one malformed digest in it, even that of another platform's build, which is never read.

// manifest is an index, if it has Manifests, or else describes one image.
type manifest struct {
	SchemaVersion int
	Manifests     []descriptor
	Config        descriptor
	Layers        []descriptor
}

func (m manifest) isIndex() bool { return m.Manifests != nil }

// descriptor refers to another part of an image.
type descriptor struct {
	MediaType   string
	Digest      string
	Size        int64
	Platform    *platform
	Annotations map[string]string
}

func (d descriptor) tag() string {
	return cmp.Or(d.Annotations["io.containerd.image.name"], d.Annotations["org.opencontainers.image.ref.name"])
}

// isAttestation reports whether an index's entry is a statement about an image, and no image itself.
func (d descriptor) isAttestation() bool {
	hasNoOS := d.Platform != nil && d.Platform.OS == "unknown"
	return hasNoOS || d.Annotations["io.containerd.manifest.subject"] != ""
}

type platform struct{ OS, Architecture string }

func (p platform) String() string { return p.OS + "/" + p.Architecture }

type imageConfig struct {
	Config struct{ Env []string }
	RootFS struct {
		DiffIDs []string `json:"diff_ids"`
	}
}

// groupByImage groups an index's entries that are builds of one image for several platforms.
func groupByImage(entries []descriptor) [][]descriptor {
	var groups [][]descriptor
	indexes := map[string]int{}
	for _, d := range entries {
		if d.isAttestation() {
			continue
		}
		key := d.tag()
		if key == "" && d.Platform == nil {
			key = d.Digest
		}
		i, ok := indexes[key]
		if !ok {
			i = len(groups)
			indexes[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

// decodeDocument fetches a JSON document, and compares it with its digest unless that is "".
// what is the document's name in errors.
func decodeDocument[T any](
	b *budget.Budget, what, digest string, fetch func(digest string) ([]byte, error),
) (value T, err error) {
	if digest != "" && !isDigest(digest) {
		return value, container.Corruptf("the digest of the image's %s is not valid", what)
	}
	data, err := fetch(digest)
	if err != nil {
		return value, fmt.Errorf("the image's %s: %w", what, container.WrapEOF(err))
	}
	sum := newDigester(digest)
	sum.Write(data)
	if digest != "" && sum.digest() != digest {
		return value, container.Corruptf("the image's %s does not match its digest", what)
	}
	if json.Unmarshal(data, &value) != nil {
		return value, container.Corruptf("the image's %s is not valid", what)
	}
	return value, b.Retain(len(data))
}

const (
	sha256Prefix = "sha256:"
	sha512Prefix = "sha512:"
)

// isDigest also keeps a digest from being used as a path.
func isDigest(digest string) bool {
	_, err := v1.NewHash(digest)
	return err == nil
}

// shortDigest abbreviates a digest as Docker and Podman do.
func shortDigest(digest string) string {
	const digits = 12
	return digest[:min(len(digest), len(sha256Prefix)+digits)]
}

// digester computes a digest.
type digester struct {
	hash.Hash
	prefix string
}

// newDigester returns a digester with the algorithm of another digest, or SHA-256 for "".
func newDigester(like string) digester {
	if strings.HasPrefix(like, sha512Prefix) {
		return digester{Hash: sha512.New(), prefix: sha512Prefix}
	}
	return digester{Hash: sha256.New(), prefix: sha256Prefix}
}

func (d digester) digest() string { return d.prefix + hex.EncodeToString(d.Sum(nil)) }
