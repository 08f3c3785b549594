// Package fatbin finds code objects in a valid 64-bit library with as few reads as
// possible. It validates nothing, and shares no code with the readers that it is a floor for.
package fatbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

var le = binary.LittleEndian

// Range is a part of a file.
type Range struct{ Offset, Size int64 }

// Read returns the range's contents, in the buffer if that is large enough.
func (r Range) Read(file io.ReaderAt, buffer []byte) ([]byte, error) {
	if int64(cap(buffer)) < r.Size {
		buffer = make([]byte, r.Size)
	}
	_, err := file.ReadAt(buffer[:r.Size], r.Offset)
	return buffer[:r.Size], err
}

// Section finds a section of the ELF file that starts at base.
func Section(file io.ReaderAt, base int64, name string) (Range, error) {
	const rowSize = 64
	header, err := Range{base, 64}.Read(file, nil)
	if err != nil {
		return Range{}, err
	}
	table := Range{base + int64(le.Uint64(header[40:])), rowSize * int64(le.Uint16(header[60:]))}
	rows, err := table.Read(file, nil)
	if err != nil {
		return Range{}, err
	}
	contents := func(row []byte) Range {
		return Range{base + int64(le.Uint64(row[24:])), int64(le.Uint64(row[32:]))}
	}
	names, err := contents(rows[rowSize*int(le.Uint16(header[62:])):]).Read(file, nil)
	if err != nil {
		return Range{}, err
	}
	wanted := []byte(name + "\x00")
	for ; len(rows) > 0; rows = rows[rowSize:] {
		if bytes.HasPrefix(names[le.Uint32(rows):], wanted) {
			return contents(rows), nil
		}
	}
	return Range{}, errors.New("no section " + name)
}

// CodeObjects returns the code objects of a library's plain bundles.
func CodeObjects(library io.ReaderAt) ([]Range, error) {
	const page, magic = 4096, "__CLANG_OFFLOAD_BUNDLE__"
	section, err := Section(library, 0, ".hip_fatbin")
	if err != nil {
		return nil, err
	}
	var objects []Range
	table := make([]byte, 1024)
	for bundle := section.Offset; bundle < section.Offset+section.Size; {
		if _, err := library.ReadAt(table, bundle); err != nil {
			return nil, err
		}
		if table[0] == 0 { // some compilers put a NUL after each bundle
			bundle += page
			continue
		}
		if !bytes.HasPrefix(table, []byte(magic)) {
			return nil, errors.New("a bundle is not plain")
		}
		row := table[len(magic)+8:]
		for range le.Uint64(table[len(magic):]) {
			if size := int64(le.Uint64(row[8:])); size > 0 {
				objects = append(objects, Range{bundle + int64(le.Uint64(row)), size})
			}
			row = row[24+le.Uint64(row[16:]):]
		}
		last := objects[len(objects)-1]
		bundle = (last.Offset + last.Size + page - 1) &^ (page - 1)
	}
	return objects, nil
}

// CountHeaders reads the ELF header of each of a library's code objects, and counts those for AMD's GPUs.
func CountHeaders(library io.ReaderAt) (int, error) {
	const machineAMDGPU = 224
	objects, err := CodeObjects(library)
	header, count := make([]byte, 64), 0
	for _, object := range objects {
		if _, err := library.ReadAt(header, object.Offset); err != nil {
			return 0, err
		}
		if le.Uint16(header[18:]) == machineAMDGPU {
			count++
		}
	}
	return count, err
}
