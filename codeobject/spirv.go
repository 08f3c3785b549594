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

// The numbers of the SPIR-V specification and of SPV_INTEL_kernel_attributes.
const (
	spirvMagic       = 0x07230203
	spirvHeaderBytes = 20

	opExtension       = 10
	opMemoryModel     = 14
	opEntryPoint      = 15
	opExecutionMode   = 16
	opCapability      = 17
	opConstant        = 43
	opFunction        = 54
	opFunctionEnd     = 56
	opExecutionModeID = 331

	kernelModel         = 6
	modeLocalSize       = 17
	modeLocalSizeID     = 38
	modeMaxWorkgroup    = 5893
	attributeCapability = 5892
	attributeExtension  = "SPV_INTEL_kernel_attributes"
)

// maxEntryPoints is ten times the kernels of the largest libraries, in one module.
const maxEntryPoints = 1 << 20

// spirvModule is what one pass over a module learns. Offsets count bytes.
type spirvModule struct {
	order   binary.ByteOrder
	bound   uint32
	entries []spirvEntry
	// functions holds those that are entry points. Several entry points may share one.
	functions map[uint32]*spirvFunction
	// constants holds those that LocalSizeId names, and is 0 for one that was not met.
	constants map[uint32]uint32

	hasCapability, hasExtension, hasMemoryModel, inFunction bool
	// The ends of the module's first sections are where new instructions go.
	capabilitiesEnd, extensionsEnd, modesEnd int64
}

type spirvEntry struct {
	name      string
	model, id uint32
	offset    int64
}

type spirvFunction struct {
	maximum, localSize, localSizeIDs [3]uint32
	// maximumAt lists where the sizes of each MaxWorkgroupSizeINTEL stand.
	maximumAt []int64
	defined   bool
}

func spirvOrder(r io.ReaderAt) (binary.ByteOrder, bool) {
	var magic [4]byte
	_, _ = r.ReadAt(magic[:], 0) // too few bytes match no magic
	if binary.BigEndian.Uint32(magic[:]) == spirvMagic {
		return binary.BigEndian, true
	}
	return binary.LittleEndian, binary.LittleEndian.Uint32(magic[:]) == spirvMagic
}

func spirvError(offset int64, format string, args ...any) error {
	return fmt.Errorf("SPIR-V at byte %d: %w", offset, fmt.Errorf(format, args...))
}

// readSPIRV walks the whole module, so that one which is cut off is noticed, and keeps
// only what concerns entry points.
func readSPIRV(r io.ReaderAt, size int64) (*spirvModule, error) {
	order, isSPIRV := spirvOrder(r)
	if !isSPIRV {
		return nil, errors.New("not a SPIR-V module: the magic number at byte 0 is wrong")
	}
	const longestInstruction = 4 * math.MaxUint16
	size = max(size, 0)
	in := bufio.NewReaderSize(io.NewSectionReader(r, 0, size), int(min(size, longestInstruction)))
	offset := int64(0)
	peek := func(length int, what string) ([]byte, error) {
		data, err := in.Peek(length)
		if int64(length) > size-offset || errors.Is(err, io.EOF) {
			return nil, spirvError(offset, "cut off or damaged: %s of %d bytes runs past the end", what, length)
		} else if err != nil {
			return nil, spirvError(offset, "%w", err)
		}
		return data, nil
	}
	data, err := peek(spirvHeaderBytes, "the header")
	if err != nil {
		return nil, err
	}
	if version := order.Uint32(data[4:]); version>>16 != 1 {
		return nil, spirvError(4, "the version word %#08x is not that of SPIR-V 1", version)
	}
	m := &spirvModule{
		order: order, bound: order.Uint32(data[12:]), functions: map[uint32]*spirvFunction{}, constants: map[uint32]uint32{},
		capabilitiesEnd: spirvHeaderBytes,
	}
	for {
		_, _ = in.Discard(len(data)) // it is in the buffer
		if offset += int64(len(data)); offset == size {
			return m, m.checkComplete(size)
		}
		if data, err = peek(4, "a word"); err != nil {
			return nil, err
		}
		first := order.Uint32(data)
		if first>>16 == 0 {
			return nil, spirvError(offset, "an instruction has a length of 0")
		}
		if data, err = peek(4*int(first>>16), "an instruction"); err != nil {
			return nil, err
		}
		if err := m.instruction(uint16(first), data, offset); err != nil {
			return nil, spirvError(offset, "%w", err)
		}
	}
}

func (m *spirvModule) word(data []byte, index int) uint32 { return m.order.Uint32(data[4*index:]) }

// text reads a literal string, whose first character is the low byte of a word.
func (m *spirvModule) text(data []byte) (string, error) {
	if m.order == binary.BigEndian {
		data = slices.Clone(data)
		for word := range slices.Chunk(data, 4) {
			slices.Reverse(word)
		}
	}
	text, _, ends := bytes.Cut(data, []byte{0})
	if !ends {
		return "", errors.New("a name does not end within its instruction")
	}
	return string(text), nil
}

