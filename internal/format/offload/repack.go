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

// Repack returns the bundle without some entries, or nil if it would be no smaller or have no entries at all.
// The list's old file is the one that holds the bundle. A compressed bundle is put in the store.
func (s *Stored) Repack(ctx context.Context, removal Removal, store *splice.Store) (*splice.List, error) {
	l, err := s.layOut(removal)
	if err != nil || l == nil {
		return nil, s.wrap(err)
	}
	var list *splice.List
	if s.ccob == nil {
		list, err = s.repackPlain(l)
	} else {
		list, err = s.repackCompressed(ctx, l, store)
	}
	if err != nil || list.Size() >= s.Size {
		return nil, s.wrap(err)
	}
	return list, nil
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

// layOut returns nil if no entry would be left: a table without rows is not valid.
func (s *Stored) layOut(removal Removal) (*layout, error) {
	order, err := s.rowsByOffset()
	if err != nil {
		return nil, err
	}
	rows := s.table.rows
	note := s.noteAfter(removal)
	if len(note) > maxNoteSize {
		return nil, errors.New("it has too many targets to record")
	}
	keptCount, headSize := 0, bundleHeaderSize+len(note)
	oldOffsets := make([]int64, len(rows))
	for i, r := range rows {
		oldOffsets[i] = r.offset
		if !removal.IDs[r.id] {
			keptCount++
			headSize += tableRowSize + len(r.id)
		}
	}
	if keptCount == 0 {
		return nil, nil //nolint:nilnil // the bundle stays
	}

	alignment := AlignmentOf(oldOffsets)
	if removal.Tight {
		alignment = min(alignment, tightAlignment)
	}
	codeStart := AlignUp(int64(headSize), alignment)
	l := &layout{size: codeStart}
	newOffsets := make([]int64, len(rows))
	for _, i := range order {
		m := move{row: rows[i], kept: !removal.IDs[rows[i].id]}
		if m.kept {
			m.to = AlignUp(l.size, alignment)
			newOffsets[i], l.size = m.to, m.to+m.size
		}
		l.moves = append(l.moves, m)
	}

	l.head = le.AppendUint64([]byte(BundleMagic), uint64(keptCount))
	previousEnd := codeStart
	for i, r := range rows {
		if removal.IDs[r.id] {
			continue
		}
		// An empty entry lies where its code would: tools look for the next bundle after the last entry.
		if r.size == 0 {
			newOffsets[i] = AlignUp(previousEnd, alignment)
		}
		previousEnd = newOffsets[i] + r.size
		l.size = max(l.size, previousEnd)
		for _, field := range [...]int64{newOffsets[i], r.size, int64(len(r.id))} {
			l.head = le.AppendUint64(l.head, uint64(field))
		}
		l.head = append(l.head, r.id...)
	}
	l.head = append(l.head, note...)
	return l, nil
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
	if at < s.Size {
		return nil, errUnknownBytes // a note of a later version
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
