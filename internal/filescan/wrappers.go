package filescan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// mapping is a range of a file and the address that it is loaded at.
type mapping struct {
	saferead.Extent
	address  uint64
	writable bool
}

// memory is a binary as it is loaded.
type memory []mapping

// from returns what follows an address, to the end of its mapping.
func (m memory) from(name string, address uint64) (saferead.Extent, error) {
	for _, mapped := range m {
		if offset := address - mapped.address; address >= mapped.address && offset < uint64(mapped.Size) {
			return mapped.From(offset), nil
		}
	}
	return saferead.Extent{}, fmt.Errorf("damaged: %s is at address %#x, which is not in the file", name, address)
}

func (m memory) part(name string, address, size uint64) (saferead.Extent, error) {
	rest, err := m.from(name, address)
	if err != nil {
		return rest, err
	}
	return rest.Part(name, 0, size)
}

func (m memory) bytes(name string, address, size uint64) ([]byte, error) {
	part, err := m.part(name, address, size)
	if err != nil {
		return nil, err
	}
	return part.All()
}

// linkedImage is an ELF or Windows library or program.
type linkedImage struct {
	file     saferead.Extent
	memory   memory
	order    binary.ByteOrder
	wordSize int
	// relocate fills in pointers, by their own address, that only the loader sets. It may be nil.
	relocate func(map[uint64]*uint64) error
}

// The magics of wrappers.
const (
	wrapperHIP   = 0x48495046
	wrapperKpack = 0x4b504948
)

// wrapper is what a source file's constructor hands to the runtime: a magic, a version and two words.
type wrapper struct {
	address uint64
	split   bool
	// pointer leads to a bundle or, in a split binary, to the reference to its archives.
	pointer, bundleIndex uint64
}

func (image linkedImage) wrapperSize() int { return 8 + 2*image.wordSize }

func (image linkedImage) parseWrapper(data []byte, address uint64) (w wrapper, ok bool) {
	if len(data) < image.wrapperSize() {
		return w, false
	}
	magic := image.order.Uint32(data)
	if magic != wrapperHIP && magic != wrapperKpack || image.order.Uint32(data[4:]) != 1 {
		return w, false
	}
	w = wrapper{address: address, split: magic == wrapperKpack}
	if image.wordSize == 4 {
		w.pointer, w.bundleIndex = uint64(image.order.Uint32(data[8:])), uint64(image.order.Uint32(data[12:]))
	} else {
		w.pointer, w.bundleIndex = image.order.Uint64(data[8:]), image.order.Uint64(data[16:])
	}
	return w, true
}

func (image linkedImage) readWrappers(s section) (wrappers []wrapper, err error) {
	contents, err := s.in(image.file)
	if err != nil {
		return nil, err
	}
	data, err := contents.All()
	for at := 0; at+4 <= len(data); {
		switch w, ok := image.parseWrapper(data[at:], s.address+uint64(at)); {
		case ok:
			wrappers, at = append(wrappers, w), at+image.wrapperSize()
		case image.order.Uint32(data[at:]) == 0: // linkers and sanitizers may pad
			at += 4
		default:
			return wrappers, fmt.Errorf("damaged: section %s is garbled at offset %d", s.name, contents.Start+int64(at))
		}
	}
	if err == nil && len(data) > 0 && len(wrappers) == 0 {
		err = fmt.Errorf("damaged: section %s holds only zeros", s.name)
	}
	return wrappers, err
}

// searchWrappers looks in writable memory and, as code at a fixed address keeps them among its constants, then in the rest.
func (image linkedImage) searchWrappers() (wrappers []wrapper, err error) {
	for _, writable := range []bool{true, false} {
		for _, mapped := range image.memory {
			if mapped.writable != writable {
				continue
			}
			err = cmp.Or(err, mapped.Chunks(image.wrapperSize()-1, func(offset int64, data []byte) bool {
				address := mapped.address + uint64(offset)
				for at := int(-address % 4); at < len(data); at += 4 {
					if data[at] != 'F' && data[at] != 'H' && data[at] != 'K' {
						continue
					}
					if w, ok := image.parseWrapper(data[at:], address+uint64(at)); ok {
						wrappers = append(wrappers, w)
					}
				}
				return true
			}))
		}
		if len(wrappers) > 0 {
			break
		}
	}
	return wrappers, err
}

// followWrappers makes sure that every bundle which the binary registers has been read.
// It is what tells a zeroed bundle from padding.
func (p *parser) followWrappers(image linkedImage, wrappers []wrapper) error {
	read := map[int64]bool{}
	for _, bundle := range p.code.Bundles() {
		if bundle.Container != inventory.OffloadBinary {
			read[bundle.Offset] = true
		}
	}
	var whole []wrapper
	for _, w := range wrappers {
		if w.split {
			p.Host.KpackBundles = append(p.Host.KpackBundles, int(uint32(w.bundleIndex)))
		} else {
			whole = append(whole, w)
		}
	}
	slices.Sort(p.Host.KpackBundles)
	p.Host.KpackBundles = slices.Compact(p.Host.KpackBundles)
	lacksRef := len(whole) < len(wrappers) && p.Host.KpackRef == nil
	// With equal counts the relocations, which can be many megabytes, need not be read.
	if len(whole) == len(read) && !lacksRef {
		return nil
	}
	if err := image.resolve(wrappers); err != nil {
		return err
	}
	for _, w := range wrappers {
		if w.split && p.Host.KpackRef != nil {
			continue
		}
		if w.pointer == 0 {
			return errors.New("damaged: it registers a bundle that is not in the file")
		}
		contents, err := image.memory.from("a registered bundle", w.pointer)
		switch {
		case err != nil || read[contents.Start]:
		case w.split:
			p.Host.KpackRef, err = readKpackRef(contents)
		default:
			read[contents.Start] = true
			_, err = p.code.Bundle(contents)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (image linkedImage) resolve(wrappers []wrapper) error {
	unset := map[uint64]*uint64{}
	for i := range wrappers {
		if w := &wrappers[i]; w.pointer == 0 {
			unset[w.address+8] = &w.pointer
		}
	}
	if len(unset) == 0 || image.relocate == nil {
		return nil
	}
	return image.relocate(unset)
}

// readKpackRef finds the end of a reference that has no section to bound it.
func readKpackRef(contents saferead.Extent) ([]byte, error) {
	data, err := contents.Head(64 << 10)
	if err != nil {
		return nil, err
	}
	ref := msgpack.NewReader(data)
	if ref.Skip(); ref.Err() != nil {
		return nil, errors.New("damaged: the reference to its kpack archives cannot be read")
	}
	return bytes.Clone(data[:ref.Offset()]), nil
}
