// Package pe reads Windows binaries: COFF objects, and the PE files (DLLs and programs) that are linked from them.
//
// [OpenObject] and [OpenLinked] read the COFF header, which both kinds share. The sections, the optional
// header and the imports are each read only when they are asked for. An [Image] also tells what a tool
// must know to shorten a section: what points into it, and which fields hold offsets in the file.
//
// debug/pe is not used. It rejects objects built with /bigobj, and knows nothing of delay-loaded imports.
// It also reads every symbol, string and relocation before it returns. For an object of 2.7 MB with
// 50,000 functions that is 50,015 reads of 2.5 MB in all, where this package needs one read of 1 KiB.
package pe

import (
	"encoding/binary"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// Values of [File.Machine].
const (
	MachineI386  = 0x14c
	MachineAMD64 = 0x8664
	MachineARM64 = 0xaa64
)

// The layout of the COFF header (IMAGE_FILE_HEADER), which starts with the machine.
const (
	sectionCountAt    = 2
	symbolTableAt     = 8
	symbolCountAt     = 12
	optionalSizeAt    = 16
	characteristicsAt = 18
	headerSize        = 20

	symbolSize = 18
	flagDLL    = 0x2000
)

// The layout of the header of an object built with /bigobj (ANON_OBJECT_HEADER_BIGOBJ).
const (
	bigMachineAt      = 6
	bigClassIDAt      = 12
	bigSectionCountAt = 44
	bigSymbolTableAt  = 48
	bigSymbolCountAt  = 52
	bigHeaderSize     = 56

	bigSymbolSize = 20
	bigMagic      = "\x00\x00\xff\xff"
	bigClassID    = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

var le = binary.LittleEndian

// field32 reads a 32-bit offset, size or count.
func field32(data []byte, offset int) uint64 { return uint64(le.Uint32(data[offset:])) }

// File is an object or a linked binary of which only the COFF header has been read.
type File struct {
	Machine uint16
	// DLL is set for a linked binary that is a library.
	DLL bool

	contents                 saferead.Extent
	linked                   bool
	optionalAt, optionalSize uint64
	sectionsAt, sectionCount uint64
	// stringsAt is the offset of the string table, which holds the long section names, or 0.
	stringsAt uint64
	// header is the COFF header. It is nil for an object built with /bigobj.
	header []byte
}

// IsObject reports whether a file that starts with head is a COFF object. The format has no magic
// number, so the signs are a known CPU, no optional header, and a likely name for the first section.
func IsObject(head []byte) bool {
	if len(head) <= headerSize {
		return false
	}
	switch le.Uint16(head) {
	case MachineI386, MachineAMD64, MachineARM64:
		hasSections := le.Uint16(head[sectionCountAt:]) > 0
		hasOptionalHeader := le.Uint16(head[optionalSizeAt:]) != 0
		likelyName := head[headerSize] == '.' || head[headerSize] == '/'
		return hasSections && !hasOptionalHeader && likelyName
	}
	return isBigObject(head)
}

func isBigObject(head []byte) bool {
	const end = bigClassIDAt + len(bigClassID)
	return len(head) >= end && string(head[:len(bigMagic)]) == bigMagic && string(head[bigClassIDAt:end]) == bigClassID
}

// OpenObject reads the header of a file that [IsObject] accepts.
func OpenObject(contents saferead.Extent) (*File, error) {
	// Every object is this long, because a row of the section table follows the shorter header.
	header, err := contents.Bytes("the COFF header", 0, bigHeaderSize)
	if err != nil {
		return nil, err
	}
	if !isBigObject(header) {
		return parseHeader(contents, header, 0), nil
	}
	return &File{
		Machine:      le.Uint16(header[bigMachineAt:]),
		contents:     contents,
		sectionsAt:   bigHeaderSize,
		sectionCount: field32(header, bigSectionCountAt),
		stringsAt:    field32(header, bigSymbolTableAt) + bigSymbolSize*field32(header, bigSymbolCountAt),
	}, nil
}

// parseHeader decodes the COFF header that lies at an offset in contents.
func parseHeader(contents saferead.Extent, header []byte, offset uint64) *File {
	f := &File{
		Machine:      le.Uint16(header),
		DLL:          le.Uint16(header[characteristicsAt:])&flagDLL != 0,
		contents:     contents,
		header:       header,
		optionalAt:   offset + headerSize,
		optionalSize: uint64(le.Uint16(header[optionalSizeAt:])),
		sectionCount: uint64(le.Uint16(header[sectionCountAt:])),
	}
	f.sectionsAt = f.optionalAt + f.optionalSize
	if symbolsAt := field32(header, symbolTableAt); symbolsAt != 0 {
		f.stringsAt = symbolsAt + symbolSize*field32(header, symbolCountAt)
	}
	return f
}
