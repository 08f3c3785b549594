package filescan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// role is what a section means to a reader of GPU code.
type role uint8

const (
	ordinary      role = iota
	alwaysLoaded       // has contents in every file but a separate debug file
	hipBundles         // one bundle for each source file
	hipWrappers        // the pointers by which the runtime finds those bundles
	kpackRef           // where a split binary's code is
	bundleEntry        // one target's code, in an object built with -fgpu-rdc
	offloadImages      // OffloadBinary records
	openMPEntries      // the kernels that an OpenMP binary registers
	cudaCode
	nameless // a sign of damage
)

// maxSectionName is above the length of every name that has a role.
const maxSectionName = 256

// roleOf knows each name also as a Windows linker cuts it, to 8 bytes.
func roleOf(name []byte) role {
	switch string(name) {
	case ".dynamic", ".dynstr", ".text":
		return alwaysLoaded
	case ".hip_fatbin", ".hip_fat":
		return hipBundles
	case ".hipFatBinSegment", ".hipFatB":
		return hipWrappers
	case ".rocm_kpack_ref", ".kpackrf":
		return kpackRef
	case ".llvm.offloading", ".llvm.offloading.relocatable", ".llvm.of":
		return offloadImages
	case "omp_offloading_entries":
		return openMPEntries
	case ".nv_fatbin", ".nv_fatb", "__nv_relfatbin":
		return cudaCode
	}
	if bytes.HasPrefix(name, []byte(offload.BundleMagic)) {
		return bundleEntry
	}
	if len(name) == 0 || name[0] <= ' ' || name[0] > '~' {
		return nameless
	}
	return ordinary
}

// section is a section of an ELF or COFF file.
type section struct {
	name                  string
	role                  role
	address, offset, size uint64
	// empty is set if the file holds none of the section's bytes.
	empty bool
}

func (s section) in(file saferead.Extent) (saferead.Extent, error) {
	if s.empty {
		return saferead.Extent{}, fmt.Errorf("its GPU code was taken out: section %s has no contents", s.name)
	}
	return file.Part("section "+s.name, s.offset, s.size)
}

func hasRole(sections []section, wanted role) bool {
	return slices.ContainsFunc(sections, func(s section) bool { return s.role == wanted })
}

// readCode reads the sections that hold GPU code.
func (p *parser) readCode(file saferead.Extent, sections []section) error {
	var entries []offload.Section
	split := hasRole(sections, kpackRef)
	for _, s := range sections {
		p.code.NVIDIA = p.code.NVIDIA || s.role == cudaCode
		if s.role != bundleEntry && s.role != offloadImages && (s.role != hipBundles || split) {
			continue
		}
		contents, err := s.in(file)
		switch {
		case err != nil:
		case s.role == bundleEntry:
			entries = append(entries, offload.Section{Name: s.name, Extent: contents})
		case s.role == offloadImages:
			err = readSection(s, contents, p.code.Records)
		default:
			err = readSection(s, contents, p.code.Walk)
		}
		if err != nil {
			return err
		}
	}
	return p.code.Sections(entries)
}

// readSection refuses a section that starts with zeros, which a walk would take for padding.
func readSection(s section, contents saferead.Extent, walk func(saferead.Extent) error) error {
	head, err := contents.Head(1)
	if err == nil && len(head) > 0 && head[0] == 0 {
		err = fmt.Errorf("damaged: section %s starts with zeros in place of GPU code", s.name)
	}
	return cmp.Or(err, walk(contents))
}

// readLinked reads a library or program by its sections, and checks the result against its wrappers.
func (p *parser) readLinked(image linkedImage, sections []section) error {
	var wrappers []wrapper
	var wrapperErr error
	// These two lie near the section table, which was read last.
	for _, s := range sections {
		switch s.role {
		case hipWrappers:
			found, err := image.readWrappers(s)
			wrappers, wrapperErr = append(wrappers, found...), cmp.Or(wrapperErr, err)
		case kpackRef:
			contents, err := s.in(image.file)
			if err == nil {
				p.Host.KpackRef, err = contents.All()
			}
			wrapperErr = cmp.Or(wrapperErr, err)
		}
	}
	if err := cmp.Or(p.readCode(image.file, sections), wrapperErr); err != nil {
		return err
	}
	switch {
	case hasRole(sections, hipBundles) || len(wrappers) > 0:
		return p.followWrappers(image, wrappers)
	case hasRole(sections, offloadImages):
		p.Loading = inventory.OpenMP
	case hasRole(sections, openMPEntries):
		return p.searchOpenMP(image)
	}
	return nil
}
