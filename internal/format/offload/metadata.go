package offload

import (
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
)

// metadataView is a compressed code object from which the machine code is dropped as it is
// inflated. Kernels are described before the code, but the section table that leads there
// comes after it, and holding all between would take hundreds of megabytes.
type metadataView struct {
	in    *inflater
	start int64
	// front is what precedes the machine code.
	front []byte
}

// metadataOf returns code itself if there is little to save. The inflater must stand at its start.
func metadataOf(in *inflater, code *io.SectionReader) io.ReaderAt {
	const worthwhile = 4 << 20
	const margin = 1 << 20 // kernel descriptors are read in blocks, which can reach into the code
	head := make([]byte, 1024)
	if code.Size() < worthwhile {
		return code
	}
	if _, err := code.ReadAt(head, 0); err != nil {
		return code
	}
	header, err := elf.ParseHeader(head)
	if err != nil {
		return code
	}
	rows, rowSize := head[min(header.Segments.Offset, uint64(len(head))):], header.SegmentSize()
	for row := range slices.Chunk(rows[:rowSize*min(int(header.Segments.Count), len(rows)/rowSize)], rowSize) {
		segment := header.Segment(row)
		if segment.Type != elf.SegmentLoad || !segment.Executable {
			continue
		}
		offset := segment.Offset
		// Some linkers put the notes in the same segment as the code.
		if offset < uint64(len(head)) || offset >= uint64(code.Size()-margin) {
			break
		}
		offset += margin
		if _, err := code.ReadAt(head[:1], int64(offset)-1); err != nil {
			break
		}
		start := in.heldAt
		return &metadataView{in, start, in.detach(int(offset))}
	}
	return code
}

func (v *metadataView) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) <= int64(len(v.front)) {
		return copy(p, v.front[offset:]), nil
	}
	if offset >= int64(len(v.front)) && v.in.heldAt == v.start+int64(len(v.front)) {
		v.in.skipTo(v.start+offset, 0)
	}
	return v.in.ReadAt(p, v.start+offset)
}
