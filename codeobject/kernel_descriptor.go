package codeobject

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// descriptorSuffix turns a kernel's symbol into that of its descriptor, from code object v3 on.
const descriptorSuffix = ".kd"

// COMPUTE_PGM_RSRC1 is the one word of a kernel descriptor that is read. The kernel header of
// code object v2 has it at the same offset.
const (
	rsrc1Offset = 48
	rsrc1Size   = 4
	// rsrc1VGPRsMask selects the reserved VGPRs, in the processor's descriptor unit, minus one.
	rsrc1VGPRsMask = 0x3f
	rsrc1WGPMode   = 1 << 29
)

// The layout of a symbol in a 64-bit ELF file.
const (
	symbolNameOffset    = 0
	symbolInfoOffset    = 4
	symbolSectionOffset = 6
	symbolValueOffset   = 8
	symbolSize          = 24

	symbolTypeMask     = 0xf
	symbolTypeFunction = 2
	symbolTypeKernelV2 = 10
)

// readDescriptors completes the kernels with what the metadata leaves out or gets wrong,
// and returns the number of descriptors in the file.
func (e *elfReader) readDescriptors(list *kernelList) (count int, err error) {
	table, found := e.symbolTable()
	if !found {
		return 0, nil
	}
	offsets, count, err := e.findDescriptors(table, list.symbols)
	if err != nil {
		return 0, err
	}
	// Descriptors are mostly adjacent, so one read serves many.
	const windowSize = 16 << 10
	var window []byte
	var windowStart uint64
	for i, offset := range offsets {
		kernel := &list.kernels[i]
		if offset == 0 {
			return 0, fmt.Errorf("kernel %.200q has none", kernel.Name)
		}
		if offset < windowStart || offset+rsrc1Size > windowStart+uint64(len(window)) {
			windowStart = offset
			window, err = e.read(&e.buffer, "descriptor", offset, min(windowSize, uint64(e.size)-offset))
			if err != nil {
				return 0, err
			}
		}
		rsrc1 := binary.LittleEndian.Uint32(window[offset-windowStart:])
		unit := e.processor.Limits().VGPRs(kernel.WaveSize).DescriptorUnit
		kernel.ReservedVGPRs = int(rsrc1&rsrc1VGPRsMask+1) * unit
		kernel.CUMode = e.processor.Has(target.WGP) && rsrc1&rsrc1WGPMode == 0
	}
	return count, nil
}

// symbolTable returns the dynamic symbol table or, in a file that was not linked, the ordinary one.
func (e *elfReader) symbolTable() (elf.Section, bool) {
	for _, sectionType := range [...]uint32{elf.SectionDynamicSymbols, elf.SectionSymbols} {
		for _, section := range e.sections {
			if section.Type == sectionType {
				return section, true
			}
		}
	}
	return elf.Section{}, false
}

// readSymbols returns the contents of a symbol table and of its string table.
func (e *elfReader) readSymbols(table elf.Section) (symbols, names []byte, err error) {
	if uint64(table.Link) >= uint64(len(e.sections)) {
		return nil, nil, errors.New("the symbol table has no string table")
	}
	symbols, err = e.read(&e.buffer, "symbol table", table.Offset, table.Size/symbolSize*symbolSize)
	if err != nil {
		return nil, nil, err
	}
	stringTable := e.sections[table.Link]
	names, err = e.read(&e.tableBuffer, "string table", stringTable.Offset, stringTable.Size)
	return symbols, names, err
}

// findDescriptors returns the file offset of COMPUTE_PGM_RSRC1 for each wanted symbol, or 0 if
// it has no descriptor. count is the number of all descriptors, wanted or not.
func (e *elfReader) findDescriptors(table elf.Section, wanted []string) (offsets []uint64, count int, err error) {
	symbols, names, err := e.readSymbols(table)
	if err != nil {
		return nil, 0, err
	}
	// Several notes may describe one kernel. The index has the first of them.
	defer clear(e.kernelBySymbol)
	for i, symbol := range slices.Backward(wanted) {
		e.kernelBySymbol[symbol] = i
	}
	e.rsrc1Offsets = append(e.rsrc1Offsets[:0], make([]uint64, len(wanted))...)
	offsets = e.rsrc1Offsets

	// Names may share their tails, but in a forged table that would take quadratic time.
	const maxSharing = 64
	nameBytesLeft := maxSharing * (len(names) + len(symbols))
	isV2 := e.header.ABIVersion == 0
	le := binary.LittleEndian
	for symbol := range slices.Chunk(symbols, symbolSize) {
		symbolType := symbol[symbolInfoOffset] & symbolTypeMask
		section := e.sectionOf(int(le.Uint16(symbol[symbolSectionOffset:])))
		if symbolType == symbolTypeFunction || section == nil {
			continue
		}
		name := stringAt(names, le.Uint32(symbol[symbolNameOffset:]))
		nameBytesLeft -= len(name)
		if nameBytesLeft < 0 {
			return nil, 0, errors.New("the names of the symbols overlap")
		}
		name, isDescriptor := bytes.CutSuffix(name, []byte(descriptorSuffix))
		isV2Kernel := isV2 && symbolType == symbolTypeKernelV2
		if !isDescriptor && !isV2Kernel {
			continue
		}
		count++
		if i, isWanted := e.kernelBySymbol[string(name)]; isWanted {
			offset, ok := e.rsrc1FileOffset(section, le.Uint64(symbol[symbolValueOffset:]))
			if !ok {
				return nil, 0, fmt.Errorf("the descriptor of %.200q lies outside its section", name)
			}
			offsets[i] = offset
		}
	}
	for i, offset := range offsets {
		if offset == 0 {
			offsets[i] = offsets[e.kernelBySymbol[wanted[i]]]
		}
	}
	return offsets, count, nil
}

// stringAt returns the string at an offset in a string table. Past the end it is empty.
func stringAt(table []byte, offset uint32) []byte {
	text, _, _ := bytes.Cut(table[min(uint64(offset), uint64(len(table))):], []byte{0})
	return text
}

// rsrc1FileOffset locates COMPUTE_PGM_RSRC1 of the descriptor at an address. It reports false
// if the descriptor is outside the section or the file.
func (e *elfReader) rsrc1FileOffset(section *elf.Section, address uint64) (uint64, bool) {
	inSection := address - section.Address
	if inSection >= section.Size || !inBounds(e.size, section.Offset, inSection) {
		return 0, false
	}
	offset := section.Offset + inSection + rsrc1Offset
	return offset, inBounds(e.size, offset, rsrc1Size)
}
