package rewrite

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// The segment of the bundles now ends with them. What followed them in it, usually the unwind tables, is the tail,
// and needs another segment. The segment table cannot grow, and GNU strip breaks a file whose table was moved.
// So the next segment is extended downwards to map the tail. Where that would give the tail the wrong permissions,
// or cost as much padding as is saved, it gets a segment of its own, if the table has a row to spare.

const elfPageSize = 4096

// elfRange is a range of offsets or of addresses.
type elfRange struct{ start, size uint64 }

func (r elfRange) end() uint64 { return r.start + r.size }

func (r elfRange) has(at uint64) bool { return at-r.start < r.size }

func (r elfRange) covers(other elfRange) bool {
	return r.has(other.start) && other.size <= r.end()-other.start
}

// elfPiece is a range of the old file, and its offset in the new one.
type elfPiece struct {
	elfRange
	to uint64
}

// elfLayout is the plan of the new file.
type elfLayout struct {
	// The file is its head, the packed bundles, the tail if it moves on its own, and the rest. Zeros lie between them.
	head, tail, rest elfPiece
	// segments is the new segment table.
	segments []elf.Segment
}

// newOffset returns where an offset of the old file ends up.
// One that is cut out, which only something empty can have, goes to the start of the next piece.
func (l *elfLayout) newOffset(offset uint64) uint64 {
	switch {
	case offset <= l.head.end():
		return offset
	case offset < l.tail.end():
		return l.tail.to + offset - min(offset, l.tail.start)
	}
	return l.rest.to + offset - min(offset, l.rest.start)
}

// keeps reports whether a range of the old file stays in one piece.
func (l *elfLayout) keeps(r elfRange) bool {
	return r.size == 0 || l.head.covers(r) || l.tail.covers(r) || r.start >= l.rest.start
}

// planLayout works out where everything goes, or why the bundles cannot be cut out of the file.
func (f *elfFile) planLayout() (*elfLayout, error) {
	l, err := f.planWith(f.segmentForTail)
	if errors.Is(err, errNoSaving) {
		return f.planWith(func(int, elf.Segment) (int, error) { return 0, errNoSaving })
	}
	return l, err
}

// planWith is [elfFile.planLayout] with a way to choose the segment that is extended.
func (f *elfFile) planWith(segmentForTail func(own int, tail elf.Segment) (int, error)) (*elfLayout, error) {
	align, err := f.checkSegments()
	if err != nil {
		return nil, err
	}
	own := slices.IndexFunc(f.segments, func(s elf.Segment) bool {
		return s.Type == elf.SegmentLoad &&
			elfRange{s.Address, s.Size}.covers(elfRange{f.bundles.Address, f.bundles.Size})
	})
	if own < 0 {
		return nil, unsafef("its GPU code is not in one segment")
	}
	tail := f.tailOf(f.segments[own])
	next, tailErr := segmentForTail(own, tail)
	// Zeroed data, such as .lbss, needs no other segment: the freed addresses become more of it.
	isZeroed := tail.Size == 0 && tail.Writable
	needsSegment := tail.MemorySize > 0 && !isZeroed
	extends, splits := needsSegment && tailErr == nil, needsSegment && tailErr != nil
	if splits && (!f.hasSpareSegment() || tail.Size == 0) {
		return nil, tailErr
	}

	l := &elfLayout{head: elfPiece{elfRange: elfRange{0, f.bundles.Offset}}, segments: slices.Clone(f.segments)}
	l.rest.start = tail.Offset
	var extension uint64
	if extends {
		l.rest.start = f.segments[next].Offset
		extension = f.segments[next].Address - tail.Address
	}
	l.rest.size = uint64(f.Contents.Size) - l.rest.start

	packedSize := uint64(f.packed.contents.Size())
	free := l.rest.start - min(l.rest.start, f.bundles.Offset+packedSize)
	// An older glibc refuses a segment whose offset and address do not agree modulo its alignment.
	cut := (free - min(free, extension)) &^ (align - 1)
	sharesPage := f.bundles.Address+packedSize > tail.Address&^(elfPageSize-1)
	if cut == 0 || sharesPage {
		return nil, errNoSaving
	}
	l.rest.to = l.rest.start - cut
	if extends {
		l.tail = elfPiece{elfRange{tail.Offset, tail.Size}, l.rest.to - extension}
	}
	if err := f.checkLayout(l, own); err != nil {
		return nil, err
	}

	for i := range l.segments {
		s := &l.segments[i]
		s.Offset = l.newOffset(s.Offset)
		// RELRO makes the tail read-only again, if the next segment is writable.
		isItsRelro := extends && s.Type == elf.SegmentRelro && s.Address == f.segments[next].Address
		if (extends && i == next) || isItsRelro {
			moveSegmentStart(s, -extension)
		}
	}
	s := &l.segments[own]
	s.Size = f.bundles.Address + packedSize - s.Address
	if needsSegment || tail.MemorySize == 0 {
		s.MemorySize = s.Size
	}
	if splits {
		if f.sectionFlagsIn(*s)&elf.SectionCode == 0 {
			s.Flags &^= elf.SegmentExecutable
		}
		tail.Offset = l.rest.to
		l.segments = slices.Insert(l.segments, own+1, tail)[1:]
	}
	return l, nil
}

