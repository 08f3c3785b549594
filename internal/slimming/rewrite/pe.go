package rewrite

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/fatbin"
	"github.com/gfxkit/gfxkit/internal/format/pe"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// The section of the bundles gets shorter in the file and keeps its size in memory, where Windows fills the
// rest with zeros. So no address changes but those of the bundles, and the base relocations stay as they are.

// peFile is a Windows binary whose layout is safe to change.
type peFile struct {
	*pe.Image
	file   saferead.Extent
	layout pe.Layout
	// bundles is the section of the offload bundles, and index its place in the table.
	bundles pe.Section
	index   int
	// wrappers are the pointers to the bundles.
	wrappers []peWrapper
}

// peWrapper is a wrapper's pointer: its offset in the file, and its bundle's offset in the section.
type peWrapper struct{ at, bundle uint64 }

// rewritePE returns the new contents of a Windows DLL or program.
func (r *rewriter) rewritePE(ctx context.Context) (*splice.List, error) {
	f, err := openPE(r.file)
	if err != nil {
		return nil, err
	}
	section, err := r.file.Part("section "+f.bundles.Name, f.bundles.Offset, f.bundles.Size)
	if err != nil {
		return nil, err
	}
	packed, err := r.repack(ctx, section)
	if err != nil {
		return nil, err
	}
	alignment, _ := f.Alignments()
	freed := f.bundles.RawSize - uint64(packed.contents.Size())
	cut := freed - freed%alignment
	if cut == 0 {
		return nil, errNoSaving
	}
	pointers, err := f.movePointers(packed.moved)
	if err != nil {
		return nil, err
	}
	if err := f.checkCode(packed.moved); err != nil {
		return nil, err
	}
	patches, end := slices.Concat(pointers, f.shortenSection(cut)), r.file.Size
	if offset, size := f.Certificates(); size.Value != 0 {
		patches, end = append(patches, setField(offset, 0), setField(size, 0)), int64(offset.Value)
		r.result.LostSignature = true
	}

	old := &splice.List{}
	old.Copy(0, end)
	old, ok := old.Patched(patches)
	if !ok {
		return nil, unsafef("its tables overlap")
	}
	rest := section.Start + int64(f.bundles.RawSize)
	contents := &splice.List{}
	contents.AppendRange(old, 0, section.Start)
	contents.AppendRange(packed.contents, 0, packed.contents.Size())
	contents.PadTo(rest - int64(cut))
	contents.AppendRange(old, rest, end-rest)
	return contents, nil
}

