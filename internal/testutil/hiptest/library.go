package hiptest

import (
	"debug/elf"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

// Library describes a 64-bit ELF library that has every structure a reader looks at, and no machine code.
type Library struct {
	Soname string
	Needed []string
	// RPath and RunPath are colon-separated lists, as given to a linker.
	RPath, RunPath string
	// Bundles go into .hip_fatbin, each with its wrapper.
	Bundles [][]byte
	// DefinesHIP and NeedsHIP are symbol versions such as "hip_6.0".
	DefinesHIP, NeedsHIP string
	// Kpack makes it a split binary, in place of Bundles.
	Kpack *Kpack
	// Program makes it a position-independent executable, and NVIDIA gives it CUDA's section.
	Program, NVIDIA bool
	// ExecStack makes it ask for an executable stack.
	ExecStack bool
	// Strings go into .rodata.
	Strings []string
	// Machine is the CPU. The default is IA-64, for which there is no ROCm. The dependency search ignores
	// libraries for another CPU, so it never finds the host's. To link with [Sample], set x86-64.
	Machine elf.Machine
}

// Kpack is what a split binary says about its archives.
type Kpack struct {
	KernelName  string
	SearchPaths []string
	// Bundles is the number of bundles that it registers, with indexes from 0.
	Bundles int
}

// LibraryFor returns a library with one offload bundle, as [BundleFor] makes it.
func LibraryFor(targets ...string) Library { return Library{Bundles: [][]byte{BundleFor(targets...)}} }

// Write writes the library, creating its parent directories, and returns its path.
func (l Library) Write(t testing.TB, path string) string {
	t.Helper()
	return Write(t, path, l.Bytes())
}

// Bytes returns the file's contents.
func (l Library) Bytes() []byte {
	stack := l.stackSegment()
	segments := 2 + len(stack)
	if len(l.Bundles) > 0 && l.Kpack == nil {
		segments++
	}
	img := &image{data: make([]byte, 64+segments*56), names: []byte{0}, sections: []elf.Section64{{}}}
	if len(l.Strings) > 0 {
		img.add(".rodata", elf.SHT_PROGBITS, 1, []byte(strings.Join(l.Strings, "\x00")+"\x00"))
	}
	l.addGPUCode(img)
	dynamic := l.dynamicTable(img)
	dynamicAt := img.add(".dynamic", elf.SHT_DYNAMIC, 8, dynamic)
	loaded := uint64(len(img.data))
	img.add(".shstrtab", elf.SHT_STRTAB, 1, append(img.names, ".shstrtab\x00"...))
	img.data = align(img.data, 8)
	if l.Machine == 0 {
		l.Machine = elf.EM_IA_64
	}
	copy(img.data, pack(nil,
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1},
			Type:  uint16(elf.ET_DYN), Machine: uint16(l.Machine), Version: 1,
			Ehsize: 64, Phoff: 64, Phentsize: 56, Phnum: uint16(segments),
			Shoff: uint64(len(img.data)), Shentsize: 64,
			Shnum: uint16(len(img.sections)), Shstrndx: uint16(len(img.sections) - 1),
		},
		loadSegments(img.bundlesEnd, loaded),
		elf.Prog64{
			Type: uint32(elf.PT_DYNAMIC), Off: dynamicAt, Vaddr: dynamicAt,
			Filesz: uint64(len(dynamic)), Memsz: uint64(len(dynamic)),
		},
		stack,
	))
	return pack(img.data, img.sections)
}

// loadSegments maps the file up to the end of its bundles read-only, as a linker does, and the rest writable.
func loadSegments(bundlesEnd, end uint64) []elf.Prog64 {
	load := func(flags elf.ProgFlag, start, end uint64) elf.Prog64 {
		return elf.Prog64{
			Type: uint32(elf.PT_LOAD), Flags: uint32(flags),
			Off: start, Vaddr: start, Filesz: end - start, Memsz: end - start, Align: page,
		}
	}
	data := load(elf.PF_R|elf.PF_W, bundlesEnd, end)
	if bundlesEnd == 0 {
		return []elf.Prog64{data}
	}
	return []elf.Prog64{load(elf.PF_R, 0, bundlesEnd), data}
}

// stackSegment returns PT_GNU_STACK, unless leaving it out says the same.
func (l Library) stackSegment() []elf.Prog64 {
	stack := elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)}
	switch {
	case l.ExecStack:
		stack.Flags |= uint32(elf.PF_X)
	case l.Machine != elf.EM_X86_64:
		return nil
	}
	return []elf.Prog64{stack}
}

