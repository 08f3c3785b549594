package filescan

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// findPE returns the offset of the COFF header, or 0 for a program for DOS or a file that merely starts with MZ.
func (p *parser) findPE(file saferead.Extent) (uint64, error) {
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

func (p *parser) readPE(file saferead.Extent) error {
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
