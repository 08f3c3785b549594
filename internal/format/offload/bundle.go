package offload

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The bytes that the containers start with.
const (
	BundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	CompressedMagic = "CCOB"
	RecordMagic     = "\x10\xff\x10\xad"
)

// Real tables have under a hundred entries, with IDs of about 50 bytes.
const (
	maxEntries   = 4096
	maxLabelSize = 1024
	maxTableSize = 512 << 10
)

var le = binary.LittleEndian

// Walk reads bundles that lie one after another, with zeros between them. It never
// searches for a magic: the code inside a bundle may hold the same bytes.
func (r *Reader) Walk(area saferead.Extent) error { return walk(area, r.Bundle) }

func walk(area saferead.Extent, read func(saferead.Extent) (int64, error)) error {
	for {
		rest, err := area.SkipZeros()
		if err != nil || rest.Size == 0 {
			return err
		}
		size, err := read(rest)
		if err != nil {
			return err
		}
		area = rest.From(uint64(size))
	}
}

// Bundle reads the plain or compressed bundle at the start of area, and returns its length.
func (r *Reader) Bundle(area saferead.Extent) (size int64, err error) {
	head, err := area.Head(len(BundleMagic))
	switch {
	case err != nil:
		return 0, err
	case string(head) == BundleMagic:
		size, err = r.readPlain(area)
	case bytes.HasPrefix(head, []byte(CompressedMagic)):
		size, err = r.readCompressed(area)
	default:
		return 0, fmt.Errorf("damaged: no bundle starts at offset %d, where one should", area.Start)
	}
	if err != nil {
		return 0, fmt.Errorf("the bundle at offset %d: %w", area.Start, err)
	}
	return size, nil
}

// table is the directory of a plain bundle.
type table struct {
	entries []inventory.Entry
	// offsets holds where each entry's code starts.
	offsets []int64
	// end is the bundle's length, which is not stored.
	end int64
	// foreign is set if there is code for other makers' devices.
	foreign bool
}

func (r *Reader) readTable(bundle saferead.Extent) (table, error) {
	const headerSize, rowSize = 32, 24
	header, err := bundle.Peek("its header", 0, headerSize)
	if err != nil {
		return table{}, err
	}
	if !bytes.HasPrefix(header, []byte(BundleMagic)) {
		return table{}, errors.New("damaged: it does not hold a bundle")
	}
	count := le.Uint64(header[len(BundleMagic):])
	if count == 0 || count > maxEntries {
		return table{}, fmt.Errorf("damaged: its table claims %d entries", count)
	}
	room := min(count-1, 64) // one entry is the host's
	t := table{entries: make([]inventory.Entry, 0, room), offsets: make([]int64, 0, room)}
	at := uint64(headerSize)
	for range count {
		row, err := bundle.Peek("its table", at, rowSize)
		if err != nil {
			return table{}, err
		}
		offset, size, labelSize := le.Uint64(row), le.Uint64(row[8:]), le.Uint64(row[16:])
		if labelSize == 0 || labelSize > maxLabelSize || at > maxTableSize {
			return table{}, fmt.Errorf("damaged: its table has an entry ID of %d bytes at byte %d", labelSize, at)
		}
		label, err := bundle.Peek("its table", at+rowSize, labelSize)
		if err != nil {
			return table{}, err
		}
		at += rowSize + labelSize
		entry := inventory.Entry{Size: int64(size), TableEnd: int64(at)}
		if size == 0 {
			offset = 0
		}
		if _, err := bundle.Part("its code", offset, size); err != nil {
			return table{}, fmt.Errorf("%s: %w", label, err)
		}
		t.end = max(t.end, entry.TableEnd, int64(offset+size))
		on, err := r.label(&entry, label)
		if err != nil {
			return table{}, err
		}
		if on == amd {
			t.entries, t.offsets = append(t.entries, entry), append(t.offsets, int64(offset))
		}
		t.foreign = t.foreign || on == nvidia || on == otherDevice
	}
	return t, nil
}

