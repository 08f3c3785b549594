package extent_test

import (
	"bytes"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/extent"
)

func TestNoSumOverflows(t *testing.T) {
	file := extent.File(strings.NewReader("0123456789"), 10)
	for _, c := range [][2]uint64{{11, 0}, {0, 11}, {5, 6}, {math.MaxUint64, 2}, {2, math.MaxUint64}, {1 << 63, 1 << 63}} {
		if data, err := file.Bytes("it", c[0], c[1]); err == nil {
			t.Errorf("%d bytes at %d: got %q", c[1], c[0], data)
		}
	}
	if data, err := file.From(2).Bytes("it", 3, 5); err != nil || string(data) != "56789" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestAClaimedSizeAllocatesLittle(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := extent.File(strings.NewReader("short"), 1<<40).Bytes("it", 0, 200<<20)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 4<<20 {
		t.Errorf("allocated %d bytes: %v", allocated, err)
	}
}

func TestChunksShowEveryMatchOnce(t *testing.T) {
	const word = "needle!"
	data := bytes.Repeat([]byte(word), 50_000)
	for _, start := range []int{0, len(word), 585 * len(word)} {
		var found int
		err := extent.File(bytes.NewReader(data), int64(len(data))).From(uint64(start)).Chunks(len(word)-1, func(_ int64, chunk []byte) bool {
			found += bytes.Count(chunk, []byte(word))
			return true
		})
		if want := (len(data) - start) / len(word); err != nil || found != want {
			t.Errorf("from %d: found %d of %d: %v", start, found, want, err)
		}
	}
}
