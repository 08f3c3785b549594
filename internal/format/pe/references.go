package pe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Reference is a use of an address by a binary.
type Reference struct {
	// Name says what uses it, such as "an export".
	Name string
	// Pointer is the relative address of the pointer that holds it. It is 0 if one of the loader's tables does.
	Pointer uint64
}

// ReadReferences returns the references to a section: those of the loader's tables, and the pointers in other sections.
// It cannot see addresses that machine code computes from its own.
func (m *Image) ReadReferences(section Section) ([]Reference, error) {
	s := &referenceSearch{Image: m, section: section}
	s.note(Reference{Name: "the entry point"}, field32(m.data, entryPointAt))
	for index := range maxDirectories {
		if address, _ := m.directory(index); address != 0 && index != directoryCertificates {
			s.note(Reference{Name: "a data directory"}, address)
		}
	}
	for _, search := range []func() error{s.searchDebugData, s.searchExports, s.searchPointers} {
		if err := search(); err != nil {
			return nil, err
		}
	}
	return s.found, nil
}

type referenceSearch struct {
	*Image
	section Section
	found   []Reference
}

// note records a reference if the relative address that it uses is in the section.
func (s *referenceSearch) note(reference Reference, address uint64) {
	if s.section.Contains(address) {
		s.found = append(s.found, reference)
	}
}

func (s *referenceSearch) notePointer(address uint64, word []byte) {
	value := field32(word, 0)
	if len(word) == 8 {
		value = le.Uint64(word)
	}
	s.note(Reference{Name: "a pointer", Pointer: address}, value-s.ImageBase)
}

func (s *referenceSearch) searchDebugData() error {
	rows, _, err := s.readDebugRows()
	for row := range slices.Chunk(rows, debugRowSize) {
		s.note(Reference{Name: "the debug directory"}, field32(row, debugAddressAt))
	}
	return err
}

func (s *referenceSearch) searchExports() error {
	const countAt, addressesAt, size = 20, 28, 40 // IMAGE_EXPORT_DIRECTORY
	address, _ := s.directory(directoryExports)
	if address == 0 {
		return nil
	}
	header, err := s.Memory.Bytes("the export table", s.ImageBase+address, size)
	if err != nil || field32(header, countAt) == 0 {
		return err
	}
	tableAt, count := field32(header, addressesAt), field32(header, countAt)
	table, err := s.Memory.Bytes("the export table", s.ImageBase+tableAt, 4*count)
	for export := range slices.Chunk(table, 4) {
		s.note(Reference{Name: "an export"}, field32(export, 0))
	}
	return err
}

// searchPointers goes through the base relocations, which list every pointer of a binary that can be moved.
func (s *referenceSearch) searchPointers() error {
	const blockHeaderSize, entrySize = 8, 2 // IMAGE_BASE_RELOCATION: a page's address, and the block's size
	blocks, _, err := s.table("the base relocations", directoryRelocations)
	if err != nil {
		return err
	}
	if len(blocks) == 0 {
		return s.searchData()
	}
	for len(blocks) >= blockHeaderSize {
		page, size := field32(blocks, 0), field32(blocks, 4)
		if size < blockHeaderSize || size > uint64(len(blocks)) || size%entrySize != 0 {
			return errors.New("corrupt: a block of base relocations has an impossible size")
		}
		for entry := range slices.Chunk(blocks[blockHeaderSize:size], entrySize) {
			if err := s.followRelocation(page, le.Uint16(entry)); err != nil {
				return err
			}
		}
		blocks = blocks[size:]
	}
	return nil
}

func (s *referenceSearch) followRelocation(page uint64, entry uint16) error {
	const padding, highLow, dir64 = 0, 3, 10 // IMAGE_REL_BASED_*
	kind, address := entry>>12, page+uint64(entry&0xfff)
	switch {
	case kind == padding:
		return nil
	case kind == highLow && s.WordSize == 4, kind == dir64 && s.WordSize == 8:
		s.note(Reference{Name: "a base relocation"}, address)
		word, err := s.Memory.Bytes("a relocated pointer", s.ImageBase+address, uint64(s.WordSize))
		if err == nil {
			s.notePointer(address, word)
		}
		return err
	}
	return fmt.Errorf("it has base relocations of type %d, which gfxkit does not read", kind)
}

// searchData is for a binary with a fixed address. It takes every aligned word of its data for a pointer.
func (s *referenceSearch) searchData() error {
	for _, other := range s.Sections {
		isData := !other.Executable && !strings.HasPrefix(other.Name, ".debug")
		if !isData || other == s.section || other.Offset == 0 {
			continue
		}
		contents, err := s.file.contents.Part("section "+other.Name, other.Offset, other.Size)
		if err != nil {
			return err
		}
		err = contents.Chunks(0, func(offset int64, data []byte) bool {
			for at := 0; at+s.WordSize <= len(data); at += s.WordSize {
				s.notePointer(other.Address+uint64(offset)+uint64(at), data[at:][:s.WordSize])
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}
