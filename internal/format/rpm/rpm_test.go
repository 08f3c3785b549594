package rpm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func sample(t testing.TB) []byte {
	return testenv.Must(os.ReadFile(testenv.Repo(t, "internal", "format", "testdata", "sample.rpm")))
}

// sampleTypes is the files that testdata/make.sh gives to rpmbuild.
var sampleTypes = map[string]container.Type{
	"/opt":              container.Dir,
	"/opt/hard.so":      container.Regular,
	"/opt/libsample.so": container.Regular,
	"/opt/soft.so":      container.Symlink,
}

func limits() container.Limits {
	limits := container.DefaultLimits()
	limits.Members, limits.Window = 1000, 1<<20
	return limits
}

func readTypes(ctx context.Context, data []byte) (map[string]container.Type, error) {
	p, err := Open(bytes.NewReader(data), limits())
	if err != nil {
		return nil, err
	}
	types := map[string]container.Type{}
	opts := decompress.Options{Limits: limits()}
	err = decompress.Read(ctx, p.Payload(), opts, func(contents io.Reader, _ decompress.Method) error {
		for members := p.Members(contents); ; {
			m, err := members.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			for _, name := range append(m.HardLinks, m.Name) {
				types[name] = m.Type
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return types, p.Verify()
}

func TestThePayloadAndTheHeaderListWhatWasPacked(t *testing.T) {
	data := sample(t)
	if got, err := readTypes(t.Context(), data); err != nil || !Match(data) || !maps.Equal(got, sampleTypes) {
		t.Errorf("the payload has %v, %v", got, err)
	}
	listed := map[string]container.Type{}
	for _, file := range testenv.Must(testenv.Must(Open(bytes.NewReader(data), limits())).header.listFiles()) {
		listed[file.Dir+file.Name] = file.Type()
		if file.Type() == container.Regular && file.Links != 2 {
			t.Errorf("%s has %d links, want 2", file.Name, file.Links)
		}
	}
	if !maps.Equal(listed, sampleTypes) {
		t.Errorf("the header has %v", listed)
	}
}

func TestChecksums(t *testing.T) {
	const skippableZstdFrame = "\x50\x2a\x4d\x18\x00\x00\x00\x00"
	for want, data := range map[string][]byte{
		"rpm's header does not match": bytes.Replace(sample(t), []byte("localhost"), []byte("localhosT"), 1),
		"rpm's data does not match":   append(sample(t), skippableZstdFrame...),
	} {
		if _, err := readTypes(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

// FuzzHeader starts behind the checksum, which would stop nearly every change to a whole package.
func FuzzHeader(f *testing.F) {
	h := testenv.Must(Open(bytes.NewReader(sample(f)), limits())).header
	f.Add(h.index, h.store)
	f.Fuzz(func(t *testing.T, index, store []byte) {
		h := header{index: index[:len(index)/rowSize*rowSize], store: store, maxCount: 100}
		if files, _ := h.listFiles(); len(files) > 100 {
			t.Errorf("%d files", len(files))
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Open(bytes.NewReader(data), limits()); errors.Is(err, io.EOF) {
			t.Error("a truncated package is not reported as container.ErrTruncated")
		}
	})
}
