package pe

import (
	"errors"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// A table that exceeds one of these limits is taken to be corrupt.
const (
	maxImports    = 4096
	maxImportName = 1024
)

// importLayout describes a table that has a row for each DLL.
type importLayout struct {
	// directory is the table's index among the data directories.
	directory int
	rowSize   uint64
	// nameAt is where a row holds the relative address of the DLL's name.
	nameAt int
}

var importLayouts = [...]importLayout{
	{directory: directoryImports, rowSize: 20, nameAt: 12},     // IMAGE_IMPORT_DESCRIPTOR
	{directory: directoryDelayImports, rowSize: 32, nameAt: 4}, // IMAGE_DELAYLOAD_DESCRIPTOR
}

// ReadImports returns the DLLs that a binary loads at start-up, and then the delay-loaded ones.
// After an error it returns those that were read before.
func ReadImports(header OptionalHeader, memory saferead.Memory) ([]string, error) {
	var names []string
	for _, layout := range importLayouts {
		table, _ := header.directory(layout.directory)
		if table == 0 {
			continue
		}
		for i := uint64(0); ; i++ {
			name, err := layout.readName(memory, header.ImageBase, table+i*layout.rowSize)
			if err != nil {
				return names, err
			}
			if i == maxImports || len(name) > maxImportName {
				return names, errors.New("corrupt: the import table does not end")
			}
			if name == "" {
				break
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// readName returns the DLL of the row at a relative address, or "" for the row that ends the table.
func (l importLayout) readName(memory saferead.Memory, imageBase, address uint64) (string, error) {
	row, err := memory.Bytes("the import table", imageBase+address, l.rowSize)
	if err != nil {
		return "", err
	}
	pointer := field32(row, l.nameAt)
	if pointer == 0 {
		return "", nil
	}
	text, err := memory.From("an imported name", imageBase+pointer)
	if err != nil {
		return "", err
	}
	return text.Text("an imported name", 0)
}
