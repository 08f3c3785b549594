package archive

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/source/memfs/memfstest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// samples returns the packages that internal/format/testdata/make.sh made with their own tools.
func samples(t testing.TB) map[string][]byte {
	dir := testenv.Repo(t, "internal", "format", "testdata")
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "sample") {
			files[entry.Name()] = hiptest.ReadFile(t, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func TestSamples(t *testing.T) {
	files := samples(t)
	if len(files) < 6 {
		t.Fatalf("only %d samples", len(files))
	}
	for name, data := range files {
		for way, open := range ways {
			opened, err := open(t.Context(), name, data)
			if err != nil {
				t.Fatalf("%s as a %s: %v", name, way, err)
			}
			got := slices.DeleteFunc(memfstest.Listing(opened[0]), func(line string) bool { return !strings.Contains(line, "!opt/") })
			want := []string{name + "!opt/hard.so gfx1030", name + "!opt/libsample.so gfx1030", name + "!opt/soft.so -> libsample.so"}
			if !slices.Equal(got, want) {
				t.Errorf("%s as a %s: %q", name, way, got)
			}
		}
		for size := len(data) - 2; size >= 0; size -= 13 { // a deb may end with a byte of padding
			if isIntact(ways["file"](t.Context(), name, data[:size])) {
				t.Fatalf("%s truncated at %d of %d: no error", name, size, len(data))
			}
		}
	}
}

func TestAChangedByteInASampleIsNoticedOrChangesNothing(t *testing.T) {
	for name, data := range samples(t) {
		if name == "sample.sif" || name == "sample.squashfs" {
			continue // SquashFS keeps short tables as they are, with no checksum
		}
		want, noticed := memfstest.Listing(openOne(t, name, data)), 0
		for at := 0; at < len(data); at += 11 {
			changed := slices.Clone(data)
			changed[at] ^= 0x04
			if opened, err := ways["file"](t.Context(), name, changed); !isIntact(opened, err) {
				noticed++
			} else if !slices.Equal(memfstest.Listing(opened[0]), want) {
				t.Fatalf("%s, byte %d: %q", name, at, memfstest.Listing(opened[0]))
			}
		}
		if noticed == 0 {
			t.Errorf("%s: no change was noticed", name)
		}
	}
}
