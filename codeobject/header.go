package codeobject

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// ErrNotGPUCode is the error for bytes that start like none of the formats.
var ErrNotGPUCode = errors.New("not an AMDGPU code object, SPIR-V or bitcode")

// The fields of e_flags.
const (
	flagProcessor      = 0xff
	flagXNACKV2        = 0x1
	flagXNACKV3        = 0x100
	flagSRAMECCV3      = 0x200
	flagXNACKShift     = 8
	flagSRAMECCShift   = 10
	flagGenericVersion = 24
)

// ReadHeader reads the header of the GPU code that is the first size bytes of r, and
// checks that the code is not cut off. It reads 64 bytes, and for code object v2 the notes.
// A processor that is newer than package target's table is named like "unknown-0xeb".
func ReadHeader(r io.ReaderAt, size int64) (Header, error) {
	buffer := headerBuffers.Get().(*[elf.HeaderSize]byte)
	defer headerBuffers.Put(buffer)
	head := buffer[:max(0, min(size, elf.HeaderSize))]
	if n, err := r.ReadAt(head, 0); n < len(head) {
		return Header{}, err
	}
	switch string(head[:min(4, len(head))]) {
	case elf.Magic:
		return readELFHeader(r, size, head)
	case "\x03\x02\x23\x07", "\x07\x23\x02\x03":
		const spirvHeaderSize = 20
		if size < spirvHeaderSize {
			return Header{}, errors.New("cut off: the SPIR-V header is incomplete")
		}
		return Header{Format: SPIRV, Target: target.ID{Processor: target.SPIRV}}, nil
	case "BC\xc0\xde", "\xde\xc0\x17\x0b":
		return Header{Format: Bitcode}, nil
	}
	return Header{}, ErrNotGPUCode
}

// headerBuffers spares a library of a thousand code objects as many allocations.
var headerBuffers = sync.Pool{New: func() any { return new([elf.HeaderSize]byte) }}

func readELFHeader(r io.ReaderAt, size int64, head []byte) (Header, error) {
	const abiHSA, littleEndian = 64, 1
	if len(head) >= 20 && (head[5] != littleEndian || !elf.IsAMDGPU(head)) {
		return Header{}, ErrNotGPUCode
	}
	ehdr, err := elf.ParseHeader(head)
	if err != nil {
		return Header{}, err
	}
	if err := checkComplete(r, size, &ehdr); err != nil {
		return Header{}, err
	}
	h := Header{Format: ELF, HSA: ehdr.ABI == abiHSA, Relocatable: ehdr.Type == elf.TypeRelocatable}
	h.Target.Processor = processorFor(uint8(ehdr.Flags & flagProcessor))
	if h.HSA {
		h.Version = int(ehdr.ABIVersion) + 2
	}
	switch {
	case h.Version == 2:
		h.Target, err = targetOfV2(r, size, &ehdr)
		if err != nil {
			return Header{}, err
		}
	case h.Version <= 3: // code for PAL and Mesa has no version, and the flags of v3
		h.Target = withFeatures(h.Target.Processor, ehdr.Flags&flagSRAMECCV3 != 0, ehdr.Flags&flagXNACKV3 != 0)
	default:
		settings := [...]target.Setting{target.Any, target.Any, target.Off, target.On}
		h.Target.XNACK = settings[ehdr.Flags>>flagXNACKShift&3]
		h.Target.SRAMECC = settings[ehdr.Flags>>flagSRAMECCShift&3]
		if h.Version >= 6 {
			h.GenericVersion = int(ehdr.Flags >> flagGenericVersion)
		}
	}
	return h, nil
}

func within(size int64, offset, length uint64) bool {
	return offset <= uint64(size) && length <= uint64(size)-offset
}

// checkComplete needs no read for what linkers write, which ends with its section table.
func checkComplete(r io.ReaderAt, size int64, ehdr *elf.Header) error {
	cutOff := func() error {
		return fmt.Errorf("cut off or damaged: the code object does not end within its %d bytes", size)
	}
	for _, t := range [...]elf.Table{ehdr.Sections, ehdr.Segments} {
		if !within(size, t.Offset, t.EntrySize*t.Count) {
			return cutOff()
		}
	}
	if ehdr.Sections.Offset != 0 {
		return nil
	}
	if ehdr.Segments.Count == 0 {
		return errors.New("damaged: the code object has neither sections nor segments")
	}
	return eachRow(r, ehdr.Segments, ehdr.SegmentSize(), func(row []byte) error {
		if segment := ehdr.Segment(row); !within(size, segment.Offset, segment.Size) {
			return cutOff()
		}
		return nil
	})
}

func eachRow(r io.ReaderAt, t elf.Table, rowSize int, visit func([]byte) error) error {
	if t.Count > 0 && t.EntrySize != uint64(rowSize) {
		return fmt.Errorf("damaged: a table of the code object has entries of %d bytes, not %d", t.EntrySize, rowSize)
	}
	row := make([]byte, rowSize)
	for i := range t.Count {
		if n, err := r.ReadAt(row, int64(t.Offset+i*t.EntrySize)); n < len(row) {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func processorFor(machine uint8) target.Processor {
	if p, ok := target.ForELFMachine(machine); ok {
		return p
	}
	return target.Processor(fmt.Sprintf("unknown-0x%02x", machine))
}

// withFeatures builds the target of code from before v4, which has no "any" setting.
func withFeatures(p target.Processor, sramecc, xnack bool) target.ID {
	setting := func(feature target.Feature, on bool) target.Setting {
		switch {
		case !p.Has(feature):
			return target.Any
		case on:
			return target.On
		}
		return target.Off
	}
	return target.ID{Processor: p, SRAMECC: setting(target.SRAMECC, sramecc), XNACK: setting(target.XNACK, xnack)}
}
