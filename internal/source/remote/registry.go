package remote

import (
	"errors"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/scan"
)

const manifestTypes = string(types.OCIImageIndex + "," + types.OCIManifestSchema1 + "," +
	types.DockerManifestList + "," + types.DockerManifestSchema2)

// openImage logs in to the registry of an image. Its parts are then fetched like any download.
func (c *client) openImage(reference string) (scan.Remote, error) {
	if rawURL := "docker://" + reference; rawURL != redact.URL(rawURL) {
		return scan.Remote{}, errors.New("an image's name takes no password or query; " +
			"log in with 'docker login' or 'podman login'")
	}
	ref, err := name.ParseReference(reference)
	if err != nil {
		return scan.Remote{}, errors.New("not an image's name, such as docker://rocm/pytorch:latest")
	}
	if err := c.logIn(ref.Context()); err != nil {
		return scan.Remote{}, err
	}
	image := registryImage{client: c, ref: ref}
	return scan.Remote{Manifest: image.openManifest, Blob: image.openBlob}, nil
}

// logIn makes the client's requests carry the saved login for a repository, if there is one.
func (c *client) logIn(repository name.Repository) error {
	c.isRegistry = true
	login, err := authn.Resolve(c.ctx, authn.DefaultKeychain, repository)
	if err != nil { // its message may quote the file of logins
		return errors.New("cannot read the saved logins: " +
			"Docker's or Podman's configuration is not valid, or its credential helper failed")
	}
	if saved, err := authn.Authorization(c.ctx, login); err == nil {
		c.secrets = []string{saved.Password, saved.Auth, saved.IdentityToken, saved.RegistryToken}
	}
	scopes := []string{repository.Scope(transport.PullScope)}
	c.transport, err = transport.NewWithContext(c.ctx, repository.Registry, login, c.transport, scopes)
	if err != nil {
		return c.sanitize(err)
	}
	return nil
}

// registryImage opens the parts of one image.
type registryImage struct {
	client *client
	ref    name.Reference
}

func (r registryImage) openManifest(digest string) (io.ReadCloser, error) {
	if digest != "" {
		return r.open("/manifests/"+digest, manifestTypes)
	}
	if named, ok := r.ref.(name.Digest); ok {
		// An index of one entry has the scan compare the manifest with the digest that was named.
		return io.NopCloser(strings.NewReader(`{"manifests":[{"digest":"` + named.DigestStr() + `"}]}`)), nil
	}
	return r.open("/manifests/"+r.ref.Identifier(), manifestTypes)
}

func (r registryImage) openBlob(digest string) (io.ReadCloser, error) {
	return r.open("/blobs/"+digest, "")
}

func (r registryImage) open(path, accept string) (io.ReadCloser, error) {
	repository := r.ref.Context()
	url := repository.Scheme() + "://" + repository.RegistryStr() + "/v2/" + repository.RepositoryStr() + path
	part := &resource{client: r.client, url: url, accept: accept, size: unknown}
	return part.open(0, unknown)
}
