package filescan

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

// paddedCodeObject has its section table at an offset.
func paddedCodeObject(targetID string, version, tableAt int) []byte {
	const sectionsOffsetAt = 40
	code := make([]byte, tableAt)
	small := hiptest.CodeObject(targetID, version)
	table := small[binary.LittleEndian.Uint64(small[sectionsOffsetAt:]):]
	copy(code, small)
	binary.LittleEndian.PutUint64(code[sectionsOffsetAt:], uint64(tableAt))
	return append(code, table...)
}

// countNeeded feeds a file to a predictor, and checks that each byte is either needed or unneeded.
func countNeeded(t *testing.T, p *Predictor, file []byte, chunkSize int) (count int64) {
	var all []Range
	offset := int64(0)
	for chunk := range slices.Chunk(file, chunkSize) {
		for _, r := range p.Needed(offset, chunk) {
			all = append(all, r)
			count += r.End - r.Start
		}
		offset += int64(len(chunk))
	}
	all = append(all, p.Unneeded()...)
	slices.SortFunc(all, func(a, b Range) int { return int(a.Start - b.Start) })
	end := int64(0)
	for _, r := range all {
		if r.Start != end && end < offset || r.End <= r.Start {
			t.Fatalf("after %d comes %+v", end, r)
		}
		end = r.End
	}
	if end < offset {
		t.Fatalf("the ranges end at %d of %d", end, offset)
	}
	return count
}

func TestOnlyCodeWhoseKernelsAreWantedIsKept(t *testing.T) {
	const size = 1 << 20
	library := hiptest.Library{Bundles: [][]byte{hiptest.Bundle(
		hiptest.Entry{Label: "hipv4-amdgcn-amd-amdhsa--gfx906", Code: paddedCodeObject("gfx906", 5, size)},
		hiptest.Entry{Label: "hipv4-amdgcn-amd-amdhsa--gfx1030", Code: paddedCodeObject("gfx1030", 5, size)},
	)}}.Bytes()
	wants := func(p target.Processor) bool { return p == "gfx1030" }
	index := bytes.Repeat([]byte{0x81}, size)
	for _, c := range []struct {
		name      string
		file      []byte
		opts      Options
		megabytes int64
	}{
		{"lib.so", library, Options{Wants: wants}, 0},
		{"lib.so", library, Options{Wants: wants, Kernels: true}, 1},
		{"TensileLibrary_lazy_gfx906.dat", index, Options{Wants: wants}, 0},
	} {
		kept := countNeeded(t, NewPredictor(c.name, c.file[:HeadSize], c.opts), c.file, 256<<10)
		if extra := kept - c.megabytes*size; extra < 0 || extra > size/20 {
			t.Errorf("%s, kernels %t: %d bytes are kept", c.name, c.opts.Kernels, kept)
		}
	}
	if NewPredictor("TensileLibrary_lazy_gfx1030.dat", index[:HeadSize], Options{Wants: wants}) != nil {
		t.Error("the wanted GPU's index is not kept whole")
	}
}

// The linker says where the instructions are: they are all that a function of many bytes adds to a library.
func TestTheInstructionsOfTheCPUAreLeftOutOnlyIfTheyLieApart(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("gcc makes ELF files only on Linux")
	}
	const size = 1 << 20
	dir := t.TempDir()
	source := hiptest.Write(t, filepath.Join(dir, "large.c"),
		[]byte(`const char text[] = "text"; void large(void) { __asm__(".fill 1048576, 1, 0x90"); }`))
	for layout, wantsKept := range map[string]bool{"separate-code": false, "noseparate-code": true} {
		library := filepath.Join(dir, layout+".so")
		testenv.Run(t, "", "gcc", "-shared", "-fPIC", "-Wl,-z,"+layout, "-o", library, source)
		file := hiptest.ReadFile(t, library)
		kept := countNeeded(t, NewPredictor("large.so", file[:4096], Options{}), file, 256<<10)
		if kept > size != wantsKept || kept > size/20 != wantsKept {
			t.Errorf("%s: %d of %d bytes are kept", layout, kept, len(file))
		}
	}
}

func FuzzPredictor(f *testing.F) {
	f.Add(slices.Concat(paddedCodeObject("gfx906", 5, 21_000), paddedCodeObject("gfx1030", 4, 21_000)), uint16(4095))
	f.Add(hiptest.ReadFile(f, hiptest.Sample(f)), uint16(999))
	f.Fuzz(func(t *testing.T, file []byte, chunkSize uint16) {
		if p := NewPredictor("lib.so", file, Options{}); p != nil {
			countNeeded(t, p, file, int(chunkSize)+1)
		}
	})
}
