package streamio

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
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
	for cores, wantsWorkers := range map[int]bool{1: false, 2: true} {
		previous := runtime.GOMAXPROCS(cores)
		ahead := ReadAhead(io.MultiReader(bytes.NewReader(want), &failsOnce{failure}))
		runtime.GOMAXPROCS(previous)
		got, err := io.ReadAll(ahead)
		_, again := ahead.Read(make([]byte, 1))
		if !bytes.Equal(got, want) || !errors.Is(err, failure) || !errors.Is(again, failure) {
			t.Errorf("%d cores: %d bytes, %v, and then %v", cores, len(got), err, again)
		}
		ahead.Close()
		if hasWorkers := ahead.(*aheadReader).workers != nil; hasWorkers != wantsWorkers || busyCores.Load() != 0 {
			t.Errorf("%d cores: it read ahead: %t; %d cores are left busy", cores, hasWorkers, busyCores.Load())
		}
	}
}

func TestAClosedReadAheadTakesNoCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	src := &CountingReader{R: strings.NewReader("text")}
	ahead := ReadAhead(src)
	ahead.Close()
	_, err := ahead.Read(make([]byte, 1))
	ahead.Close()
	if err == nil || src.N != 0 || busyCores.Load() != 0 {
		t.Errorf("the error is %v, %d bytes were read, and %d cores are busy", err, src.N, busyCores.Load())
	}
}

// failsOnce is at its end after it has returned its error.
type failsOnce struct{ err error }

func (f *failsOnce) Read([]byte) (int, error) {
	err := f.err
	f.err = io.EOF
	return 0, err
}

func TestCloseStopsAnEndlessReadAhead(t *testing.T) {
	src := &CountingReader{R: rand.NewChaCha8([32]byte{})}
	ahead := ReadAhead(src)
	_, _ = ahead.Read(make([]byte, 1))
	ahead.Close()
	if src.N > 4*ChunksAhead*ChunkSize {
		t.Errorf("read %d bytes ahead", src.N)
	}
}
