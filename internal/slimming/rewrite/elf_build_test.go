package rewrite_test

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The rows of an [elfModel]'s tables.
const (
	rowDynsym = iota + 1
	rowDynstr
	rowRela
	rowRelr
	rowText
	rowBundles
	rowTail
	rowDynamic
	rowWrappers
	rowData
	rowNames
)

const (
	loadCode = iota + 1
	loadBundles
	loadData
	segmentDynamic
	segmentRelro
	segmentUnwind
)

const (
	elfPage = 0x1000
	// elfBundleSize is the room that each of the three bundles has.
	elfBundleSize = 5 * elfPage

	atText     = 0x1000
	atBundles  = 0x2000
	atSecond   = atBundles + elfBundleSize
	atThird    = atSecond + elfBundleSize
	atTail     = atThird + elfBundleSize
	atDynamic  = atTail + elfPage + 0x100 // a page further on than its offset
	atWrappers = atDynamic + 0x100
	atData     = atWrappers + 0x100
	atSections = atData + 0x200
)

// elfModel is a library laid out as GNU ld does it, whose tables a test can change before it is encoded.
// Its three wrappers point to their bundles by RELATIVE, by a symbol, and by RELR.
type elfModel struct {
	header      elf.Header64
	segments    []elf.Prog64
	sections    []elf.Section64
	names       []string
	symbols     []elf.Sym64
	relocations []elf.Rela64
	packed      []uint64
	dynamic     []elf.Dyn64
	wrappers    [3]elfWrapper
	bundles     [3][]byte
	text        []byte
	data        uint64
	appended    string
}

type elfWrapper struct {
	Magic        [4]byte
	Version      uint32
	Bundle, Zero uint64
}

const elfSymbolNames = "\x00bundle\x00_end\x00"

func elfRelocation(address uint64, kind elf.R_X86_64, symbol uint32, addend int64) elf.Rela64 {
	return elf.Rela64{Off: address, Info: elf.R_INFO(symbol, uint32(kind)), Addend: addend}
}

func newELFModel() *elfModel {
	m := &elfModel{
		header: elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64),
			Version: 1, Ehsize: 64, Phoff: 64, Phentsize: 56, Shoff: atSections, Shentsize: 64, Shstrndx: rowNames,
		},
		symbols: []elf.Sym64{{}, {Name: 1, Info: 0x11, Shndx: rowBundles, Value: atSecond, Size: elfBundleSize}},
		relocations: []elf.Rela64{
			elfRelocation(atWrappers+8, elf.R_X86_64_RELATIVE, 0, atThird),
			elfRelocation(atWrappers+32, elf.R_X86_64_64, 1, 0),
		},
		packed: []uint64{atWrappers + 56, 1 | 1<<25}, // and atData
		data:   atText,
		dynamic: []elf.Dyn64{
			{Tag: int64(elf.DT_SYMTAB), Val: 0x400}, {Tag: int64(elf.DT_STRTAB), Val: 0x500},
			{Tag: int64(elf.DT_STRSZ), Val: uint64(len(elfSymbolNames))},
			{Tag: int64(elf.DT_RELA), Val: 0x600}, {Tag: int64(elf.DT_RELASZ), Val: 4 * 24}, //nolint:misspell // ELF
			{Tag: 36, Val: 0x700}, {Tag: 35, Val: 16}, // DT_RELR and its size
		},
		sections: []elf.Section64{{}},
		names:    []string{""},
	}
	for i := range m.bundles {
		entries := hiptest.Entries(5, "gfx90a", "gfx1030", "gfx1100", "gfx906")
		for e := range entries {
			entries[e].Code = append(entries[e].Code, byte(i)) // so that no two bundles are alike
		}
		m.bundles[i] = hiptest.Bundle(entries...)
		m.wrappers[i] = elfWrapper{Magic: [4]byte([]byte("FPIH")), Version: 1}
	}
	m.wrappers[2].Bundle = atBundles

	offset := func(address uint64) uint64 {
		if address >= atDynamic {
			return address - elfPage
		}
		return address
	}
	section := func(name string, kind elf.SectionType, flags elf.SectionFlag, address, size uint64) {
		m.names = append(m.names, name)
		m.sections = append(m.sections, elf.Section64{
			Type: uint32(kind), Flags: uint64(flags), Addr: address, Off: offset(address), Size: size, Addralign: 8,
		})
	}
	const loaded, writable = elf.SHF_ALLOC, elf.SHF_ALLOC | elf.SHF_WRITE
	section(".dynsym", elf.SHT_DYNSYM, loaded, 0x400, 3*24)
	section(".dynstr", elf.SHT_STRTAB, loaded, 0x500, uint64(len(elfSymbolNames)))
	section(".rela.dyn", elf.SHT_RELA, loaded, 0x600, 4*24) //nolint:misspell // ELF
	section(".relr.dyn", 19, loaded, 0x700, 16)
	section(".text", elf.SHT_PROGBITS, loaded|elf.SHF_EXECINSTR, atText, 0x20)
	section(".hip_fatbin", elf.SHT_PROGBITS, loaded, atBundles, atTail-atBundles)
	section(".eh_frame", elf.SHT_PROGBITS, loaded, atTail, 0x40)
	section(".dynamic", elf.SHT_DYNAMIC, writable, atDynamic, 0x100)
	section(".hipFatBinSegment", elf.SHT_PROGBITS, writable, atWrappers, 3*24)
	section(".data", elf.SHT_PROGBITS, writable, atData, 8)
	section(".shstrtab", elf.SHT_STRTAB, 0, atData+0x100, 0x100)
	m.sections[rowDynsym].Link = rowDynstr

	segment := func(kind elf.ProgType, flags elf.ProgFlag, start, end uint64) {
		m.segments = append(m.segments, elf.Prog64{
			Type: uint32(kind), Flags: uint32(elf.PF_R | flags), Off: offset(start), Vaddr: start, Paddr: start,
			Filesz: end - start, Memsz: end - start, Align: elfPage,
		})
	}
	segment(elf.PT_GNU_STACK, elf.PF_W, 0, 0)
	segment(elf.PT_LOAD, elf.PF_X, 0, atText+0x20)
	segment(elf.PT_LOAD, 0, atBundles, atTail+0x40)
	segment(elf.PT_LOAD, elf.PF_W, atDynamic, atData+8)
	segment(elf.PT_DYNAMIC, elf.PF_W, atDynamic, atWrappers)
	segment(elf.PT_GNU_RELRO, 0, atDynamic, atWrappers)
	segment(elf.PT_GNU_EH_FRAME, 0, atTail, atTail+0x40)
	m.header.Phnum, m.header.Shnum = uint16(len(m.segments)), uint16(len(m.sections))
	return m
}

