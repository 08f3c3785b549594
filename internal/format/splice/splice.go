// Package splice describes a new file as pieces: ranges of an old file, new bytes, and zeros.
//
// A description takes little memory however large the file is. It can be read before anything is written,
// and writing it leaves the copying to the kernel.
package splice

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// List is the pieces of a file, in order. The zero List is an empty file.
// It does not hold the old file open: the methods that read are given it.
type List struct {
	pieces []piece
	size   int64
}

type piece struct {
	// start is the offset in the new file.
	start, size int64
	// from holds the bytes, at offset. It is nil for the old file.
	from   io.ReaderAt
	offset int64
}

func (p piece) endsInOldAt(offset int64) bool { return p.from == nil && p.offset+p.size == offset }

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

// Size returns the length of the new file.
func (l *List) Size() int64 { return l.size }

// Copy appends a range of the old file.
func (l *List) Copy(offset, size int64) { l.CopyFrom(nil, offset, size) }

// CopyFrom appends a range of other data, which must stay readable.
func (l *List) CopyFrom(from io.ReaderAt, offset, size int64) {
	if size <= 0 {
		return
	}
	if last := len(l.pieces) - 1; from == nil && last >= 0 && l.pieces[last].endsInOldAt(offset) {
		l.pieces[last].size += size
	} else {
		l.pieces = append(l.pieces, piece{start: l.size, size: size, from: from, offset: offset})
	}
	l.size += size
}

// Append appends data, which must not change afterwards.
func (l *List) Append(data []byte) { l.CopyFrom(bytes.NewReader(data), 0, int64(len(data))) }

// PadTo appends zeros until the file has a size.
func (l *List) PadTo(size int64) { l.CopyFrom(zeros{}, 0, size-l.size) }

// AppendRange appends a range of another list that is made from the same old file.
func (l *List) AppendRange(other *List, offset, size int64) {
	end := offset + size
	for _, p := range other.pieces[other.find(offset):] {
		if p.start >= end {
			break
		}
		start := max(p.start, offset)
		l.CopyFrom(p.from, p.offset+start-p.start, min(p.start+p.size, end)-start)
	}
}

// Patch is bytes to put at an offset, in place of as many others.
type Patch struct {
	Offset int64
	Data   []byte
}

// Patched returns a list with the patches applied. It returns false if one overlaps another or lies outside the file.
func (l *List) Patched(patches []Patch) (*List, bool) {
	patches = slices.Clone(patches)
	slices.SortFunc(patches, func(a, b Patch) int { return cmp.Compare(a.Offset, b.Offset) })
	patched := &List{}
	for _, patch := range patches {
		if patch.Offset < patched.size || patch.Offset > l.size-int64(len(patch.Data)) {
			return nil, false
		}
		patched.AppendRange(l, patched.size, patch.Offset-patched.size)
		patched.Append(patch.Data)
	}
	patched.AppendRange(l, patched.size, l.size-patched.size)
	return patched, true
}

// find returns the index of the first piece that ends after an offset.
func (l *List) find(offset int64) int {
	i, _ := slices.BinarySearchFunc(l.pieces, offset+1, func(p piece, end int64) int {
		return cmp.Compare(p.start+p.size, end)
	})
	return i
}

// Reader returns the new file's contents. It is safe for concurrent use if old is.
func (l *List) Reader(old io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(reader{list: l, old: old}, 0, l.size)
}

type reader struct {
	list *List
	old  io.ReaderAt
}

// ReadAt is called only with ranges inside the file.
func (r reader) ReadAt(data []byte, offset int64) (int, error) {
	done := 0
	for i := r.list.find(offset); done < len(data); i++ {
		p := r.list.pieces[i]
		within := offset + int64(done) - p.start
		part := data[done:][:min(int64(len(data)-done), p.size-within)]
		n, err := p.source(r.old).ReadAt(part, p.offset+within)
		done += n
		if n < len(part) {
			return done, unexpectedEOF(err)
		}
	}
	return done, nil
}

func (p piece) source(old io.ReaderAt) io.ReaderAt {
	if p.from == nil {
		return old
	}
	return p.from
}

func unexpectedEOF(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // readers return it unwrapped
		return io.ErrUnexpectedEOF
	}
	return err
}
