package codeobject

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/target"
)

// elfReader reads the few parts of an ELF code object that describe kernels.
type elfReader struct {
	r         io.ReaderAt
	size      int64
	header    elf.Header
	processor target.Processor
	sections  []elf.Section
	// onlySegment holds the descriptors of a file that has no section table.
	onlySegment elf.Section

	// The rest is memory that is reused for the next code object. There are two buffers
	// because the symbol table and its string table are needed together.
	buffer, tableBuffer []byte
	symbols             []string
	rsrc1Offsets        []uint64
	kernelBySymbol      map[string]int
}

// elfReaders reuses the readers' memory: a large library has hundreds of megabytes of notes.
var elfReaders = sync.Pool{New: func() any { return &elfReader{kernelBySymbol: map[string]int{}} }}

// release returns e to the pool, unless its buffers have grown too large to keep.
func (e *elfReader) release() {
	const maxPooledBytes = 16 << 20
	e.r = nil
	clear(e.symbols)
	if cap(e.buffer)+cap(e.tableBuffer) <= maxPooledBytes {
		elfReaders.Put(e)
	}
}

// read returns length bytes at offset, and may use *buffer to hold them. what names them in errors.
func (e *elfReader) read(buffer *[]byte, what string, offset, length uint64) ([]byte, error) {
	if !inBounds(max(e.size, 0), offset, length) {
		return nil, fmt.Errorf("the %s (%d bytes at %d) runs past the end, at %d", what, length, offset, e.size)
	}
	if memory, ok := e.r.(saferead.Buffer); ok && offset+length <= uint64(len(memory)) {
		return memory[offset : offset+length], nil
	}
	// The size may itself come from a corrupt file, so the buffer grows only as bytes arrive.
	const firstStep = 8 << 20
	data := (*buffer)[:0]
	for uint64(len(data)) < length {
		done := len(data)
		step := int(min(length-uint64(done), uint64(max(done, firstStep))))
		data = slices.Grow(data, step)[:done+step]
		if n, err := e.r.ReadAt(data[done:], int64(offset)+int64(done)); n < step {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return nil, fmt.Errorf("reading the %s: %w", what, err)
		}
	}
	*buffer = data
	return data, nil
}

// open reads the ELF header and the section table.
func (e *elfReader) open(r io.ReaderAt, size int64) error {
	const wordSize64 = 8
	e.r, e.size = r, size
	e.sections = e.sections[:0]
	head, err := e.read(&e.buffer, "ELF header", 0, elf.HeaderSize)
	if err != nil {
		return err
	}
	e.header, err = elf.ParseHeader(head)
	isELF := err == nil && bytes.HasPrefix(head, []byte(elf.Magic))
	if !isELF || e.header.WordSize != wordSize64 || e.header.Machine != elf.MachineAMDGPU {
		return errors.New("not a 64-bit AMDGPU ELF file")
	}
	e.processor, _ = target.ForELFMachine(uint8(e.header.Flags & flagsProcessorMask))
	if e.isStripped() {
		return e.readSegments()
	}
	return e.readSections()
}

func (e *elfReader) readSections() error {
	offset, entrySize := e.header.Sections.Offset, e.header.SectionSize()
	count, err := e.header.SectionCount(func() ([]byte, error) {
		return e.read(&e.tableBuffer, "section table", offset, uint64(entrySize))
	})
	if err != nil {
		return err
	}
	count = min(count, math.MaxUint32) // so that the table's size cannot overflow
	table, err := e.read(&e.tableBuffer, "section table", offset, count*uint64(entrySize))
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(table, entrySize) {
		e.sections = append(e.sections, e.header.Section(entry))
	}
	return nil
}

// readSegments finds the notes and the symbols of a file whose section table was stripped, and lists them as sections.
func (e *elfReader) readSegments() error {
	segments, entrySize := e.header.Segments, e.header.SegmentSize()
	table, err := e.read(&e.tableBuffer, "segment table", segments.Offset, segments.Count*uint64(entrySize))
	if err != nil {
		return err
	}
	var first elf.Section
	var notesEnd uint64
	for entry := range slices.Chunk(table, entrySize) {
		segment := e.header.Segment(entry)
		section := elf.Section{Address: segment.Address, Offset: segment.Offset, Size: segment.Size}
		switch {
		case segment.Type == elf.SegmentNote:
			section.Type = elf.SectionNote
			e.sections = append(e.sections, section)
			notesEnd = max(notesEnd, segment.Offset+segment.Size)
		case segment.Type == elf.SegmentLoad && first.Size == 0:
			first = section
		}
	}
	e.inferSymbolTable(first, notesEnd)
	return nil
}

// readMetadata reads every metadata note: linking several objects leaves one for each.
func (e *elfReader) readMetadata() (*kernelList, error) {
	list := &kernelList{kernels: []Kernel{}, symbols: e.symbols[:0]}
	defer func() { e.symbols = list.symbols }()
	var totalSize uint64
	for _, section := range e.sections {
		if section.Type != elf.SectionNote {
			continue
		}
		notes, err := e.read(&e.buffer, "note section", section.Offset, section.Size)
		if err != nil {
			return nil, err
		}
		totalSize += section.Size
		if totalSize > uint64(e.size) {
			return nil, errors.New("the note sections overlap")
		}
		for note, err := range e.header.Notes(notes) {
			if err != nil {
				return nil, err
			}
			if err := list.addNote(note); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

// addNote adds the kernels of a metadata note, and ignores any other note.
func (l *kernelList) addNote(note elf.Note) error {
	switch {
	case note.Type == noteMsgpackMetadata && string(note.Owner) == noteOwnerV3:
		return l.addMsgpack(note.Body)
	case note.Type == noteYAMLMetadata && string(note.Owner) == noteOwnerV2:
		return l.addYAML(note.Body)
	}
	return nil
}
