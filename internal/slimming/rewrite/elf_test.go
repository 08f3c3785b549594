package rewrite_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// slimELF keeps some processors. It returns the new file, which has passed every check, or why there is none.
func slimELF(t *testing.T, old []byte, keep ...target.Processor) (data []byte, skipped string) {
	t.Helper()
	store := &splice.Store{}
	defer store.Close() //nolint:errcheck // the result has been read
	result := testenv.Must(rewrite.File(t.Context(), "a.so", bytes.NewReader(old), int64(len(old)), rewrite.Options{
		Keep: func(*inventory.Bundle) []target.Processor { return keep }, For: keep, Store: store,
	}))
	if result.Contents == nil {
		return nil, result.Skipped
	}
	data = testenv.Must(io.ReadAll(result.Contents.Reader(bytes.NewReader(old))))
	if err := result.Verify(t.Context(), bytes.NewReader(old), bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	if bytes.HasPrefix(old, []byte(elf.ELFMAG)) {
		checkLoadedBytes(t, old, data)
	}
	return data, ""
}

// elfImage is a file as the dynamic linker maps it.
type elfImage struct {
	data     []byte
	header   elf.Header64
	loads    []elf.Prog64
	sections []elf.Section64
}

// readELFImage does without debug/elf's parser, which refuses some files that load.
func readELFImage(data []byte) *elfImage {
	img := &elfImage{data: data}
	testenv.Must(binary.Decode(data, binary.LittleEndian, &img.header))
	img.loads, img.sections = make([]elf.Prog64, img.header.Phnum), make([]elf.Section64, img.header.Shnum)
	testenv.Must(binary.Decode(data[img.header.Phoff:], binary.LittleEndian, img.loads))
	testenv.Must(binary.Decode(data[img.header.Shoff:], binary.LittleEndian, img.sections))
	img.loads = slices.DeleteFunc(img.loads, func(p elf.Prog64) bool { return p.Type != uint32(elf.PT_LOAD) })
	return img
}

// at returns the byte at an address and the segment that maps it, or nil.
func (img *elfImage) at(address uint64) (byte, *elf.Prog64) {
	for i := range img.loads {
		if p := &img.loads[i]; address-p.Vaddr < p.Filesz {
			return img.data[p.Off+address-p.Vaddr], p
		}
	}
	return 0, nil
}

func (img *elfImage) word(offset uint64) uint64 {
	if offset > uint64(len(img.data)-8) {
		return 0
	}
	return binary.LittleEndian.Uint64(img.data[offset:])
}

// mayChange reports whether a byte of the file is in a table of headers, or in a word that leads to the bundles.
func (img *elfImage) mayChange(offset uint64, bundles elf.Section64) bool {
	h := img.header
	if offset < 64 || offset-h.Phoff < 56*uint64(h.Phnum) || offset-h.Shoff < 64*uint64(h.Shnum) {
		return true
	}
	for back := range uint64(16) { // a symbol's size follows its value
		isAddend := back < 8 && uint32(img.word(offset-back-8)) == uint32(elf.R_X86_64_64)
		if isAddend || img.word(offset-back)-bundles.Addr < bundles.Size {
			return true
		}
	}
	return false
}

// checkLoadedBytes fails unless all but the bundles and the pointers to them is loaded where and as it was.
func checkLoadedBytes(t *testing.T, old, data []byte) {
	t.Helper()
	before, after := readELFImage(old), readELFImage(data)
	if len(data) >= len(old) || after.header.Phnum != before.header.Phnum {
		t.Fatalf("the file has %d bytes and %d segments", len(data), after.header.Phnum)
	}
	var bundles elf.Section64
	for i, s := range before.sections {
		if s.Size != after.sections[i].Size {
			bundles = s
		}
	}
	for _, p := range before.loads {
		hasSameEnd := func(q elf.Prog64) bool { return q.Vaddr+q.Memsz == p.Vaddr+p.Memsz }
		if p.Memsz > p.Filesz && !slices.ContainsFunc(after.loads, hasSameEnd) {
			t.Fatalf("the zeroed data of %+v is no longer loaded", p)
		}
		for i := range p.Filesz {
			address := p.Vaddr + i
			got, segment := after.at(address)
			inSection := func(s elf.Section64) bool {
				return s.Flags&uint64(elf.SHF_ALLOC) != 0 && address-s.Addr < s.Size
			}
			switch {
			case address-bundles.Addr < bundles.Size:
			case segment == nil:
				isPadding := address > bundles.Addr && !slices.ContainsFunc(before.sections[1:], inSection)
				if !isPadding {
					t.Fatalf("address %#x is no longer loaded", address)
				}
			case got != old[p.Off+i] && !before.mayChange(p.Off+i, bundles):
				t.Fatalf("the byte at address %#x has changed", address)
			}
		}
	}
	isAligned := func(p elf.Prog64) bool { return (p.Vaddr-p.Off)%max(p.Align, elfPage) == 0 }
	isMisaligned := func(p elf.Prog64) bool { return p.Filesz > 0 && !isAligned(p) }
	if slices.ContainsFunc(after.loads, isMisaligned) && !slices.ContainsFunc(before.loads, isMisaligned) {
		t.Fatalf("a segment's offset does not agree with its address: %+v", after.loads)
	}
}

func TestELFPointersAndSegments(t *testing.T) {
	m := newELFModel()
	m.wrappers[0].Bundle = atThird // GNU ld's copy of the addend
	data, skipped := slimELF(t, m.bytes(), "gfx1030")
	if data == nil {
		t.Fatal(skipped)
	}
	// Each bundle is now a page for its table and one for its code.
	const second, third = atBundles + 2*elfPage, atBundles + 4*elfPage
	file := testenv.Must(elf.NewFile(bytes.NewReader(data)))
	word := func(section string, offset int) uint64 {
		return binary.LittleEndian.Uint64(testenv.Must(file.Section(section).Data())[offset:])
	}
	got := []uint64{
		word(".rela.dyn", 16), word(".rela.dyn", 40), word(".dynsym", 32), word(".dynsym", 40),
		word(".hipFatBinSegment", 8), word(".hipFatBinSegment", 32), word(".hipFatBinSegment", 56),
	}
	if want := []uint64{third, 0, second, 2 * elfPage, third, 0, atBundles}; !slices.Equal(got, want) {
		t.Errorf("the addends, the symbol and the stored pointers are %#x, want %#x", got, want)
	}
	section, own := file.Section(".hip_fatbin"), file.Progs[loadBundles]
	if own.Filesz != section.Size || own.Memsz != section.Size {
		t.Errorf("the segment does not end with the section: %+v", own.ProgHeader)
	}
	tail := file.Section(".eh_frame")
	for _, i := range []int{loadData, segmentRelro, segmentUnwind} {
		p, old := file.Progs[i], m.segments[i]
		if p.Vaddr != atTail || p.Off != tail.Offset || p.Vaddr+p.Memsz != old.Vaddr+old.Memsz {
			t.Errorf("segment %d does not start at the tail and end where it did: %+v", i, p.ProgHeader)
		}
	}
}

// elfServed has layouts that can be slimmed.
var elfServed = map[string]func(m *elfModel){
	"as it is":      func(*elfModel) {},
	"fixed address": (*elfModel).fix,
	"no tail": func(m *elfModel) {
		m.segments[loadBundles].Filesz -= 0x40
		m.segments[loadBundles].Memsz -= 0x40
	},
	"zeroed data as the tail": func(m *elfModel) {
		m.segments[loadBundles].Flags |= uint32(elf.PF_W)
		m.segments[loadBundles].Filesz -= 0x40
		m.sections[rowTail].Type = uint32(elf.SHT_NOBITS)
	},
	"a table across two segments": func(m *elfModel) { // as patchelf leaves it
		first, second := &m.segments[0], &m.segments[loadCode]
		*first = *second
		const at = 0x508
		first.Filesz, first.Memsz = at, at
		second.Off, second.Vaddr, second.Filesz, second.Memsz = at, at, second.Filesz-at, second.Memsz-at
	},
	"symbol and addend": func(m *elfModel) {
		m.relocations[0] = elfRelocation(atWrappers+8, elf.R_X86_64_64, 1, elfBundleSize)
	},
	"larger alignment": func(m *elfModel) { m.segments[loadCode].Align = 4 * elfPage },
	"large section":    func(m *elfModel) { m.sections[rowBundles].Flags |= 0x10000000 }, // SHF_X86_64_LARGE
	"zeros at the end": func(m *elfModel) { m.appended = "\x00" },
	"address of the tail": func(m *elfModel) {
		m.loadAddress(atTail)
		m.addRelocation(atData, elf.R_X86_64_RELATIVE, 0, atTail)
	},
	"the linker's _end": func(m *elfModel) {
		m.symbols = append(m.symbols, elf.Sym64{Name: 8, Shndx: rowBundles, Value: atTail})
	},
	"code in the tail, and a spare row": func(m *elfModel) {
		m.addSegmentTable()
		m.sections[rowTail].Flags |= uint64(elf.SHF_EXECINSTR)
		m.segments[loadBundles].Flags |= uint32(elf.PF_X)
	},
}

func TestELFLayoutsThatAreSlimmed(t *testing.T) {
	files := map[string][]byte{
		"hiptest": hiptest.Library{Bundles: newELFModel().bundles[:], Soname: "a.so", NeedsHIP: "hip_6.0"}.Bytes(),
	}
	for name, edit := range elfServed {
		m := newELFModel()
		edit(m)
		files[name] = m.bytes()
	}
	for name, old := range files {
		t.Run(name, func(t *testing.T) {
			first, skipped := slimELF(t, old, "gfx90a", "gfx1030")
			if first == nil {
				t.Fatal(skipped)
			}
			if again, skipped := slimELF(t, first, "gfx90a", "gfx1030"); again != nil || skipped != "" {
				t.Errorf("slimming twice gives %d bytes, or %q", len(again), skipped)
			}
			if further, skipped := slimELF(t, first, "gfx1030"); further == nil && name != "larger alignment" {
				t.Errorf("it cannot be slimmed further: %s", skipped)
			}
		})
	}
}

func TestELFCodeInTheTailStaysExecutable(t *testing.T) {
	m := newELFModel()
	elfServed["code in the tail, and a spare row"](m)
	data, _ := slimELF(t, m.bytes(), "gfx1030")
	img := readELFImage(data)
	if _, p := img.at(atTail); p.Flags != uint32(elf.PF_R|elf.PF_X) || len(img.loads) != 4 {
		t.Errorf("the segments are %+v", img.loads)
	}
}

func TestELFRefusals(t *testing.T) {
	tailFlag := func(flag elf.SectionFlag) func(*elfModel) {
		return func(m *elfModel) { m.sections[rowTail].Flags |= uint64(flag) }
	}
	tag := func(tag elf.DynTag) func(*elfModel) {
		return func(m *elfModel) { m.dynamic = append(m.dynamic, elf.Dyn64{Tag: int64(tag)}) }
	}
	fixedCode := func(opcode ...byte) func(*elfModel) {
		return func(m *elfModel) {
			m.fix()
			m.text = binary.LittleEndian.AppendUint32(opcode, atSecond)
		}
	}
	const outside, middle, direct = "a pointer of its own", "into the middle", "uses the address"
	for _, c := range []struct {
		name, reason string
		edit         func(m *elfModel)
	}{
		{"AArch64", "not built for x86-64", func(m *elfModel) { m.header.Machine = uint16(elf.EM_AARCH64) }},
		{"no sections", "no section table", func(m *elfModel) {
			m.fix()
			m.header.Shoff, m.header.Shnum = 0, 0
		}},
		{"extended numbering", "too many sections", func(m *elfModel) {
			m.sections[0].Size, m.header.Shnum = uint64(m.header.Shnum), 0
		}},
		{"renamed section", "not in section", func(m *elfModel) { m.names[rowBundles] = ".rodata" }},
		{"two sections", "more than one", func(m *elfModel) {
			m.names[rowTail], m.sections[rowTail] = m.names[rowBundles], m.sections[rowBundles]
			m.sections[rowBundles].Size = atThird - atBundles
			s := &m.sections[rowTail]
			s.Addr, s.Off, s.Size = atThird, atThird, elfBundleSize
		}},
		{"prelinked", "prelinked", func(m *elfModel) { m.names[rowData] = ".gnu.prelink_undo" }},
		{"REL", "unsupported format", tag(elf.DT_REL)},
		{"Android", "unsupported format", tag(0x60000011)},
		{"section elsewhere", "not loaded where", func(m *elfModel) { m.sections[rowBundles].Addr -= 8 }},
		{"bundles in two segments", "not in one segment", func(m *elfModel) {
			m.segments[loadCode].Filesz, m.segments[loadCode].Memsz = atSecond, atSecond
			s := &m.segments[loadBundles]
			s.Off, s.Vaddr, s.Filesz, s.Memsz = atSecond, atSecond, s.Filesz-elfBundleSize, s.Memsz-elfBundleSize
		}},
		{"symbols unlisted", "does not list", func(m *elfModel) {
			m.sections[rowDynsym].Type = uint32(elf.SHT_PROGBITS)
		}},
		{"appended", "9 bytes are appended", func(m *elfModel) { m.appended = "signature" }},

		{"code in the tail", "CPU code follows", tailFlag(elf.SHF_EXECINSTR)},
		{"code in a program's tail", "CPU code follows", func(m *elfModel) {
			m.fix()
			m.addSegmentTable()
			tailFlag(elf.SHF_EXECINSTR)(m)
		}},
		{"data in the tail", "writable data", tailFlag(elf.SHF_WRITE)},
		{"TLS in the tail", "writable data", tailFlag(elf.SHF_TLS)},
		{"bss in the tail", "writable data", func(m *elfModel) { m.segments[loadBundles].Memsz += 8 }},
		{"next unreadable", "no readable segment", func(m *elfModel) { m.segments[loadData].Flags = uint32(elf.PF_X) }},
		{"segments unsorted", "out of order", func(m *elfModel) {
			m.segments[loadCode], m.segments[loadBundles] = m.segments[loadBundles], m.segments[loadCode]
		}},
		{"odd alignment", "power of two", func(m *elfModel) { m.segments[loadCode].Align = 3 * elfPage }},
		{"huge pages", "no smaller", func(m *elfModel) { m.segments[loadCode].Align = 2 << 20 }},
		{"segment over bundles", "overlap its GPU code", func(m *elfModel) { m.segments[segmentUnwind].Off = atThird }},
		{"section in the gap", "between its segments", func(m *elfModel) { m.sections[rowRelr].Off = atTail + 0x80 }},
		{"program's table moved", "segment table was moved", func(m *elfModel) {
			m.fix()
			m.header.Phoff = atData
		}},

		{"no wrapper", "does not register", func(m *elfModel) { m.relocations[0].Addend = atSecond }},
		{"no wrappers", "does not register", func(m *elfModel) {
			m.fix()
			m.names[rowWrappers] = ".data"
		}},
		{"symbol inside", middle, func(m *elfModel) {
			m.symbols = append(m.symbols, elf.Sym64{Shndx: rowBundles, Value: atSecond + elfPage})
		}},
		{"wrapper inside", middle, func(m *elfModel) { m.relocations[0].Addend += 8 }},
		{"symbol at the end", "marks the end", func(m *elfModel) {
			m.symbols = append(m.symbols, elf.Sym64{Name: 1, Shndx: rowBundles, Value: atTail})
		}},
		{"imported bundle", "from outside section", func(m *elfModel) { m.symbols[1] = elf.Sym64{Name: 1} }},
		{"RELATIVE with a symbol", "from outside section", func(m *elfModel) { m.relocations[0].Info |= 1 << 32 }},
		{"one table twice", "tables overlap", func(m *elfModel) {
			m.sections[rowRelr] = m.sections[rowDynsym]
		}},
		{"strings in a bundle", "tables overlap", func(m *elfModel) { m.dynamic[1].Val = atTail - 0x100 }},
		{"relocation in a bundle", "changes its GPU code", func(m *elfModel) {
			m.addRelocation(atBundles-4, elf.R_X86_64_RELATIVE, 0, 0)
		}},
		{"RELR in a bundle", "changes its GPU code", func(m *elfModel) { m.packed[1] = atSecond }},
		{"RELATIVE pointer", outside, func(m *elfModel) {
			m.addRelocation(atData, elf.R_X86_64_RELATIVE, 0, atSecond+1)
		}},
		{"GOT entry", outside, func(m *elfModel) { m.addRelocation(atData, elf.R_X86_64_GLOB_DAT, 1, 0) }},
		{"RELR pointer", outside, func(m *elfModel) { m.data = atSecond }},
		{"fixed pointer", outside, func(m *elfModel) {
			m.fix()
			m.data = atSecond
		}},
		{"lea of a bundle", direct, func(m *elfModel) { m.loadAddress(atSecond) }},
		{"lea of a code object", direct, func(m *elfModel) { m.loadAddress(atSecond + elfPage) }},
		{"mov to 32 bits", direct, fixedCode(0xbf)},
		{"mov to 64 bits", direct, fixedCode(0x48, 0xc7, 0xc7)},

		{"unknown bytes", "", func(m *elfModel) { m.bundles[0] = append(m.bundles[0], "\x00\x00unknown"...) }},
		{"CCOB v1", "version 1", func(m *elfModel) { m.bundles[2] = hiptest.Compress(m.bundles[2], 1) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newELFModel()
			c.edit(m)
			if _, skipped := slimELF(t, m.bytes(), "gfx1030"); skipped == "" || !strings.Contains(skipped, c.reason) {
				t.Errorf("the reason is %q, want %q", skipped, c.reason)
			}
		})
	}
}

// FuzzELF changes the bytes that mean something, as a file is mostly padding.
// Each edit is three bytes: which place, and the value to put there.
func FuzzELF(f *testing.F) {
	var files [][]byte
	for _, name := range []string{"as it is", "fixed address", "no tail", "code in the tail, and a spare row"} {
		m := newELFModel()
		elfServed[name](m)
		files = append(files, m.bytes())
	}
	files = append(files, hiptest.ReadFile(f, hiptest.Sample(f)))
	places := make([][]int, len(files))
	for i, file := range files {
		for at := 0; at+16 <= len(file); at += 8 {
			if bytes.Count(file[at:at+16], []byte{0}) < 16 {
				places[i] = append(places[i], at, at+1, at+2, at+3, at+4, at+5, at+6, at+7)
			}
		}
		f.Add(uint8(i), []byte{})
		f.Add(uint8(i), []byte{200, 0, 0x10})
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		i := int(which) % len(files)
		data := slices.Clone(files[i])
		for ; len(edits) >= 3; edits = edits[3:] {
			data[places[i][int(binary.LittleEndian.Uint16(edits))%len(places[i])]] = edits[2]
		}
		slimELF(t, data, "gfx1030")
	})
}