// parsedLabel is what an entry ID says.
type parsedLabel struct {
	text   string
	on     platform
	target target.ID
}

// label sets the entry's label and target. Each bundle of a library repeats the same few labels.
func (r *Reader) label(entry *inventory.Entry, text []byte) (on platform, err error) {
	label, known := r.labels[string(text)]
	if !known {
		label.text = string(text)
		if label.on, label.target, err = parseLabel(label.text); err != nil {
			return label.on, fmt.Errorf("damaged: %w", err)
		}
		if r.labels == nil {
			r.labels = map[string]parsedLabel{}
		}
		r.labels[label.text] = label
	}
	entry.Label, entry.Target = label.text, label.target
	r.NVIDIA = r.NVIDIA || label.on == nvidia
	return label.on, nil
}

// code returns an entry's code in its bundle. Reading the table has checked the bounds.
func (t table) code(bundle saferead.Extent, entry int) saferead.Extent {
	code, _ := bundle.Part("its code", uint64(t.offsets[entry]), uint64(t.entries[entry].Size))
	return code
}

// byOffset returns the indexes of the entries in the order of their code.
func (t table) byOffset() []int {
	order := make([]int, len(t.entries))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.offsets[i], t.offsets[j]) })
	return order
}

// add keeps a bundle with no entries, which makes every GPU fail, unless it was never meant for AMD's.
func (r *Reader) add(bundle inventory.Bundle, t table) {
	if bundle.Entries = t.entries; len(t.entries) > 0 || !t.foreign {
		r.bundles = append(r.bundles, bundle)
	}
}

// fewBundles is how many bundles of a file are read in full and on one core, as that costs next to nothing.
const fewBundles = 8

// isUnrelated spares the relatives of a wanted processor, which a search for fixes would come back for.
func (r *Reader) isUnrelated(entry *inventory.Entry) bool {
	p := entry.Target.Processor
	unrelated, known := r.unrelated[p]
	if !known {
		unrelated = p != "" && !r.Wants(p) && (p.Generic() == "" || !r.Wants(p.Generic()))
		if r.unrelated == nil {
			r.unrelated = map[target.Processor]bool{}
		}
		r.unrelated[p] = unrelated
	}
	return unrelated
}

func (r *Reader) readPlain(area saferead.Extent) (int64, error) {
	t, err := r.readTable(area)
	if err != nil {
		return 0, err
	}
	large := len(r.bundles) >= fewBundles
	if large && r.RandomAccess && !r.SkipUnwanted && !r.Kernels {
		r.headers.add(area, t)
	} else {
		for _, i := range t.byOffset() {
			if entry := &t.entries[i]; large && r.SkipUnwanted && r.isUnrelated(entry) {
				entry.Unread = entry.Size > 0
			} else {
				r.readEntry(entry, t.code(area, i))
			}
		}
	}
	r.add(inventory.Bundle{Offset: area.Start, Container: inventory.Plain}, t)
	return t.end, nil
}

// Section is a named section of an object file.
type Section struct {
	Name string
	saferead.Extent
}

// Sections reads the bundle of an object built with -fgpu-rdc by clang's older driver,
// which gives each entry a section named BundleMagic plus the entry's ID.
func (r *Reader) Sections(sections []Section) error {
	var entries []inventory.Entry
	var code []saferead.Extent
	for _, section := range sections {
		entry := inventory.Entry{Size: section.Size}
		on, err := r.label(&entry, []byte(strings.TrimPrefix(section.Name, BundleMagic)))
		if err != nil {
			return err
		}
		if on == amd {
			entries, code = append(entries, entry), append(code, section.Extent)
		}
	}
	r.addEntries(inventory.Plain, entries, code)
	return nil
}

// addEntries makes one bundle of entries that have no table in common.
func (r *Reader) addEntries(container inventory.Container, entries []inventory.Entry, code []saferead.Extent) {
	for i := range entries {
		r.readEntry(&entries[i], code[i])
	}
	if len(entries) > 0 {
		r.bundles = append(r.bundles, inventory.Bundle{Offset: code[0].Start, Container: container, Entries: entries})
	}
}
