package codeobject

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// kernelReader reads the few parts of an ELF file that describe kernels.
type kernelReader struct {
	r         io.ReaderAt
	size      int64
	processor target.Processor
	elf       elf.Header
	sections  []elf.Section
	// The rest is working memory that outlives the object.
	first, second []byte
	symbols       []string
	offsets       []uint64
	firstUse      map[string]int
}

func (o *kernelReader) release() {
	const keep = 16 << 20
	clear(o.symbols)
	if o.r = nil; cap(o.first)+cap(o.second) <= keep {
		kernelReaders.Put(o)
	}
}

// read returns length bytes at offset, in *buffer.
func (o *kernelReader) read(buffer *[]byte, what string, offset, length uint64) ([]byte, error) {
	if size := uint64(max(o.size, 0)); offset > size || length > size-offset {
		return nil, fmt.Errorf("the %s (%d bytes at %d) runs past the end, at %d", what, length, offset, o.size)
	}
	// The size may itself be a claim, so the buffer grows only as bytes arrive.
	data := (*buffer)[:0]
	for have := 0; uint64(have) < length; have = len(data) {
		step := int(min(length-uint64(have), uint64(max(have, 8<<20))))
		data = slices.Grow(data, step)[:have+step]
		if n, err := o.r.ReadAt(data[have:], int64(offset)+int64(have)); n < step {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return nil, fmt.Errorf("reading the %s: %w", what, err)
		}
	}
	*buffer = data
	return data, nil
}

func (o *kernelReader) open(r io.ReaderAt, size int64) error {
	o.r, o.size, o.sections = r, size, o.sections[:0]
	head, err := o.read(&o.first, "ELF header", 0, elf.HeaderSize)
	if err != nil {
		return err
	}
	o.elf, err = elf.ParseHeader(head)
	if err != nil || !bytes.HasPrefix(head, []byte(elf.Magic)) || o.elf.WordSize != 8 || o.elf.Machine != elf.MachineAMDGPU {
		return errors.New("not a 64-bit AMDGPU ELF file")
	}
	o.processor, _ = target.ForELFMachine(uint8(o.elf.Flags & flagProcessor))
	if t := o.elf.Sections; t.Count > 0 || t.Offset != 0 {
		return o.readSections(t)
	}
	// A file stripped of its sections still has its notes.
	t, rowSize := o.elf.Segments, o.elf.SegmentSize()
	table, err := o.read(&o.second, "segment table", t.Offset, t.Count*uint64(rowSize))
	for row := range slices.Chunk(table, rowSize) {
		if s := o.elf.Segment(row); s.Type == elf.SegmentNote {
			o.sections = append(o.sections, elf.Section{Type: elf.SectionNote, Offset: s.Offset, Size: s.Size})
		}
	}
	return err
}

func (o *kernelReader) readSections(t elf.Table) error {
	rowSize := o.elf.SectionSize()
	count, err := o.elf.SectionCount(func() ([]byte, error) {
		return o.read(&o.second, "section table", t.Offset, uint64(rowSize))
	})
	if err != nil {
		return err
	}
	t.Count = min(count, math.MaxUint32)
	table, err := o.read(&o.second, "section table", t.Offset, t.Count*uint64(rowSize))
	for row := range slices.Chunk(table, rowSize) {
		o.sections = append(o.sections, o.elf.Section(row))
	}
	return err
}

// readMetadata reads every metadata note: linking several objects leaves one for each.
func (o *kernelReader) readMetadata() (*kernelList, error) {
	const yamlNote, msgpackNote = 10, 32
	list := &kernelList{symbols: o.symbols[:0]}
	defer func() { o.symbols = list.symbols }()
	var total uint64
	for _, section := range o.sections {
		if section.Type != elf.SectionNote {
			continue
		}
		notes, err := o.read(&o.first, "note section", section.Offset, section.Size)
		if err != nil {
			return nil, err
		}
		if total += section.Size; total > uint64(o.size) {
			return nil, errors.New("the note sections overlap")
		}
		for note, err := range o.elf.Notes(notes) {
			switch {
			case note.Type == msgpackNote && string(note.Owner) == "AMDGPU":
				err = list.addMsgpack(note.Body)
			case note.Type == yamlNote && string(note.Owner) == "AMD":
				err = list.addYAML(note.Body)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}
