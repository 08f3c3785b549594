package filescan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// HeadSize is how much of the start of a file [IsRelevant] needs.
const HeadSize = 512

var le = binary.LittleEndian

// IsRelevant reports whether [Read] could learn anything from the file. The name is its
// slash-separated path, and head its first [HeadSize] bytes, or all if there are fewer.
func IsRelevant(name string, head []byte) bool {
	return formatOf(head) != nil || isKernelSPIRV(head) || sideMatters(name, head) || ruinedBinary(name, head) != nil
}

// Read returns the facts of a file of any kind. Failures are in the result's Err.
// For the costly facts it may call r from several goroutines.
func Read(name string, r io.ReaderAt, size int64, opts Options) *File {
	f := &File{}
	whole := saferead.File(r, size)
	head, err := whole.Head(HeadSize)
	if err != nil {
		f.Err = err
		return f
	}
	read := formatOf(head)
	if opts.Kernels && opts.AllFiles && isKernelSPIRV(head) { // its kernels can be listed, but no verdict rests on it
		read = (*parser).readCodeObject
	}
	switch {
	case read != nil:
		p := parser{File: f, name: name, code: offload.Reader{Wants: opts.Wants, Kernels: opts.Kernels, KernelsOf: opts.KernelsOf, SkipUnwanted: opts.SkipUnwanted, RandomAccess: opts.RandomAccess}}
		p.finish(read(&p, whole))
		f.UsesTensile = f.Host != nil && !opts.AllFiles && seeksTensile(f, name, r, size)
	case sideMatters(name, head):
		readSide(f, name, r, size, head, opts)
	default:
		f.Err = ruinedBinary(name, head)
	}
	return f
}

// parser is the state of reading one binary.
type parser struct {
	*File
	name string
	code offload.Reader
}

func (p *parser) finish(err error) {
	bundles, damage := p.code.Finish()
	p.Bundles, p.Err = bundles, cmp.Or(err, damage)
	if p.code.NVIDIA {
		p.Host = cmp.Or(p.Host, &Host{})
		p.Host.NVIDIA = true
	}
	if p.Loading == inventory.Module && needsLinking(bundles) {
		p.Loading = inventory.LinkInput
	}
}

// needsLinking reports whether all the code that was read is bitcode or unlinked.
func needsLinking(bundles []inventory.Bundle) (found bool) {
	for _, bundle := range bundles {
		for i := range bundle.Entries {
			switch h := bundle.Entries[i].Header; {
			case h.Format == codeobject.Bitcode || h.Relocatable && h.HSA:
				found = true
			case h.Format == codeobject.ELF:
				return false
			}
		}
	}
	return found
}

// formatOf returns the reader for a file that starts with head, or nil.
func formatOf(head []byte) func(*parser, saferead.Extent) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts(elf.Magic) && elf.IsAMDGPU(head), starts(hsaMagic), isAMDSPIRV(head):
		return (*parser).readCodeObject
	case starts(elf.Magic):
		return (*parser).readELF
	case starts(offload.BundleMagic), isCompressedBundle(head):
		return (*parser).readBundles
	case starts(offload.RecordMagic):
		return (*parser).readRecords
	case starts(dosMagic):
		return (*parser).readPE
	case isCOFFObject(head):
		return (*parser).readCOFFObject
	case isStaticLibrary(head):
		return (*parser).readStaticLibrary
	case starts("\xcf\xfa\xed\xfe"), starts("\xce\xfa\xed\xfe"):
		return (*parser).readMachO
	}
	return nil
}

// isCompressedBundle looks at the version's high byte too, since text can start with CCOB.
func isCompressedBundle(head []byte) bool {
	return bytes.HasPrefix(head, []byte(offload.CompressedMagic)) && (len(head) < 6 || head[5] == 0)
}

