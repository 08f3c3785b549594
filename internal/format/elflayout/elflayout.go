// Package elflayout decodes the structures of ELF files, of either word size and byte order,
// for host binaries and GPU code alike. It reads nothing: each user fetches only what it needs.
//
// debug/elf is not used: it trusts the lengths in a file, reads whole sections, copies every
// symbol's name, and gives nothing at all for a file whose section table is cut off.
package elflayout

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
)

// Magic starts every ELF file, and HeaderSize bytes hold any header.
const (
	Magic      = "\x7fELF"
	HeaderSize = 64
)

// Values of [Header.Machine].
const (
	MachineI386    = 3
	MachineX8664   = 62
	MachineAArch64 = 183
	MachineCUDA    = 190
	MachineAMDGPU  = 224
)

// Values of [Header.Type].
const (
	TypeRelocatable = 1
	TypeExecutable  = 2
	TypeCore        = 4
)

// Values of [Segment.Type].
const (
	SegmentLoad        = 1
	SegmentDynamic     = 2
	SegmentInterpreter = 3
	SegmentNote        = 4
)

// Values of [Section.Type].
const (
	SectionSymbols        = 2
	SectionStrings        = 3
	SectionNote           = 7
	SectionNoBits         = 8
	SectionDynamicSymbols = 11
)

// Header is the start of a file. Its methods decode the rest.
type Header struct {
	binary.ByteOrder
	// WordSize is 4 or 8.
	WordSize           int
	ABI, ABIVersion    uint8
	Type, Machine      uint16
	Flags              uint32
	Segments, Sections Table
	// NamesIndex is the section that holds the sections' names.
	NamesIndex uint64
}

// Table is where a file says that its segments or sections are listed.
type Table struct{ Offset, EntrySize, Count uint64 }

// ParseHeader decodes the first bytes of a file that starts with [Magic].
func ParseHeader(head []byte) (Header, error) {
	if len(head) >= 6 && (head[4] < 1 || head[4] > 2 || head[5] < 1 || head[5] > 2) {
		return Header{}, errors.New("damaged: the ELF header has no valid word size and byte order")
	}
	if len(head) < 6 || len(head) < 40+12*int(head[4]) {
		return Header{}, errors.New("cut off or damaged: the ELF header is incomplete")
	}
	h := Header{ByteOrder: binary.LittleEndian, WordSize: 4 * int(head[4]), ABI: head[7], ABIVersion: head[8]}
	if head[5] == 2 {
		h.ByteOrder = binary.BigEndian
	}
	words, rest := head[24:], head[24+3*h.WordSize:]
	half := func(index int) uint64 { return uint64(h.Uint16(rest[6+2*index:])) }
	h.Type, h.Machine, h.Flags = h.Uint16(head[16:]), h.Uint16(head[18:]), h.Uint32(rest)
	h.Segments = Table{h.Word(words, 1), half(0), half(1)}
	h.Sections = Table{h.Word(words, 2), half(2), half(3)}
	h.NamesIndex = half(4)
	return h, nil
}

// IsAMDGPU reports whether the first bytes of an ELF file are those of GPU code. It needs only 20.
func IsAMDGPU(head []byte) bool {
	return len(head) >= 20 && binary.LittleEndian.Uint16(head[18:]) == MachineAMDGPU
}

// Word reads the index'th address-sized field of data.
func (h *Header) Word(data []byte, index int) uint64 {
	if h.WordSize == 4 {
		return uint64(h.Uint32(data[4*index:]))
	}
	return h.Uint64(data[8*index:])
}

// Segment is a row of the segment table. Size is what the file holds of it.
type Segment struct {
	Type                  uint32
	Executable, Writable  bool
	Offset, Address, Size uint64
}

// SegmentSize returns the length of a row of the segment table.
func (h *Header) SegmentSize() int { return 8 + 6*h.WordSize }

// Segment decodes a row of [Header.SegmentSize] bytes.
func (h *Header) Segment(row []byte) Segment {
	flags := h.Uint32(row[4:])
	if h.WordSize == 4 {
		flags = h.Uint32(row[24:])
	}
	return Segment{h.Uint32(row), flags&1 != 0, flags&2 != 0, h.Word(row, 1), h.Word(row, 2), h.Word(row, 4)}
}

// Section is a row of the section table. Name is an offset in the table of names.
type Section struct {
	Name, Type, Link      uint32
	Address, Offset, Size uint64
}

// SectionSize returns the length of a row of the section table.
func (h *Header) SectionSize() int { return 16 + 6*h.WordSize }

// Section decodes a row of [Header.SectionSize] bytes.
func (h *Header) Section(row []byte) Section {
	words := row[8:]
	return Section{h.Uint32(row), h.Uint32(row[4:]), h.Uint32(words[4*h.WordSize:]), h.Word(words, 1), h.Word(words, 2), h.Word(words, 3)}
}

// Note is one entry of a note section or segment.
type Note struct {
	Owner []byte
	Type  uint32
	Body  []byte
}

// Notes yields the notes in data, and last an error if one is cut off.
func (h *Header) Notes(data []byte) iter.Seq2[Note, error] {
	const headSize = 12
	return func(yield func(Note, error) bool) {
		for len(data) >= headSize {
			start := headSize + (uint64(h.Uint32(data))+3)&^3
			end := start + uint64(h.Uint32(data[4:]))
			if end > uint64(len(data)) {
				yield(Note{}, errors.New("a note runs past the end of its section"))
				return
			}
			if !yield(Note{bytes.TrimRight(data[headSize:start], "\x00"), h.Uint32(data[8:]), data[start:end]}, nil) {
				return
			}
			data = data[min((end+3)&^3, uint64(len(data))):]
		}
	}
}
