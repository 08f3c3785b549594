package offload

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// records gathers the AMD images of OffloadBinary records.
type records struct {
	*Reader
	entries []inventory.Entry
	code    []saferead.Extent
}

// Records reads OffloadBinary records that lie one after another. They make one bundle.
func (r *Reader) Records(area saferead.Extent) error {
	all := records{Reader: r}
	err := walk(area, func(record saferead.Extent) (int64, error) {
		size, err := all.read(record)
		if err != nil {
			return 0, fmt.Errorf("the offload image at offset %d: %w", record.Start, err)
		}
		return size, nil
	})
	r.addEntries(inventory.OffloadBinary, all.entries, all.code)
	return err
}

func (all *records) read(area saferead.Extent) (int64, error) {
	const headerSize, entrySize = 32, 40
	header, err := area.Bytes("its header", 0, headerSize)
	if err != nil {
		return 0, err
	}
	if !bytes.HasPrefix(header, []byte(RecordMagic)) {
		return 0, errors.New("damaged: it does not start like one")
	}
	version, count := le.Uint32(header[4:]), le.Uint64(header[24:])
	switch version {
	case 1:
		count = 1 // the field is the entry's size
	case 2:
	default:
		return 0, fmt.Errorf("format version %d is not one that gfxkit reads (1 and 2)", version)
	}
	record, err := area.Part("the image", 0, le.Uint64(header[8:]))
	if err != nil {
		return 0, err
	}
	if count == 0 || count > maxEntries {
		return 0, fmt.Errorf("damaged: it claims %d entries", count)
	}
	entries, err := record.Bytes("its table", le.Uint64(header[16:]), count*entrySize)
	for ; err == nil && len(entries) > 0; entries = entries[entrySize:] {
		err = all.readImage(record, version, entries)
	}
	return record.Size, err
}

func (all *records) readImage(record saferead.Extent, version uint32, row []byte) error {
	const flagNoImage = 1
	if version > 1 && le.Uint32(row[4:])&flagNoImage != 0 {
		return nil
	}
	triple, arch, err := readStrings(record, version, le.Uint64(row[8:]), le.Uint64(row[16:]))
	if err != nil {
		return err
	}
	switch platformOf(triple) {
	case amd:
	case unrecognised:
		return fmt.Errorf("damaged: %q is not a known target triple", triple)
	case nvidia:
		all.NVIDIA = true
		return nil
	default:
		return nil
	}
	code, err := record.Part("its code", le.Uint64(row[24:]), le.Uint64(row[32:]))
	if err != nil {
		return err
	}
	if arch == "generic" { // what LLVM writes when no processor was named
		arch = ""
	}
	id, err := parseTarget(arch)
	if err != nil {
		return fmt.Errorf("damaged: %w", err)
	}
	all.entries, all.code = append(all.entries, inventory.Entry{Target: id, Size: code.Size}), append(all.code, code)
	return nil
}

// readStrings picks the two values that matter from an image's keys and values.
func readStrings(record saferead.Extent, version uint32, offset, count uint64) (triple, arch string, err error) {
	const maxStrings = 64
	if count > maxStrings {
		return "", "", fmt.Errorf("damaged: it claims %d strings", count)
	}
	pairSize := uint64(16)
	if version > 1 {
		pairSize += 8 // the value's length
	}
	pairs, err := record.Bytes("its table of strings", offset, count*pairSize)
	for ; err == nil && len(pairs) > 0; pairs = pairs[pairSize:] {
		var key string
		switch key, err = record.Text("a key", le.Uint64(pairs)); key {
		case "triple":
			triple, err = record.Text("its triple", le.Uint64(pairs[8:]))
		case "arch":
			arch, err = record.Text("its target", le.Uint64(pairs[8:]))
		}
	}
	return triple, arch, err
}
