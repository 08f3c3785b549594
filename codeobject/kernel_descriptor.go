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

// A kernel descriptor, like the kernel header of code object v2, has the word
// COMPUTE_PGM_RSRC1 at this offset.
const (
	rsrc1Offset, rsrc1Size = 48, 4
	rsrc1VGPRBlocks        = 0x3f
	rsrc1WGPMode           = 1 << 29
)

// readDescriptors completes the kernels with what the metadata leaves out or gets wrong,
// and returns the number of descriptors in the file.
func (o *kernelReader) readDescriptors(list *kernelList) (int, error) {
	table := slices.IndexFunc(o.sections, func(s elf.Section) bool { return s.Type == elf.SectionDynamicSymbols })
	if table < 0 {
		table = slices.IndexFunc(o.sections, func(s elf.Section) bool { return s.Type == elf.SectionSymbols })
	}
	if table < 0 {
		return 0, nil
	}
	offsets, count, err := o.findDescriptors(o.sections[table], list.symbols)
	if err != nil {
		return 0, err
	}
	// Descriptors mostly lie side by side, so one read serves many.
	const window = 16 << 10
	var start uint64
	var data []byte
	for i, offset := range offsets {
		kernel := &list.kernels[i]
		if offset == 0 {
			return 0, fmt.Errorf("there is none for %.200q", kernel.Name)
		}
		if offset < start || offset+rsrc1Size > start+uint64(len(data)) {
			start = offset
			if data, err = o.read(&o.first, "descriptor", start, min(window, uint64(o.size)-start)); err != nil {
				return 0, err
			}
		}
		rsrc1 := binary.LittleEndian.Uint32(data[offset-start:])
		unit := o.processor.Limits().VGPRs(kernel.WaveSize).DescriptorUnit
		kernel.ReservedVGPRs = int(rsrc1&rsrc1VGPRBlocks+1) * unit
		kernel.CUMode = o.processor.Has(target.WGP) && rsrc1&rsrc1WGPMode == 0
	}
	return count, nil
}

// findDescriptors returns the file offset of rsrc1 for each wanted symbol, or 0, and
// the number of all descriptors.
func (o *kernelReader) findDescriptors(table elf.Section, wanted []string) (offsets []uint64, count int, err error) {
	const symbolSize, function, v2Kernel = 24, 2, 10
	if uint64(table.Link) >= uint64(len(o.sections)) {
		return nil, 0, errors.New("the symbol table has no string table")
	}
	symbols, err := o.read(&o.first, "symbol table", table.Offset, table.Size/symbolSize*symbolSize)
	if err != nil {
		return nil, 0, err
	}
	names, err := o.read(&o.second, "string table", o.sections[table.Link].Offset, o.sections[table.Link].Size)
	if err != nil {
		return nil, 0, err
	}
	firstUse := o.firstUse
	defer clear(firstUse)
	for i, symbol := range slices.Backward(wanted) {
		firstUse[symbol] = i
	}
	o.offsets = append(o.offsets[:0], make([]uint64, len(wanted))...)
	offsets = o.offsets
	// Names may share their ends, but only a forged table does so this often.
	budget := 64 * (len(names) + len(symbols))
	le := binary.LittleEndian
	for symbol := range slices.Chunk(symbols, symbolSize) {
		kind, index := symbol[4]&0xf, int(le.Uint16(symbol[6:]))
		if kind == function || index == 0 || index >= len(o.sections) {
			continue
		}
		name, _, _ := bytes.Cut(names[min(uint64(le.Uint32(symbol)), uint64(len(names))):], []byte{0})
		if budget -= len(name); budget < 0 {
			return nil, 0, errors.New("the names of the symbols overlap")
		}
		name, isDescriptor := bytes.CutSuffix(name, []byte(".kd"))
		if !isDescriptor && (o.elf.ABIVersion != 0 || kind != v2Kernel) {
			continue
		}
		count++
		if i, ok := firstUse[string(name)]; ok {
			section := o.sections[index]
			within, size := le.Uint64(symbol[8:])-section.Address, uint64(o.size)
			if within >= section.Size || within > size || section.Offset > size || section.Offset+within+rsrc1Offset+rsrc1Size > size {
				return nil, 0, fmt.Errorf("that of %.200q lies outside its section", name)
			}
			offsets[i] = section.Offset + within + rsrc1Offset
		}
	}
	for i, offset := range offsets {
		if offset == 0 { // several notes may describe one kernel
			offsets[i] = offsets[firstUse[wanted[i]]]
		}
	}
	return offsets, count, nil
}
