package codeobject

import (
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// The ELF notes of code object v2: their owner and their types.
const (
	noteOwnerV2      = "AMD"
	noteHSAIL        = 2
	noteISAVersion   = 3
	noteYAMLMetadata = 10
)

// The layout of the ISA version note.
const (
	isaNoteMajor    = 4
	isaNoteMinor    = 8
	isaNoteStepping = 12
	isaNoteSize     = 16
)

// readTargetV2 takes the target from the ISA version note, as the runtime does: the oldest
// compilers left e_flags empty.
func readTargetV2(r io.ReaderAt, size int64, hdr *elf.Header) (target.ID, error) {
	noted, fromHSAIL, err := readNotesV2(r, size, hdr)
	if err != nil {
		return target.ID{}, err
	}
	isa, xnack := decodeISAV2(noted)
	if fromHSAIL {
		xnack = hdr.Flags&flagsXNACKV2 != 0
	}
	if isa.Processor() == "" {
		return target.ID{}, errors.New("corrupt: the v2 code object does not name its processor")
	}
	return targetBeforeV4(isa.Processor(), false, xnack), nil
}

// decodeISAV2 translates an ISA version of code object v2, which also implies xnack, to today's numbering.
func decodeISAV2(noted target.ISA) (isa target.ISA, xnack bool) {
	switch noted {
	case target.ISA{Major: 8}:
		return target.ISA{Major: 8, Stepping: 2}, false
	case target.ISA{Major: 8, Stepping: 4}:
		return target.ISA{Major: 8, Stepping: 3}, false
	case target.ISA{Major: 8, Stepping: 1}, target.ISA{Major: 8, Minor: 1}:
		return noted, true
	}
	// From gfx900 to gfx906, the stepping after a processor's own meant that processor with xnack.
	if noted.Major == 9 && noted.Minor == 0 && noted.Stepping%2 == 1 && noted.Stepping < 8 {
		noted.Stepping--
		return noted, true
	}
	return noted, false
}

// readNotesV2 returns the ISA version, which is zero if no note has one, and whether the code
// was compiled from HSAIL.
func readNotesV2(r io.ReaderAt, size int64, hdr *elf.Header) (isa target.ISA, fromHSAIL bool, err error) {
	// These notes come before the metadata, which can be large, so the section's start is enough.
	const maxRead = 4096
	err = forEachEntry(r, hdr.Sections, hdr.SectionSize(), func(entry []byte) error {
		section := hdr.Section(entry)
		if section.Type != elf.SectionNote || !inBounds(size, section.Offset, section.Size) {
			return nil
		}
		notes := make([]byte, min(section.Size, maxRead))
		if n, err := r.ReadAt(notes, int64(section.Offset)); n < len(notes) {
			return err
		}
		for note := range hdr.Notes(notes) {
			if string(note.Owner) != noteOwnerV2 {
				continue
			}
			switch {
			case note.Type == noteHSAIL:
				fromHSAIL = true
			case note.Type == noteISAVersion && len(note.Body) >= isaNoteSize:
				isa = target.ISA{
					Major:    int(hdr.Uint32(note.Body[isaNoteMajor:])),
					Minor:    int(hdr.Uint32(note.Body[isaNoteMinor:])),
					Stepping: int(hdr.Uint32(note.Body[isaNoteStepping:])),
				}
			}
		}
		return nil
	})
	return isa, fromHSAIL, err
}
