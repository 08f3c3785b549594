package offload

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

const (
	// minSizeToDropCode is the size of code object from which dropping the machine code saves enough.
	minSizeToDropCode = tableReadLimit
	// keptMachineCode is kept all the same, because kernel descriptors are read in blocks that can reach into it.
	keptMachineCode = 64 << 10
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

// readKernelsWithoutMachineCode reads the kernels of an ELF entry, and keeps little of its machine code in memory.
// The decompressor must have been skipped to the start of code.
func readKernelsWithoutMachineCode(entry *inventory.Entry, d *decompressor, code *io.SectionReader) {
	prefixSize, ok := measurePrefix(code)
	if ok {
		// Reading the last byte of the prefix buffers all of it.
		_, err := code.ReadAt(make([]byte, 1), prefixSize-1)
		ok = err == nil
	}
	if !ok {
		readKernels(entry, code)
		return
	}
	if kernels, ok := kernelsInPrefix(d.buffer[:prefixSize]); ok {
		entry.Kernels = kernels
		return
	}
	view := &metadataView{source: d, start: d.bufferAt}
	view.prefix = d.detach(int(prefixSize))
	readKernels(entry, view)
}

// measurePrefix returns how much of a code object describes its kernels. It reports false if that is most of it.
func measurePrefix(code *io.SectionReader) (size int64, ok bool) {
	if code.Size() < minSizeToDropCode {
		return 0, false
	}
	head := make([]byte, segmentTableLimit)
	if _, err := code.ReadAt(head, 0); err != nil {
		return 0, false
	}
	unused, ok := MachineCode(head)
	if !ok || unused.Offset >= uint64(code.Size()) {
		return 0, false
	}
	return int64(unused.Offset), true
}

// kernelsInPrefix reads the start of a code object as if the section table had been stripped, which saves
// decompressing the machine code to reach that. It reports false unless it finds every kernel's descriptor.
func kernelsInPrefix(prefix []byte) (kernels []codeobject.Kernel, ok bool) {
	const sectionsOffsetAt, sectionCountAt = 40, 60
	defer copy(prefix, slices.Clone(prefix[:elf.HeaderSize]))
	binary.LittleEndian.PutUint64(prefix[sectionsOffsetAt:], 0)
	binary.LittleEndian.PutUint16(prefix[sectionCountAt:], 0)
	kernels, err := codeobject.ReadKernels(saferead.Buffer(prefix), int64(len(prefix)))
	lacksDescriptor := func(k codeobject.Kernel) bool { return k.ReservedVGPRs == 0 }
	return kernels, err == nil && len(kernels) > 0 && !slices.ContainsFunc(kernels, lacksDescriptor)
}

// MachineCode returns the part of a code object's executable segment that listing its kernels does not read.
// head is the start of the code object. The result is false if there is no such part.
func MachineCode(head []byte) (unused elf.Segment, ok bool) {
	header, err := elf.ParseHeader(head)
	if err != nil {
		return elf.Segment{}, false
	}
	rows := head[min(header.Segments.Offset, uint64(len(head))):]
	rowSize := header.SegmentSize()
	count := min(int(header.Segments.Count), len(rows)/rowSize)
	for row := range slices.Chunk(rows[:count*rowSize], rowSize) {
		segment := header.Segment(row)
		if segment.Type != elf.SegmentLoad || !segment.Executable {
			continue
		}
		// Some linkers put the headers and notes in the same segment as the machine code.
		ok = segment.Offset >= segmentTableLimit && segment.Offset <= math.MaxInt64
		segment.Offset += keptMachineCode
		segment.Size -= min(segment.Size, keptMachineCode)
		return segment, ok
	}
	return elf.Segment{}, false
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
