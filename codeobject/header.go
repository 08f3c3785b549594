package codeobject

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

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
	buffer := headerBuffers.Get().(*[64]byte)
	defer headerBuffers.Put(buffer)
	head := buffer[:max(0, min(size, 64))]
	if n, err := r.ReadAt(head, 0); n < len(head) {
		return Header{}, err
	}
	switch string(head[:min(4, len(head))]) {
	case "\x7fELF":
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
var headerBuffers = sync.Pool{New: func() any { return new([64]byte) }}

// headerFields are the parts of an ELF header that say what the code is and where it ends.
type headerFields struct {
	flags              uint32
	sections, segments headerTable
}

type headerTable struct{ offset, entrySize, count uint64 }

func (t headerTable) within(size int64) bool {
	return t.offset <= uint64(size) && t.entrySize*t.count <= uint64(size)-t.offset
}

// parseHeaderFields also reads ELF32, which R600 code uses.
func parseHeaderFields(head []byte) (headerFields, error) {
	le := binary.LittleEndian
	var segmentsAt, sectionsAt uint64
	var rest []byte
	switch {
	case len(head) >= 52 && head[4] == 1:
		segmentsAt, sectionsAt, rest = uint64(le.Uint32(head[28:])), uint64(le.Uint32(head[32:])), head[36:]
	case len(head) >= 64 && head[4] == 2:
		segmentsAt, sectionsAt, rest = le.Uint64(head[32:]), le.Uint64(head[40:]), head[48:]
	default:
		return headerFields{}, errors.New("cut off or damaged: the ELF header is incomplete")
	}
	field := func(offset int) uint64 { return uint64(le.Uint16(rest[offset:])) }
	return headerFields{le.Uint32(rest), headerTable{sectionsAt, field(10), field(12)}, headerTable{segmentsAt, field(6), field(8)}}, nil
}

func readELFHeader(r io.ReaderAt, size int64, head []byte) (Header, error) {
	const machineAMDGPU, abiHSA, typeRelocatable = 224, 64, 1
	if len(head) >= 20 && (head[5] != 1 || binary.LittleEndian.Uint16(head[18:]) != machineAMDGPU) {
		return Header{}, ErrNotGPUCode
	}
	fields, err := parseHeaderFields(head)
	if err != nil {
		return Header{}, err
	}
	if err := fields.checkComplete(r, size); err != nil {
		return Header{}, err
	}
	h := Header{Format: ELF, HSA: head[7] == abiHSA, Relocatable: head[16] == typeRelocatable}
	h.Target.Processor = processorFor(uint8(fields.flags & flagProcessor))
	if h.HSA {
		h.Version = int(head[8]) + 2
	}
	switch {
	case h.Version == 2:
		h.Target, err = targetOfV2(r, size, fields)
		if err != nil {
			return Header{}, err
		}
	case h.Version <= 3: // code for PAL and Mesa has no version, and the flags of v3
		h.Target = withFeatures(h.Target.Processor, fields.flags&flagSRAMECCV3 != 0, fields.flags&flagXNACKV3 != 0)
	default:
		settings := [...]target.Setting{target.Any, target.Any, target.Off, target.On}
		h.Target.XNACK = settings[fields.flags>>flagXNACKShift&3]
		h.Target.SRAMECC = settings[fields.flags>>flagSRAMECCShift&3]
		if h.Version >= 6 {
			h.GenericVersion = int(fields.flags >> flagGenericVersion)
		}
	}
	return h, nil
}

// checkComplete needs no read for what linkers write, which ends with its section table.
func (f headerFields) checkComplete(r io.ReaderAt, size int64) error {
	cutOff := func() error {
		return fmt.Errorf("cut off or damaged: the code object does not end within its %d bytes", size)
	}
	if !f.sections.within(size) || !f.segments.within(size) {
		return cutOff()
	}
	if f.sections.offset != 0 {
		return nil
	}
	if f.segments.count == 0 {
		return errors.New("damaged: the code object has neither sections nor segments")
	}
	return f.segments.each(r, 56, func(segment []byte) error {
		if !(headerTable{binary.LittleEndian.Uint64(segment[8:]), 1, binary.LittleEndian.Uint64(segment[32:])}).within(size) {
			return cutOff()
		}
		return nil
	})
}

// each visits the entries of an ELF64 table.
func (t headerTable) each(r io.ReaderAt, entrySize uint64, visit func([]byte) error) error {
	if t.count > 0 && t.entrySize != entrySize {
		return fmt.Errorf("damaged: a table of the code object has entries of %d bytes, not %d", t.entrySize, entrySize)
	}
	entry := make([]byte, entrySize)
	for i := range t.count {
		if n, err := r.ReadAt(entry, int64(t.offset+i*entrySize)); n < len(entry) {
			return err
		}
		if err := visit(entry); err != nil {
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
