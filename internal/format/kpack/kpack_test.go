package kpack_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/kpack"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func open(data []byte) (*kpack.Archive, error) {
	limits := decompress.DecoderLimits{ZstdWindow: 8 << 20, ZstdSize: 8 << 20}
	return kpack.Open(bytes.NewReader(data), int64(len(data)), limits)
}

// The archives come from the format's own writer. Each entry is a text with the word KERNEL, and filler.
func TestArchivesOfTheReferenceWriter(t *testing.T) {
	for name, want := range map[string][]string{
		"test_noop.kpack": {"lib/libtest.so#0 gfx900", "lib/libtest.so#0 gfx906", "bin/testapp#0 gfx900"},
		"test_zstd.kpack": {"lib/libhip.so#0 gfx1100", "lib/libhip.so#0 gfx1101", "bin/hiptest#0 gfx1100"},
	} {
		archive, err := open(hiptest.ReadFile(t, testenv.Shared(t, "data", "kpack", name)))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, entry := range archive.Entries {
			got = append(got, fmt.Sprint(entry.Key, " ", entry.Target))
			r, size, err := archive.Code(entry)
			if err != nil {
				t.Fatal(err)
			}
			code := string(testenv.Must(io.ReadAll(r)))
			if int64(len(code)) != size || size != entry.Size || !strings.Contains(code, "KERNEL") {
				t.Errorf("%s: %+v holds %d bytes: %.30q", name, entry, len(code), code)
			}
		}
		archive.Close()
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func sampleArchive() []byte {
	return installtest.Kpack(map[string][]string{"a#0": {"gfx1030", "gfx1100"}})
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data := sampleArchive()
	for size := range len(data) + 1 {
		if _, err := open(data[:size]); (err == nil) != (size == len(data)) {
			t.Fatalf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}

// sampleRef is {"kernel_name": "k", "other": 1, "kpack_search_paths": ["a", "b"]}.
const sampleRef = "\x83\xabkernel_name\xa1k\xa5other\x01\xb2kpack_search_paths\x92\xa1a\xa1b"

func TestRef(t *testing.T) {
	area := sampleRef + "what follows it in memory"
	data, err := kpack.ReadRef(saferead.File(strings.NewReader(area), int64(len(area))))
	if err != nil || string(data) != sampleRef {
		t.Fatalf("got %q, %v", data, err)
	}
	ref, err := kpack.ParseRef(data)
	if err != nil || ref.KernelName != "k" || !slices.Equal(ref.SearchPaths, []string{"a", "b"}) {
		t.Errorf("got %+v, %v", ref, err)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(sampleArchive())
	f.Fuzz(func(t *testing.T, data []byte) {
		archive, err := open(data)
		if err != nil {
			return
		}
		defer archive.Close()
		for _, entry := range archive.Entries {
			if entry.Size < 0 || entry.Offset < 0 || entry.Offset > int64(len(data)) {
				t.Errorf("got %+v", entry)
			}
			if code, _, err := archive.Code(entry); err == nil {
				_, _ = io.CopyN(io.Discard, code, 512)
			}
		}
	})
}

func FuzzParseRef(f *testing.F) {
	f.Add([]byte(sampleRef))
	f.Fuzz(func(t *testing.T, data []byte) {
		if ref, err := kpack.ParseRef(data); err == nil && len(ref.SearchPaths) == 0 {
			t.Error("a reference with no archive was accepted")
		}
	})
}
