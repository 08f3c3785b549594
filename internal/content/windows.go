package content

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/extent"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

const (
	dosMagic = "MZ"
	// bigObjectMagic is at offset 12 of an object built with /bigobj.
	bigObjectMagic = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"

	coffHeaderSize  = 20
	coffSectionSize = 40
)

func windowsMachine(machine uint16) (name string, known bool) {
	switch machine {
	case 0x8664:
		return machineX8664, true
	case 0xaa64:
		return machineAArch64, true
	case 0x14c:
		return machineI386, true
	}
	return "", false
}

func isBigObject(head []byte) bool {
	return len(head) >= 28 && string(head[:4]) == "\x00\x00\xff\xff" && string(head[12:28]) == bigObjectMagic
}

// isCOFFObject has no magic to go by: it looks for a known CPU, no optional header, and a first section.
func isCOFFObject(head []byte) bool {
	if len(head) <= coffHeaderSize {
		return false
	}
	_, known := windowsMachine(le.Uint16(head))
	first := head[coffHeaderSize]
	return known && le.Uint16(head[2:]) > 0 && le.Uint16(head[16:]) == 0 && (first == '.' || first == '/') || isBigObject(head)
}

// coff is what objects and linked Windows binaries have in common.
type coff struct {
	extent.Extent
	machine                  uint16
	sectionsAt, sectionCount uint64
	// stringsAt is where the long section names are, or 0.
	stringsAt uint64
}

func parseCOFF(file extent.Extent, header []byte, at uint64) coff {
	const symbolSize = 18
	c := coff{
		Extent: file, machine: le.Uint16(header),
		sectionsAt: at + coffHeaderSize + uint64(le.Uint16(header[16:])), sectionCount: uint64(le.Uint16(header[2:])),
	}
	if symbolsAt := uint64(le.Uint32(header[8:])); symbolsAt != 0 {
		c.stringsAt = symbolsAt + symbolSize*uint64(le.Uint32(header[12:]))
	}
	return c
}

func (c coff) host() *Host {
	machine, known := windowsMachine(c.machine)
	if !known {
		machine = fmt.Sprintf("pe-%#x", c.machine)
	}
	return &Host{OS: target.Windows, Machine: machine}
}

// readSections returns every section, with addresses that count from the image's base.
func (c coff) readSections(linked bool) ([]section, error) {
	rows, err := c.Bytes("the section table", c.sectionsAt, c.sectionCount*coffSectionSize)
	if err != nil {
		return nil, err
	}
	var sections []section
	for row := range slices.Chunk(rows, coffSectionSize) {
		name, err := c.sectionName(row[:8])
		if err != nil && !linked { // stripping a linked file can take away the names of its debug sections
			return nil, err
		}
		if bytes.Count(row, []byte{0}) == coffSectionSize {
			return nil, errors.New("damaged: the section table holds zeros")
		}
		s := section{
			name: name, role: roleOf([]byte(name)),
			address: uint64(le.Uint32(row[12:])), size: uint64(le.Uint32(row[16:])), offset: uint64(le.Uint32(row[20:])),
		}
		if inMemory := uint64(le.Uint32(row[8:])); linked && inMemory != 0 {
			s.size = min(s.size, inMemory) // the size in the file is rounded up
		}
		s.empty = s.offset == 0
		sections = append(sections, s)
	}
	return sections, nil
}

