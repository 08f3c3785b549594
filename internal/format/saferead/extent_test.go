package saferead_test

import (
	"bytes"
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

func TestNoSumOverflows(t *testing.T) {
	file := saferead.File(strings.NewReader("0123456789"), 10)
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
	_, err := saferead.File(strings.NewReader("short"), 1<<40).Bytes("it", 0, 200<<20)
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
		err := saferead.File(bytes.NewReader(data), int64(len(data))).From(uint64(start)).Chunks(len(word)-1, func(_ int64, chunk []byte) bool {
			found += bytes.Count(chunk, []byte(word))
			return true
		})
		if want := (len(data) - start) / len(word); err != nil || found != want {
			t.Errorf("from %d: found %d of %d: %v", start, found, want, err)
		}
	}
}

func TestSkipZerosStopsAtTheFirstOtherByte(t *testing.T) {
	const text = "the first bundle, and then the second"
	for _, start := range []int{0, 1, 4095, 4096} {
		for _, zeros := range []int{0, 1, 7, 8, 4095, 5119, 5120, 3 << 20} {
			data := slices.Concat(bytes.Repeat([]byte{1}, start), make([]byte, zeros), []byte(text), make([]byte, 6000), []byte("!"), make([]byte, 9))
			rest, err := saferead.File(bytes.NewReader(data), int64(len(data))).From(uint64(start)).SkipZeros()
			first, _ := rest.Head(len(text))
			second, _ := rest.Bytes("it", 0, uint64(len(text)))
			// What was handed out must outlast the next search.
			last, lastErr := rest.From(uint64(len(text))).SkipZeros()
			end, endErr := last.From(1).SkipZeros()
			if err := cmp.Or(err, lastErr, endErr); err != nil || string(first) != text || string(second) != text || last.Size != 10 || end.Size != 0 {
				t.Errorf("%d zeros at %d: got %q, then %d and %d bytes left: %v", zeros, start, first, last.Size, end.Size, err)
			}
		}
	}
}
