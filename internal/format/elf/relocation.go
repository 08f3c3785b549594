package elf

// Relocate works out the values that the dynamic linker would store in some pointers, from the dynamic
// relocations. The keys of the map are the pointers' own addresses. A pointer with no relocation is unchanged.
func (d *Dynamic) Relocate(pointers map[uint64]*uint64) error {
	if d.tags.relocationsSize == 0 {
		return nil
	}
	table, err := d.memory.Part("the relocation table", d.tags.relocations, d.tags.relocationsSize)
	if err != nil {
		return err
	}
	const addressWord, infoWord, addendWord, wordsPerRow = 0, 1, 2, 3
	const rowsPerRead = 4096
	h := d.header
	rowSize := wordsPerRow * h.WordSize
	for ; table.Size >= int64(rowSize); table = table.From(uint64(rowsPerRead * rowSize)) {
		rows, err := table.Head(rowsPerRead * rowSize)
		if err != nil {
			return err
		}
		for ; len(rows) >= rowSize; rows = rows[rowSize:] {
			pointer := pointers[h.Word(rows, addressWord)]
			if pointer == nil {
				continue
			}
			symbol, err := d.symbolAddress(h.Word(rows, infoWord))
			if err != nil {
				return err
			}
			*pointer = symbol + h.Word(rows, addendWord)
		}
	}
	return nil
}

// symbolAddress returns the address of the symbol that a relocation's r_info names, or 0 if it names none.
// In code that was linked with -fgpu-rdc, every pointer to the GPU code names one.
func (d *Dynamic) symbolAddress(info uint64) (uint64, error) {
	index, symbolSize := info>>32, uint64(24)
	if d.header.WordSize == 4 {
		index, symbolSize = info>>8, 16
	}
	if index == 0 {
		return 0, nil
	}
	symbol, err := d.memory.Bytes("a symbol", d.tags.symbols+index*symbolSize, symbolSize)
	if err != nil {
		return 0, err
	}
	const valueWord = 1 // for both word sizes
	return d.header.Word(symbol, valueWord), nil
}
