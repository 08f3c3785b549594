package fatbin_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/fatbin"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// clangWrapper is the section .hipFatB of testdata/sample.dll, as llvm-objdump prints it.
const clangWrapper = "FPIH\x01\x00\x00\x00\x00\x70\x00\x80\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

const padding = "\x00\x00\x00\x00"

func mapping(contents string, address uint64, writable bool) saferead.Mapping {
	extent := saferead.File(bytes.NewReader([]byte(contents)), int64(len(contents)))
	return saferead.Mapping{Contents: extent, Address: address, Writable: writable}
}

func amd64(memory ...saferead.Mapping) *fatbin.Binary {
	return &fatbin.Binary{Memory: memory, ByteOrder: binary.LittleEndian, WordSize: 8}
}

func TestReadSection(t *testing.T) {
	const split32 = "KPIH\x00\x00\x00\x01\x00\x00\x20\x00\x00\x00\x00\x07"
	first := fatbin.Wrapper{Address: 0x100, Pointer: 0x180007000}
	for name, c := range map[string]struct {
		binary   *fatbin.Binary
		contents string
		want     []fatbin.Wrapper
		fails    bool
	}{
		"padded": {
			binary: amd64(), contents: clangWrapper + padding + clangWrapper,
			want: []fatbin.Wrapper{first, {Address: 0x11c, Pointer: first.Pointer}},
		},
		"split, 32-bit and big-endian": {
			binary: &fatbin.Binary{ByteOrder: binary.BigEndian, WordSize: 4}, contents: split32,
			want: []fatbin.Wrapper{{Address: 0x100, Split: true, Pointer: 0x2000, BundleIndex: 7}},
		},
		"corrupt":   {binary: amd64(), contents: clangWrapper + "junk", want: []fatbin.Wrapper{first}, fails: true},
		"truncated": {binary: amd64(), contents: clangWrapper[:20], fails: true},
		"zeroed":    {binary: amd64(), contents: padding + padding, fails: true},
	} {
		got, err := c.binary.ReadSection("wrappers", mapping(c.contents, 0, true).Contents, 0x100)
		if (err != nil) != c.fails || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestSearchPrefersWritableMemory(t *testing.T) {
	constants := mapping(clangWrapper, 0x1000, false)
	// This wrapper lies across the end of the first read.
	data := mapping(string(make([]byte, 4092))+clangWrapper, 0x2000, true)
	unaligned := mapping("x"+clangWrapper, 0x2000, true)
	for want, b := range map[uint64]*fatbin.Binary{0x2ffc: amd64(constants, data), 0x1000: amd64(constants, unaligned)} {
		if got, err := b.Search(); err != nil || len(got) != 1 || got[0].Address != want {
			t.Errorf("got %+v, %v; want one at %#x", got, err, want)
		}
	}
}

func TestResolvePointersAsksOnlyForThoseThatAreUnset(t *testing.T) {
	b := amd64()
	b.Relocate = func(pointers map[uint64]*uint64) error {
		for address, pointer := range pointers {
			*pointer = address + 0x1000
		}
		return nil
	}
	wrappers := []fatbin.Wrapper{{Address: 0x100, Pointer: 1}, {Address: 0x200}}
	if err := b.ResolvePointers(wrappers); err != nil || wrappers[0].Pointer != 1 || wrappers[1].Pointer != 0x1208 {
		t.Errorf("got %+v, %v", wrappers, err)
	}
}

func FuzzSearchFindsWhatReadSectionDoes(f *testing.F) {
	f.Add(clangWrapper + padding + clangWrapper)
	f.Fuzz(func(t *testing.T, contents string) {
		b := amd64(mapping(contents, 0, true))
		found := testenv.Must(b.Search())
		read, _ := b.ReadSection("wrappers", b.Memory[0].Contents, 0)
		for _, wrapper := range read {
			if !slices.Contains(found, wrapper) {
				t.Errorf("Search missed %+v", wrapper)
			}
		}
	})
}
