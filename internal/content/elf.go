package content

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/extent"
)

// debug/elf is not used: it trusts the lengths in a file, reads whole sections, and gives
// nothing at all for a file whose section table is cut off.

const (
	elfMagic = "\x7fELF"
	// hsaMagic starts a code object for ROCm: 64-bit, little-endian, for HSA.
	hsaMagic = elfMagic + "\x02\x01\x01\x40"

	elfI386    = 3
	elfX8664   = 62
	elfAArch64 = 183
	elfCUDA    = 190
	elfAMDGPU  = 224

	typeRelocatable = 1
	typeExecutable  = 2
	typeCore        = 4

	segmentLoad        = 1
	segmentDynamic     = 2
	segmentInterpreter = 3

	sectionStrings = 3
	sectionNoBits  = 8
)

// elfFile is an ELF file of either word size and byte order.
type elfFile struct {
	extent.Extent
	binary.ByteOrder
	// wordSize is 4 or 8.
	wordSize      int
	kind, machine uint16
	segmentTable  elfTable
	sectionTable  elfTable
	namesIndex    uint64
	segments      []segment
}

type elfTable struct{ offset, entrySize, count uint64 }

type segment struct {
	kind                  uint32
	writable              bool
	offset, address, size uint64
}

// word reads the index'th address-sized field of data.
func (e *elfFile) word(data []byte, index int) uint64 {
	if e.wordSize == 4 {
		return uint64(e.Uint32(data[4*index:]))
	}
	return e.Uint64(data[8*index:])
}

func openELF(file extent.Extent) (*elfFile, error) {
	ident, err := file.Bytes("the ELF header", 0, 16)
	if err != nil {
		return nil, err
	}
	class, encoding := ident[4], ident[5]
	if class < 1 || class > 2 || encoding < 1 || encoding > 2 {
		return nil, errors.New("damaged: the ELF header has no valid word size and byte order")
	}
	e := &elfFile{Extent: file, ByteOrder: binary.LittleEndian, wordSize: 4 * int(class)}
	if encoding == 2 {
		e.ByteOrder = binary.BigEndian
	}
	header, err := file.Bytes("the ELF header", 0, uint64(40+3*e.wordSize))
	if err != nil {
		return nil, err
	}
	e.kind, e.machine = e.Uint16(header[16:]), e.Uint16(header[18:])
	half := func(index int) uint64 { return uint64(e.Uint16(header[30+3*e.wordSize+2*index:])) }
	e.segmentTable = elfTable{e.word(header[24:], 1), half(0), half(1)}
	e.sectionTable = elfTable{e.word(header[24:], 2), half(2), half(3)}
	e.namesIndex = half(4)
	return e, nil
}

// machineName tells apart the files that one process cannot load together.
func (e *elfFile) machineName() string {
	switch little, bits := e.ByteOrder == binary.LittleEndian, 8*e.wordSize; {
	case little && bits == 64 && e.machine == elfX8664:
		return machineX8664
	case little && bits == 64 && e.machine == elfAArch64:
		return machineAArch64
	case little && bits == 32 && e.machine == elfI386:
		return machineI386
	case little:
		return fmt.Sprintf("elf%d-little-%d", bits, e.machine)
	default:
		return fmt.Sprintf("elf%d-big-%d", bits, e.machine)
	}
}

// isFirmware reports a file for a 32-bit CPU that no GPU software is built for.
// Firmware often comes as such files, with tables that point outside them.
func (e *elfFile) isFirmware() bool {
	return e.wordSize == 4 && e.machine != elfI386 && e.machine != elfX8664 && e.machine != elfAArch64
}

func (e *elfFile) table(name string, t elfTable, entrySize int) ([]byte, error) {
	if t.count > 0 && t.entrySize != uint64(entrySize) || t.count > 1<<32 {
		return nil, fmt.Errorf("damaged: %s claims %d entries of %d bytes", name, t.count, t.entrySize)
	}
	return e.Bytes(name, t.offset, t.count*t.entrySize)
}

func (e *elfFile) readSegments() error {
	const flagWrite = 2
	entrySize, flagsAt := 56, 4
	if e.wordSize == 4 {
		entrySize, flagsAt = 32, 24
	}
	rows, err := e.table("the segment table", e.segmentTable, entrySize)
	e.segments = make([]segment, 0, len(rows)/entrySize)
	for row := range slices.Chunk(rows, entrySize) {
		e.segments = append(e.segments, segment{
			kind: e.Uint32(row), writable: e.Uint32(row[flagsAt:])&flagWrite != 0,
			offset: e.word(row, 1), address: e.word(row, 2), size: e.word(row, 4),
		})
	}
	return err
}

// loaded returns the contents of the segments that the dynamic linker maps.
func (e *elfFile) loaded() (memory, error) {
	var m memory
	var cutOff error
	for _, s := range e.segments {
		if s.kind != segmentLoad || s.size == 0 {
			continue
		}
		contents, err := e.Part("a loaded segment", s.offset, s.size)
		if err != nil {
			contents, cutOff = e.From(s.offset), err
		}
		m = append(m, mapping{contents, s.address, s.writable})
	}
	return m, cutOff
}

// readSections returns nil for a file that has no section table.
func (e *elfFile) readSections() ([]section, error) {
	const name, inFirstRow = "the section table", 0xffff
	t, entrySize := e.sectionTable, 16+6*e.wordSize
	if t.offset == 0 {
		return nil, nil
	}
	namesIndex := e.namesIndex
	if t.count == 0 || namesIndex == inFirstRow { // the number is too large for the header
		first, err := e.table(name, elfTable{t.offset, t.entrySize, 1}, entrySize)
		if err != nil {
			return nil, err
		}
		if t.count == 0 {
			t.count = e.word(first[8:], 3)
		}
		if namesIndex == inFirstRow {
			namesIndex = uint64(e.Uint32(first[8+4*e.wordSize:]))
		}
	}
	rows, err := e.table(name, t, entrySize)
	if err != nil {
		return nil, err
	}
	names, err := e.sectionNames(rows, entrySize, namesIndex)
	if err != nil {
		return nil, err
	}
	sections := make([]section, 0, 8)
	for row := range slices.Chunk(rows[entrySize:], entrySize) { // the first row is no section
		at := uint64(e.Uint32(row))
		if at >= uint64(len(names)) {
			return nil, errors.New("damaged: a section's name lies outside the table of names")
		}
		name, _, _ := bytes.Cut(names[at:min(at+maxSectionName, uint64(len(names)))], []byte{0})
		if role := roleOf(name); role != ordinary {
			sections = append(sections, section{
				name: string(name), role: role, empty: e.Uint32(row[4:]) == sectionNoBits,
				address: e.word(row[8:], 1), offset: e.word(row[8:], 2), size: e.word(row[8:], 3),
			})
		}
	}
	return sections, nil
}

// sectionNames makes sure that the names are real, as without them no GPU code would be seen.
func (e *elfFile) sectionNames(rows []byte, entrySize int, index uint64) ([]byte, error) {
	damaged := errors.New("damaged: the section table has no valid names")
	if index >= uint64(len(rows)/entrySize) {
		return nil, damaged
	}
	row := rows[int(index)*entrySize:]
	if e.Uint32(row[4:]) != sectionStrings {
		return nil, damaged
	}
	names, err := e.Bytes("the table of section names", e.word(row[8:], 2), e.word(row[8:], 3))
	if err != nil {
		return nil, err
	}
	if len(names) == 0 || names[0] != 0 || !bytes.Contains(names, []byte("\x00.")) {
		return nil, damaged
	}
	return names, nil
}
