package pe

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The layout of a row of the section table (IMAGE_SECTION_HEADER), which starts with the name.
const (
	sectionNameSize  = 8
	virtualSizeAt    = 8
	virtualAddressAt = 12
	rawSizeAt        = 16
	rawDataAt        = 20
	relocationsAt    = 24
	lineNumbersAt    = 28
	sectionFlagsAt   = 36
	sectionRowSize   = 40

	flagExecutable = 0x20000000
	flagWritable   = 0x80000000
)

// Section is a row of the section table.
type Section struct {
	Name string
	// Address is relative to the image base.
	Address uint64
	// Offset and Size give the section's bytes in the file. Offset is 0 if the file holds none of them.
	Offset, Size uint64
	// RawSize is Size with the padding that follows in the file.
	RawSize uint64
	// MemorySize is the size once loaded. What exceeds Size is filled with zeros.
	MemorySize           uint64
	Executable, Writable bool
}

// Contains reports whether a relative address lies in the section.
func (s Section) Contains(address uint64) bool {
	return address >= s.Address && address-s.Address < s.MemorySize
}

// ReadSections reads the section table.
func (f *File) ReadSections() ([]Section, error) {
	rows, err := f.contents.Bytes("the section table", f.sectionsAt, f.sectionCount*sectionRowSize)
	if err != nil {
		return nil, err
	}
	sections := make([]Section, 0, f.sectionCount)
	for row := range slices.Chunk(rows, sectionRowSize) {
		name, err := f.sectionName(row[:sectionNameSize])
		if err != nil && !f.linked { // stripping a linked file can remove the names of its debug sections
			return nil, err
		}
		if bytes.Count(row, []byte{0}) == sectionRowSize {
			return nil, errors.New("corrupt: the section table holds zeros")
		}
		rawSize, flags := field32(row, rawSizeAt), field32(row, sectionFlagsAt)
		s := Section{
			Name:    name,
			Address: field32(row, virtualAddressAt),
			Offset:  field32(row, rawDataAt),
			Size:    rawSize, RawSize: rawSize, MemorySize: rawSize,
			Executable: flags&flagExecutable != 0,
			Writable:   flags&flagWritable != 0,
		}
		virtualSize := field32(row, virtualSizeAt)
		if f.linked && virtualSize != 0 {
			s.Size = min(s.Size, virtualSize) // the size in the file is rounded up
			s.MemorySize = virtualSize
		}
		sections = append(sections, s)
	}
	return sections, nil
}

// sectionName decodes a name field, which for a long name holds a slash and an offset in the string table.
func (f *File) sectionName(field []byte) (string, error) {
	name := string(bytes.TrimRight(field, "\x00"))
	number, isLong := strings.CutPrefix(name, "/")
	if !isLong {
		return name, nil
	}
	offset, err := parseNameOffset(number)
	if err != nil || f.stringsAt == 0 {
		return "", fmt.Errorf("corrupt: a section is named %q", name)
	}
	size, err := f.contents.Bytes("the string table", f.stringsAt, 4)
	if err != nil {
		return "", err
	}
	names, err := f.contents.Part("the string table", f.stringsAt, field32(size, 0))
	if err != nil {
		return "", err
	}
	return names.Text("a section's name", offset)
}

// parseNameOffset reads a decimal number, or a second slash and a number in base 64.
func parseNameOffset(number string) (uint64, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	digits, isBase64 := strings.CutPrefix(number, "/")
	if !isBase64 {
		return strconv.ParseUint(number, 10, 32)
	}
	var offset uint64
	for _, digit := range digits {
		// An invalid digit gives an offset that is past the end of any table.
		offset = offset<<6 | uint64(strings.IndexRune(alphabet, digit))
	}
	return offset, nil
}
