package filescan

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// The tags of the dynamic section.
const (
	tagNeeded          = 1
	tagStrings         = 5
	tagSymbols         = 6
	tagRelocations     = 7
	tagRelocationsSize = 8
	tagStringSize      = 10
	tagSoname          = 14
	tagRPath           = 15
	tagRunPath         = 29
	tagFlags1          = 0x6ffffffb
	tagVerdef          = 0x6ffffffc
	tagVerneed         = 0x6ffffffe
)

// maxNames bounds the text that one binary's dependencies and versions may add up to.
const maxNames = 4 << 20

// dynamic reads what the dynamic linker reads. That needs no section table.
type dynamic struct {
	*elfFile
	memory                                memory
	strings                               saferead.Extent
	symbols, relocations, relocationsSize uint64
	namesRead                             int
}

// hasSymbol reports whether the binary imports or exports the name, or one that ends with it.
func (d *dynamic) hasSymbol(name string) (found bool) {
	// A failure to read shows where the names are read for their own sake.
	_ = d.strings.Chunks(len(name), func(_ int64, data []byte) bool {
		found = bytes.Contains(data, []byte(name+"\x00"))
		return !found
	})
	return found
}

func (d *dynamic) read(host *Host) error {
	has := func(kind uint32) int {
		return slices.IndexFunc(d.segments, func(s elf.Segment) bool { return s.Type == kind })
	}
	i := has(elf.SegmentDynamic)
	if i < 0 {
		return nil
	}
	table, err := d.Bytes("the dynamic section", d.segments[i].Offset, d.segments[i].Size)
	if err != nil {
		return err
	}
	const flagPIE = 0x08000000
	values := map[uint64]uint64{}
	var needed []uint64
	for ; len(table) >= 2*d.WordSize && d.Word(table, 0) != 0; table = table[2*d.WordSize:] {
		tag, value := d.Word(table, 0), d.Word(table, 1)
		if tag == tagNeeded {
			needed = append(needed, value)
		}
		switch tag {
		case tagStrings, tagSymbols, tagStringSize, tagRelocations, tagRelocationsSize, tagSoname, tagRPath, tagRunPath, tagFlags1, tagVerdef, tagVerneed:
			values[tag] = value
		}
	}
	if _, ok := values[tagStrings]; !ok {
		return errors.New("damaged: the dynamic section has no table of strings")
	}
	_, hasSoname := values[tagSoname]
	host.Program = host.Program || values[tagFlags1]&flagPIE != 0 || has(elf.SegmentInterpreter) >= 0 && !hasSoname
	d.symbols, d.relocations, d.relocationsSize = values[tagSymbols], values[tagRelocations], values[tagRelocationsSize]
	if d.strings, err = d.memory.part("the table of dynamic strings", values[tagStrings], values[tagStringSize]); err != nil {
		return err
	}
	return d.readNames(host, needed, values)
}

func (d *dynamic) readNames(host *Host, needed []uint64, values map[uint64]uint64) (err error) {
	// The version tables are read first, so that the reads of strings, which lie together, are not parted.
	defined, definedErr := d.versionNames(values[tagVerdef], d.definedVersions)
	required, requiredErr := d.versionNames(values[tagVerneed], d.neededVersions)
	err = cmp.Or(definedErr, requiredErr)
	text := func(offset uint64) string {
		if d.namesRead > maxNames {
			err = cmp.Or(err, errors.New("damaged: the dynamic section names too much"))
		}
		if err != nil {
			return ""
		}
		var name string
		name, err = d.strings.Text("a name in the dynamic section", offset)
		d.namesRead += len(name) + 16
		return name
	}
	for _, offset := range needed {
		if name := text(offset); name != "" {
			host.Needed = append(host.Needed, name)
		}
	}
	if offset, ok := values[tagSoname]; ok {
		host.Soname = text(offset)
	}
	if offset, ok := values[tagRPath]; ok {
		host.RPath = strings.Split(text(offset), ":")
	}
	if offset, ok := values[tagRunPath]; ok {
		host.RunPath = strings.Split(text(offset), ":")
	}
	highestHIP := func(offsets []uint64) (highest inventory.Version) {
		for _, offset := range offsets {
			if number, ok := strings.CutPrefix(text(offset), "hip_"); ok {
				if version, err := inventory.ParseVersion(number); err == nil && version.Compare(highest) > 0 {
					highest = version
				}
			}
		}
		return highest
	}
	host.DefinesHIP, host.NeedsHIP = highestHIP(defined), highestHIP(required)
	return err
}

