package offload_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func TestEntryIDSpellings(t *testing.T) {
	for label, want := range map[string]string{
		"hipv4-amdgcn-amd-amdhsa--gfx906:xnack-:sramecc+": "gfx906:sramecc+:xnack-",
		"hip-amdgcn-amd-amdhsa--gfx906":                   "gfx906",
		"hip-amdgcn-amd-amdhsa-gfx906":                    "gfx906",
		"hcc-amdgcn-amd-amdhsa--gfx906":                   "gfx906",
		"hipv4-amdgcn-amd-amdhsa-unknown-gfx906:xnack+":   "gfx906:xnack+",
		"hipv4-amdgcn-amd-amdhsa--gfx10-3-generic":        "gfx10-3-generic",
		"hip-amdgcn-amd-amdhsa-gfx10-3-generic":           "gfx10-3-generic",
		"hipv4-amdgcn-amd-amdhsa--gfx1250-strict":         "gfx1250-strict",
		"hipv4-amdgcn-amd-amdhsa--gfx9999":                "gfx9999",
		"hip-spirv64-amd-amdhsa--amdgcnspirv":             "amdgcnspirv",
		"hip-spirv64-amd-amdhsa-unknown-amdgcnspirv":      "amdgcnspirv",
		"hip-amdgpu12.00-amd-amdhsa--gfx1200":             "gfx1200",
		"hip-amdgpu9.0a-amd-amdhsa-unknown-gfx90a:xnack+": "gfx90a:xnack+",
		"hip-amdgpu12.50s-amd-amdhsa--gfx1250-strict":     "gfx1250-strict",
		"hip-amdgpu11.7-amd-amdhsa--":                     "gfx11-7-generic", // from the triple
		"hcc-amdgcn-amd-amdhsa":                           "gfx900:xnack-",   // from the code itself
		"hip-amdgcn-amd-amdhsa-":                          "gfx900:xnack-",
	} {
		bundle := hiptest.Bundle(hiptest.Entry{Label: label, Code: hiptest.CodeObject("gfx900:xnack-", 4)})
		for _, data := range [][]byte{bundle, hiptest.Compress(bundle, 2)} {
			f := readBytes(data, &offload.Reader{})
			if f.Err != nil || outline(f) != want || f.Bundles[0].Entries[0].Label != label {
				t.Errorf("%s: got %q, %v; want %q", label, outline(f), f.Err, want)
			}
		}
	}
}

// countingReader counts what is read through it.
type countingReader struct {
	io.ReaderAt
	bytes atomic.Int64
}

func (m *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	m.bytes.Add(int64(len(p)))
	return m.ReaderAt.ReadAt(p, offset)
}

// incompressibleBundle returns a bundle whose entries each end with size bytes that do not compress.
func incompressibleBundle(size int, targets ...string) []byte {
	noise := rand.NewChaCha8([32]byte{})
	entries := hiptest.Entries(5, targets...)
	for i := range entries {
		filler := make([]byte, size)
		_, _ = noise.Read(filler)
		entries[i].Code = append(entries[i].Code, filler...)
	}
	return hiptest.Bundle(entries...)
}

func TestOnlyWhatTheAnswerNeedsIsRead(t *testing.T) {
	const entrySize, slack = 6 << 20, 300 << 10
	plain := incompressibleBundle(entrySize, "gfx900", "gfx1030", "gfx1100", "gfx1200")
	compressed := hiptest.Compress(plain, 3)
	for _, c := range []struct {
		data   []byte
		reader *offload.Reader
		limit  int64
		unread string
	}{
		{plain, &offload.Reader{}, 16 << 10, "false false false false"},
		{compressed, &offload.Reader{}, slack, "true true true true"},
		{compressed, only("gfx1030"), entrySize + 2*slack, "true false true true"},
		{compressed, only("gfx1200"), 3*entrySize + 2*slack, "true true true false"},
	} {
		m := &countingReader{ReaderAt: bytes.NewReader(c.data)}
		f := read(m, len(c.data), c.reader)
		if f.Err != nil || m.bytes.Load() > c.limit {
			t.Fatalf("read %d bytes, over %d: %v", m.bytes.Load(), c.limit, f.Err)
		}
		var unread []string
		for _, entry := range f.Bundles[0].Entries {
			unread = append(unread, fmt.Sprint(entry.Unread))
			if !entry.Unread && entry.Header.Target != entry.Target {
				t.Errorf("%s has the header %+v", entry.Target, entry.Header)
			}
		}
		if got := strings.Join(unread, " "); got != c.unread {
			t.Errorf("unread: got %s, want %s", got, c.unread)
		}
	}
}

func TestCorruptionInACompressedBundleAffectsOnlyWhatFollows(t *testing.T) {
	data := hiptest.Compress(incompressibleBundle(2<<20, "gfx900", "gfx1030", "gfx1100"), 2)
	clear(data[3<<20:])
	if f := readBytes(data, only("gfx1030")); f.Err != nil {
		t.Errorf("before the corruption: %v", f.Err)
	}
	f := readBytes(data, everything())
	if entries := f.Bundles[0].Entries; f.Err == nil || entries[1].Damage != "" || !strings.Contains(entries[2].Damage, "compressed data") {
		t.Errorf("got %v and %+v", f.Err, entries)
	}
}