// image is an ELF file under construction, in which addresses equal offsets.
type image struct {
	data, names []byte
	sections    []elf.Section64
	bundlesEnd  uint64
}

func (img *image) add(name string, kind elf.SectionType, alignment int, contents []byte) uint64 {
	img.data = align(img.data, alignment)
	at := uint64(len(img.data))
	img.sections = append(img.sections, elf.Section64{
		Name: uint32(len(img.names)), Type: uint32(kind), Flags: uint64(elf.SHF_ALLOC),
		Addr: at, Off: at, Size: uint64(len(contents)), Addralign: uint64(alignment),
	})
	img.names = append(img.names, name+"\x00"...)
	img.data = append(img.data, contents...)
	return at
}

func (l Library) addGPUCode(img *image) {
	var wrappers []byte
	switch {
	case l.Kpack != nil:
		ref := msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(nil, 2), "kernel_name"), l.Kpack.KernelName)
		ref = msgp.AppendArrayHeader(msgp.AppendString(ref, "kpack_search_paths"), uint32(len(l.Kpack.SearchPaths)))
		for _, path := range l.Kpack.SearchPaths {
			ref = msgp.AppendString(ref, path)
		}
		img.add(".hip_fatbin", elf.SHT_NOBITS, 8, make([]byte, 8))
		at := img.add(".rocm_kpack_ref", elf.SHT_PROGBITS, 1, ref)
		for index := range l.Kpack.Bundles {
			wrappers = pack(wrappers, []byte("HIPK"), uint32(1), at, uint64(index))
		}
	case len(l.Bundles) > 0:
		img.data = align(img.data, page)
		var section []byte
		section, wrappers = bundleSections(l.Bundles, uint64(len(img.data)))
		img.add(".hip_fatbin", elf.SHT_PROGBITS, page, section)
		img.bundlesEnd = uint64(len(img.data))
	}
	if wrappers != nil {
		img.add(".hipFatBinSegment", elf.SHT_PROGBITS, 8, wrappers)
	}
	if l.NVIDIA {
		img.add(".nv_fatbin", elf.SHT_PROGBITS, 8, pack(nil, uint32(0xba55ed50), uint16(1), uint16(16), uint64(0)))
	}
}

// bundleSections returns the section of some bundles, which is loaded at an address, and that of their wrappers.
func bundleSections(bundles [][]byte, address uint64) (section, wrappers []byte) {
	for _, bundle := range bundles {
		section = align(section, page)
		wrappers = pack(wrappers, []byte("FPIH"), uint32(1), address+uint64(len(section)), uint64(0))
		section = append(section, bundle...)
	}
	return section, wrappers
}

func (l Library) dynamicTable(img *image) []byte {
	var table []byte
	entry := func(tag elf.DynTag, value uint64) { table = pack(table, elf.Dyn64{Tag: int64(tag), Val: value}) }
	names := []byte{0}
	intern := func(text string) uint32 {
		names = append(names, text+"\x00"...)
		return uint32(len(names) - len(text) - 1)
	}
	text := func(tag elf.DynTag, value string) {
		if value != "" {
			entry(tag, uint64(intern(value)))
		}
	}
	for _, name := range l.Needed {
		text(elf.DT_NEEDED, name)
	}
	text(elf.DT_SONAME, l.Soname)
	text(elf.DT_RPATH, l.RPath)
	text(elf.DT_RUNPATH, l.RunPath)
	if l.Program {
		entry(elf.DT_FLAGS_1, uint64(elf.DF_1_PIE))
	}
	if l.DefinesHIP != "" {
		definition := pack(nil, []uint16{1, 0, 2, 1}, []uint32{0, 20, 0, intern(l.DefinesHIP), 0})
		entry(elf.DT_VERDEF, img.add(".gnu.version_d", elf.SHT_GNU_VERDEF, 8, definition))
		entry(elf.DT_VERDEFNUM, 1)
	}
	if l.NeedsHIP != "" {
		need := pack(nil, []uint16{1, 1}, []uint32{intern("libamdhip64.so"), 16, 0})  // Elf64_Verneed
		need = pack(need, uint32(0), []uint16{0, 3}, []uint32{intern(l.NeedsHIP), 0}) // Elf64_Vernaux
		entry(elf.DT_VERNEED, img.add(".gnu.version_r", elf.SHT_GNU_VERNEED, 8, need))
		entry(elf.DT_VERNEEDNUM, 1)
	}
	entry(elf.DT_STRTAB, img.add(".dynstr", elf.SHT_STRTAB, 1, names))
	entry(elf.DT_STRSZ, uint64(len(names)))
	entry(elf.DT_NULL, 0)
	return table
}
