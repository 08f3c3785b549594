package device

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Whatever was read before it, an input must give what it gives alone.
func TestTheCacheChangesNoMachine(t *testing.T) {
	cache := newParseCache()
	for _, form := range []string{
		`{"schema": 1, "devices": [{"processor": "gfx90a", "free_vram_bytes": %s, "free_gtt_bytes": %s}]}`,
		`{"schema": 1, "devices": [{"processor": "gfx90a", "free_gtt_bytes": %s, "free_vram_bytes": %s}]}`,
		`{"schema": 1, "devices": [{"processor": "gfx90a", "free_vram_bytes": %s}, {"processor": "gfx908", "free_vram_bytes": %s}]}`,
		`{"schema": 1, "devices": [{"processor": "gfx90a", "free_vram_bytes": %s, "free_vram_bytes": %s}]}`,
		`{"schema": 1, "devices": [{"processor": "gfx90a", "free_vram_bytes": %s}], "notes": ["free_%s"]}`,
	} {
		for _, numbers := range [][2]string{{"5", "5"}, {"5", "7"}, {"0", "68702699520"}, {"07", "1"}, {"", "1"}, {"-1", "2"}, {"1", "99999999999999999999"}} {
			text := fmt.Appendf(nil, form, numbers[0], numbers[1])
			want, wantErr := parse(text)
			got, err := cache.parse(text)
			if diff := cmp.Diff(want, got); diff != "" || (err == nil) != (wantErr == nil) {
				t.Errorf("%s: got %v, want %v\n%s", text, err, wantErr, diff)
			}
		}
	}
}

func TestFilesThatDifferInFreeMemoryAreParsedOnce(t *testing.T) {
	const form = `{"schema": 1, "devices": [{"processor": "gfx90a", "free_vram_bytes": %d}], "notes": ["a note"]}`
	cache := newParseCache()
	first, firstErr := cache.parse(fmt.Appendf(nil, form, 1))
	second, err := cache.parse(fmt.Appendf(nil, form, 22))
	if firstErr != nil || err != nil || &first.Notes[0] != &second.Notes[0] || *first.Devices[0].FreeVRAMBytes != 1 {
		t.Errorf("got %+v, %v and %+v, %v", first, firstErr, second, err)
	}
}
