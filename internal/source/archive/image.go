package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
)

// layerWorkers bounds the layers that are read at once. Each keeps up to three cores busy.
const layerWorkers = 4

// Store holds the parts of images by digest, as a registry or an OCI layout does.
// Nothing that it returns is trusted before it has matched its digest.
type Store struct {
	// Manifest opens an index or a manifest. The digest "" stands for the one to start from.
	Manifest func(digest string) (io.ReadCloser, error)
	// Blob opens a configuration or a layer.
	Blob func(digest string) (io.ReadCloser, error)
}

// OpenImages reads the images of a store.
func OpenImages(ctx context.Context, label string, store Store, opts Options) ([]*Tree, error) {
	r := newReader(ctx, opts)
	r.depth++
	trees, err := r.images(openStore{store})
	return labelled(label, trees), plain(err)
}

// parts is a store, or the members of an archive that have already been read.
type parts interface {
	manifest(r reader, digest string) ([]byte, error)
	config(r reader, digest string) ([]byte, error)
	layers(r reader, wanted []descriptor) ([]*layer, error)
}

type descriptor struct {
	MediaType   string
	Digest      string
	Size        int64
	Platform    *platform
	Annotations map[string]string
}

type platform struct{ OS, Architecture string }

func (p platform) String() string { return p.OS + "/" + p.Architecture }

// manifest is an index, if it has Manifests, or else one image.
type manifest struct {
	SchemaVersion int
	Manifests     []descriptor
	Config        descriptor
	Layers        []descriptor
}

type imageConfig struct {
	Config struct{ Env []string }
	RootFS struct {
		DiffIDs []string `json:"diff_ids"`
	}
}

func (d descriptor) tag() string {
	return cmp.Or(d.Annotations["io.containerd.image.name"], d.Annotations["org.opencontainers.image.ref.name"])
}

// short is a digest as tools show it.
func short(digest string) string { return digest[:min(len(digest), len("sha256:")+12)] }

// isDigest also keeps a digest from being a path.
func isDigest(digest string) bool {
	algorithm, sum, _ := strings.Cut(digest, ":")
	return isHex(sum) && (algorithm == "sha256" && len(sum) == 64 || algorithm == "sha512" && len(sum) == 128)
}

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdef") == "" }

// decodePart fetches a JSON document, and compares it with its digest unless that is "".
func decodePart[T any](r reader, what, digest string, fetch func(reader, string) ([]byte, error)) (value T, err error) {
	if digest != "" && !isDigest(digest) {
		return value, damaged("the digest of the image's %s is not valid", what)
	}
	data, err := fetch(r, digest)
	if err != nil {
		return value, fmt.Errorf("the image's %s: %w", what, plain(err))
	}
	sum := digesterLike(digest)
	if sum.Write(data); digest != "" && sum.digest() != digest {
		return value, damaged("the image's %s does not match its digest", what)
	}
	if json.Unmarshal(data, &value) != nil {
		return value, damaged("the image's %s is not valid", what)
	}
	return value, r.keep(len(data))
}

// images reads every tagged image, each for one platform.
func (r reader) images(from parts) ([]*Tree, error) {
	top, err := decodePart[manifest](r, "index", "", from.manifest)
	if err != nil {
		return nil, err
	}
	if top.Manifests == nil {
		t, err := r.image(from, top)
		if err != nil {
			return nil, err
		}
		return []*Tree{t}, nil
	}
	var trees []*Tree
	var seen []string
	for _, choices := range byImage(top.Manifests) {
		m, digest, err := r.choose(from, choices)
		if err != nil {
			return nil, err
		} else if slices.Contains(seen, digest) {
			continue // another tag of the same image
		}
		t, err := r.image(from, m)
		if err != nil {
			return nil, err
		}
		t.tag = cmp.Or(choices[0].tag(), short(digest))
		trees, seen = append(trees, t), append(seen, digest)
	}
	if len(trees) == 0 {
		return nil, errors.New("its index lists no image")
	}
	return trees, nil
}

