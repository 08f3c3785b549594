package rewrite

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// An ELF file is slimmed by packing its bundles at the start of their section, and cutting the rest of the section
// out of the file. Only the bundles change their addresses, so no code and no unwind table changes.

const (
	elfBundlesName  = ".hip_fatbin"
	elfWrappersName = ".hipFatBinSegment"
)

const errELFTablesOverlap unsafeError = "its tables overlap one another or its GPU code"

// elfFile is an ELF file that is being rewritten.
type elfFile struct {
	*elf.File
	segments []elf.Segment
	// sections is the section table, with its reserved first row.
	sections []elfSection
	memory   saferead.Memory
	dynamic  *elf.Dynamic

	// bundles is the section of offload bundles, and packed its new contents.
	bundles elfSection
	packed  *packedSection
	// patches are the changes outside that section, at their offsets in the old file.
	patches []splice.Patch
}

type elfSection struct {
	elf.Section
	name  string
	index int
}

// rewriteELF returns the new contents of an ELF library or program.
func (r *rewriter) rewriteELF(ctx context.Context) (*splice.List, error) {
	f, err := openELF(r.file)
	if err != nil {
		return nil, err
	}
	contents, err := f.loadedContents(f.bundles)
	if err != nil {
		return nil, err
	}
	if f.packed, err = r.repack(ctx, contents); err != nil {
		return nil, err
	}
	layout, err := f.planLayout()
	if err != nil {
		return nil, err
	}
	if err := f.movePointers(); err != nil {
		return nil, err
	}
	if err := f.checkDirectUse(ctx); err != nil {
		return nil, err
	}
	slimmed, err := f.assemble(layout)
	if err != nil {
		return nil, err
	}
	// The dynamic section leads to tables by their addresses, which a corrupt file may have among its bundles.
	if _, err := openELF(saferead.File(slimmed.Reader(r.file), slimmed.Size())); err != nil {
		return nil, errELFTablesOverlap
	}
	return slimmed, nil
}

// openELF reads the tables of a file, and refuses the kinds of file that cannot be rewritten.
func openELF(contents saferead.Extent) (*elfFile, error) {
	file, err := elf.Open(contents)
	if err != nil {
		return nil, err
	}
	if err := checkELFHeader(file); err != nil {
		return nil, err
	}
	f := &elfFile{File: file}
	if err := f.readSections(); err != nil {
		return nil, err
	}
	if f.segments, err = f.ReadSegments(); err != nil {
		return nil, err
	}
	if f.memory, err = f.Memory(f.segments); err != nil {
		return nil, err
	}
	f.memory = elf.Joined(f.memory)
	if f.dynamic, err = f.ReadDynamic(f.segments, f.memory); err != nil {
		return nil, err
	}
	// Only relocations and machine code differ between CPUs.
	hasCode := slices.ContainsFunc(f.memorySegments(), func(s elf.Segment) bool { return s.Executable })
	if f.Machine != elf.MachineX8664 && (hasCode || f.dynamic.HasRelocations()) {
		return nil, unsafef("it is not built for x86-64")
	}
	if f.dynamic.HasOtherRelocations() {
		return nil, unsafef("its relocations are in an unsupported format (REL, CREL or Android's)")
	}
	return f, nil
}

func checkELFHeader(file *elf.File) error {
	const countIsElsewhere = 0xffff // PN_XNUM and SHN_XINDEX
	switch {
	case file.Type != elf.TypeExecutable && file.Type != elf.TypeShared:
		return unsafef("it is not a linked library or program")
	case file.WordSize != 8 || file.ByteOrder != binary.LittleEndian:
		return unsafef("it is not built for x86-64")
	case !file.HasSections():
		return unsafef("it has no section table")
	case file.Sections.Count == 0 || file.NamesIndex == countIsElsewhere || file.Segments.Count == countIsElsewhere:
		return unsafef("it has too many sections or segments")
	}
	return nil
}

func (f *elfFile) readSections() error {
	f.sections = make([]elfSection, 1, f.Sections.Count)
	err := f.VisitSections(func(name []byte, s elf.Section) {
		f.sections = append(f.sections, elfSection{Section: s, name: string(name), index: len(f.sections)})
	})
	bundles := f.sectionsNamed(elfBundlesName)
	switch {
	case err != nil:
		return err
	case len(bundles) == 0 || bundles[0].Type == elf.SectionNoBits:
		return unsafef("its GPU code is not in section %s", elfBundlesName)
	case len(bundles) > 1:
		return unsafef("it has more than one section %s", elfBundlesName)
	case len(f.sectionsNamed(".gnu.prelink_undo")) > 0:
		return unsafef("it is prelinked, and keeps a copy of its old layout")
	}
	f.bundles = bundles[0]
	return nil
}

func (f *elfFile) sectionsNamed(name string) []elfSection {
	return slices.DeleteFunc(slices.Clone(f.sections), func(s elfSection) bool { return s.name != name })
}

// memorySegments returns the segments that are loaded.
func (f *elfFile) memorySegments() []elf.Segment {
	return slices.DeleteFunc(slices.Clone(f.segments), func(s elf.Segment) bool { return s.Type != elf.SegmentLoad })
}

// loadedContents returns a section's range of the file, after checking that this is what gets loaded at its address.
func (f *elfFile) loadedContents(s elfSection) (saferead.Extent, error) {
	contents, err := f.memory.Part("section "+s.name, s.Address, s.Size)
	if err != nil || uint64(contents.Start) != s.Offset {
		return contents, unsafef("its section %q is not loaded where the section table says", s.name)
	}
	return contents, nil
}

// patch replaces consecutive words, from an offset in the old file.
func (f *elfFile) patch(offset int64, words ...uint64) {
	f.patches = append(f.patches, splice.Patch{Offset: offset, Data: elf.EncodeWords(words...)})
}
