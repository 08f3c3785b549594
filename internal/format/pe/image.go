package pe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// maxImageSections is the limit that the PE specification gives for Windows' loader.
const maxImageSections = 96

// Image is a linked binary whose headers and section table have been read.
type Image struct {
	OptionalHeader
	Sections []Section
	Memory   saferead.Memory
	file     *File
}

// OpenImage reads the headers of a PE file.
func OpenImage(contents saferead.Extent) (*Image, error) {
	signature, err := ReadSignature(contents)
	if err != nil {
		return nil, err
	}
	if !signature.IsPE() {
		return nil, errors.New("corrupt: the PE header is missing")
	}
	m := &Image{}
	if m.file, err = OpenLinked(contents, signature); err != nil {
		return nil, err
	}
	if m.file.sectionCount > maxImageSections {
		return nil, fmt.Errorf("it has %d sections, over the limit of %d", m.file.sectionCount, maxImageSections)
	}
	if m.OptionalHeader, err = m.file.ReadOptionalHeader(); err != nil {
		return nil, err
	}
	if m.Sections, err = m.file.ReadSections(); err != nil {
		return nil, err
	}
	m.Memory, err = m.file.Memory(m.Sections, m.ImageBase)
	return m, err
}

// Alignments returns the units in which sections are laid out, in the file and in memory.
func (m *Image) Alignments() (file, memory uint64) {
	return field32(m.data, fileAlignmentAt), field32(m.data, sectionAlignmentAt)
}

// RequiresSignature reports whether Windows loads the binary only if it is signed, as /integritycheck asks.
func (m *Image) RequiresSignature() bool {
	const forceIntegrity = 0x80
	return le.Uint16(m.data[loaderFlagsAt:])&forceIntegrity != 0
}

// IsAssembly reports whether the binary holds .NET code.
func (m *Image) IsAssembly() bool {
	address, _ := m.directory(directoryCLR)
	return address != 0
}

// table returns the contents of one of the loader's tables. They are empty if the binary has none.
func (m *Image) table(name string, index int) (data []byte, offset uint64, err error) {
	address, size := m.directory(index)
	if size == 0 {
		return nil, 0, nil
	}
	contents, err := m.Memory.Part(name, m.ImageBase+address, size)
	if err != nil {
		return nil, 0, err
	}
	data, err = contents.All()
	return data, uint64(contents.Start), err
}

// Field is a 32-bit number, and its offset in the file.
type Field struct{ At, Value uint64 }

// fieldOf returns a field of a structure that lies at an offset in the file.
func fieldOf(structure []byte, offset uint64, at int) Field {
	return Field{At: offset + uint64(at), Value: field32(structure, at)}
}

// Checksum returns the checksum of the file. Windows checks it only for drivers and what the system itself loads.
func (m *Image) Checksum() Field { return fieldOf(m.data, m.file.optionalAt, checksumAt) }

// InitializedSize returns the sum of the RawSize of the sections that hold data.
func (m *Image) InitializedSize() Field { return fieldOf(m.data, m.file.optionalAt, initializedSizeAt) }

// RawSize returns the field that holds a section's RawSize.
func (m *Image) RawSize(section int) Field {
	return Field{At: m.file.sectionsAt + uint64(section)*sectionRowSize + rawSizeAt, Value: m.Sections[section].RawSize}
}

// Certificates returns the offset and the size of the certificate table, which holds the binary's signatures.
// Both values are 0 if it has none.
func (m *Image) Certificates() (offset, size Field) {
	offset.At = m.file.optionalAt + m.directoriesAt + directoryCertificates*directorySize
	size.At = offset.At + 4
	offset.Value, size.Value = m.directory(directoryCertificates)
	return offset, size
}

