package saferead_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

func TestMemory(t *testing.T) {
	file := saferead.File(strings.NewReader("0123456789"), 10)
	memory := saferead.Memory{{Contents: file, Address: 100}, {Contents: file.From(6), Address: 110}}
	for _, c := range []struct {
		address, size uint64
		want          string // empty for an error
	}{
		{100, 3, "012"}, {109, 1, "9"}, {111, 3, "789"},
		{99, 1, ""}, {109, 2, ""}, {114, 1, ""}, {math.MaxUint64, 101, ""},
	} {
		got, err := memory.Bytes("it", c.address, c.size)
		if string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%d bytes at %d: got %q, %v", c.size, c.address, got, err)
		}
	}
}

func FuzzBytesEqualsSlicing(f *testing.F) {
	f.Add([]byte("\x00\x00text"), uint64(1), uint64(3))
	f.Fuzz(func(t *testing.T, data []byte, offset, size uint64) {
		file := saferead.File(bytes.NewReader(data), int64(len(data)))
		if _, err := file.SkipZeros(); err != nil { // leaves a block in the cache
			t.Fatal(err)
		}
		got, err := file.Bytes("it", offset, size)
		fits := offset <= uint64(len(data)) && size <= uint64(len(data))-offset
		if (err == nil) != fits {
			t.Fatalf("%d bytes at %d of %d: %v", size, offset, len(data), err)
		}
		if fits && !bytes.Equal(got, data[offset:offset+size]) {
			t.Errorf("got %q", got)
		}
	})
}
