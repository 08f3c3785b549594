package elf

import (
	"math/bits"
)

// Values of [Relocation.Type] on x86-64.
const (
	RelocationAbsolute = 1 // R_X86_64_64
	RelocationRelative = 8 // R_X86_64_RELATIVE
)

// Relocation is a dynamic relocation with an explicit addend.
type Relocation struct {
	// Address is that of the word which the dynamic linker sets.
	Address uint64
	Type    uint32
	// Symbol is an index in the dynamic symbol table.
	Symbol uint64
	Addend uint64
	// AddendAt is the offset of the addend in the file.
	AddendAt int64
}

// HasRelocations reports whether the binary has a relocation that [Dynamic.VisitRelocations] gives.
func (d *Dynamic) HasRelocations() bool { return d.tags.relocationsSize > 0 || d.tags.callsSize > 0 }

// HasOtherRelocations reports whether the binary has relocations in a format that is not read:
// REL, CREL, or one of Android's.
func (d *Dynamic) HasOtherRelocations() bool { return d.tags.otherRelocations }

// SymbolTable returns the address of the dynamic symbol table, or 0.
func (d *Dynamic) SymbolTable() uint64 { return d.tags.symbols }

// VisitRelocations calls visit for each relocation with an addend, those of calls too, until it returns an error.
func (d *Dynamic) VisitRelocations(visit func(Relocation) error) error {
	if err := d.visitRelocations(d.tags.relocations, d.tags.relocationsSize, visit); err != nil {
		return err
	}
	return d.visitRelocations(d.tags.calls, d.tags.callsSize, visit)
}

func (d *Dynamic) visitRelocations(address, size uint64, visit func(Relocation) error) error {
	const addressWord, infoWord, addendWord, wordsPerRow = 0, 1, 2, 3
	h := d.header
	typeBits := 32
	if h.WordSize == 4 {
		typeBits = 8
	}
	return d.visitRelocationRows(address, size, wordsPerRow, func(at int64, row []byte) error {
		info := h.Word(row, infoWord)
		return visit(Relocation{
			Address:  h.Word(row, addressWord),
			Type:     uint32(info & (1<<typeBits - 1)),
			Symbol:   info >> typeBits,
			Addend:   h.Word(row, addendWord),
			AddendAt: at + int64(addendWord*h.WordSize),
		})
	})
}

// VisitPackedRelocations calls visit with the address of each pointer that DT_RELR lists, until it returns an error.
// The dynamic linker adds the load address to the value that is stored there.
func (d *Dynamic) VisitPackedRelocations(visit func(address uint64) error) error {
	wordSize := uint64(d.header.WordSize)
	var next uint64
	return d.visitRelocationRows(d.tags.packed, d.tags.packedSize, 1, func(_ int64, row []byte) error {
		entry := d.header.Word(row, 0)
		if isAddress := entry&1 == 0; isAddress {
			next = entry + wordSize
			return visit(entry)
		}
		for bitmap := entry >> 1; bitmap != 0; bitmap &= bitmap - 1 {
			if err := visit(next + uint64(bits.TrailingZeros64(bitmap))*wordSize); err != nil {
				return err
			}
		}
		next += (8*wordSize - 1) * wordSize
		return nil
	})
}

func (d *Dynamic) visitRelocationRows(address, size uint64, words int, visit func(at int64, row []byte) error) error {
	if size == 0 {
		return nil
	}
	table, err := d.memory.Part("the relocation table", address, size)
	if err != nil {
		return err
	}
	return visitRows(table, words*d.header.WordSize, visit)
}

// Relocate works out the values that the dynamic linker would store in some pointers, from the dynamic
// relocations. The keys of the map are the pointers' own addresses. A pointer with no relocation is unchanged.
func (d *Dynamic) Relocate(pointers map[uint64]*uint64) error {
	return d.visitRelocations(d.tags.relocations, d.tags.relocationsSize, func(r Relocation) error {
		pointer := pointers[r.Address]
		if pointer == nil {
			return nil
		}
		symbol, err := d.symbolAddress(r.Symbol)
		if err == nil {
			*pointer = symbol + r.Addend
		}
		return err
	})
}

// symbolAddress returns the address of the dynamic symbol with an index, or 0 for index 0.
// In code that was linked with -fgpu-rdc, every pointer to the GPU code names one.
func (d *Dynamic) symbolAddress(index uint64) (uint64, error) {
	if index == 0 {
		return 0, nil
	}
	symbolSize := uint64(d.header.symbolSize())
	symbol, err := d.memory.Bytes("a symbol", d.tags.symbols+index*symbolSize, symbolSize)
	if err != nil {
		return 0, err
	}
	const valueWord = 1 // for both word sizes
	return d.header.Word(symbol, valueWord), nil
}
