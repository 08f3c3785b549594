package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// kernelReader reads the few parts of an ELF file that describe kernels. debug/elf
// would copy every symbol's name, which costs more than all the rest.
type kernelReader struct {
	r         io.ReaderAt
	size      int64
	processor target.Processor
	v2        bool
	sections  []elfSection
	// The rest is working memory that outlives the object.
	first, second []byte
	symbols       []string
	offsets       []uint64
	firstUse      map[string]int
}

type elfSection struct {
	kind                  elf.SectionType
	link                  uint32
	address, offset, size uint64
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
	le := binary.LittleEndian
	head, err := o.read(&o.first, "ELF header", 0, 64)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(head, []byte(elf.ELFMAG)) || elf.Class(head[elf.EI_CLASS]) != elf.ELFCLASS64 ||
		elf.Machine(le.Uint16(head[18:])) != elf.EM_AMDGPU {
		return errors.New("not a 64-bit AMDGPU ELF file")
	}
	o.processor, _ = target.ForELFMachine(head[48])
	o.v2 = head[elf.EI_ABIVERSION] == 0
	const sectionSize, segmentSize = 64, 56
	if count := uint64(le.Uint16(head[60:])); count > 0 || le.Uint64(head[40:]) != 0 {
		offset := le.Uint64(head[40:])
		if count == 0 { // the count is too large for the header, and stands in the first section
			first, err := o.read(&o.second, "section table", offset, sectionSize)
			if err != nil {
				return err
			}
			count = uint64(le.Uint32(first[32:]))
		}
		table, err := o.read(&o.second, "section table", offset, count*sectionSize)
		for row := range slices.Chunk(table, sectionSize) {
			o.sections = append(o.sections, elfSection{
				elf.SectionType(le.Uint32(row[4:])), le.Uint32(row[40:]), le.Uint64(row[16:]), le.Uint64(row[24:]), le.Uint64(row[32:]),
			})
		}
		return err
	}
	// A file stripped of its sections still has its notes.
	table, err := o.read(&o.second, "segment table", le.Uint64(head[32:]), uint64(le.Uint16(head[56:]))*segmentSize)
	for row := range slices.Chunk(table, segmentSize) {
		if elf.ProgType(le.Uint32(row)) == elf.PT_NOTE {
			o.sections = append(o.sections, elfSection{kind: elf.SHT_NOTE, offset: le.Uint64(row[8:]), size: le.Uint64(row[32:])})
		}
	}
	return err
}

// readMetadata reads every metadata note: linking several objects leaves one for each.
func (o *kernelReader) readMetadata() (*kernelList, error) {
	const yamlNote, msgpackNote, noteHead = 10, 32, 12
	list := &kernelList{symbols: o.symbols[:0]}
	defer func() { o.symbols = list.symbols }()
	var total uint64
	for _, section := range o.sections {
		if section.kind != elf.SHT_NOTE {
			continue
		}
		notes, err := o.read(&o.first, "note section", section.offset, section.size)
		if err != nil {
			return nil, err
		}
		if total += section.size; total > uint64(o.size) {
			return nil, errors.New("the note sections overlap")
		}
		for le := binary.LittleEndian; len(notes) >= noteHead; {
			ownerSize, size, kind := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:])), le.Uint32(notes[8:])
			start := noteHead + (ownerSize+3)&^3
			if start+size > uint64(len(notes)) {
				return nil, errors.New("a note runs past the end of its section")
			}
			body := notes[start : start+size]
			switch owner := bytes.TrimRight(notes[noteHead:start], "\x00"); {
			case kind == msgpackNote && string(owner) == "AMDGPU":
				err = list.addMsgpack(body)
			case kind == yamlNote && string(owner) == "AMD":
				err = list.addYAML(body)
			}
			if err != nil {
				return nil, err
			}
			notes = notes[min((start+size+3)&^3, uint64(len(notes))):]
		}
	}
	return list, nil
}
