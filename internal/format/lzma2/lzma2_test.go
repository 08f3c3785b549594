package lzma2

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func decode(stream []byte, dictionary, room int) ([]byte, error) {
	var d Decoder
	var out []byte
	d.Reset(bytes.NewReader(stream), dictionary, make([]byte, room))
	for len(out) < 64<<20 {
		chunk, err := d.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		out = append(out, chunk...)
	}
	return out, nil
}

// mixed has noise, which is stored, text of few letters, runs, and copies from near and far.
func mixed(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte{0}
	for len(data) < size {
		length, letters := random.IntN(1<<random.IntN(10)), 2+random.IntN(30)
		if len(data) > size/2 && len(data) < size/2+200_000 {
			letters = 256
		} else if random.IntN(3) > 0 {
			from := len(data) - 1 - random.IntN(min(len(data), 1<<random.IntN(22)))
			for i := range length {
				data = append(data, data[from+i])
			}
			continue
		}
		for range length / 8 {
			data = append(data, byte(random.IntN(letters)))
		}
	}
	return data
}

func TestDecodesWhatXZWrites(t *testing.T) {
	const dictionary = 1 << 20
	want := mixed(5 << 20)
	file := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(file, want, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, options := range []string{"preset=0", "preset=4,mf=hc3,depth=1,nice=16", "preset=1,lc=0,lp=4,pb=4", "preset=1,lc=4,lp=0,pb=0", "preset=1,lc=1,lp=3,pb=1"} {
		stream := []byte(testenv.Run(t, "", "xz", "--format=raw", "--lzma2="+options+",dict=1MiB", "--stdout", file))
		for _, room := range []int{len(want), dictionary + MaxChunk} {
			if got, err := decode(stream, dictionary, room); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s in a buffer of %d: %d bytes, %v", options, room, len(got), err)
			}
		}
		if _, err := decode(stream, 4096, len(want)); !errors.Is(err, ErrData) {
			t.Errorf("%s with too small a dictionary: %v", options, err)
		}
		if _, err := decode(stream[:len(stream)-1], dictionary, len(want)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s truncated: %v", options, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\x01\x00\x02abc\x00"))
	f.Add([]byte("\xe0\x00\x6d\x00\x17\x5d\x00\x30\x98\x88\xa7\x50\xd1\x3a\xdd\x9c\xe5\xdf\x14\xfa\x54\x6d\x5e\x1e\x4c\x6a\xd2\xb9\x27\xc0\x00"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		small, err := decode(stream, 4096, 4096+MaxChunk)
		if large, largeErr := decode(stream, 4096, 4096+MaxChunk+77); !errors.Is(largeErr, err) || !bytes.Equal(small, large) {
			t.Errorf("the buffer's size changes the result: %v, %v", err, largeErr)
		}
	})
}
