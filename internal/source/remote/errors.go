package remote

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

var (
	errCutOff  = errors.New("cut off: the download ended early")
	errChanged = errors.New("the file changed on the server while it was read")
)

// statusError has the status alone. What a server says besides may repeat what it was sent.
type statusError struct {
	code     int
	registry bool
}

func (e statusError) Error() string {
	advice := ""
	switch refused := e.code == http.StatusUnauthorized || e.code == http.StatusForbidden; {
	case refused && e.registry:
		advice = "; check the image's name, and log in with 'docker login' or 'podman login'"
	case refused:
		advice = "; it wants a password or token, or another one"
	case e.code == http.StatusNotFound && e.registry:
		advice = "; it has no such image or tag"
	}
	return fmt.Sprintf("the server answered %d %s%s", e.code, http.StatusText(e.code), advice)
}

// explain words a library's error without the addresses that it may hold.
func (c *client) explain(err error) error {
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return statusError{refusal.StatusCode, c.registry}
	}
	for {
		outer, ok := errors.AsType[*url.Error](err)
		if !ok {
			break
		}
		err = outer.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutOff
	}
	// Whatever a library quotes or ends with came from the server, or is an address.
	text, _, _ := strings.Cut(err.Error(), `"`)
	text, _, _ = strings.Cut(text, "{")
	if before, _, ok := strings.Cut(text, "://"); ok {
		text = before[:strings.LastIndex(before, " ")+1]
	}
	for _, secret := range c.secrets {
		if len(secret) > 3 {
			text = strings.ReplaceAll(text, secret, "xxxxx")
		}
	}
	return errors.New("cannot fetch it: " + strings.TrimRight(text, ": "))
}
