package elf_test

import (
	"bytes"
	stdelf "debug/elf"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestTablesEqualThoseOfDebugELF(t *testing.T) {
	for _, name := range []string{"libsample.so", "sample.hsaco"} {
		data := hiptest.ReadFile(t, testenv.Repo(t, "testdata", name))
		want := testenv.Must(stdelf.NewFile(bytes.NewReader(data)))
		h, err := elf.ParseHeader(data[:elf.HeaderSize])
		if err != nil || h.Machine != uint16(want.Machine) || h.Type != uint16(want.Type) || h.ABI != uint8(want.OSABI) ||
			h.Sections.Count != uint64(len(want.Sections)) || h.Segments.Count != uint64(len(want.Progs)) {
			t.Fatalf("%s: got %+v, %v", name, h, err)
		}
		for i, s := range want.Sections {
			got := h.Section(data[int(h.Sections.Offset)+i*h.SectionSize():])
			if got != (elf.Section{
				Name: got.Name, Type: uint32(s.Type), Link: s.Link, Address: s.Addr, Offset: s.Offset, Size: s.FileSize,
				Flags: uint64(s.Flags), Align: s.Addralign,
			}) {
				t.Errorf("%s: got %+v, want %+v", name, got, s.SectionHeader)
			}
		}
		for i, p := range want.Progs {
			got := h.Segment(data[int(h.Segments.Offset)+i*h.SegmentSize():])
			if got != (elf.Segment{
				Type: uint32(p.Type), Executable: p.Flags&stdelf.PF_X != 0, Writable: p.Flags&stdelf.PF_W != 0,
				Offset: p.Off, Address: p.Vaddr, Size: p.Filesz,
				Flags: uint32(p.Flags), Readable: p.Flags&stdelf.PF_R != 0,
				PhysicalAddress: p.Paddr, MemorySize: p.Memsz, Align: p.Align,
			}) {
				t.Errorf("%s: got %+v, want %+v", name, got, p.ProgHeader)
			}
		}
	}
}