// moveSegmentStart moves the start of a segment, up or down, and leaves its end.
func moveSegmentStart(s *elf.Segment, by uint64) {
	s.Offset += by
	s.Address += by
	s.PhysicalAddress += by
	s.Size -= by
	s.MemorySize -= by
}

// checkSegments checks that the loaded segments are in order, and returns the largest alignment.
func (f *elfFile) checkSegments() (align uint64, err error) {
	align = elfPageSize
	var end uint64
	for _, s := range f.memorySegments() {
		if s.Address < end || s.Size > s.MemorySize || s.Address+s.MemorySize < s.Address {
			return 0, unsafef("its segments overlap or are out of order")
		}
		if bits.OnesCount64(s.Align) > 1 {
			return 0, unsafef("a segment's alignment is not a power of two")
		}
		end = s.Address + s.MemorySize
		align = max(align, s.Align)
	}
	return align, nil
}

// tailOf returns what follows the bundles in their segment, without the padding before its first section.
func (f *elfFile) tailOf(s elf.Segment) elf.Segment {
	moveSegmentStart(&s, f.bundles.Address+f.bundles.Size-s.Address)
	padding := s.Size
	var align uint64
	for _, section := range f.sectionsIn(s) {
		if gap := section.Address - s.Address; gap < padding {
			padding, align = gap, section.Align
		}
	}
	if padding < align {
		moveSegmentStart(&s, padding)
	}
	return s
}

// sectionsIn returns the sections that start in a segment, but for empty ones.
func (f *elfFile) sectionsIn(segment elf.Segment) []elfSection {
	addresses := elfRange{segment.Address, segment.MemorySize}
	return slices.DeleteFunc(slices.Clone(f.sections), func(s elfSection) bool {
		return s.Flags&elf.SectionLoaded == 0 || s.Size == 0 || !addresses.has(s.Address)
	})
}

func (f *elfFile) sectionFlagsIn(segment elf.Segment) (flags uint64) {
	for _, s := range f.sectionsIn(segment) {
		flags |= s.Flags
	}
	return flags
}

// segmentForTail returns the index of the segment that can be extended to map the tail, or why there is none.
func (f *elfFile) segmentForTail(own int, tail elf.Segment) (int, error) {
	switch flags := f.sectionFlagsIn(tail); {
	case flags&elf.SectionCode != 0:
		return 0, unsafef("CPU code follows its GPU code in the same segment, as with the linker's --no-rosegment")
	case flags&(elf.SectionWritable|elf.SectionThreadLocal) != 0 || tail.MemorySize > tail.Size:
		return 0, unsafef("writable data follows its GPU code in the same segment")
	}
	for i := own + 1; i < len(f.segments); i++ {
		s := f.segments[i]
		if s.Type != elf.SegmentLoad {
			continue
		}
		if s.Readable && s.Offset >= tail.Offset+tail.Size && s.Offset < uint64(f.Contents.Size) {
			return i, nil
		}
		break
	}
	return 0, unsafef("no readable segment follows that of its GPU code, to hold the data after the code")
}

