package codeobject

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxEntryPoints bounds a module's memory. It is ten times the kernels of the largest libraries.
const maxEntryPoints = 1 << 20

// spirvModule holds a module's entry points and their work-group sizes. Offsets count bytes.
type spirvModule struct {
	order binary.ByteOrder
	// idBound is above every id in the module.
	idBound     uint32
	entryPoints []spirvEntryPoint
	// functions holds the functions of entry points by id. Several entry points may share one.
	functions map[uint32]*spirvFunction
	// constants holds the values of the ids that LocalSizeId uses: 0 until an OpConstant defines one.
	constants map[uint32]uint32

	// hasCapability and hasExtension refer to those that MaxWorkgroupSizeINTEL needs.
	hasCapability, hasExtension bool
	hasMemoryModel, inFunction  bool
	// The ends of the module's first sections are where new instructions go.
	capabilitiesEnd, extensionsEnd, modesEnd int64
}

type spirvEntryPoint struct {
	name           string
	executionModel uint32
	functionID     uint32
	offset         int64
}

type spirvFunction struct {
	// These are the operands of MaxWorkgroupSizeINTEL, LocalSize and LocalSizeId, or zero.
	maxSize, localSize, localSizeIDs [3]uint32
	// maxSizeOffsets locates the operands of every MaxWorkgroupSizeINTEL. maxSize is the first.
	maxSizeOffsets []int64
	defined        bool
}

func newSPIRVModule(order binary.ByteOrder, idBound uint32) *spirvModule {
	return &spirvModule{
		order:           order,
		idBound:         idBound,
		functions:       map[uint32]*spirvFunction{},
		constants:       map[uint32]uint32{},
		capabilitiesEnd: spirvHeaderSize,
	}
}

// operandOffset returns where an operand, counted from 0, starts in an instruction.
func operandOffset(index int) int { return wordSize * (1 + index) }

func (m *spirvModule) operand(instruction []byte, index int) uint32 {
	return m.order.Uint32(instruction[operandOffset(index):])
}

func (m *spirvModule) stringOperand(instruction []byte, index int) (string, error) {
	return decodeSPIRVString(m.order, instruction[operandOffset(index):])
}

