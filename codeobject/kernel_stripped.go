package codeobject

import (
	"encoding/binary"

	"github.com/gfxkit/gfxkit/internal/format/elf"
)

// inferSymbolTable finds the dynamic symbols of a file that has no section table, and lists them and their
// names as sections. It relies on the order in which lld writes the first segment: the notes, .dynsym,
// .gnu.hash, .hash and .dynstr. The dynamic section would tell as much, but it lies after the machine code,
// and a compressed code object is given to this reader without that.
func (e *elfReader) inferSymbolTable(segment elf.Section, notesEnd uint64) {
	const symbolAlignment = 8
	start := (notesEnd + symbolAlignment - 1) / symbolAlignment * symbolAlignment
	end := segment.Offset + segment.Size
	if start < segment.Offset || start >= end {
		return
	}
	tables, err := e.read(&e.tableBuffer, "first segment", start, end-start)
	if err != nil {
		return
	}
	symbolsSize, namesAt, ok := measureSymbolTables(tables)
	if !ok {
		return
	}
	e.onlySegment = segment
	names := elf.Section{Type: elf.SectionStrings, Offset: start + namesAt, Size: end - start - namesAt}
	symbols := elf.Section{
		Type: elf.SectionDynamicSymbols, Offset: start, Size: symbolsSize, Link: uint32(len(e.sections)),
	}
	e.sections = append(e.sections, names, symbols)
}

// measureSymbolTables returns the size of the symbols that tables starts with, and the offset of their names.
// It reports false unless both hash tables lie between the two, and agree on the number of symbols.
func measureSymbolTables(tables []byte) (symbolsSize, namesAt uint64, ok bool) {
	const (
		wordSize, bloomWordSize = 4, 8
		gnuHeaderSize           = 4 * wordSize
		hashHeaderSize          = 2 * wordSize
		// lldBloomShift is the last word of the header of .gnu.hash. A symbol has the top of its address there.
		lldBloomShift = 26
	)
	size := uint64(len(tables))
	word := func(offset, index uint64) uint64 {
		return uint64(binary.LittleEndian.Uint32(tables[offset+index*wordSize:]))
	}
	for ; symbolsSize+gnuHeaderSize <= size; symbolsSize += symbolSize {
		if word(symbolsSize, 3) != lldBloomShift {
			continue
		}
		count := symbolsSize / symbolSize
		buckets, unhashed, bloomWords := word(symbolsSize, 0), word(symbolsSize, 1), word(symbolsSize, 2)
		if count == 0 || unhashed > count {
			break
		}
		hashAt := symbolsSize + gnuHeaderSize + bloomWords*bloomWordSize + (buckets+count-unhashed)*wordSize
		if hashAt+hashHeaderSize > size || word(hashAt, 1) != count {
			break
		}
		namesAt = hashAt + hashHeaderSize + (word(hashAt, 0)+count)*wordSize
		return symbolsSize, namesAt, namesAt < size
	}
	return 0, 0, false
}

// sectionOf returns the section with a symbol's index, or nil if the symbol is in none.
// Without a section table, the first segment stands for all.
func (e *elfReader) sectionOf(index int) *elf.Section {
	const firstReservedIndex = 0xff00
	switch {
	case index == 0:
		return nil
	case e.isStripped() && index < firstReservedIndex:
		return &e.onlySegment
	case index >= len(e.sections):
		return nil
	}
	return &e.sections[index]
}

func (e *elfReader) isStripped() bool {
	return e.header.Sections.Count == 0 && e.header.Sections.Offset == 0
}
