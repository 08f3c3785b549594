package archive

import (
	"bytes"
	"encoding/binary"
	"io"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

// largeCodeObject has these bytes in the middle of a megabyte, which its section table follows.
func largeCodeObject(targetID, middle string) []byte {
	const sectionsOffsetAt = 40
	small := hiptest.CodeObject(targetID, 5)
	table := small[binary.LittleEndian.Uint64(small[sectionsOffsetAt:]):]
	code := slices.Concat(small, noise(1<<19), []byte(middle), noise(1<<19))
	binary.LittleEndian.PutUint64(code[sectionsOffsetAt:], uint64(len(code)))
	return append(code, table...)
}

func largeBundle(middle string) []byte {
	entries := hiptest.Entries(5, "gfx906", "gfx908", "gfx90a", "gfx1030", "gfx1100")
	for i, name := range []string{"gfx906", "gfx908", "gfx90a", "gfx1030", "gfx1100"} {
		entries[len(entries)-5+i].Code = largeCodeObject(name, middle)
	}
	return hiptest.Bundle(entries...)
}

type countingFile struct {
	io.ReaderAt
	bytesRead atomic.Int64
}

func (c *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.bytesRead.Add(int64(n))
	return n, err
}

func TestAPartialCopyGivesTheFactsOfTheWholeFile(t *testing.T) {
	opensHIP := hiptest.Library{Strings: []string{"dlopen", string(largeBundle("libamdhip64.so\x00"))}, Needed: []string{"dlopen"}}
	for name, c := range map[string]struct {
		file         []byte
		opensHIP     bool
		wantsReading int
	}{
		"a library":                        {hiptest.Library{Bundles: [][]byte{largeBundle(""), largeBundle("")}}.Bytes(), false, 1},
		"a bundle":                         {largeBundle(""), false, 1},
		"a name inside code among strings": {opensHIP.Bytes(), true, 2},
	} {
		want := filescan.Read("/lib.so", bytes.NewReader(c.file), int64(len(c.file)), filescan.Options{})
		member := pack.File("lib.so", c.file)
		for kind, data := range map[string][]byte{"zip": pack.Zip(member), "tar": pack.Gzip(pack.Tar(member))} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				file := &countingFile{ReaderAt: bytes.NewReader(data)}
				opened, err := Open(t.Context(), "x", file, int64(len(data)), Options{})
				if err != nil {
					t.Fatal(err)
				}
				got := opened[0].Lookup("/lib.so").Facts
				if got.Err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v, want %+v", got, want)
				}
				if opens := got.Host != nil && got.Host.OpensHIP(); opens != c.opensHIP {
					t.Errorf("it opens HIP: %t", opens)
				}
				if readings := int(file.bytesRead.Load()) / len(data); readings != c.wantsReading {
					t.Errorf("the archive was read %d times, want %d", readings, c.wantsReading)
				}
			})
		}
	}
}
