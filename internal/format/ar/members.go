package ar

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// The names of the members that describe the archive itself.
const (
	nameLongNames     = "//"
	nameSymbolIndex   = "/"
	nameSymbolIndex64 = "/SYM64/"
)

// Member is a file in an archive.
type Member struct {
	Contents saferead.Extent

	storedName string
	longNames  saferead.Extent
}

// Name returns the member's file name. A long name takes a read, so it is looked up only here.
func (m Member) Name() string {
	const maxName = 256
	name := m.storedName
	// "/123" is an offset in the table of long names.
	offset, err := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 32)
	if err == nil && m.longNames.Size > 0 {
		if text, err := m.longNames.From(offset).Head(maxName); err == nil {
			name = string(text)
			if end := strings.IndexAny(name, "\n\x00"); end >= 0 { // GNU's terminator, and Windows's
				name = name[:end]
			}
		}
	}
	return strings.TrimSuffix(name, "/")
}

// Members yields the files in an archive that starts with [Magic].
//
// An invalid header yields an error and ends the sequence. If the symbol index shows that the
// archive is truncated, that error comes first, and the members that are left follow it.
func Members(archive saferead.Extent) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		const firstOffset = uint64(len(Magic))
		var longNames saferead.Extent
		for offset := firstOffset; offset < uint64(archive.Size); {
			name, contents, err := readMember(archive, offset)
			if err != nil {
				yield(Member{}, err)
				return
			}
			switch name {
			case nameLongNames:
				longNames = contents
			case nameSymbolIndex, nameSymbolIndex64:
				if offset != firstOffset {
					break // Windows libraries have a second index, of another form
				}
				err := checkSymbolIndex(archive, contents, name == nameSymbolIndex64)
				if err != nil && !yield(Member{}, err) {
					return
				}
			default:
				if !yield(Member{Contents: contents, storedName: name, longNames: longNames}, nil) {
					return
				}
			}
			end := uint64(contents.Start + contents.Size - archive.Start)
			offset = end + end%2
		}
	}
}

func readMember(archive saferead.Extent, offset uint64) (name string, contents saferead.Extent, err error) {
	header, err := archive.Bytes("a member's header", offset, HeaderSize)
	if err != nil {
		return "", contents, err
	}
	name, size, ok := ParseHeader(header)
	if !ok {
		return "", contents, fmt.Errorf("corrupt: expected an archive member at offset %d", offset)
	}
	contents, err = archive.Part("a member", offset+HeaderSize, uint64(size))
	if err != nil {
		return "", contents, err
	}
	if length, ok := bsdNameLength(name); ok {
		text, err := contents.Bytes("its name", 0, length)
		return strings.TrimRight(string(text), "\x00"), contents.From(length), err
	}
	return name, contents, nil
}

// bsdNameLength decodes "#1/123", by which BSD's ar says that the contents start with a name of that length.
func bsdNameLength(name string) (length uint64, ok bool) {
	const lengthBits = 12 // no path is longer
	number, ok := strings.CutPrefix(name, "#1/")
	if !ok {
		return 0, false
	}
	length, err := strconv.ParseUint(number, 10, lengthBits)
	return length, err == nil
}

// checkSymbolIndex detects an archive that was truncated between two members. No total length is
// stored, but the index starts with a count and then the offset of the member that defines each symbol.
func checkSymbolIndex(archive, index saferead.Extent, is64Bit bool) error {
	width := uint64(4)
	if is64Bit {
		width = 8
	}
	readNumber := func(position uint64) (uint64, error) {
		field, err := index.Bytes("the symbol index", position*width, width)
		switch {
		case err != nil:
			return 0, err
		case is64Bit:
			return binary.BigEndian.Uint64(field), nil
		}
		return uint64(binary.BigEndian.Uint32(field)), nil
	}
	count, err := readNumber(0)
	if err != nil || count == 0 {
		return err
	}
	lastOffset, err := readNumber(count)
	if err != nil {
		return err
	}
	_, err = archive.Part("its last member", lastOffset, 1)
	return err
}
