package offload

import (
	"bytes"
	"cmp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// HSAMagic starts a code object for ROCm: an ELF file that is 64-bit, little-endian, of version 1 and for the HSA ABI.
const HSAMagic = elf.Magic + "\x02\x01\x01\x40"

// ReadCodeObject reads a code object that is in no container.
func (r *Reader) ReadCodeObject(code saferead.Extent) error {
	header, err := codeobject.ReadHeader(code.Cached(), code.Size)
	if err != nil {
		return err
	}
	entries := []inventory.Entry{{Target: header.Target, Size: code.Size, Header: header}}
	r.bundles = append(r.bundles, inventory.Bundle{Offset: code.Start, Container: inventory.Bare, Entries: entries})
	r.deferKernels(&entries[0], code)
	return nil
}

// ReadEmbedded searches a linked binary for bare code objects, and reports whether there are any.
// Older OpenMP compilers put one for each target among the constants. They make one bundle.
func (r *Reader) ReadEmbedded(memory saferead.Memory) (found bool, err error) {
	var images looseEntries
	for _, mapping := range memory {
		if err := findCodeObjects(mapping.Contents, &images); err != nil {
			return false, err
		}
	}
	r.addLoose(inventory.Bare, images)
	return len(images.entries) > 0, nil
}

func findCodeObjects(area saferead.Extent, images *looseEntries) error {
	var previousEnd int64
	var truncatedErr error
	readErr := area.Chunks(elf.HeaderSize-1, func(offset int64, data []byte) bool {
		for at := 0; ; at++ {
			i := bytes.Index(data[at:], []byte(HSAMagic))
			if i < 0 || at+i+elf.HeaderSize > len(data) {
				return true
			}
			at += i
			start := offset + int64(at)
			header, err := elf.ParseHeader(data[at:])
			if err != nil || start < previousEnd || header.Machine != elf.MachineAMDGPU {
				continue
			}
			// Linkers write the section table last.
			size := header.Sections.Offset + header.Sections.EntrySize*header.Sections.Count
			code, err := area.Part("an OpenMP image", uint64(start), size)
			if err != nil {
				truncatedErr = err
				return false
			}
			images.add(inventory.Entry{}, code)
			previousEnd = start + code.Size
		}
	})
	return cmp.Or(readErr, truncatedErr)
}
