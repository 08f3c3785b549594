package rewrite

import (
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/fatbin"
)

// elfPointers finds all that holds the address of a bundle: wrappers, their relocations, and symbols.
type elfPointers struct {
	*elfFile
	// section is the old addresses of the bundles.
	section elfRange
	// wrappers has each wrapper's pointer, by the pointer's own address. All of these lie in wrapperRange.
	wrappers     map[uint64]*elfPointer
	wrapperRange elfRange
	// symbols has the old value of each dynamic symbol of the section, by its index.
	symbols map[uint64]uint64
}

// elfPointer is the pointer of a wrapper.
type elfPointer struct {
	// at is its offset in the file.
	at int64
	// stored is its value in the file, and target its value after relocation.
	stored, target uint64
}

// movePointers points everything at the new places of the bundles.
func (f *elfFile) movePointers() error {
	p := &elfPointers{
		elfFile:  f,
		section:  elfRange{f.bundles.Address, f.bundles.Size},
		wrappers: map[uint64]*elfPointer{},
		symbols:  map[uint64]uint64{},
	}
	if err := p.readWrappers(); err != nil {
		return err
	}
	if err := p.moveSymbols(); err != nil {
		return err
	}
	if err := f.dynamic.VisitRelocations(p.moveRelocation); err != nil {
		return err
	}
	if err := f.dynamic.VisitPackedRelocations(p.checkPackedRelocation); err != nil {
		return err
	}
	return p.moveWrappers()
}

func (p *elfPointers) readWrappers() error {
	binary := fatbin.Binary{ByteOrder: p.ByteOrder, WordSize: p.WordSize}
	for _, s := range p.sectionsNamed(elfWrappersName) {
		contents, err := p.loadedContents(s)
		if err != nil {
			return err
		}
		wrappers, err := binary.ReadSection(s.name, contents, s.Address)
		if err != nil {
			return err
		}
		for _, w := range wrappers {
			if w.Split {
				return unsafef("some of its GPU code is in kpack archives")
			}
			at := contents.Start + int64(w.PointerAddress()-s.Address)
			p.wrappers[w.PointerAddress()] = &elfPointer{at: at, stored: w.Pointer, target: w.Pointer}
		}
	}
	if addresses := slices.Sorted(maps.Keys(p.wrappers)); len(addresses) > 0 {
		p.wrapperRange = elfRange{addresses[0], addresses[len(addresses)-1] - addresses[0] + 1}
	}
	return nil
}

// wrapperAt returns the wrapper's pointer that lies at an address, or nil.
func (p *elfPointers) wrapperAt(address uint64) *elfPointer {
	if !p.wrapperRange.has(address) { // which spares millions of relocations the map
		return nil
	}
	return p.wrappers[address]
}

// newAddress returns where the bundle that starts at an address goes.
func (p *elfPointers) newAddress(address uint64) (uint64, error) {
	offset, ok := p.packed.moved[address-p.section.start]
	switch {
	case !p.section.has(address):
		return 0, errELFOtherSection
	case !ok:
		return 0, unsafef("a pointer or symbol aims into the middle of an offload bundle")
	}
	return p.section.start + offset, nil
}

func (p *elfPointers) moveSymbols() error {
	newStarts := append(slices.Sorted(maps.Values(p.packed.moved)), uint64(p.packed.contents.Size()))
	hasDynamicTable := p.dynamic.SymbolTable() == 0
	for _, table := range p.sections {
		if table.Type != elf.SectionSymbols && table.Type != elf.SectionDynamicSymbols {
			continue
		}
		isDynamic := table.Type == elf.SectionDynamicSymbols && table.Address == p.dynamic.SymbolTable()
		if isDynamic {
			if _, err := p.loadedContents(table); err != nil {
				return err
			}
			hasDynamicTable = true
		}
		err := p.VisitSymbols(table.Section, func(s elf.Symbol) error {
			if int(s.Section) != p.bundles.index {
				return nil
			}
			if isDynamic {
				p.symbols[s.Index] = s.Value
			}
			return p.moveSymbol(table, s, newStarts)
		})
		if err != nil {
			return err
		}
	}
	if !hasDynamicTable {
		return unsafef("its section table does not list its dynamic symbols")
	}
	return nil
}

