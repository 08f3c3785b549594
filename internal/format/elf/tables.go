package elf

import (
	"bytes"
	"errors"
	"iter"
)

// Values of [Segment.Type].
const (
	SegmentLoad        = 1
	SegmentDynamic     = 2
	SegmentInterpreter = 3
	SegmentNote        = 4
	SegmentTable       = 6          // PT_PHDR
	SegmentUnwind      = 0x6474e550 // PT_GNU_EH_FRAME
	SegmentStack       = 0x6474e551 // PT_GNU_STACK
	SegmentRelro       = 0x6474e552 // PT_GNU_RELRO
)

// SegmentExecutable is a bit of [Segment.Flags].
const SegmentExecutable = 1

// Segment is a row of the segment table (a program header). Size is the number of its bytes in the file.
type Segment struct {
	Type, Flags uint32
	// These three are bits of Flags.
	Readable, Writable, Executable     bool
	Offset, Address, Size              uint64
	PhysicalAddress, MemorySize, Align uint64
}

// SegmentSize returns the length of a row of the segment table.
func (h *Header) SegmentSize() int { return 8 + 6*h.WordSize }

// Segment decodes a row of [Header.SegmentSize] bytes.
func (h *Header) Segment(row []byte) Segment {
	const flagWritable, flagReadable = 2, 4
	flagsAt, alignWord := 4, 6
	if h.WordSize == 4 {
		flagsAt, alignWord = 24, 7
	}
	flags := h.Uint32(row[flagsAt:])
	return Segment{
		Type:            h.Uint32(row),
		Flags:           flags,
		Readable:        flags&flagReadable != 0,
		Writable:        flags&flagWritable != 0,
		Executable:      flags&SegmentExecutable != 0,
		Offset:          h.Word(row, 1),
		Address:         h.Word(row, 2),
		PhysicalAddress: h.Word(row, 3),
		Size:            h.Word(row, 4),
		MemorySize:      h.Word(row, 5),
		Align:           h.Word(row, alignWord),
	}
}

// Values of [Section.Type].
const (
	SectionProgram        = 1 // SHT_PROGBITS
	SectionSymbols        = 2
	SectionStrings        = 3
	SectionNote           = 7
	SectionNoBits         = 8
	SectionDynamicSymbols = 11

	sectionInitArray = 14
	sectionVerdef    = 0x6ffffffd
	sectionVerneed   = 0x6ffffffe
	sectionVersym    = 0x6fffffff
)

// Bits of [Section.Flags].
const (
	SectionWritable    = 0x1
	SectionLoaded      = 0x2
	SectionCode        = 0x4
	SectionThreadLocal = 0x400
)

// Section is a row of the section table (a section header). Name is an offset in the table of names.
type Section struct {
	Name, Type, Link      uint32
	Address, Offset, Size uint64
	Flags, Align          uint64
}

// SectionSize returns the length of a row of the section table.
func (h *Header) SectionSize() int { return 16 + 6*h.WordSize }

// Section decodes a row of [Header.SectionSize] bytes.
func (h *Header) Section(row []byte) Section {
	words := row[8:]
	return Section{
		Name:    h.Uint32(row),
		Type:    h.Uint32(row[4:]),
		Address: h.Word(words, 1),
		Offset:  h.Word(words, 2),
		Size:    h.Word(words, 3),
		Link:    h.Uint32(words[4*h.WordSize:]),
		Flags:   h.Word(words, 0),
		Align:   h.Word(words[8:], 4),
	}
}

// SectionCount returns the number of rows in the section table. A number that is too large
// for the header is stored in the table's first row, and only then is readFirstRow called.
func (h *Header) SectionCount(readFirstRow func() ([]byte, error)) (uint64, error) {
	if h.Sections.Count != 0 {
		return h.Sections.Count, nil
	}
	row, err := readFirstRow()
	if err != nil {
		return 0, err
	}
	return h.Section(row).Size, nil
}

// namesSection is like [Header.SectionCount], for the index of the section that holds the sections' names.
func (h *Header) namesSection(readFirstRow func() ([]byte, error)) (uint64, error) {
	const inFirstRow = 0xffff // SHN_XINDEX
	if h.NamesIndex != inFirstRow {
		return h.NamesIndex, nil
	}
	row, err := readFirstRow()
	if err != nil {
		return 0, err
	}
	return uint64(h.Section(row).Link), nil
}

// Note is one entry of a note section or segment.
type Note struct {
	Owner []byte
	Type  uint32
	Body  []byte
}

// Notes yields the notes in data. If one is truncated, it yields an error and stops.
func (h *Header) Notes(data []byte) iter.Seq2[Note, error] {
	const headerSize = 12 // the owner's length, the body's length and the type
	return func(yield func(Note, error) bool) {
		for len(data) >= headerSize {
			start := headerSize + align4(uint64(h.Uint32(data)))
			end := start + uint64(h.Uint32(data[4:]))
			if end > uint64(len(data)) {
				yield(Note{}, errors.New("a note runs past the end of its section"))
				return
			}
			note := Note{
				Owner: bytes.TrimRight(data[headerSize:start], "\x00"),
				Type:  h.Uint32(data[8:]),
				Body:  data[start:end],
			}
			if !yield(note, nil) {
				return
			}
			data = data[min(align4(end), uint64(len(data))):]
		}
	}
}

func align4(n uint64) uint64 { return (n + 3) &^ 3 }
