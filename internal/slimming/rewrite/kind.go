package rewrite

import (
	"bytes"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/ar"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/pe"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// fileKind is what a file's first bytes, and an ELF file's section names, say about it.
type fileKind uint8

const (
	kindOther          fileKind = iota // has no offload bundles
	kindELF                            // may have GPU code
	kindELFWithBundles                 // has contents in the section for bundles
	kindPE
	kindBundles
	kindStaticLibrary
	kindLinkInput // a COFF object or an OffloadBinary
)

// mustHaveBundles reports whether a file of this kind is corrupt if no bundle can be read from it.
func (k fileKind) mustHaveBundles() bool { return k == kindELFWithBundles || k == kindBundles }

// kindOf takes one read for most files, and three for an ELF file.
func kindOf(file saferead.Extent) fileKind {
	head, _ := file.Head(filescan.HeadSize)
	startsWith := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case startsWith(elf.Magic):
		if elf.IsAMDGPU(head) || startsWith(offload.HSAMagic) {
			return kindOther
		}
		return kindOfELF(file)
	case startsWith(offload.BundleMagic), offload.IsCompressedBundle(head):
		return kindBundles
	case startsWith(pe.DOSMagic):
		return kindPE
	case startsWith(ar.Magic):
		return kindStaticLibrary
	case startsWith(offload.BinaryMagic), pe.IsObject(head):
		return kindLinkInput
	}
	return kindOther
}

func kindOfELF(contents saferead.Extent) fileKind {
	file, err := elf.Open(contents)
	if err != nil {
		return kindOther
	}
	kind := kindOther
	err = file.VisitSections(func(name []byte, s elf.Section) {
		switch {
		case string(name) == elfBundlesName && s.Type != elf.SectionNoBits:
			kind = kindELFWithBundles
		case filescan.SectionMayLeadToCode(name):
			kind = max(kind, kindELF)
		}
	})
	if err != nil || !file.HasSections() {
		return kindELF
	}
	return kind
}

// whyNotRewritable returns nil for a library, a program or a bundle, if it has unwanted code in clang's bundles.
// OpenMP images beside those stay as they are.
func whyNotRewritable(kind fileKind, scanned *filescan.File, unwanted entrySets) error {
	canShrink := func(bundle inventory.Bundle) bool {
		return bundle.Container != inventory.OffloadBinary && unwanted[bundle.Offset] != nil
	}
	switch {
	case kind == kindStaticLibrary:
		return unsafef("it is a static library")
	case scanned.Loading == inventory.OpenMP:
		return unsafef("its GPU code is in OpenMP images")
	case !slices.ContainsFunc(scanned.Bundles, canShrink):
		return unsafef("its code for other GPUs is in LLVM's OffloadBinary format")
	case scanned.Loading == inventory.LinkInput && kind != kindBundles:
		return unsafef("it is an object file")
	}
	return nil
}