// moveSymbol moves a symbol of the section. newStarts has the new offset of each bundle, and the section's new size.
func (p *elfPointers) moveSymbol(table elfSection, s elf.Symbol, newStarts []uint64) error {
	switch {
	case s.IsSection, !p.section.has(s.Value) && p.isLinkersMark(table, s):
		return nil
	case !p.section.has(s.Value):
		return unsafef("a symbol marks the end of its GPU code, so its CPU code may depend on the size")
	}
	address, err := p.newAddress(s.Value)
	if err != nil {
		return err
	}
	offset := address - p.section.start
	i, _ := slices.BinarySearch(newStarts, offset)
	p.patch(s.ValueAt, address, min(s.Size, newStarts[i+1]-offset))
	return nil
}

// isLinkersMark reports whether a symbol is one by which linkers mark the bounds of segments.
// They count it to whichever section is nearest.
func (p *elfPointers) isLinkersMark(table elfSection, s elf.Symbol) bool {
	if int(table.Link) >= len(p.sections) {
		return false
	}
	name, _ := p.Contents.From(p.sections[table.Link].Offset).Text("a symbol's name", uint64(s.Name))
	switch name {
	case "_end", "end", "_edata", "edata", "_etext", "etext", "__etext", "__bss_start", "__TMC_END__":
		return true
	}
	return false
}

const (
	errELFOutsidePointer unsafeError = "its CPU code has a pointer of its own to an offload bundle"
	errELFOtherSection   unsafeError = "it registers GPU code from outside section " + elfBundlesName
	errELFChangedOnLoad  unsafeError = "a relocation changes its GPU code when it is loaded"
)

// overlapsBundles reports whether any byte of the word at an address is in the section.
func (p *elfPointers) overlapsBundles(address uint64) bool {
	return p.section.has(address) || p.section.has(address+7)
}

func (p *elfPointers) moveRelocation(r elf.Relocation) error {
	const none = 0
	if r.Type == none {
		return nil
	}
	if p.overlapsBundles(r.Address) {
		return errELFChangedOnLoad
	}
	var symbol uint64
	var namesBundle bool
	if r.Symbol != 0 {
		symbol, namesBundle = p.symbols[r.Symbol]
	}
	wrapper := p.wrapperAt(r.Address)
	switch {
	case wrapper == nil && (namesBundle || r.Type == elf.RelocationRelative && p.section.has(r.Addend)):
		return errELFOutsidePointer
	case wrapper == nil:
		return nil
	case r.Type == elf.RelocationRelative && r.Symbol == 0:
	case r.Type != elf.RelocationAbsolute || !namesBundle:
		return errELFOtherSection
	}

	wrapper.target = symbol + r.Addend
	target, err := p.newAddress(wrapper.target)
	if err == nil && symbol != 0 { // with -fgpu-rdc
		symbol, err = p.newAddress(symbol)
	}
	p.patch(r.AddendAt, target-symbol)
	return err
}

func (p *elfPointers) checkPackedRelocation(address uint64) error {
	if p.overlapsBundles(address) {
		return errELFChangedOnLoad
	}
	if p.wrapperAt(address) != nil {
		return nil
	}
	stored, err := p.memory.Bytes("a relocated pointer", address, 8)
	if err == nil && p.section.has(p.Uint64(stored)) {
		return errELFOutsidePointer
	}
	return err
}

// moveWrappers sets the values that are stored in the wrappers. With RELR, and at a fixed address, those are
// the pointers. Otherwise they are 0, or GNU ld's copy of the addend, which tools read.
func (p *elfPointers) moveWrappers() error {
	registered := map[uint64]bool{}
	for _, address := range slices.Sorted(maps.Keys(p.wrappers)) {
		wrapper := p.wrappers[address]
		target, err := p.newAddress(wrapper.target)
		if err != nil {
			return err
		}
		registered[target] = true
		if p.section.has(wrapper.stored) {
			p.patch(wrapper.at, target)
		}
	}
	if len(registered) < len(p.packed.moved) {
		return unsafef("it does not register one of its offload bundles with HIP, so how it finds that one is unknown")
	}
	return nil
}
