// Package remote opens URLs and images in registries for a scan. It is the only package
// that uses the network. None of its errors holds an address, and so none a credential.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/gfxkit/gfxkit/scan"
)

// patience is how long and how often to try.
type patience struct {
	// silence is the longest wait for a connection, an answer or the next byte.
	silence time.Duration
	// pause is the wait before the second attempt. It doubles for each one after.
	pause    time.Duration
	attempts int
}

// Fetch opens an http, https or docker address. Its connections close when ctx ends.
func Fetch(ctx context.Context, address string) (scan.Remote, error) {
	return fetch(ctx, address, patience{silence: 30 * time.Second, pause: 250 * time.Millisecond, attempts: 4})
}

func fetch(ctx context.Context, address string, wait patience) (scan.Remote, error) {
	const connections = 8
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: wait.silence}).DialContext,
		TLSHandshakeTimeout: wait.silence,
		MaxIdleConnsPerHost: connections,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true, // offsets and digests are those of the bytes as stored
	}
	context.AfterFunc(ctx, base.CloseIdleConnections)
	c := &client{ctx: ctx, wait: wait, transport: retrying{base, wait}}
	switch scheme, rest, _ := strings.Cut(address, "://"); strings.ToLower(scheme) {
	case "http", "https":
		return c.file(address)
	case "docker":
		return c.image(rest)
	default:
		return scan.Remote{}, fmt.Errorf("%s:// is not supported; use https://, http:// or docker://, or give a path", scheme)
	}
}

type client struct {
	ctx       context.Context
	wait      patience
	transport http.RoundTripper
	// registry is set if the server is one. It changes the advice in errors.
	registry bool
	// secrets are blanked out of errors whose words come from elsewhere.
	secrets []string
}

// get returns an answer of status 200 or 206. header is pairs of name and value.
func (c *client) get(address string, header ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return nil, errors.New("not a valid URL")
	}
	for i := 0; i < len(header); i += 2 {
		if header[i+1] != "" {
			request.Header.Set(header[i], header[i+1])
		}
	}
	response, err := (&http.Client{Transport: c.transport, CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return nil, c.explain(err)
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		response.Body.Close()
		return nil, statusError{response.StatusCode, c.registry}
	}
	return response, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 10
	next.Header.Del("Referer") // it would hand the query's tokens to another host
	first := via[0].URL
	switch {
	case len(via) >= most:
		return errors.New("too many redirects")
	case first.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from https to an address without it")
	case next.URL.Hostname() != first.Hostname() && isInternal(next.URL) && !isInternal(first):
		return errors.New("the server redirects to an address on this machine or its own network")
	}
	return nil
}

func isInternal(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	if ip = ip.Unmap(); err != nil {
		return strings.EqualFold(u.Hostname(), "localhost")
	}
	return ip.IsPrivate() || !ip.IsGlobalUnicast()
}
