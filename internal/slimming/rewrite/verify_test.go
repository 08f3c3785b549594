package rewrite

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

// The new files are built afresh, so the test needs no rewriter to make the mistakes.
func TestVerifyFindsEachKindOfMistake(t *testing.T) {
	const page = 4096
	bundle := func(mark byte, targets ...string) []byte {
		entries := hiptest.Entries(5, targets...)
		for i := range entries {
			entries[i].Code = append(entries[i].Code, mark)
		}
		return hiptest.Bundle(entries...)
	}
	library := func(bundles ...[]byte) []byte { return hiptest.Library{Bundles: bundles}.Bytes() }
	edited := func(data []byte, edit func([]byte)) []byte {
		data = bytes.Clone(data)
		edit(data)
		return data
	}
	old := library(hiptest.Compress(bundle(1, "gfx1030", "gfx1100"), 3), bundle(2, "gfx1030", "gfx1100"),
		bundle(3, "gfx1100"))
	dropped := map[string]bool{"hipv4-amdgcn-amd-amdhsa--gfx1030": true}
	verify := func(written []byte, size int) error {
		result := &Result{Contents: &splice.List{}, oldSize: int64(len(old))}
		result.Contents.PadTo(int64(size))
		result.removed = entrySets{page: dropped, 2 * page: dropped}
		return result.Verify(t.Context(), bytes.NewReader(old), bytes.NewReader(written))
	}

	first, second, third := hiptest.Compress(bundle(1, "gfx1100"), 3), bundle(2, "gfx1100"), bundle(3, "gfx1100")
	good := library(first, second, third)
	if err := verify(good, len(good)); err != nil {
		t.Fatal(err)
	}
	for _, written := range [][]byte{good[:len(good)-1], slices.Concat(good, []byte{0})} {
		if err := verify(written, len(good)); err == nil {
			t.Errorf("%d bytes passed for %d", len(written), len(good))
		}
	}
	const wrapperSize = 24
	pointer := bytes.Index(good, []byte("FPIH")) + 8
	for name, c := range map[string]struct {
		written []byte
		want    string
	}{
		"other compressed code": {library(hiptest.Compress(bundle(9, "gfx1100"), 3), second, third), "code"},
		"other plain code":      {library(first, bundle(9, "gfx1100"), third), "code"},
		"an untouched bundle":   {library(first, second, bundle(9, "gfx1100")), "code"},
		"a lost entry":          {library(first, bundle(2), third), "code"},
		"the wrong entry":       {library(first, bundle(2, "gfx1030"), third), "code"},
		"another version":       {library(hiptest.Compress(bundle(1, "gfx1100"), 2), second, third), "code"},
		"a stale hash":          {library(edited(first, func(b []byte) { b[24]++ }), second, third), "hash"},
		"a lost bundle":         {library(first, second), "2 offload bundles"},
		"a lost wrapper":        {edited(good, func(b []byte) { clear(b[pointer-8:][:wrapperSize]) }), "registers 2"},
		"a stale pointer":       {edited(good, func(b []byte) { b[pointer+3] = 1 }), "the new file"},
		"two pointers to one bundle": {
			edited(good, func(b []byte) { copy(b[pointer:][:8], b[pointer+wrapperSize:]) }), "order",
		},
	} {
		if err := verify(c.written, len(c.written)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error about %q", name, err, c.want)
		}
	}
}
