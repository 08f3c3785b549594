package filescan

import (
	"bytes"
	"cmp"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// searchOpenMP finds the images of an OpenMP binary that has no section for them.
// Older compilers put bare code objects among the constants.
func (p *parser) searchOpenMP(image linkedImage) error {
	var code []saferead.Extent
	for _, mapped := range image.memory {
		var end int64
		var cutOff error
		err := mapped.Chunks(elf.HeaderSize-1, func(offset int64, data []byte) bool {
			for from := 0; cutOff == nil; from++ {
				i := bytes.Index(data[from:], []byte(hsaMagic))
				if i < 0 || len(data)-from-i < elf.HeaderSize {
					break
				}
				from += i
				header, err := elf.ParseHeader(data[from:])
				at := offset + int64(from)
				if err != nil || at < end || header.Machine != elf.MachineAMDGPU {
					continue
				}
				// Linkers write the section table last.
				size := header.Sections.Offset + header.Sections.EntrySize*header.Sections.Count
				var object saferead.Extent
				if object, cutOff = mapped.Part("an OpenMP image", uint64(at), size); cutOff == nil {
					code, end = append(code, object), at+object.Size
				}
			}
			return cutOff == nil
		})
		if err := cmp.Or(err, cutOff); err != nil {
			return err
		}
	}
	if len(code) > 0 {
		p.Loading = inventory.OpenMP
		p.code.Images(code)
	}
	return nil
}
