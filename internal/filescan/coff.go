package filescan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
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
	saferead.Extent
	machine                  uint16
	sectionsAt, sectionCount uint64
	// stringsAt is where the long section names are, or 0.
	stringsAt uint64
}

func parseCOFF(file saferead.Extent, header []byte, at uint64) coff {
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

func (p *parser) readCOFFObject(file saferead.Extent) error {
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