func fewestWords(op uint16) int {
	switch op {
	case opCapability, opExtension:
		return 2
	case opMemoryModel, opExecutionMode, opExecutionModeID:
		return 3
	case opEntryPoint, opConstant:
		return 4
	case opFunction:
		return 5
	}
	return 1
}

func (m *spirvModule) instruction(op uint16, data []byte, offset int64) error {
	if words := len(data) / 4; words < fewestWords(op) {
		return fmt.Errorf("an instruction with opcode %d has %d words, and needs %d", op, words, fewestWords(op))
	}
	end := offset + int64(len(data))
	switch op {
	case opCapability, opExtension:
		if m.hasMemoryModel {
			return errors.New("a capability or extension comes after the memory model")
		}
		if m.extensionsEnd = end; op == opCapability {
			m.capabilitiesEnd = end
			m.hasCapability = m.hasCapability || m.word(data, 1) == attributeCapability
			return nil
		}
		name, err := m.text(data[4:])
		m.hasExtension = m.hasExtension || name == attributeExtension
		return err
	case opMemoryModel:
		m.hasMemoryModel = true
	case opEntryPoint:
		m.modesEnd = end
		return m.entryPoint(data, offset)
	case opExecutionMode, opExecutionModeID:
		m.modesEnd = end
		return m.executionMode(data, offset)
	case opConstant:
		if _, wanted := m.constants[m.word(data, 2)]; wanted {
			m.constants[m.word(data, 2)] = m.word(data, 3)
		}
	case opFunction:
		if f := m.functions[m.word(data, 2)]; f != nil {
			f.defined = true
		}
		m.inFunction = true
	case opFunctionEnd:
		m.inFunction = false
	}
	return nil
}

func (m *spirvModule) entryPoint(data []byte, offset int64) error {
	name, err := m.text(data[12:])
	id := m.word(data, 2)
	switch {
	case err != nil:
		return err
	case !m.hasMemoryModel:
		return errors.New("an entry point comes before the memory model")
	case id == 0 || id >= m.bound:
		return fmt.Errorf("an entry point has the id %d, and the module's ids end below %d", id, m.bound)
	case len(m.entries) == maxEntryPoints:
		return fmt.Errorf("there are more than %d entry points", maxEntryPoints)
	}
	m.entries = append(m.entries, spirvEntry{name, m.word(data, 1), id, offset})
	if m.functions[id] == nil {
		m.functions[id] = &spirvFunction{}
	}
	return nil
}

func (m *spirvModule) executionMode(data []byte, offset int64) error {
	f, mode := m.functions[m.word(data, 1)], m.word(data, 2)
	switch {
	case mode != modeLocalSize && mode != modeLocalSizeID && mode != modeMaxWorkgroup:
		return nil
	case f == nil:
		return fmt.Errorf("a work-group size is given for the id %d, which is no entry point", m.word(data, 1))
	case len(data) != 6*4:
		return fmt.Errorf("a work-group size has %d numbers, not 3", len(data)/4-3)
	}
	sizes := [3]uint32{m.word(data, 3), m.word(data, 4), m.word(data, 5)}
	switch mode {
	case modeLocalSize:
		f.localSize = sizes
	case modeLocalSizeID:
		f.localSizeIDs = sizes
		for _, id := range sizes {
			m.constants[id] = 0
		}
	case modeMaxWorkgroup:
		if f.maximumAt = append(f.maximumAt, offset+3*4); len(f.maximumAt) == 1 {
			f.maximum = sizes
		}
	}
	return nil
}

// checkComplete notices a module that is cut off between two instructions.
func (m *spirvModule) checkComplete(size int64) error {
	switch {
	case !m.hasMemoryModel:
		return spirvError(size, "cut off or damaged: the module ends with no memory model")
	case m.inFunction:
		return spirvError(size, "cut off: the module ends inside a function")
	}
	for _, entry := range m.entries {
		if !m.functions[entry.id].defined {
			return spirvError(entry.offset, "cut off or damaged: the entry point %.200q has no function", entry.name)
		}
	}
	return nil
}

func readSPIRVKernels(r io.ReaderAt, size int64) ([]Kernel, error) {
	m, err := readSPIRV(r, size)
	if err != nil {
		return nil, err
	}
	kernels := make([]Kernel, len(m.entries))
	for i, entry := range m.entries {
		f, k := m.functions[entry.id], &kernels[i]
		k.Name, k.MaxBlockShape, k.MaxBlock = entry.name, f.maximum, int(min(f.maximum[0], math.MaxInt32))
		shape := f.localSize
		// A size that is a specialisation constant is not known until the module is loaded.
		if byID := [3]uint32{m.constants[f.localSizeIDs[0]], m.constants[f.localSizeIDs[1]], m.constants[f.localSizeIDs[2]]}; !slices.Contains(byID[:], 0) {
			shape = byID
		}
		for axis, n := range shape {
			k.RequiredBlock[axis] = int(min(n, math.MaxInt32))
		}
	}
	return kernels, nil
}
