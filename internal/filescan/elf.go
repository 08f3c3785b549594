package filescan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// hsaMagic starts a code object for ROCm: 64-bit, little-endian, for HSA.
const hsaMagic = elf.Magic + "\x02\x01\x01\x40"

// elfFile is an ELF file for the CPU.
type elfFile struct {
	saferead.Extent
	elf.Header
	segments []elf.Segment
}

func openELF(file saferead.Extent) (*elfFile, error) {
	head, err := file.Head(elf.HeaderSize)
	if err != nil {
		return nil, err
	}
	header, err := elf.ParseHeader(head)
	return &elfFile{Extent: file, Header: header}, err
}

// machineName tells apart the files that one process cannot load together.
func (e *elfFile) machineName() string {
	switch little, bits := e.ByteOrder == binary.LittleEndian, 8*e.WordSize; {
	case little && bits == 64 && e.Machine == elf.MachineX8664:
		return machineX8664
	case little && bits == 64 && e.Machine == elf.MachineAArch64:
		return machineAArch64
	case little && bits == 32 && e.Machine == elf.MachineI386:
		return machineI386
	case little:
		return fmt.Sprintf("elf%d-little-%d", bits, e.Machine)
	default:
		return fmt.Sprintf("elf%d-big-%d", bits, e.Machine)
	}
}

// isFirmware reports a file for a 32-bit CPU that no GPU software is built for.
// Firmware often comes as such files, with tables that point outside them.
func (e *elfFile) isFirmware() bool {
	return e.WordSize == 4 && e.Machine != elf.MachineI386 && e.Machine != elf.MachineX8664 && e.Machine != elf.MachineAArch64
}

func (e *elfFile) table(name string, t elf.Table, entrySize int) ([]byte, error) {
	if t.Count > 0 && t.EntrySize != uint64(entrySize) || t.Count > 1<<32 {
		return nil, fmt.Errorf("damaged: %s claims %d entries of %d bytes", name, t.Count, t.EntrySize)
	}
	return e.Bytes(name, t.Offset, t.Count*t.EntrySize)
}

func (e *elfFile) readSegments() error {
	rows, err := e.table("the segment table", e.Segments, e.SegmentSize())
	e.segments = make([]elf.Segment, 0, len(rows)/e.SegmentSize())
	for row := range slices.Chunk(rows, e.SegmentSize()) {
		e.segments = append(e.segments, e.Segment(row))
	}
	return err
}

// loaded returns the contents of the segments that the dynamic linker maps.
func (e *elfFile) loaded() (memory, error) {
	var m memory
	var cutOff error
	for _, s := range e.segments {
		if s.Type != elf.SegmentLoad || s.Size == 0 {
			continue
		}
		contents, err := e.Part("a loaded segment", s.Offset, s.Size)
		if err != nil {
			contents, cutOff = e.From(s.Offset), err
		}
		m = append(m, mapping{contents, s.Address, s.Writable})
	}
	return m, cutOff
}

// readSections returns nil for a file that has no section table.
func (e *elfFile) readSections() ([]section, error) {
	const name, inFirstRow = "the section table", 0xffff
	t, entrySize := e.Sections, e.SectionSize()
	if t.Offset == 0 {
		return nil, nil
	}
	namesIndex := e.NamesIndex
	if t.Count == 0 || namesIndex == inFirstRow { // the number is too large for the header
		first, err := e.table(name, elf.Table{Offset: t.Offset, EntrySize: t.EntrySize, Count: 1}, entrySize)
		if err != nil {
			return nil, err
		}
		if t.Count == 0 {
			t.Count = e.Section(first).Size
		}
		if namesIndex == inFirstRow {
			namesIndex = uint64(e.Section(first).Link)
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
		s := e.Section(row)
		at := uint64(s.Name)
		if at >= uint64(len(names)) {
			return nil, errors.New("damaged: a section's name lies outside the table of names")
		}
		name, _, _ := bytes.Cut(names[at:min(at+maxSectionName, uint64(len(names)))], []byte{0})
		if role := roleOf(name); role != ordinary {
			sections = append(sections, section{
				name: string(name), role: role, empty: s.Type == elf.SectionNoBits,
				address: s.Address, offset: s.Offset, size: s.Size,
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
	s := e.Section(rows[int(index)*entrySize:])
	if s.Type != elf.SectionStrings {
		return nil, damaged
	}
	names, err := e.Bytes("the table of section names", s.Offset, s.Size)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 || names[0] != 0 || !bytes.Contains(names, []byte("\x00.")) {
		return nil, damaged
	}
	return names, nil
}
