package codeobject

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/target"
)

// targetOfV2 goes by the ISA version note, as the runtime does: the oldest compilers left e_flags empty.
func targetOfV2(r io.ReaderAt, size int64, fields headerFields) (target.ID, error) {
	isa, fromHSAIL, err := notesOfV2(r, size, fields)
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
		xnack = fields.flags&flagXNACKV2 != 0
	}
	if isa.Processor() == "" {
		return target.ID{}, errors.New("damaged: the v2 code object does not name its processor")
	}
	return withFeatures(isa.Processor(), false, xnack), nil
}

// notesOfV2 returns the zero ISA if no note has one.
func notesOfV2(r io.ReaderAt, size int64, fields headerFields) (isa target.ISA, fromHSAIL bool, err error) {
	const sectionNote, noteHSAIL, noteISAVersion = 7, 2, 3
	const searched = 4096 // these notes come before the metadata
	le := binary.LittleEndian
	err = fields.sections.each(r, 64, func(section []byte) error {
		offset, length := le.Uint64(section[24:]), le.Uint64(section[32:])
		if le.Uint32(section[4:]) != sectionNote || !(headerTable{offset, 1, length}).within(size) {
			return nil
		}
		notes := make([]byte, min(length, searched))
		if n, err := r.ReadAt(notes, int64(offset)); n < len(notes) {
			return err
		}
		for len(notes) >= 32 {
			nameSize, bodySize := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:]))
			switch kind := le.Uint32(notes[8:]); {
			case nameSize != 4 || !bytes.HasPrefix(notes[12:], []byte("AMD\x00")):
			case kind == noteHSAIL:
				fromHSAIL = true
			case kind == noteISAVersion:
				isa = target.ISA{Major: int(le.Uint32(notes[20:])), Minor: int(le.Uint32(notes[24:])), Stepping: int(le.Uint32(notes[28:]))}
			}
			notes = notes[min(uint64(len(notes)), 12+(nameSize+3)&^3+(bodySize+3)&^3):]
		}
		return nil
	})
	return isa, fromHSAIL, err
}
