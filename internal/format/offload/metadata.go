package offload

import (
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
)

const (
	// minSizeToDropCode is the size of code object from which dropping the machine code saves enough.
	minSizeToDropCode = 4 << 20
	// keptMachineCode is kept all the same, because kernel descriptors are read in blocks that can reach into it.
	keptMachineCode = 1 << 20
	// segmentTableLimit is how much of a code object is searched for its segment table.
	segmentTableLimit = 1024
)

// metadataView is a compressed code object from which the machine code is dropped as it is decompressed.
// Kernels are described before the machine code, but the section table that leads to their
// descriptions comes after it, and buffering all in between would take hundreds of megabytes.
type metadataView struct {
	source *decompressor
	// start is the code object's offset in the bundle.
	start int64
	// prefix is what precedes the machine code.
	prefix []byte
}

// withoutMachineCode returns a [metadataView] of code, or code itself if there is little to save.
// The decompressor must have been skipped to the start of code.
func withoutMachineCode(d *decompressor, code *io.SectionReader) io.ReaderAt {
	if code.Size() < minSizeToDropCode {
		return code
	}
	head := make([]byte, segmentTableLimit)
	if _, err := code.ReadAt(head, 0); err != nil {
		return code
	}
	offset, ok := machineCodeOffset(head)
	// Some linkers put the headers and notes in the same segment as the machine code.
	if !ok || offset < segmentTableLimit || offset >= uint64(code.Size()-keptMachineCode) {
		return code
	}
	// Reading the last byte of the prefix buffers all of it.
	prefixSize := int64(offset) + keptMachineCode
	if _, err := code.ReadAt(head[:1], prefixSize-1); err != nil {
		return code
	}
	view := &metadataView{source: d, start: d.bufferAt}
	view.prefix = d.detach(int(prefixSize))
	return view
}

// machineCodeOffset returns the offset of the first executable segment that the start of a code object lists.
func machineCodeOffset(head []byte) (offset uint64, ok bool) {
	header, err := elf.ParseHeader(head)
	if err != nil {
		return 0, false
	}
	rows := head[min(header.Segments.Offset, uint64(len(head))):]
	rowSize := header.SegmentSize()
	count := min(int(header.Segments.Count), len(rows)/rowSize)
	for row := range slices.Chunk(rows[:count*rowSize], rowSize) {
		segment := header.Segment(row)
		if segment.Type == elf.SegmentLoad && segment.Executable {
			return segment.Offset, true
		}
	}
	return 0, false
}

// ReadAt serves the prefix from memory. The first read beyond it drops everything in between.
func (v *metadataView) ReadAt(p []byte, offset int64) (int, error) {
	prefixSize := int64(len(v.prefix))
	if offset+int64(len(p)) <= prefixSize {
		return copy(p, v.prefix[offset:]), nil
	}
	nothingDropped := v.source.bufferAt == v.start+prefixSize
	if offset >= prefixSize && nothingDropped {
		v.source.skipTo(v.start+offset, 0)
	}
	return v.source.ReadAt(p, v.start+offset)
}