func (m *elfModel) bytes() []byte {
	data := make([]byte, atSections+64*len(m.sections))
	put := func(offset uint64, value any) { testenv.Must(binary.Encode(data[offset:], binary.LittleEndian, value)) }
	names := []byte{0}
	sections := slices.Clone(m.sections)
	for i := 1; i < len(sections); i++ {
		sections[i].Name = uint32(len(names))
		names = append(names, m.names[i]+"\x00"...)
	}
	put(0, m.header)
	put(m.header.Phoff, m.segments)
	put(atSections, sections)
	put(0x400, m.symbols)
	put(0x500, []byte(elfSymbolNames))
	put(0x600, m.relocations)
	put(0x700, m.packed)
	put(atText, m.text)
	for i, bundle := range m.bundles {
		put(atBundles+uint64(i)*elfBundleSize, bundle)
	}
	put(atTail, slices.Repeat([]byte("unwind! "), 8))
	put(atDynamic-elfPage, m.dynamic)
	put(atWrappers-elfPage, m.wrappers)
	put(atData-elfPage, m.data)
	put(atData-elfPage+0x100, names)
	return append(data, m.appended...)
}

// fix makes the model a program for a fixed address, which has no relocations.
func (m *elfModel) fix() {
	m.header.Type = uint16(elf.ET_EXEC)
	m.relocations, m.dynamic = nil, m.dynamic[:3]
	m.wrappers[0].Bundle, m.wrappers[1].Bundle = atThird, atSecond
}

// addSegmentTable adds the PT_PHDR that LLVM's linker gives even a library.
func (m *elfModel) addSegmentTable() {
	size := 56 * uint64(len(m.segments))
	m.segments[0] = elf.Prog64{Type: uint32(elf.PT_PHDR), Off: 64, Vaddr: 64, Filesz: size, Memsz: size}
}

func (m *elfModel) addRelocation(address uint64, kind elf.R_X86_64, symbol uint32, addend int64) {
	m.relocations = append(m.relocations, elfRelocation(address, kind, symbol, addend))
}

// loadAddress makes the code "lea address(%rip), %rdi".
func (m *elfModel) loadAddress(address uint32) {
	m.text = binary.LittleEndian.AppendUint32([]byte{0x48, 0x8d, 0x3d}, address-atText-7)
}