// versionNames returns where the names of a version table's entries are among the strings.
func (d *dynamic) versionNames(address uint64, walk func(saferead.Extent) ([]uint64, error)) ([]uint64, error) {
	if address == 0 {
		return nil, nil
	}
	table, err := d.memory.from("the table of symbol versions", address)
	if err != nil {
		return nil, err
	}
	return walk(table)
}

func (d *dynamic) definedVersions(table saferead.Extent) (names []uint64, err error) {
	err = d.chain(table, 20, func(definition []byte, rest saferead.Extent) error {
		name, err := rest.Bytes("a symbol version", uint64(d.Uint32(definition[12:])), 4)
		if err == nil {
			names = append(names, uint64(d.Uint32(name)))
		}
		return err
	})
	return names, err
}

func (d *dynamic) neededVersions(table saferead.Extent) (names []uint64, err error) {
	err = d.chain(table, 16, func(library []byte, rest saferead.Extent) error {
		return d.chain(rest.From(uint64(d.Uint32(library[8:]))), 16, func(version []byte, _ saferead.Extent) error {
			names = append(names, uint64(d.Uint32(version[8:])))
			return nil
		})
	})
	return names, err
}

// chain visits records that each end with the distance to the next, or with 0.
func (d *dynamic) chain(table saferead.Extent, size uint64, visit func(record []byte, rest saferead.Extent) error) error {
	for {
		if d.namesRead += int(size); d.namesRead > maxNames {
			return errors.New("damaged: the table of symbol versions does not end")
		}
		record, err := table.Bytes("a symbol version", 0, size)
		if err != nil {
			return err
		}
		next := d.Uint32(record[size-4:])
		if err := visit(record, table); err != nil || next == 0 {
			return err
		}
		table = table.From(uint64(next))
	}
}

// relocate sets the pointers that are 0 in the file, from their relocations.
func (d *dynamic) relocate(pointers map[uint64]*uint64) error {
	if d.relocationsSize == 0 {
		return nil
	}
	table, err := d.memory.part("the relocation table", d.relocations, d.relocationsSize)
	if err != nil {
		return err
	}
	size := 3 * d.WordSize
	for ; table.Size >= int64(size); table = table.From(uint64(4096 * size)) {
		rows, err := table.Head(4096 * size)
		if err != nil {
			return err
		}
		for ; len(rows) >= size; rows = rows[size:] {
			if pointer := pointers[d.Word(rows, 0)]; pointer != nil {
				symbol, err := d.symbolAddress(d.Word(rows, 1))
				if err != nil {
					return err
				}
				*pointer = symbol + d.Word(rows, 2)
			}
		}
	}
	return nil
}

// symbolAddress returns the address of the symbol that a relocation names, or 0 if it names none.
// The wrappers of code linked with -fgpu-rdc all name one.
func (d *dynamic) symbolAddress(info uint64) (uint64, error) {
	index, size := info>>32, uint64(24)
	if d.WordSize == 4 {
		index, size = info>>8, 16
	}
	if index == 0 {
		return 0, nil
	}
	symbol, err := d.memory.bytes("a symbol", d.symbols+index*size, size)
	if err != nil {
		return 0, err
	}
	return d.Word(symbol, 1), nil
}
