package elf

import "encoding/binary"

// These say how to change the tables of a file, which must be 64-bit and little-endian.

// TableOffsetsAt is where the header has the offset of the segment table, followed by that of the section table.
const TableOffsetsAt = entryAt + 8

// SectionOffsetAt returns where the file has the offset of a section, followed by its size.
func (h *Header) SectionOffsetAt(index int) int64 {
	const offsetAt = 24
	return int64(h.Sections.Offset) + int64(index*h.SectionSize()) + offsetAt
}

// EncodeSegments returns a segment table.
func EncodeSegments(segments []Segment) []byte {
	var table []byte
	for _, s := range segments {
		typeAndFlags := uint64(s.Type) | uint64(s.Flags)<<32
		row := EncodeWords(typeAndFlags, s.Offset, s.Address, s.PhysicalAddress, s.Size, s.MemorySize, s.Align)
		table = append(table, row...)
	}
	return table
}

// EncodeWords returns consecutive address-sized fields.
func EncodeWords(words ...uint64) []byte {
	data := make([]byte, 0, 8*len(words))
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return data
}