// sectionName follows "/123", or "//" and base 64, into the table of strings.
func (c coff) sectionName(field []byte) (string, error) {
	name := string(bytes.TrimRight(field, "\x00"))
	number, isLong := strings.CutPrefix(name, "/")
	if !isLong {
		return name, nil
	}
	offset, err := strconv.ParseUint(number, 10, 32)
	if digits, isBase64 := strings.CutPrefix(number, "/"); isBase64 {
		offset, err = 0, nil
		for _, digit := range digits {
			offset = offset<<6 | uint64(strings.IndexRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", digit))
		}
	}
	if err != nil || c.stringsAt == 0 {
		return "", fmt.Errorf("damaged: a section is named %q", name)
	}
	size, err := c.Bytes("the table of names", c.stringsAt, 4)
	if err != nil {
		return "", err
	}
	names, err := c.Part("the table of names", c.stringsAt, uint64(le.Uint32(size)))
	if err != nil {
		return "", err
	}
	return names.Text("a section's name", offset)
}

func (p *parser) readCOFFObject(file extent.Extent) error {
	const bigHeaderSize, bigSymbolSize = 56, 20
	header, err := file.Bytes("the COFF header", 0, bigHeaderSize) // a section's row follows the short header
	if err != nil {
		return err
	}
	c := parseCOFF(file, header, 0)
	if isBigObject(header) {
		c = coff{
			Extent: file, machine: le.Uint16(header[6:]), sectionsAt: bigHeaderSize, sectionCount: uint64(le.Uint32(header[44:])),
			stringsAt: uint64(le.Uint32(header[48:])) + bigSymbolSize*uint64(le.Uint32(header[52:])),
		}
	}
	p.Host, p.Loading = c.host(), inventory.LinkInput
	sections, err := c.readSections(false)
	return cmp.Or(err, p.readCode(file, sections))
}

// findPE returns the offset of the COFF header, or 0 for a program for DOS or a file that merely starts with MZ.
func (p *parser) findPE(file extent.Extent) (uint64, error) {
	extension := strings.ToLower(path.Ext(p.name))
	isLibrary := extension == ".dll" || extension == ".pyd"
	var at uint64
	field, err := file.Bytes("the DOS header", 0x3c, 4)
	if err == nil {
		at = uint64(le.Uint32(field))
		field, err = file.Bytes("the PE header", at, 4)
	}
	switch {
	case err != nil && (isLibrary || extension == ".exe" && at < 4096):
		return 0, err
	case err != nil:
		return 0, nil
	case string(field) == "PE\x00\x00":
		return at + 4, nil
	case isLibrary && string(field[:2]) != "NE":
		return 0, errors.New("damaged: the PE header is missing")
	}
	return 0, nil
}

func (p *parser) readPE(file extent.Extent) error {
	at, err := p.findPE(file)
	if at == 0 {
		return err
	}
	header, err := file.Bytes("the PE header", at, coffHeaderSize)
	if err != nil {
		return err
	}
	const flagDLL = 0x2000
	c := parseCOFF(file, header, at)
	p.Host, p.Loading = c.host(), inventory.Linked
	p.Host.Program = le.Uint16(header[18:])&flagDLL == 0
	optional, err := file.Bytes("the PE header", at+coffHeaderSize, uint64(le.Uint16(header[16:])))
	if err != nil {
		return err
	}
	image := peImage{linkedImage: linkedImage{file: file, order: le}}
	if err := image.parseOptionalHeader(optional); err != nil {
		return err
	}
	sections, err := c.readSections(true)
	if err != nil {
		return err
	}
	if p.Host.DebugOnly = isDebugFile(sections); p.Host.DebugOnly {
		return nil
	}
	for i := range sections {
		s := &sections[i]
		if s.address += image.base; s.empty || s.size == 0 {
			continue
		}
		contents, err := s.in(file)
		if err != nil {
			return err
		}
		image.memory = append(image.memory, mapping{Extent: contents, address: s.address})
	}
	p.Host.Needed, err = image.imports()
	return cmp.Or(p.readLinked(image.linkedImage, sections), err)
}

// peImage is a linked Windows binary.
type peImage struct {
	linkedImage
	base uint64
	// directories holds an address and a size, 4 bytes each, for each of the loader's tables.
	directories []byte
}

func (image *peImage) parseOptionalHeader(header []byte) error {
	var countAt int
	switch {
	case len(header) >= 112 && le.Uint16(header) == 0x20b:
		image.wordSize, image.base, countAt = 8, le.Uint64(header[24:]), 108
	case len(header) >= 96 && le.Uint16(header) == 0x10b:
		image.wordSize, image.base, countAt = 4, uint64(le.Uint32(header[28:])), 92
	default:
		return errors.New("damaged: the PE header is neither 32-bit nor 64-bit")
	}
	rest := header[countAt+4:]
	image.directories = rest[:min(uint64(len(rest)), 8*uint64(le.Uint32(header[countAt:])))]
	return nil
}

// imports returns the DLLs that are loaded at the start, then those loaded at first use.
func (image *peImage) imports() (names []string, err error) {
	const maxImports, maxName = 4096, 1024
	for _, table := range []struct{ directory, rowSize, nameAt int }{{1, 20, 12}, {13, 32, 4}} {
		if len(image.directories) < 8*(table.directory+1) {
			continue
		}
		address := uint64(le.Uint32(image.directories[8*table.directory:]))
		for count := 0; address != 0; count, address = count+1, address+uint64(table.rowSize) {
			name, err := image.importName(address, table.rowSize, table.nameAt)
			if err == nil && (count == maxImports || len(name) > maxName) {
				err = errors.New("damaged: the import table does not end")
			}
			if err != nil {
				return names, err
			}
			if name == "" {
				break
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// importName returns "" for the row that ends a table.
func (image *peImage) importName(address uint64, rowSize, nameAt int) (string, error) {
	row, err := image.memory.bytes("the import table", image.base+address, uint64(rowSize))
	if err != nil {
		return "", err
	}
	pointer := uint64(le.Uint32(row[nameAt:]))
	if pointer == 0 {
		return "", nil
	}
	text, err := image.memory.from("an imported name", image.base+pointer)
	if err != nil {
		return "", err
	}
	return text.Text("an imported name", 0)
}