// byImage groups an index's entries that are one image for several platforms.
func byImage(entries []descriptor) [][]descriptor {
	var groups [][]descriptor
	at := map[string]int{}
	for _, d := range entries {
		if d.Platform != nil && d.Platform.OS == "unknown" || d.Annotations["io.containerd.manifest.subject"] != "" {
			continue // an attestation
		}
		key := d.tag()
		if key == "" && d.Platform == nil {
			key = d.Digest
		}
		if _, ok := at[key]; !ok {
			at[key], groups = len(groups), append(groups, nil)
		}
		groups[at[key]] = append(groups[at[key]], d)
	}
	return groups
}

// choose follows indexes to the manifest for linux/amd64, the platform of ROCm, or to the only one.
func (r reader) choose(from parts, choices []descriptor) (manifest, string, error) {
	for range r.limits.depth {
		at := slices.IndexFunc(choices, func(d descriptor) bool {
			return d.Platform == nil || *d.Platform == platform{"linux", "amd64"}
		})
		if at < 0 && len(choices) != 1 {
			platforms := make([]*platform, len(choices))
			for i, d := range choices {
				platforms[i] = d.Platform
			}
			return manifest{}, "", fmt.Errorf("the image has no linux/amd64 build; it has %s", cmp.Or(english.List(platforms, 5), "none"))
		}
		digest := cmp.Or(choices[max(at, 0)].Digest, "missing")
		m, err := decodePart[manifest](r, "manifest", digest, from.manifest)
		if err != nil || m.Manifests == nil {
			return m, digest, err
		}
		choices = slices.Concat(byImage(m.Manifests)...)
	}
	return manifest{}, "", limitError(fmt.Sprintf("the image's indexes are nested more than %d deep", r.limits.depth))
}

func (r reader) image(from parts, m manifest) (*Tree, error) {
	if m.SchemaVersion != 2 || m.Config.Digest == "" {
		return nil, errors.New("its manifest is not that of an OCI or Docker image of schema 2")
	}
	for _, d := range m.Layers {
		if !isDigest(d.Digest) {
			return nil, damaged("the digest of a layer is not valid")
		}
		if d.MediaType != "" && !strings.Contains(d.MediaType, "tar") || strings.HasSuffix(d.MediaType, "+encrypted") {
			return nil, fmt.Errorf("layer %s is of type %s, which is not supported", short(d.Digest), d.MediaType)
		}
	}
	config, err := decodePart[imageConfig](r, "configuration", m.Config.Digest, from.config)
	if err != nil {
		return nil, err
	}
	layers, err := from.layers(r, m.Layers)
	if err != nil {
		return nil, err
	}
	return r.stack(layers, config)
}

func (r reader) stack(layers []*layer, config imageConfig) (*Tree, error) {
	t := r.newTree()
	t.Kind, t.Env = Image, config.Config.Env
	for _, l := range layers {
		if err := cmp.Or(r.ctx.Err(), r.count(0), l.apply(t)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// layerError says which layer is at fault, or that it is not the one that the image was made with.
func layerError(name string, matches bool, err error) error {
	switch {
	case isFatal(err):
		return err
	case err != nil:
		return fmt.Errorf("layer %s: %w", name, plain(err))
	case !matches:
		return damaged("layer %s does not match its digest", name)
	}
	return nil
}

// openStore reads parts on demand.
type openStore struct{ Store }

func (s openStore) manifest(r reader, digest string) ([]byte, error) {
	return r.fetchDocument(s.Manifest, digest)
}

func (s openStore) config(r reader, digest string) ([]byte, error) {
	return r.fetchDocument(s.Blob, digest)
}

func (r reader) fetchDocument(open func(string) (io.ReadCloser, error), digest string) ([]byte, error) {
	body, err := open(digest)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return r.document(body)
}

func (s openStore) layers(r reader, wanted []descriptor) ([]*layer, error) {
	for _, d := range wanted {
		r.expect(max(d.Size, 0))
	}
	layers := make([]*layer, len(wanted))
	r.crowded = true
	return layers, r.sideBySide(min(cores(), layerWorkers), func(start func(func(reader) error) error) error {
		for i, d := range wanted {
			err := start(func(r reader) error {
				blob, err := s.Blob(d.Digest)
				if err == nil {
					defer blob.Close()
					layers[i], err = r.layer(metered{r, &exact{blob, d.Size}}, d.Digest)
				}
				return layerError(short(d.Digest), err == nil && layers[i].digest == d.Digest, err)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
