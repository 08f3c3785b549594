package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// retrying repeats a request that failed in a way that may pass, and gives up on a silent server.
type retrying struct {
	base http.RoundTripper
	wait patience
}

func (r retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.once(request)
		if attempt == r.wait.attempts || request.Body != nil || !mayPass(response, err) {
			return response, err
		}
		pause := r.wait.pause << (attempt - 1)
		if err == nil {
			if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
				pause = min(time.Duration(seconds)*time.Second, r.wait.silence)
			}
			response.Body.Close()
		}
		if err := sleep(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

func mayPass(response *http.Response, err error) bool {
	if err == nil {
		return slices.Contains([]int{
			http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
			http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
		}, response.StatusCode)
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	lookup, _ := errors.AsType[*net.DNSError](err)
	return !badCertificate && !notTLS && (lookup == nil || !lookup.IsNotFound)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r retrying) once(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watched{ctx: ctx, cancel: cancel, silence: r.wait.silence}
	body.alarm = time.AfterFunc(r.wait.silence, func() { cancel(fmt.Errorf("timed out: the server was silent for %v", r.wait.silence)) })
	request = request.Clone(ctx)
	request.Header.Set("User-Agent", "gfxkit")
	response, err := r.base.RoundTrip(request)
	if body.alarm.Stop(); err != nil {
		defer cancel(nil)
		return nil, body.cause(err)
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

// watched ends a response whose next bytes do not come. Time spent between reads does not count.
type watched struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	alarm   *time.Timer
	silence time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	w.alarm.Reset(w.silence)
	defer w.alarm.Stop()
	n, err := w.ReadCloser.Read(p)
	return n, w.cause(err)
}

func (w *watched) cause(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return err
}

func (w *watched) Close() error {
	defer w.cancel(nil)
	return w.ReadCloser.Close()
}
