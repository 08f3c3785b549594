package codeobject

import (
	"errors"
	"io"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// Format is the encoding of a piece of GPU code.
type Format string

// The formats that [ReadHeader] recognises.
const (
	ELF     Format = "elf"     // machine code for one target
	SPIRV   Format = "spirv"   // portable code, compiled for the GPU when it is loaded
	Bitcode Format = "bitcode" // LLVM's intermediate representation, which no runtime loads
)

// Header is what the start of a piece of GPU code says about it.
type Header struct {
	Format Format
	// Target is the target ID that the code itself declares. It is zero for bitcode.
	Target target.ID
	// Version is the code object version, 2 to 6 or later, of an ELF file for ROCm. Otherwise it is 0.
	Version int
	// GenericVersion is the revision of a generic target, from 1. It is 0 for other targets.
	GenericVersion int
	// HSA is set for ELF files made for ROCm. Those for Mesa and PAL do not load there.
	HSA bool
	// Relocatable is set for an ELF file that has not been linked.
	Relocatable bool
}

// ErrNotGPUCode is the error for data that starts like none of the formats.
var ErrNotGPUCode = errors.New("not an AMDGPU code object, SPIR-V or bitcode")

// The first bytes of SPIR-V and of bitcode.
const (
	magicSize              = 4
	spirvMagicLittleEndian = "\x03\x02\x23\x07"
	spirvMagicBigEndian    = "\x07\x23\x02\x03"
	bitcodeMagic           = "BC\xc0\xde"
	bitcodeWrapperMagic    = "\xde\xc0\x17\x0b"
)

// headerBuffers saves an allocation for each code object, of which a library can have a thousand.
var headerBuffers = sync.Pool{New: func() any { return new([elf.HeaderSize]byte) }}

// ReadHeader reads the header of the GPU code that is the first size bytes of r, and
// checks that the code is not truncated. It reads 64 bytes, and for code object v2 the notes.
// A processor that is newer than package target's table gets a name like "unknown-0xee".
func ReadHeader(r io.ReaderAt, size int64) (Header, error) {
	buffer := headerBuffers.Get().(*[elf.HeaderSize]byte)
	defer headerBuffers.Put(buffer)
	head := buffer[:max(0, min(size, elf.HeaderSize))]
	if n, err := r.ReadAt(head, 0); n < len(head) {
		return Header{}, err
	}
	switch string(head[:min(magicSize, len(head))]) {
	case elf.Magic:
		return readELFHeader(r, size, head)
	case spirvMagicLittleEndian, spirvMagicBigEndian:
		if size < spirvHeaderSize {
			return Header{}, errors.New("truncated: the SPIR-V header is incomplete")
		}
		return Header{Format: SPIRV, Target: target.ID{Processor: target.SPIRV}}, nil
	case bitcodeMagic, bitcodeWrapperMagic:
		return Header{Format: Bitcode}, nil
	}
	return Header{}, ErrNotGPUCode
}