func openPE(file saferead.Extent) (*peFile, error) {
	image, err := pe.OpenImage(file)
	if err != nil {
		return nil, err
	}
	f := &peFile{Image: image, file: file}
	if f.index, err = f.findSection("offload bundles", ".hip_fat", ".hip_fatbin"); err != nil {
		return nil, err
	}
	f.bundles = f.Sections[f.index]
	if f.layout, err = f.ReadLayout(); err != nil {
		return nil, err
	}
	for _, check := range []func() error{f.checkHeaders, f.checkAddresses, f.checkOffsets, f.readWrappers} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// findSection returns the index of the only section that has one of some names.
func (f *peFile) findSection(what string, names ...string) (int, error) {
	named := func(s pe.Section) bool { return slices.Contains(names, s.Name) }
	index := slices.IndexFunc(f.Sections, named)
	switch {
	case index < 0 || f.Sections[index].Offset == 0:
		return 0, unsafef("it has no section of %s", what)
	case slices.ContainsFunc(f.Sections[index+1:], named):
		return 0, unsafef("it has more than one section of %s", what)
	}
	return index, nil
}

func (f *peFile) checkHeaders() error {
	const page = 4096
	inFile, inMemory := f.Alignments()
	switch {
	case f.RequiresSignature():
		return unsafef("Windows loads it only if it is signed, and a signature cannot survive a change")
	case f.IsAssembly():
		return unsafef("it is a .NET assembly, whose strong name cannot survive a change")
	case inMemory < page: // Windows then requires that offsets equal addresses
		return unsafef("its sections are not aligned to pages")
	case inFile == 0 || f.bundles.Offset%inFile != 0:
		return unsafef("its offload bundles are not aligned as its header says")
	case f.bundles.Executable || f.bundles.Writable:
		return unsafef("its offload bundles are in a section for code or writable data")
	}
	return nil
}

// checkAddresses makes sure that each address belongs to one section.
func (f *peFile) checkAddresses() error {
	end := uint64(0)
	for _, s := range f.Sections {
		if s.Address < end {
			return unsafef("section %s overlaps another in memory", s.Name)
		}
		end = s.Address + s.MemorySize
	}
	return nil
}

// checkOffsets makes sure that everything which is cut out or moves is known.
func (f *peFile) checkOffsets() error {
	start, limit := f.bundles.Offset, f.bundles.Offset+f.bundles.RawSize
	inside := func(offset pe.Field) bool { return offset.Value > start && offset.Value < limit }
	if slices.ContainsFunc(f.layout.Offsets, inside) {
		return unsafef("a table lies among its offload bundles")
	}
	if err := f.checkPadding(start+f.bundles.Size, limit, "its offload bundles"); err != nil {
		return err
	}
	regions := f.layout.Regions
	slices.SortStableFunc(regions, func(a, b pe.Region) int { return cmp.Compare(a.Offset, b.Offset) })
	last := regions[len(regions)-1]
	if offset, size := f.Certificates(); size.Value != 0 && offset.Value != last.Offset {
		return unsafef("its signature is not at the end of the file")
	}
	if _, err := f.file.Part(last.Name, last.Offset, last.Size); err != nil {
		return err
	}
	regions = append(regions, pe.Region{Offset: uint64(f.file.Size)})
	for i, next := range regions[1:] {
		name, end := regions[i].Name, regions[i].Offset+regions[i].Size
		if end > next.Offset {
			return unsafef("%s and %s overlap", name, next.Name)
		}
		// An installer or a frozen Python program finds its payload there, maybe by an offset that would change.
		if err := f.checkPadding(max(end, limit), next.Offset, name); err != nil {
			return err
		}
	}
	return nil
}

// checkPadding makes sure that a range of the file holds only zeros.
func (f *peFile) checkPadding(start, end uint64, after string) error {
	if start >= end {
		return nil
	}
	padding, err := f.file.Part("the padding after "+after, start, end-start)
	if err != nil {
		return err
	}
	padding, err = padding.SkipZeros()
	if err == nil && padding.Size > 0 {
		return unsafef("unknown data follows %s", after)
	}
	return err
}

// readWrappers finds the wrappers, and makes sure that nothing else refers to the bundles.
func (f *peFile) readWrappers() error {
	index, err := f.findSection("fat binary wrappers", ".hipFatB", ".hipFatBinSegment")
	if err != nil {
		return err
	}
	s := f.Sections[index]
	contents, err := f.file.Part("section "+s.Name, s.Offset, s.Size)
	if err != nil {
		return err
	}
	linked := fatbin.Binary{ByteOrder: binary.LittleEndian, WordSize: f.WordSize}
	wrappers, err := linked.ReadSection(s.Name, contents, s.Address)
	if err != nil {
		return err
	}
	isWrapper := map[uint64]bool{}
	for _, wrapper := range wrappers {
		pointer, address := wrapper.PointerAddress(), wrapper.Pointer-f.ImageBase
		if wrapper.Split || !f.bundles.Contains(address) {
			return unsafef("it registers GPU code that is outside section %s", f.bundles.Name)
		}
		isWrapper[pointer] = true
		at := s.Offset + pointer - s.Address
		f.wrappers = append(f.wrappers, peWrapper{at: at, bundle: address - f.bundles.Address})
	}
	references, err := f.ReadReferences(f.bundles)
	for _, reference := range references {
		if !isWrapper[reference.Pointer] {
			return unsafef("%s refers to its offload bundles, which would move", reference.Name)
		}
	}
	return err
}

// checkCode makes sure that no instruction takes the address of a bundle, which needs no relocation.
func (f *peFile) checkCode(moved map[uint64]uint64) error {
	const overlap = 8 // more than the instruction
	isBundle := func(address uint64) bool {
		_, ok := moved[address-f.bundles.Address]
		return ok
	}
	for _, s := range f.Sections {
		if !s.Executable || s.Offset == 0 {
			continue
		}
		code, err := f.file.Part("section "+s.Name, s.Offset, s.Size)
		if err != nil {
			return err
		}
		found := false
		err = code.Chunks(overlap, func(offset int64, data []byte) bool {
			found = hasRelativeUse(data, s.Address+uint64(offset), isBundle)
			return !found
		})
		if found {
			return unsafef("its CPU code uses the address of an offload bundle directly")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// movePointers returns the patches that point the wrappers and the symbols at the bundles' new places.
func (f *peFile) movePointers(moved map[uint64]uint64) ([]splice.Patch, error) {
	var patches []splice.Patch
	registered := map[uint64]bool{}
	for _, wrapper := range f.wrappers {
		offset, ok := moved[wrapper.bundle]
		if !ok {
			return nil, unsafef("a wrapper does not point to the start of an offload bundle")
		}
		registered[wrapper.bundle] = true
		word := binary.LittleEndian.AppendUint64(nil, f.ImageBase+f.bundles.Address+offset)
		patches = append(patches, splice.Patch{Offset: int64(wrapper.at), Data: word[:f.WordSize]})
	}
	if len(registered) < len(moved) {
		return nil, unsafef("an offload bundle has no wrapper, so it is not known what uses it")
	}
	symbols, err := f.ReadSymbolValues(f.index)
	for _, symbol := range symbols {
		if offset, ok := moved[symbol.Value]; ok { // only debuggers read these, so others do no harm
			patches = append(patches, setField(symbol, offset))
		}
	}
	return patches, err
}

// shortenSection returns the patches that take bytes off the end of the bundles' section.
func (f *peFile) shortenSection(cut uint64) []splice.Patch {
	patches := []splice.Patch{setField(f.RawSize(f.index), f.bundles.RawSize-cut), setField(f.Checksum(), 0)}
	if total := f.InitializedSize(); total.Value >= f.bundles.RawSize {
		patches = append(patches, setField(total, total.Value-cut))
	}
	for _, offset := range f.layout.Offsets {
		if offset.Value > f.bundles.Offset {
			patches = append(patches, setField(offset, offset.Value-cut))
		}
	}
	return patches
}

func setField(field pe.Field, value uint64) splice.Patch {
	return splice.Patch{Offset: int64(field.At), Data: binary.LittleEndian.AppendUint32(nil, uint32(value))}
}