// hasSpareSegment reports whether the segment table can do without its first row.
// LLVM's linker gives a library PT_PHDR, which only a program uses, and which GNU's leaves out.
func (f *elfFile) hasSpareSegment() bool {
	return !f.isProgram() && f.segments[0].Type == elf.SegmentTable
}

func (f *elfFile) isProgram() bool {
	isInterpreter := func(s elf.Segment) bool { return s.Type == elf.SegmentInterpreter }
	return f.Type == elf.TypeExecutable || f.dynamic.Program || slices.ContainsFunc(f.segments, isInterpreter)
}

// checkLayout checks that nothing is cut out but bundles and padding, and that nothing which moves is unknown.
func (f *elfFile) checkLayout(l *elfLayout, own int) error {
	used := []elfRange{
		{0, elf.HeaderSize},
		{f.Segments.Offset, f.Segments.Count * f.Segments.EntrySize},
		{f.Sections.Offset, f.Sections.Count * f.Sections.EntrySize},
	}
	end := f.segments[own].Offset + f.segments[own].Size
	for i, s := range f.segments {
		// A loaded segment may move only by a multiple of its alignment, which the tail does not.
		if s.Type == elf.SegmentLoad && s.Size > 0 && l.tail.has(s.Offset) {
			return unsafef("its segments overlap or are out of order")
		}
		if i != own {
			used = append(used, elfRange{s.Offset, s.Size})
		}
	}
	for _, s := range f.sections {
		if s.Type != elf.SectionNoBits && s.index != f.bundles.index {
			used = append(used, elfRange{s.Offset, s.Size})
		}
	}
	for _, r := range used {
		if !l.keeps(r) {
			return unsafef("other contents overlap its GPU code, or lie between its segments")
		}
		end = max(end, r.end())
	}
	// Before version 5.18, Linux takes the table's offset in the file for its offset in memory.
	if f.isProgram() && f.Segments.Offset > f.bundles.Offset {
		return unsafef("it is a program whose segment table was moved to after its GPU code")
	}
	appended, err := f.Contents.From(end).SkipZeros()
	if err == nil && appended.Size > 0 {
		return unsafef("%d bytes are appended to it, such as a signature or an archive", appended.Size)
	}
	return err
}

// assemble writes the new tables, and puts the pieces together.
func (f *elfFile) assemble(l *elfLayout) (*splice.List, error) {
	f.patch(elf.TableOffsetsAt, l.newOffset(f.Segments.Offset), l.newOffset(f.Sections.Offset))
	f.patches = append(f.patches, splice.Patch{Offset: int64(f.Segments.Offset), Data: elf.EncodeSegments(l.segments)})
	for _, s := range f.sections[1:] {
		if s.index == f.bundles.index {
			s.Size = uint64(f.packed.contents.Size())
		}
		f.patch(f.SectionOffsetAt(s.index), l.newOffset(s.Offset), s.Size)
	}
	var old splice.List
	old.Copy(0, f.Contents.Size)
	patched, ok := old.Patched(f.patches)
	isCutOut := func(p splice.Patch) bool { return !l.keeps(elfRange{uint64(p.Offset), uint64(len(p.Data))}) }
	if !ok || slices.ContainsFunc(f.patches, isCutOut) {
		return nil, errELFTablesOverlap
	}

	contents := &splice.List{}
	contents.AppendRange(patched, 0, int64(l.head.size))
	contents.AppendRange(f.packed.contents, 0, f.packed.contents.Size())
	for _, piece := range []elfPiece{l.tail, l.rest} {
		contents.PadTo(int64(piece.to))
		contents.AppendRange(patched, int64(piece.start), int64(piece.size))
	}
	return contents, nil
}
