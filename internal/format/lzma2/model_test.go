package lzma2

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// compareDecoders decodes any bytes with decode, which may be assembly, and with decodePortable. The output has a
// history, so that most matches are valid, and lies between two margins that neither may touch.
func compareDecoders(t *testing.T, input []byte, properties byte, history, room uint16) (decoded int) {
	const margin, dictionary = 64, 40_000
	type result struct {
		model   model
		coder   rangeDecoder
		buffer  []byte
		reached int
		ok      bool
	}
	var in [maxCompressed]byte
	copy(in[1:], input)
	size := int(history) + int(room)
	blank := make([]byte, margin+size+margin)
	_, _ = rand.NewChaCha8([32]byte{}).Read(blank)
	run := func(decode func(*model, rangeDecoder, []byte, int, int, uint32, uint32) (rangeDecoder, int, bool)) *result {
		r := &result{buffer: bytes.Clone(blank)}
		if !r.model.setProperties(properties) {
			return r
		}
		r.model.reset()
		r.coder, _ = newRangeDecoder(&in)
		out := r.buffer[margin : margin+size]
		r.coder, r.reached, r.ok = decode(&r.model, r.coder, out, int(history), size, uint32(room), dictionary)
		return r
	}
	got, want := run((*model).decode), run((*model).decodePortable)
	if got.reached != want.reached || got.ok != want.ok || got.coder != want.coder || got.model != want.model {
		t.Fatalf("reached %d, %t, and not %d, %t; or the states differ", got.reached, got.ok, want.reached, want.ok)
	}
	end := margin + want.reached
	if !bytes.Equal(got.buffer[:end], want.buffer[:end]) || !bytes.Equal(got.buffer[margin+size:], blank[margin+size:]) {
		t.Fatal("the output differs, or bytes outside it were written")
	}
	return max(0, want.reached-int(history))
}

func TestBothDecodersAgreeOnRandomInput(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	input := make([]byte, 2000)
	decoded := 0
	for range 3000 {
		_, _ = source.Read(input)
		history, room := random.IntN(1<<random.IntN(17)), random.IntN(1<<random.IntN(12))
		decoded += compareDecoders(t, input, byte(random.IntN(225)), uint16(history), uint16(room))
	}
	if decoded < 5000 {
		t.Errorf("only %d bytes were decoded", decoded)
	}
}

func FuzzBothDecodersAgree(f *testing.F) {
	f.Add([]byte("\x30\x98\x88\xa7\x50\xd1\x3a\xdd\x9c\xe5\xdf\x14\xfa\x54\x6d\x5e"), byte(0x5d), uint16(0), uint16(110))
	f.Add([]byte("\xc0\x98\x88\xa7\x50\xd1\x3a\xdd\x9c\xe5\xdf\x14\xfa\x54\x6d\x5e"), byte(0x5d), uint16(50_000), uint16(900))
	f.Fuzz(func(t *testing.T, input []byte, properties byte, history, room uint16) {
		compareDecoders(t, input, properties, history, room)
	})
}
