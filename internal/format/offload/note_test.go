package offload_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func withNote(note string, targets ...string) []byte {
	bundle := hiptest.BundleFor(targets...)
	tableEnd := len(bytes.TrimRight(bundle[:offload.Alignment], "\x00"))
	copy(bundle[tableEnd:offload.Alignment], note)
	if len(targets) == 0 {
		const hostRow = 32
		binary.LittleEndian.PutUint64(bundle[hostRow:], uint64(tableEnd))
		binary.LittleEndian.PutUint64(bundle[hostRow+8:], uint64(len(note)+1))
	}
	return bundle
}

func TestNotesAreUntrusted(t *testing.T) {
	for note, want := range map[string]string{
		"gfxkit-slim 1 for=gfx906,gfx1100 removed=gfx90a:xnack-,gfx11-generic": "[gfx906 gfx1100] " +
			"[gfx90a:xnack- gfx11-generic]",
		"gfxkit-slim 1 for= removed=gfx1030":           "[] [gfx1030]",
		"gfxkit-slim 2 for=gfx1100 removed=gfx1030":    "<nil>",
		"gfxkit-slim 1 for=gfx1100":                    "<nil>",
		"gfxkit-slim 1 for=\x1b[2J removed=gfx1030":    "<nil>",
		"gfxkit-slim 1 for=gfx1100 removed=$(reboot)":  "<nil>",
		"gfxkit-slim 1 for=gfx1100, removed=gfx1030":   "<nil>",
		"gfxkit-slim 1 for=gfx1100 removed=gfx1030 \n": "<nil>",
	} {
		for _, plain := range [][]byte{withNote(note, "gfx1100"), withNote(note)} {
			for _, data := range [][]byte{plain, slices.Concat(plain, plain), hiptest.Compress(plain, 3)} {
				f := readBytes(data, everything())
				if f.Err != nil {
					t.Fatalf("%q: %v", note, f.Err)
				}
				got := "<nil>"
				if slimmed := f.Bundles[len(f.Bundles)-1].Slimmed; slimmed != nil {
					got = fmt.Sprint(slimmed.For, slimmed.Removed)
				}
				if got != want {
					t.Errorf("%q: got %s, want %s", note, got, want)
				}
			}
		}
	}
	endless := withNote("gfxkit-slim 1 for= removed="+strings.Repeat("a", offload.Alignment), "gfx1100")
	if f := readBytes(endless, everything()); f.Err != nil || f.Bundles[0].Slimmed != nil {
		t.Errorf("a note that runs into the code: got %+v", f)
	}
}

func FuzzRepack(f *testing.F) {
	plain := withNote("gfxkit-slim 1 for=gfx1100 removed=gfx906", "gfx1030", "gfx1100")
	for _, seed := range [][]byte{plain, hiptest.Compress(plain, 1), hiptest.CompressZlib(plain, 2)} {
		f.Add(seed)
	}
	f.Add(slices.Concat(withNote("gfxkit-slim 1 for= removed=gfx906"), hiptest.BundleFor("gfx1030")))
	removal := offload.Removal{IDs: map[string]bool{"hipv4-amdgcn-amd-amdhsa--gfx1030": true}}
	f.Fuzz(func(t *testing.T, data []byte) {
		bundles, _ := offload.Split(extentOf(data))
		for _, old := range bundles {
			result, err := old.Repack(t.Context(), removal, &splice.Store{})
			if err != nil || result == nil {
				continue
			}
			repacked := testenv.Must(io.ReadAll(result.Contents.Reader(bytes.NewReader(data))))
			want := testenv.Must(old.Digests(t.Context(), removal.IDs))
			got := testenv.Must(testenv.Must(offload.Open(extentOf(repacked))).Digests(t.Context(), nil))
			if !slices.Equal(got, want) || result.Kept != nil && !slices.Equal(result.Kept, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}
