package sif

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func sample(t testing.TB, name string) []byte {
	return testenv.Must(os.ReadFile(testenv.Repo(t, "internal", "format", "testdata", name)))
}

func open(data []byte) (Image, error) {
	return Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), data)
}

func TestFindsThePartitionThatApptainerAdded(t *testing.T) {
	data := sample(t, "sample.sif")
	img, err := open(data)
	if err != nil || !Match(data) || img.HasOverlay {
		t.Fatalf("%+v, %v", img, err)
	}
	if got := testenv.Must(io.ReadAll(img.RootFS)); !bytes.Equal(got, sample(t, "sample.squashfs")) {
		t.Errorf("the root file system has %d other bytes", len(got))
	}
	for size := len(data) - 1; size >= 0; size -= 101 {
		if _, err := open(data[:size]); !errors.Is(err, container.ErrTruncated) {
			t.Fatalf("truncated to %d bytes: %v", size, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(sample(f, "sample.sif"))
	f.Fuzz(func(t *testing.T, data []byte) {
		img, err := open(data)
		if err != nil {
			return
		}
		if _, offset, size := img.RootFS.Outer(); offset+size > int64(len(data)) {
			t.Errorf("the root file system ends at %d of %d", offset+size, len(data))
		}
	})
}
