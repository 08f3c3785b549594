package elf

import "github.com/gfxkit/gfxkit/internal/format/saferead"

// Symbol is a row of a symbol table. Name is an offset in the table's strings.
type Symbol struct {
	Index uint64
	Name  uint32
	// Section is the index of the section that defines the symbol.
	Section uint16
	// IsSection is set for the symbol that stands for the section itself.
	IsSection   bool
	Value, Size uint64
	// ValueAt is the offset of the value in the file. The size follows it.
	ValueAt int64
}

func (h *Header) symbolSize() int { return 8 + 2*h.WordSize }

// VisitSymbols calls visit for each symbol of a symbol table, until it returns an error.
func (f *File) VisitSymbols(table Section, visit func(Symbol) error) error {
	const typeMask, typeSection = 0xf, 3
	rows, err := f.Contents.Part("a symbol table", table.Offset, table.Size)
	if err != nil {
		return err
	}
	infoAt := 4
	if f.WordSize == 4 {
		infoAt = 12
	}
	return visitRows(rows, f.symbolSize(), func(at int64, row []byte) error {
		return visit(Symbol{
			Index:     uint64(at-rows.Start) / uint64(len(row)),
			Name:      f.Uint32(row),
			Section:   f.Uint16(row[infoAt+2:]),
			IsSection: row[infoAt]&typeMask == typeSection,
			Value:     f.Word(row, 1),
			Size:      f.Word(row, 2),
			ValueAt:   at + int64(f.WordSize),
		})
	})
}

// visitRows reads a table of any length through one buffer. It gives visit each row and its offset in the file.
func visitRows(table saferead.Extent, rowSize int, visit func(at int64, row []byte) error) error {
	const rowsPerRead = 4096
	size := table.Size - table.Size%int64(rowSize)
	buffer := make([]byte, min(size, int64(rowsPerRead*rowSize)))
	for done := int64(0); done < size; {
		rows := buffer[:min(int64(len(buffer)), size-done)]
		if _, err := table.ReadAt(rows, done); err != nil {
			return err
		}
		for ; len(rows) > 0; rows = rows[rowSize:] {
			if err := visit(table.Start+done, rows[:rowSize]); err != nil {
				return err
			}
			done += int64(rowSize)
		}
	}
	return nil
}
