package offload

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Alignment is what clang aligns HIP's bundles to, and the code in them.
const Alignment = 4096

// tightAlignment is enough for the structures of a code object.
const tightAlignment = 16

// AlignmentOf returns the largest power of two, up to [Alignment], that divides all the offsets.
func AlignmentOf(offsets []int64) int64 {
	bits := int64(Alignment)
	for _, offset := range offsets {
		bits |= offset
	}
	return bits & -bits
}

// AlignUp rounds offset up to a multiple of a power of two.
func AlignUp(offset, alignment int64) int64 { return offset + streamio.Padding(offset, alignment) }

// NamesTarget reports whether an entry ID names a processor. The oldest do not.
func NamesTarget(entryID string) bool {
	id, ok := parseEntryID(entryID)
	return ok && id.target.Processor != ""
}

// Removal says how to slim a bundle.
type Removal struct {
	// IDs has the entry IDs of the code to remove.
	IDs map[string]bool
	// For are the processors that the note is to name.
	For []target.Processor
	// Tight leaves out the padding that puts each code object on a page of its own.
	Tight bool
}

// Repacked is a bundle without some entries.
type Repacked struct {
	// Contents has the file of the old bundle as its old file.
	Contents *splice.List
	// Kept is set for a compressed bundle. It is what [Stored.Digests] would decompress the old one again for.
	Kept []Digest
}

// Repack returns the bundle without some entries, or nil if it would be no smaller or have no place for its note.
// A compressed bundle is put in the store.
func (s *Stored) Repack(ctx context.Context, removal Removal, store *splice.Store) (*Repacked, error) {
	l, err := s.layOut(removal)
	if err != nil || l == nil {
		return nil, s.wrap(err)
	}
	repacked := &Repacked{}
	if s.ccob == nil {
		repacked.Contents, err = s.repackPlain(l)
	} else {
		sums := map[row]uint32{}
		repacked.Contents, err = s.repackCompressed(ctx, l, store, sums)
		repacked.Kept = s.digests(sums, removal.IDs)
	}
	if err != nil || repacked.Contents.Size() >= s.Size {
		return nil, s.wrap(err)
	}
	return repacked, nil
}

// layout is the plan of a new plain bundle.
type layout struct {
	// head is the header, the table and the note.
	head []byte
	// moves has all the code of the old bundle, in its order.
	moves []move
	size  int64
}

// move is the code of an entry in the old bundle, with its offset in the new one.
type move struct {
	row
	kept bool
	to   int64
}

// layOut returns nil if neither code nor a host entry would be left, as the note would then have no place.
func (s *Stored) layOut(removal Removal) (*layout, error) {
	order, err := s.rowsByOffset()
	if err != nil {
		return nil, err
	}
	note := s.noteAfter(removal)
	if len(note) > maxNoteSize {
		return nil, errors.New("it has too many targets to record")
	}
	tableSize := int64(bundleHeaderSize)
	var oldOffsets []int64
	for _, r := range s.table.rows {
		oldOffsets = append(oldOffsets, r.offset)
		if !removal.IDs[r.id] {
			tableSize += int64(tableRowSize + len(r.id))
		}
	}
	alignment := AlignmentOf(oldOffsets)
	if removal.Tight {
		alignment = min(alignment, tightAlignment)
	}

	codeStart := AlignUp(tableSize+int64(len(note)), alignment)
	l := &layout{size: codeStart}
	rows := slices.Clone(s.table.rows)
	for _, i := range order {
		m := move{row: rows[i], kept: !removal.IDs[rows[i].id]}
		if m.kept {
			m.to = AlignUp(l.size, alignment)
			rows[i].offset, l.size = m.to, m.to+m.size
		}
		l.moves = append(l.moves, m)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return removal.IDs[r.id] })

	// An empty entry lies where its code would: tools look for the next bundle after the last entry.
	hasCode := l.size > codeStart
	previousEnd := codeStart
	for i := range rows {
		if rows[i].size == 0 {
			rows[i].offset = AlignUp(previousEnd, alignment)
		}
		previousEnd = rows[i].offset + rows[i].size
		l.size = max(l.size, previousEnd)
	}
	if !hasCode {
		host := slices.IndexFunc(rows, func(r row) bool { return r.isHost })
		if host < 0 {
			return nil, nil //nolint:nilnil // the bundle stays
		}
		rows[host].offset, rows[host].size = tableSize, int64(len(note))
	}
	l.head = append(encodeTable(rows), note...)
	return l, nil
}

func encodeTable(rows []row) []byte {
	data := le.AppendUint64([]byte(BundleMagic), uint64(len(rows)))
	for _, r := range rows {
		for _, field := range [...]int64{r.offset, r.size, int64(len(r.id))} {
			data = le.AppendUint64(data, uint64(field))
		}
		data = append(data, r.id...)
	}
	return data
}

// noteAfter returns the new note. It lists what an earlier slimming removed too, but not the GPUs that it was for.
func (s *Stored) noteAfter(removal Removal) string {
	slimmed := inventory.Slimmed{For: slices.SortedFunc(slices.Values(removal.For), target.Processor.Compare)}
	if earlier := s.table.slimmed; earlier != nil {
		slimmed.Removed = append(slimmed.Removed, earlier.Removed...)
	}
	for _, entry := range s.table.entries {
		if removal.IDs[entry.Label] {
			slimmed.Removed = append(slimmed.Removed, entry.Target)
		}
	}
	return formatNote(slimmed)
}

func (s *Stored) repackPlain(l *layout) (*splice.List, error) {
	list := &splice.List{}
	list.Append(l.head)
	buffer := make([]byte, Alignment)
	at := s.table.headEnd
	for _, m := range l.moves {
		padding := io.NewSectionReader(s.contents, at, m.offset-at)
		if _, err := io.CopyBuffer(paddingChecker{}, padding, buffer); err != nil {
			return nil, err
		}
		at = m.offset + m.size
		if m.kept {
			list.PadTo(m.to)
			list.Copy(s.Start+m.offset, m.size)
		}
	}
	list.PadTo(l.size)
	return list, nil
}

var errUnknownBytes = errors.New("it has unknown bytes between its entries")

// paddingChecker is a writer that takes only zeros.
type paddingChecker struct{}

func (paddingChecker) Write(p []byte) (int, error) {
	if !streamio.IsAllZeros(p) {
		return 0, errUnknownBytes
	}
	return len(p), nil
}
