package splice

import (
	"bytes"
	"slices"
	"testing"
)

// Each three bytes of the input are an operation, an offset and a size. A plain slice is given the same operations.
func FuzzListEqualsSlice(f *testing.F) {
	f.Add([]byte{0, 1, 4, 0, 5, 9, 1, 7, 3, 2, 0, 5, 3, 2, 12, 4, 3, 6, 4, 200, 1})
	old := noise(1, 512)
	f.Fuzz(func(t *testing.T, program []byte) {
		list, want := &List{}, []byte(nil)
		for step := range slices.Chunk(program[:min(len(program)/3, 200)*3], 3) {
			at, size := int(step[1]), int(step[2])
			data := old[at:][:size]
			isInside := at+size <= len(want)
			switch step[0] % 5 {
			case 0:
				list.Copy(int64(at), int64(size))
				want = append(want, data...)
			case 1:
				list.Append(data)
				want = append(want, data...)
			case 2:
				want = append(want, make([]byte, size)...)
				list.PadTo(int64(len(want)))
			case 3:
				if isInside {
					list.AppendRange(&List{pieces: slices.Clone(list.pieces), size: list.size}, int64(at), int64(size))
					want = append(want, want[at:][:size]...)
				}
			case 4:
				patched, ok := list.Patched([]Patch{{Offset: int64(at), Data: data}})
				if ok != isInside {
					t.Fatalf("a patch of %d bytes at %d in %d: accepted is %v", size, at, len(want), ok)
				}
				if ok {
					list = patched
					copy(want[at:], data)
				}
			}
		}
		if got := contents(list, bytes.NewReader(old)); !bytes.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
	})
}
