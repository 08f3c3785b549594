package rewrite

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/gfxkit/gfxkit/internal/format/elf"
)

// Compiled HIP code reaches a bundle only through its wrapper. Code written to name a bundle's symbol may reach it
// with no relocation left to show for it. These searches find the forms that a compiler gives such a reference.
// They do not disassemble, so they look only for addresses at which a bundle or code object can start.

// checkDirectUse refuses a file whose code or data has the address of a bundle built in.
func (f *elfFile) checkDirectUse(ctx context.Context) error {
	const overlap = 16 // more than any form that is looked for
	buffer := make([]byte, 256<<10)
	for _, s := range f.sections {
		isCode := s.Flags&elf.SectionCode != 0
		if !f.mayUseBundles(s) {
			continue
		}
		contents, err := f.loadedContents(s)
		if err != nil {
			return err
		}
		for done := int64(0); done < contents.Size; done += int64(len(buffer) - overlap) {
			if err := ctx.Err(); err != nil {
				return err
			}
			data := buffer[:min(int64(len(buffer)), contents.Size-done)]
			if _, err := contents.ReadAt(data, done); err != nil {
				return err
			}
			address := s.Address + uint64(done)
			switch {
			case isCode && hasRelativeUse(data, address, f.mayStartCode),
				isCode && f.isFixed() && f.hasImmediateUse(data):
				return unsafef("its CPU code uses the address of an offload bundle directly")
			case !isCode && f.hasStoredPointer(data, address):
				return errELFOutsidePointer
			}
		}
	}
	return nil
}

// isFixed reports whether the file is loaded at the addresses that it was linked for, and so needs no relocations.
func (f *elfFile) isFixed() bool { return f.Type == elf.TypeExecutable }

// mayUseBundles reports whether a section is code, or data whose pointers have no relocations.
func (f *elfFile) mayUseBundles(s elfSection) bool {
	if s.Type != elf.SectionProgram || s.Flags&elf.SectionLoaded == 0 || s.Size == 0 {
		return false
	}
	isOwn := s.index == f.bundles.index || s.name == elfWrappersName
	return !isOwn && (s.Flags&elf.SectionCode != 0 || f.isFixed())
}

func (f *elfFile) startsBundle(address uint64) bool {
	if address-f.bundles.Address >= f.bundles.Size {
		return false
	}
	_, ok := f.packed.moved[address-f.bundles.Address]
	return ok
}

// mayStartCode reports whether an address is that of a bundle, or may be that of a code object in one.
func (f *elfFile) mayStartCode(address uint64) bool {
	offset := address - f.bundles.Address
	return f.startsBundle(address) || offset < f.bundles.Size && offset%elfPageSize == 0
}

// hasRelativeUse looks for "lea bundle(%rip), register" in code that is loaded at an address.
func hasRelativeUse(code []byte, address uint64, isBundle func(address uint64) bool) bool {
	const lea, prefixMask, widePrefix, operandMask, ripRelative = 0x8d, 0xf8, 0x48, 0xc7, 0x05
	const afterOpcode = 6 // the opcode, the operand byte and a 32-bit distance
	for at := 1; at+afterOpcode <= len(code); at++ {
		skip := bytes.IndexByte(code[at:len(code)-afterOpcode+1], lea)
		if skip < 0 {
			break
		}
		at += skip
		if code[at-1]&prefixMask != widePrefix || code[at+1]&operandMask != ripRelative {
			continue
		}
		distance := int32(binary.LittleEndian.Uint32(code[at+2:]))
		if isBundle(address + uint64(at+afterOpcode) + uint64(distance)) {
			return true
		}
	}
	return false
}

// hasImmediateUse looks for "mov $bundle, register".
func (f *elfFile) hasImmediateUse(code []byte) bool {
	const registerMask, mov, movExtended, toRegister = 0xf8, 0xb8, 0xc7, 0xc0
	for at := 1; at+4 <= len(code); at++ {
		before := code[at-1] & registerMask
		isOperand := before == mov || before == toRegister && at > 1 && code[at-2] == movExtended
		if isOperand && f.startsBundle(uint64(binary.LittleEndian.Uint32(code[at:]))) {
			return true
		}
	}
	return false
}

// hasStoredPointer looks for an aligned pointer to a bundle in data that is loaded at an address.
func (f *elfFile) hasStoredPointer(data []byte, address uint64) bool {
	for at := int(-address % 8); at+8 <= len(data); at += 8 {
		if f.startsBundle(binary.LittleEndian.Uint64(data[at:])) {
			return true
		}
	}
	return false
}
