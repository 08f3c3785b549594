package codeobject

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// A SPIR-V module is a sequence of 32-bit words, in either byte order: a header, and then
// instructions. The first word of an instruction has its length in words in the high half, and
// its opcode in the low half.
const (
	spirvMagic         = 0x07230203
	spirvVersionOffset = 4
	spirvIDBoundOffset = 12
	spirvHeaderSize    = 20

	wordSize           = 4
	wordCountShift     = 16
	maxInstructionSize = wordSize * math.MaxUint16
)

// The opcodes that matter here, from the SPIR-V specification, with the operands that are read.
const (
	opExtension       = 10  // name
	opMemoryModel     = 14  // addressing model, memory model
	opEntryPoint      = 15  // execution model, function, name
	opExecutionMode   = 16  // function, mode, literals
	opCapability      = 17  // capability
	opConstant        = 43  // type, id, value
	opFunction        = 54  // type, id
	opFunctionEnd     = 56  // none
	opExecutionModeID = 331 // function, mode, ids of constants
)

// Values of operands, from the specification and from the extension SPV_INTEL_kernel_attributes.
const (
	executionModelKernel = 6

	modeLocalSize        = 17
	modeLocalSizeID      = 38
	modeMaxWorkgroupSize = 5893

	kernelAttributesCapability = 5892
	kernelAttributesExtension  = "SPV_INTEL_kernel_attributes"
)

// spirvByteOrder returns the byte order of the module in r, and false if r is not SPIR-V.
func spirvByteOrder(r io.ReaderAt) (binary.ByteOrder, bool) {
	var magic [wordSize]byte
	_, _ = r.ReadAt(magic[:], 0) // too few bytes match no magic number
	if binary.BigEndian.Uint32(magic[:]) == spirvMagic {
		return binary.BigEndian, true
	}
	return binary.LittleEndian, binary.LittleEndian.Uint32(magic[:]) == spirvMagic
}

func spirvError(offset int64, format string, args ...any) error {
	return fmt.Errorf("SPIR-V at byte %d: %w", offset, fmt.Errorf(format, args...))
}

// readSPIRV reads a whole module in one pass, so that a truncated one is noticed. It keeps
// only what concerns entry points.
func readSPIRV(r io.ReaderAt, size int64) (*spirvModule, error) {
	order, isSPIRV := spirvByteOrder(r)
	if !isSPIRV {
		return nil, errors.New("not a SPIR-V module: the magic number at byte 0 is wrong")
	}
	s := newSPIRVStream(r, max(size, 0))
	header, err := s.peek(spirvHeaderSize, "the header")
	if err != nil {
		return nil, err
	}
	const majorVersionShift = 16
	if version := order.Uint32(header[spirvVersionOffset:]); version>>majorVersionShift != 1 {
		return nil, spirvError(spirvVersionOffset, "the version word %#08x is not that of SPIR-V 1", version)
	}
	m := newSPIRVModule(order, order.Uint32(header[spirvIDBoundOffset:]))
	s.advance(spirvHeaderSize)

	for s.offset < s.size {
		data, err := s.peek(wordSize, "a word")
		if err != nil {
			return nil, err
		}
		first := order.Uint32(data)
		opcode, wordCount := uint16(first), int(first>>wordCountShift)
		if wordCount == 0 {
			return nil, spirvError(s.offset, "an instruction has a length of 0")
		}
		data, err = s.peek(wordSize*wordCount, "an instruction")
		if err != nil {
			return nil, err
		}
		if err := m.addInstruction(opcode, data, s.offset); err != nil {
			return nil, spirvError(s.offset, "%w", err)
		}
		s.advance(len(data))
	}
	return m, m.checkNotTruncated(s.size)
}

// spirvStream reads a module from front to back, through a buffer that holds any instruction.
type spirvStream struct {
	in           *bufio.Reader
	offset, size int64
}

func newSPIRVStream(r io.ReaderAt, size int64) spirvStream {
	in := bufio.NewReaderSize(io.NewSectionReader(r, 0, size), int(min(size, maxInstructionSize)))
	return spirvStream{in: in, size: size}
}

// peek returns the next length bytes, which are valid until the next call. what names them in errors.
func (s *spirvStream) peek(length int, what string) ([]byte, error) {
	data, err := s.in.Peek(length)
	if err == nil {
		return data, nil
	}
	if int64(length) > s.size-s.offset || errors.Is(err, io.EOF) {
		return nil, spirvError(s.offset, "truncated or corrupt: %s of %d bytes runs past the end", what, length)
	}
	return nil, spirvError(s.offset, "%w", err)
}

// advance moves past bytes that peek has returned.
func (s *spirvStream) advance(length int) {
	_, _ = s.in.Discard(length) // they are in the buffer, so this cannot fail
	s.offset += int64(length)
}

// decodeSPIRVString decodes a literal string, whose first character is the low byte of a word.
func decodeSPIRVString(order binary.ByteOrder, data []byte) (string, error) {
	if order == binary.BigEndian {
		data = slices.Clone(data)
		for word := range slices.Chunk(data, wordSize) {
			slices.Reverse(word)
		}
	}
	text, _, terminated := bytes.Cut(data, []byte{0})
	if !terminated {
		return "", errors.New("a name does not end within its instruction")
	}
	return string(text), nil
}

// encodeSPIRVString returns the words of a literal string, with its terminating zero.
func encodeSPIRVString(text string) []uint32 {
	words := make([]uint32, len(text)/wordSize+1)
	for i, c := range []byte(text) {
		words[i/wordSize] |= uint32(c) << (8 * (i % wordSize))
	}
	return words
}

// encodeSPIRVInstruction returns the words of an instruction.
func encodeSPIRVInstruction(opcode uint32, operands ...uint32) []uint32 {
	wordCount := uint32(1 + len(operands))
	return append([]uint32{wordCount<<wordCountShift | opcode}, operands...)
}
