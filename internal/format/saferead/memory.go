package saferead

import "fmt"

// Mapping is a range of a file and the virtual address that it is loaded at.
type Mapping struct {
	Contents Extent
	Address  uint64
	Writable bool
}

// Memory is the address space of a linked binary, as far as its contents are in the file.
// As with an [Extent], the name that each method takes is for error messages.
type Memory []Mapping

// From returns what follows an address, to the end of its mapping.
func (m Memory) From(name string, address uint64) (Extent, error) {
	for _, mapping := range m {
		offset := address - mapping.Address
		if address >= mapping.Address && offset < uint64(mapping.Contents.Size) {
			return mapping.Contents.From(offset), nil
		}
	}
	return Extent{}, fmt.Errorf("corrupt: %s is at address %#x, which is not in the file", name, address)
}

// Part returns size bytes from an address. They must lie in one mapping.
func (m Memory) Part(name string, address, size uint64) (Extent, error) {
	rest, err := m.From(name, address)
	if err != nil {
		return Extent{}, err
	}
	return rest.Part(name, 0, size)
}

// Bytes reads size bytes from an address.
func (m Memory) Bytes(name string, address, size uint64) ([]byte, error) {
	part, err := m.Part(name, address, size)
	if err != nil {
		return nil, err
	}
	return part.All()
}
