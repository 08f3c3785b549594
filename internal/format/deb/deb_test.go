package deb

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func samplePath(t testing.TB) string {
	return testenv.Repo(t, "internal", "format", "testdata", "sample.deb")
}

func readData(deb []byte) (parts []Part, data []byte, err error) {
	r := NewReader(bytes.NewReader(deb))
	for !slices.Contains(parts, Data) {
		part, err := r.Next()
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, part)
	}
	data, err = io.ReadAll(r)
	return parts, data, err
}

func TestDataIsWhatArExtracts(t *testing.T) {
	want := testenv.Run(t, "", "ar", "p", samplePath(t), "data.tar.xz")
	deb := testenv.Must(os.ReadFile(samplePath(t)))
	parts, data, err := readData(deb)
	if err != nil || !Match(deb) || !slices.Equal(parts, []Part{Other, Control, Data}) || string(data) != want {
		t.Errorf("parts %v, %d bytes of data, %v", parts, len(data), err)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	deb := testenv.Must(os.ReadFile(samplePath(t)))
	for size := range len(deb) - 1 { // the last byte may be padding
		if _, _, err := readData(deb[:size]); !errors.Is(err, container.ErrTruncated) {
			t.Fatalf("truncated to %d bytes: %v", size, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(testenv.Must(os.ReadFile(samplePath(f))))
	f.Fuzz(func(t *testing.T, deb []byte) {
		if _, data, _ := readData(deb); !bytes.Contains(deb, data) {
			t.Error("the data is not part of the package")
		}
	})
}
