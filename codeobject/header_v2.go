package codeobject

import (
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/target"
)

// targetOfV2 goes by the ISA version note, as the runtime does: the oldest compilers left e_flags empty.
func targetOfV2(r io.ReaderAt, size int64, ehdr *elf.Header) (target.ID, error) {
	isa, fromHSAIL, err := notesOfV2(r, size, ehdr)
	if err != nil {
		return target.ID{}, err
	}
	var xnack bool
	switch isa {
	case target.ISA{Major: 8}:
		isa.Stepping = 2
	case target.ISA{Major: 8, Stepping: 4}:
		isa.Stepping = 3
	case target.ISA{Major: 8, Stepping: 1}, target.ISA{Major: 8, Minor: 1}:
		xnack = true
	}
	// On gfx9, the stepping after a processor's own stood for that processor with xnack.
	if isa.Major == 9 && isa.Minor == 0 && isa.Stepping%2 == 1 && isa.Stepping < 8 {
		isa.Stepping, xnack = isa.Stepping-1, true
	}
	if fromHSAIL {
		xnack = ehdr.Flags&flagXNACKV2 != 0
	}
	if isa.Processor() == "" {
		return target.ID{}, errors.New("damaged: the v2 code object does not name its processor")
	}
	return withFeatures(isa.Processor(), false, xnack), nil
}

// notesOfV2 returns the zero ISA if no note has one.
func notesOfV2(r io.ReaderAt, size int64, ehdr *elf.Header) (isa target.ISA, fromHSAIL bool, err error) {
	const noteHSAIL, noteISAVersion = 2, 3
	const searched = 4096 // these notes come before the metadata, which this may cut off
	err = eachRow(r, ehdr.Sections, ehdr.SectionSize(), func(row []byte) error {
		section := ehdr.Section(row)
		if section.Type != elf.SectionNote || !within(size, section.Offset, section.Size) {
			return nil
		}
		notes := make([]byte, min(section.Size, searched))
		if n, err := r.ReadAt(notes, int64(section.Offset)); n < len(notes) {
			return err
		}
		for note := range ehdr.Notes(notes) {
			switch {
			case string(note.Owner) != "AMD":
			case note.Type == noteHSAIL:
				fromHSAIL = true
			case note.Type == noteISAVersion && len(note.Body) >= 16:
				isa = target.ISA{Major: int(ehdr.Uint32(note.Body[4:])), Minor: int(ehdr.Uint32(note.Body[8:])), Stepping: int(ehdr.Uint32(note.Body[12:]))}
			}
		}
		return nil
	})
	return isa, fromHSAIL, err
}
