package streamio

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gfxkit/gfxkit/internal/format/container"
)

func TestExactlyTellsATruncatedStream(t *testing.T) {
	if err := iotest.TestReader(Exactly(strings.NewReader("abcdef"), 4), []byte("abcd")); err != nil {
		t.Error(err)
	}
	if err := Skip(strings.NewReader("abc"), 4); !errors.Is(err, container.ErrTruncated) {
		t.Errorf("skipping past the end: %v", err)
	}
}

func TestReadFullKeepsACleanEnd(t *testing.T) {
	n, err := ReadFull(iotest.OneByteReader(strings.NewReader("abc")), make([]byte, 4))
	if n != 3 || !errors.Is(err, io.EOF) {
		t.Errorf("%d bytes, %v", n, err)
	}
}

func TestReadAheadGivesTheBytesAndThenTheError(t *testing.T) {
	want, failure := bytes.Repeat([]byte("abc"), ChunkSize), errors.New("failure")
	ahead := ReadAhead(io.MultiReader(bytes.NewReader(want), iotest.ErrReader(failure)))
	defer ahead.Close()
	if got, err := io.ReadAll(ahead); !bytes.Equal(got, want) || !errors.Is(err, failure) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestCloseStopsAnEndlessReadAhead(t *testing.T) {
	src := &CountingReader{R: rand.NewChaCha8([32]byte{})}
	ReadAhead(src).Close()
	if src.N > 4*ChunksAhead*ChunkSize {
		t.Errorf("read %d bytes ahead", src.N)
	}
}