// ReadSymbolValues returns the value, an offset in the section, of each COFF symbol that a section defines.
func (m *Image) ReadSymbolValues(section int) ([]Field, error) {
	const valueAt, sectionNumberAt, auxiliaryCountAt = 8, 12, 17
	if m.file.stringsAt == 0 {
		return nil, nil
	}
	offset := field32(m.file.header, symbolTableAt)
	table, err := m.file.contents.Bytes("the symbol table", offset, m.file.stringsAt-offset)
	var values []Field
	for at := 0; at < len(table); at += symbolSize * (1 + int(table[at+auxiliaryCountAt])) {
		if int(le.Uint16(table[at+sectionNumberAt:])) == section+1 {
			values = append(values, fieldOf(table, offset, at+valueAt))
		}
	}
	return values, err
}

// Region is a range of the file that the headers account for.
type Region struct {
	Name         string
	Offset, Size uint64
}

// Layout is where things lie in a PE file.
type Layout struct {
	// Regions are the headers, the sections, and the tables that are not loaded. None is empty.
	Regions []Region
	// Offsets are the fields that hold an offset in the file, except for that of the certificate table.
	Offsets []Field
}

// The layout of a row of the debug directory (IMAGE_DEBUG_DIRECTORY).
const (
	debugSizeAt    = 16
	debugAddressAt = 20
	debugOffsetAt  = 24
	debugRowSize   = 28
)

// ReadLayout reads the layout. It does not check that the regions are apart, or inside the file.
func (m *Image) ReadLayout() (Layout, error) {
	f := m.file
	rows, err := f.contents.Bytes("the section table", f.sectionsAt, f.sectionCount*sectionRowSize)
	if err != nil {
		return Layout{}, err
	}
	headersSize := max(field32(m.data, headersSizeAt), f.sectionsAt+uint64(len(rows)))
	l := Layout{Regions: []Region{{Name: "the headers", Size: headersSize}}}
	for i, s := range m.Sections {
		for _, at := range [...]int{rawDataAt, relocationsAt, lineNumbersAt} {
			l.Offsets = append(l.Offsets, fieldOf(rows, f.sectionsAt, i*sectionRowSize+at))
		}
		l.add("section "+s.Name, s.Offset, s.RawSize)
	}
	offset, size := m.Certificates()
	l.add("the signature", offset.Value, size.Value)
	if err := m.addSymbols(&l); err != nil {
		return Layout{}, err
	}
	return l, m.addDebugData(&l)
}

func (l *Layout) add(name string, offset, size uint64) {
	if offset != 0 && size != 0 {
		l.Regions = append(l.Regions, Region{Name: name, Offset: offset, Size: size})
	}
}

// addSymbols adds the COFF symbol table, with the string table that follows it.
func (m *Image) addSymbols(l *Layout) error {
	const lengthSize = 4 // the string table starts with its length, which includes this field
	f := m.file
	if f.stringsAt == 0 {
		return nil
	}
	length, err := f.contents.Bytes("the string table", f.stringsAt, lengthSize)
	if err != nil {
		return err
	}
	offset := fieldOf(f.header, f.optionalAt-headerSize, symbolTableAt)
	l.Offsets = append(l.Offsets, offset)
	l.add("the symbol table", offset.Value, f.stringsAt-offset.Value+max(field32(length, 0), lengthSize))
	return nil
}

func (m *Image) addDebugData(l *Layout) error {
	rows, at, err := m.readDebugRows()
	for row := range slices.Chunk(rows, debugRowSize) {
		offset := fieldOf(row, at, debugOffsetAt)
		l.Offsets = append(l.Offsets, offset)
		if field32(row, debugAddressAt) == 0 { // otherwise it is part of a section
			l.add("the debug data", offset.Value, field32(row, debugSizeAt))
		}
		at += debugRowSize
	}
	return err
}

func (m *Image) readDebugRows() (rows []byte, offset uint64, err error) {
	rows, offset, err = m.table("the debug directory", directoryDebug)
	if len(rows)%debugRowSize != 0 {
		return nil, 0, errors.New("corrupt: the debug directory ends within a row")
	}
	return rows, offset, err
}
