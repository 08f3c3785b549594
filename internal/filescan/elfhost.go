package filescan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func (p *parser) readELF(file saferead.Extent) error {
	e, err := openELF(file)
	if err != nil || e.Type == elf.TypeCore {
		return err
	}
	if e.Machine == elf.MachineCUDA {
		p.code.NVIDIA = true
		return nil
	}
	p.Host = &Host{OS: target.Linux, Machine: e.machineName(), Program: e.Type == elf.TypeExecutable}
	if e.Type == elf.TypeRelocatable {
		err = p.readELFObject(e)
	} else {
		err = p.readLinkedELF(e)
	}
	if e.isFirmware() && len(p.code.Bundles()) == 0 {
		return nil
	}
	return err
}

func isDebugFile(sections []section) bool {
	return slices.ContainsFunc(sections, func(s section) bool { return s.role == alwaysLoaded && s.empty })
}

func (p *parser) readELFObject(e *elfFile) error {
	p.Loading = inventory.LinkInput
	sections, err := e.readSections()
	if err != nil {
		return err
	}
	if sections == nil {
		return errors.New("damaged: the object has no section table")
	}
	if p.Host.DebugOnly = isDebugFile(sections); p.Host.DebugOnly {
		return nil
	}
	if err := p.readCode(e.Extent, sections); err != nil || !hasRole(sections, nameless) {
		return err
	}
	return errors.New("damaged: a section has lost its name")
}

func (p *parser) readLinkedELF(e *elfFile) error {
	p.Loading = inventory.Linked
	if err := e.readSegments(); err != nil {
		return err
	}
	sections, sectionErr := e.readSections()
	if p.Host.DebugOnly = isDebugFile(sections); p.Host.DebugOnly {
		return nil
	}
	d := dynamic{elfFile: e}
	var cutOff error
	d.memory, cutOff = e.loaded()
	dynamicErr := d.read(p.Host)
	image := linkedImage{file: e.Extent, memory: d.memory, order: e.ByteOrder, wordSize: e.WordSize, relocate: d.relocate}
	var codeErr error
	switch {
	case sections != nil:
		codeErr = p.readLinked(image, sections)
		// Sections that were renamed or garbled do not stop the runtime from finding the code.
		doubtful := hasRole(sections, nameless) || !p.Host.NeedsHIP.IsZero()
		if codeErr == nil && doubtful && !p.foundCode() && d.hasSymbol(registersHIP) {
			codeErr = p.searchWrappers(image)
		}
	case cutOff == nil:
		codeErr = p.readWithoutSections(image, &d)
	}
	return cmp.Or(cutOff, sectionErr, codeErr, dynamicErr)
}

// The functions that a binary calls at start-up to hand over its GPU code.
const (
	registersHIP    = "__hipRegisterFatBinary"
	registersCUDA   = "__cudaRegisterFatBinary"
	registersOpenMP = "__tgt_register_lib"
)

func (p *parser) foundCode() bool { return len(p.code.Bundles()) > 0 || p.Host.KpackRef != nil }

// readWithoutSections finds the code as the runtime does, which never reads a section table.
func (p *parser) readWithoutSections(image linkedImage, d *dynamic) error {
	if len(image.memory) == 0 {
		return errors.New("damaged: the file has neither sections nor segments")
	}
	p.code.NVIDIA = d.hasSymbol(registersCUDA)
	switch err := p.searchWrappers(image); {
	case err != nil || p.foundCode():
		return err
	case d.hasSymbol(registersHIP) && p.Host.DefinesHIP.IsZero():
		return errors.New("damaged: it registers GPU code, and none can be found")
	case d.hasSymbol(registersOpenMP):
		return p.searchOpenMP(image)
	}
	return nil
}

func (p *parser) searchWrappers(image linkedImage) error {
	wrappers, err := image.searchWrappers()
	return cmp.Or(err, p.followWrappers(image, wrappers))
}