// minWordCount returns the length of an instruction with only its required operands, or 1 for one that is not read.
func minWordCount(opcode uint16) int {
	switch opcode {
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

// addInstruction records what the instruction at offset says about entry points.
func (m *spirvModule) addInstruction(opcode uint16, instruction []byte, offset int64) error {
	if words, needed := len(instruction)/wordSize, minWordCount(opcode); words < needed {
		return fmt.Errorf("an instruction with opcode %d has %d words, and needs %d", opcode, words, needed)
	}
	end := offset + int64(len(instruction))
	switch opcode {
	case opCapability, opExtension:
		return m.addRequirement(opcode, instruction, end)
	case opMemoryModel:
		m.hasMemoryModel = true
	case opEntryPoint:
		m.modesEnd = end
		return m.addEntryPoint(instruction, offset)
	case opExecutionMode, opExecutionModeID:
		m.modesEnd = end
		return m.addExecutionMode(instruction, offset)
	case opConstant:
		id := m.operand(instruction, 1)
		if _, isUsed := m.constants[id]; isUsed {
			m.constants[id] = m.operand(instruction, 2)
		}
	case opFunction:
		if f := m.functions[m.operand(instruction, 1)]; f != nil {
			f.defined = true
		}
		m.inFunction = true
	case opFunctionEnd:
		m.inFunction = false
	}
	return nil
}

// addRequirement records an OpCapability or an OpExtension.
func (m *spirvModule) addRequirement(opcode uint16, instruction []byte, end int64) error {
	if m.hasMemoryModel {
		return errors.New("a capability or extension comes after the memory model")
	}
	m.extensionsEnd = end // extensions follow the capabilities
	if opcode == opCapability {
		m.capabilitiesEnd = end
		m.hasCapability = m.hasCapability || m.operand(instruction, 0) == kernelAttributesCapability
		return nil
	}
	name, err := m.stringOperand(instruction, 0)
	m.hasExtension = m.hasExtension || name == kernelAttributesExtension
	return err
}

func (m *spirvModule) addEntryPoint(instruction []byte, offset int64) error {
	model, id := m.operand(instruction, 0), m.operand(instruction, 1)
	name, err := m.stringOperand(instruction, 2)
	switch {
	case err != nil:
		return err
	case !m.hasMemoryModel:
		return errors.New("an entry point comes before the memory model")
	case id == 0 || id >= m.idBound:
		return fmt.Errorf("an entry point has the id %d, and the module's ids end below %d", id, m.idBound)
	case len(m.entryPoints) == maxEntryPoints:
		return fmt.Errorf("there are more than %d entry points", maxEntryPoints)
	}
	entry := spirvEntryPoint{name: name, executionModel: model, functionID: id, offset: offset}
	m.entryPoints = append(m.entryPoints, entry)
	if m.functions[id] == nil {
		m.functions[id] = &spirvFunction{}
	}
	return nil
}

// addExecutionMode records the modes that give a work-group size, and ignores the others.
func (m *spirvModule) addExecutionMode(instruction []byte, offset int64) error {
	const firstSizeOperand = 2
	id, mode := m.operand(instruction, 0), m.operand(instruction, 1)
	if mode != modeLocalSize && mode != modeLocalSizeID && mode != modeMaxWorkgroupSize {
		return nil
	}
	f := m.functions[id]
	if f == nil {
		return fmt.Errorf("a work-group size is given for the id %d, which is not an entry point", id)
	}
	var size [3]uint32
	if count := (len(instruction) - operandOffset(firstSizeOperand)) / wordSize; count != len(size) {
		return fmt.Errorf("a work-group size has %d numbers, not 3", count)
	}
	for axis := range size {
		size[axis] = m.operand(instruction, firstSizeOperand+axis)
	}
	switch mode {
	case modeLocalSize:
		f.localSize = size
	case modeLocalSizeID:
		f.localSizeIDs = size
		for _, constantID := range size {
			m.constants[constantID] = 0
		}
	case modeMaxWorkgroupSize:
		if len(f.maxSizeOffsets) == 0 {
			f.maxSize = size
		}
		f.maxSizeOffsets = append(f.maxSizeOffsets, offset+int64(operandOffset(firstSizeOperand)))
	}
	return nil
}

// checkNotTruncated detects a module that was truncated between two instructions.
func (m *spirvModule) checkNotTruncated(size int64) error {
	switch {
	case !m.hasMemoryModel:
		return spirvError(size, "truncated or corrupt: the module ends with no memory model")
	case m.inFunction:
		return spirvError(size, "truncated: the module ends inside a function")
	}
	for _, entry := range m.entryPoints {
		if !m.functions[entry.functionID].defined {
			return spirvError(entry.offset, "truncated or corrupt: the entry point %.200q has no function", entry.name)
		}
	}
	return nil
}

// requiredSize returns the work-group size that a function requires, or zero.
func (m *spirvModule) requiredSize(f *spirvFunction) [3]uint32 {
	var size [3]uint32
	for axis, id := range f.localSizeIDs {
		size[axis] = m.constants[id]
	}
	// An id with no value may be a specialisation constant, which is set when the module is loaded.
	if slices.Contains(size[:], 0) {
		return f.localSize
	}
	return size
}

// readSPIRVKernels is ReadKernels for a SPIR-V module.
func readSPIRVKernels(r io.ReaderAt, size int64) ([]Kernel, error) {
	m, err := readSPIRV(r, size)
	if err != nil {
		return nil, err
	}
	kernels := make([]Kernel, len(m.entryPoints))
	for i, entry := range m.entryPoints {
		f, k := m.functions[entry.functionID], &kernels[i]
		k.Name = entry.name
		k.MaxBlockShape = f.maxSize
		k.MaxBlock = int(min(f.maxSize[0], math.MaxInt32))
		for axis, n := range m.requiredSize(f) {
			k.RequiredBlock[axis] = int(min(n, math.MaxInt32))
		}
	}
	return kernels, nil
}