// isAMDSPIRV tells a module for ROCm from a shader: clang gives the former the highest generator version.
func isAMDSPIRV(head []byte) bool {
	return len(head) >= 12 && string(head[:4]) == "\x03\x02\x23\x07" && string(head[8:10]) == "\xff\xff"
}

// isKernelSPIRV reports whether a module of any maker lists the Kernel capability, as shaders do not.
func isKernelSPIRV(head []byte) bool {
	const headerSize, opCapability, kernel = 20, 0x20011, 6
	if !bytes.HasPrefix(head, []byte("\x03\x02\x23\x07")) {
		return false
	}
	for at := headerSize; at+8 <= len(head) && le.Uint32(head[at:]) == opCapability; at += 8 {
		if le.Uint32(head[at+4:]) == kernel {
			return true
		}
	}
	return false
}

func (p *parser) readCodeObject(file saferead.Extent) error {
	p.Loading = inventory.Module
	return p.code.Bare(file)
}

func (p *parser) readBundles(file saferead.Extent) error {
	p.Loading = inventory.Module
	return p.code.Walk(file)
}

func (p *parser) readRecords(file saferead.Extent) error {
	p.Loading = inventory.LinkInput
	return p.code.Records(file)
}

// readMachO reads nothing: ROCm has no macOS port.
func (p *parser) readMachO(saferead.Extent) error {
	p.Host = &Host{OS: target.MacOS}
	return nil
}

var errEmpty = errors.New("the file is empty")

// ruinedBinary explains a file that has lost the bytes by which it would be recognised.
// Its name is then the only sign that it may have held GPU code.
func ruinedBinary(name string, head []byte) error {
	cutInside := func(magic string) bool { return len(head) < len(magic) && strings.HasPrefix(magic, string(head)) }
	if len(head) >= len("__CLANG") && cutInside(offload.BundleMagic) {
		return errors.New("cut off: the bundle's header is incomplete")
	}
	switch {
	case !namedLikeBinary(path.Base(name)):
		return nil
	case len(head) == 0:
		return errEmpty
	case cutInside(elf.Magic), cutInside(dosMagic), cutInside(offload.BundleMagic), cutInside(offload.CompressedMagic):
		return errors.New("cut off: only its first bytes are there")
	case len(bytes.TrimLeft(head, "\x00")) == 0:
		return errors.New("damaged: the file starts with zeros")
	case bytes.HasPrefix(head, []byte("version https://git-lfs.")):
		return errors.New("a Git LFS pointer stands in place of the file; run 'git lfs pull'")
	case len(head) >= 8 && differsInOneByte(head, elf.Magic), len(head) >= len(offload.BundleMagic) && differsInOneByte(head, offload.BundleMagic):
		return errors.New("damaged: its first bytes are garbled")
	case path.Ext(name) != ".co" && isNoise(head): // other things end in .co too
		return errors.New("damaged: it is named like a binary, and is in no known format")
	}
	return nil
}

// foreignMagics start the files for other systems that are named like libraries: WebAssembly,
// universal and big-endian Mach-O, the ._ files of macOS, and XCOFF.
var foreignMagics = [...]string{"\x00asm", "\xca\xfe\xba\xbe", "\xfe\xed\xfa", "\x00\x05\x16\x07", "\x01\xdf", "\x01\xf7"}

// isNoise reports whether a head is neither text, such as a linker script, nor another system's binary.
func isNoise(head []byte) bool {
	return slices.ContainsFunc(head, func(b byte) bool { return b < '\a' }) &&
		!slices.ContainsFunc(foreignMagics[:], func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

func differsInOneByte(head []byte, magic string) bool {
	differences := 0
	for i := range len(magic) {
		if head[i] != magic[i] {
			differences++
		}
	}
	return differences == 1
}

func namedLikeBinary(base string) bool {
	switch path.Ext(strings.TrimRight(base, ".0123456789")) {
	case ".so", ".dll", ".hsaco", ".hipfb", ".co":
		return true
	}
	return false
}
