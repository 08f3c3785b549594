package hiptest

import (
	"debug/pe"
	"strings"
)

// DLL describes a 64-bit Windows binary that has every structure a reader looks at, and no machine code.
type DLL struct {
	Imports []string
	// Bundles go into .hip_fat, each with its wrapper.
	Bundles [][]byte
	// Strings go into .rdata.
	Strings []string
	// Program makes it an executable, and NVIDIA gives it CUDA's section.
	Program, NVIDIA bool
}

// Bytes returns the file's contents. In it, relative addresses equal offsets.
func (d DLL) Bytes() []byte {
	const signatureAt, importRowSize = 0x40, 20
	const imageBase = 0x180000000
	data := make([]byte, page)
	var sections []pe.SectionHeader32
	add := func(name string, contents []byte) {
		at, size := uint32(len(data)), uint32(len(contents))
		section := pe.SectionHeader32{
			VirtualAddress: at, VirtualSize: size, PointerToRawData: at, SizeOfRawData: size,
			Characteristics: pe.IMAGE_SCN_CNT_INITIALIZED_DATA | pe.IMAGE_SCN_MEM_READ,
		}
		copy(section.Name[:], name)
		sections = append(sections, section)
		data = align(append(data, contents...), page)
	}

	imports := pe.DataDirectory{VirtualAddress: page, Size: uint32(importRowSize * (len(d.Imports) + 1))}
	var table, names []byte
	for _, name := range d.Imports {
		emptyList := page + imports.Size - importRowSize // the last row, which is all zeros
		table = pack(table, []uint32{emptyList, 0, 0, page + imports.Size + uint32(len(names)), emptyList})
		names = append(names, name+"\x00"...)
	}
	add(".idata", pack(table, make([]byte, importRowSize), names))
	add(".rdata", []byte(strings.Join(d.Strings, "\x00")+"\x00"))
	if len(d.Bundles) > 0 {
		code, wrappers := bundleSections(d.Bundles, imageBase+uint64(len(data)))
		add(".hip_fat", code)
		add(".hipFatB", wrappers)
	}
	if d.NVIDIA {
		add(".nv_fatb", pack(nil, uint32(0xba55ed50), uint16(1), uint16(16), uint64(0)))
	}

	optional := pe.OptionalHeader64{
		Magic: 0x20b, ImageBase: imageBase, SectionAlignment: page, FileAlignment: page,
		SizeOfImage: uint32(len(data)), SizeOfHeaders: page, NumberOfRvaAndSizes: 16,
	}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT] = imports
	header := pe.FileHeader{
		Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: uint16(len(sections)),
		SizeOfOptionalHeader: uint16(len(pack(nil, optional))), Characteristics: pe.IMAGE_FILE_EXECUTABLE_IMAGE,
	}
	if !d.Program {
		header.Characteristics |= pe.IMAGE_FILE_DLL
	}
	copy(data, "MZ")
	copy(data[signatureAt-4:], pack(nil, uint32(signatureAt), []byte("PE\x00\x00"), header, optional, sections))
	return data
}
