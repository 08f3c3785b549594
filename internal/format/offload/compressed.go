package offload

import (
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

const (
	// tableReadLimit is how far a compressed bundle is opened for its table. It leaves room for read-ahead.
	tableReadLimit = 2 * maxTableSize
	// maxPadding is the most that may follow the last entry. A few bytes are usual.
	// More means that the table has lost entries.
	maxPadding = 64 << 10
)

func (r *Reader) readCompressed(area saferead.Extent) (int64, error) {
	c, err := parseCCOB(area)
	if err != nil {
		return 0, err
	}
	d := c.open(tableReadLimit)
	defer d.close()
	bundle, err := saferead.File(d, c.plainSize).Part("the decompressed offload bundle", 0, uint64(c.plainSize))
	if err != nil {
		return 0, err
	}
	t, err := r.readTable(bundle)
	if err != nil {
		return 0, err
	}
	if len(t.entries) > 0 && c.plainSize-t.end > maxPadding {
		return 0, errors.New("corrupt: its length does not match its table")
	}
	r.readCompressedEntries(c, d, t)
	r.addBundle(inventory.Bundle{Offset: area.Start, Container: inventory.Compressed, CompressionVersion: c.version}, t)
	return c.end() - area.Start, nil
}

// selection is the entries of a compressed bundle that are to be read.
type selection struct {
	table table
	// indexes are those of the entries, in the order of their code.
	indexes []int
	// usualLimit is how far the bundle has to be decompressed for code with the usual layout.
	// fullLimit is the end of the last entry, which is enough for any.
	usualLimit, fullLimit int64
}

// selectEntries picks the entries of interest, and marks the others unread.
func (r *Reader) selectEntries(t table) selection {
	s := selection{table: t}
	for _, i := range t.indexesByOffset() {
		entry := &t.entries[i]
		// If the ID names no target, only the code can tell whether it is wanted.
		if entry.Target.Processor != "" && !r.wants(entry) {
			entry.Unread = entry.Size > 0
			continue
		}
		s.indexes = append(s.indexes, i)
		s.usualLimit = t.offsets[i] + elf.HeaderSize
		s.fullLimit = max(s.fullLimit, t.offsets[i]+entry.Size)
	}
	if r.Kernels {
		s.usualLimit = s.fullLimit
	}
	return s
}

// readCompressedEntries reads the entries of interest: at once if d, which has read
// the table, can reach them, and otherwise in [Reader.Finish]. It closes d.
func (r *Reader) readCompressedEntries(c ccob, d *decompressor, t table) {
	s := r.selectEntries(t)
	shortLimit := r.shortLimit(d, s)
	done := shortLimit <= d.limit && r.readSelection(d, s, usualLayout)
	d.close()
	if done {
		return
	}
	r.deferRead(func() {
		read := func(limit, minWindow int64, layout codeLayout) bool {
			d := c.openAs(limit, minWindow)
			defer d.close()
			return r.readSelection(d, s, layout)
		}
		var minWindow int64
		if r.Kernels {
			minWindow = mediumWindow
		}
		// Each permit keeps the largest buffer that it has needed, so the long prefixes all go to the same one.
		prefixWindow := minWindow
		if shortLimit > smallWindow {
			prefixWindow = MaxWindow
		}
		done := shortLimit < s.usualLimit && read(shortLimit, prefixWindow, usualLayout)
		if !done && !read(s.usualLimit, minWindow, usualLayout) {
			read(s.fullLimit, minWindow, anyLayout)
		}
	})
}

// shortLimit returns how far to decompress if the last entry's kernels can be read without its machine code.
// That needs a far smaller window. It is known only if d, which has read the table, can reach that entry.
func (r *Reader) shortLimit(d *decompressor, s selection) int64 {
	if !r.Kernels || len(s.indexes) == 0 {
		return s.usualLimit
	}
	last := s.indexes[len(s.indexes)-1]
	offset := s.table.offsets[last]
	if offset+segmentTableLimit > d.limit {
		return s.usualLimit
	}
	prefixSize, ok := measurePrefix(io.NewSectionReader(d, offset, s.table.entries[last].Size))
	if !ok {
		return s.usualLimit
	}
	return offset + prefixSize
}

// codeLayout is what a read of compressed code assumes about it.
type codeLayout uint8

const (
	// usualLayout assumes that the header tells the target, and that the metadata precedes the machine code.
	// That saves time and memory, but is false for some code, such as code object v2.
	usualLayout codeLayout = iota
	anyLayout
)

// readSelection reads the selected entries. It returns false if the code does not have the assumed layout.
func (r *Reader) readSelection(d *decompressor, s selection, layout codeLayout) bool {
	for _, i := range s.indexes {
		entry := s.table.entries[i] // a copy, so that a failed attempt leaves no trace
		code := d.skipTo(s.table.offsets[i], entry.Size)
		readHeader(&entry, code)
		if r.wantsKernels(&entry) {
			if layout == usualLayout && entry.Header.Format == codeobject.ELF {
				readKernelsWithoutMachineCode(&entry, d, code)
			} else {
				readKernels(&entry, code)
			}
		}
		if layout == usualLayout && d.outOfRange {
			return false
		}
		s.table.entries[i] = entry
	}
	return true
}
