package remote

import (
	"errors"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/scan"
)

const manifestTypes = "application/vnd.oci.image.index.v1+json,application/vnd.oci.image.manifest.v1+json," +
	"application/vnd.docker.distribution.manifest.list.v2+json,application/vnd.docker.distribution.manifest.v2+json"

// image logs in through go-containerregistry. The parts are then fetched like any download,
// so that a layer of many gigabytes goes on after a break.
func (c *client) image(reference string) (scan.Remote, error) {
	if "docker://"+reference != redact.URL("docker://"+reference) {
		return scan.Remote{}, errors.New("an image's name takes no password or query; log in with 'docker login' or 'podman login'")
	}
	ref, err := name.ParseReference(reference)
	if err != nil {
		return scan.Remote{}, errors.New("not an image's name, such as docker://rocm/pytorch:latest")
	}
	c.registry = true
	repository := ref.Context()
	login, err := authn.Resolve(c.ctx, authn.DefaultKeychain, repository)
	if err != nil { // its words may quote the file
		return scan.Remote{}, errors.New("cannot read the saved logins: Docker's or Podman's configuration is not valid, or its credential helper failed")
	}
	if saved, err := authn.Authorization(c.ctx, login); err == nil {
		c.secrets = []string{saved.Password, saved.Auth, saved.IdentityToken, saved.RegistryToken}
	}
	c.transport, err = transport.NewWithContext(c.ctx, repository.Registry, login, c.transport, []string{repository.Scope(transport.PullScope)})
	if err != nil {
		return scan.Remote{}, c.explain(err)
	}
	base := repository.Scheme() + "://" + repository.RegistryStr() + "/v2/" + repository.RepositoryStr()
	open := func(path, accept string) (io.ReadCloser, error) {
		return (&resource{client: c, address: base + path, accept: accept, size: -1}).open(0, -1)
	}
	return scan.Remote{
		Manifest: func(digest string) (io.ReadCloser, error) {
			switch named := ref.Identifier(); {
			case digest != "":
			case strings.Contains(named, ":"):
				// An index of one entry has the scan compare the manifest with the digest that was named.
				return io.NopCloser(strings.NewReader(`{"manifests":[{"digest":"` + named + `"}]}`)), nil
			default:
				digest = named
			}
			return open("/manifests/"+digest, manifestTypes)
		},
		Blob: func(digest string) (io.ReadCloser, error) { return open("/blobs/"+digest, "") },
	}, nil
}
