package filescan

import (
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Side holds the facts of files that are not binaries but bear on a verdict.
type Side struct {
	// Text is the start of a version file or of the dynamic linker's configuration. For
	// dpkg's status file it is the record of the package libamdhip64-5.
	Text string
	// Tensile is set for an index or table of Tensile's that is of interest.
	Tensile *Tensile
	// Kpack is set for a kpack archive.
	Kpack *Kpack
	// UsesTensile is set for a library that looks for a folder of Tensile's files.
	UsesTensile bool
	// FamilyMembers are the processors that an archive of AOTriton's has images for, where its names tell.
	FamilyMembers []target.Processor
}

const maxText = 64 << 10

// sideReader returns the function that reads a side file, or nil for any other file.
func sideReader(name string, head []byte) func(*File, sideFile) error {
	base := path.Base(name)
	switch {
	case bytes.HasPrefix(head, []byte(kpackMagic)) || strings.HasSuffix(base, ".kpack"):
		return readKpack
	case bytes.HasPrefix(head, []byte(aks2Magic)):
		return readAKS2
	case IsTensileData(base):
		return readTensile
	case isLooseCode(base):
		return readLoose
	case isVersionOrConfig(name, base):
		return readText
	case base == "status" && strings.HasSuffix(name, "var/lib/dpkg/status"):
		return readDpkgStatus
	}
	return nil
}

func isVersionOrConfig(name, base string) bool {
	switch parent := path.Base(path.Dir(name)); base {
	case "ld.so.conf", ".hipVersion":
		return true
	case "version":
		return parent == ".info" || parent == "hip"
	case "version.py":
		return parent == "torch"
	default:
		return parent == "ld.so.conf.d"
	}
}

type sideFile struct {
	*io.SectionReader
	name string
	opts Options
}

func (s sideFile) wants(p target.Processor) bool { return s.opts.Wants != nil && s.opts.Wants(p) }

func sideMatters(name string, head []byte) bool { return sideReader(name, head) != nil }

// FromName returns the facts of a file whose bytes a verdict would not use, or else nil. Such are
// Tensile's files for other GPUs and AOTriton's images, which make up most of a wheel of torch.
func FromName(name string, size int64, opts Options) *File {
	base := path.Base(name)
	id, _, _, named := TargetInName(base)
	switch ext := path.Ext(base); {
	case opts.AllFiles || opts.Wants == nil:
	case ext == ".aks2" && !IsFamilySample(name):
		return &File{}
	case !named || opts.Wants(id.Processor) || !strings.HasPrefix(base, "TensileLibrary") && !strings.HasPrefix(base, "Kernels.so-000-"):
	case ext == ".co" || ext == ".hsaco":
		return unreadCode(id, size)
	default:
		return &File{}
	}
	return nil
}

// unreadCode stands for a file of code that is known by its name alone.
func unreadCode(id target.ID, size int64) *File {
	entry := inventory.Entry{Target: id, Size: size, Unread: true}
	return &File{Bundles: []inventory.Bundle{{Container: inventory.Bare, Entries: []inventory.Entry{entry}}}, Loading: inventory.Module}
}

func readSide(f *File, name string, r io.ReaderAt, size int64, head []byte, opts Options) {
	if read := sideReader(name, head); read != nil {
		if err := read(f, sideFile{io.NewSectionReader(r, 0, size), name, opts}); err != nil {
			f.Err = err
		}
	}
}

func readText(f *File, file sideFile) error {
	text, err := io.ReadAll(io.LimitReader(file, maxText))
	f.Text = string(text)
	return err
}

func readDpkgStatus(f *File, file sideFile) error {
	return search(file, "Package: libamdhip64-5\n", 1024, func(rest []byte) bool {
		f.Text, _, _ = strings.Cut(string(rest), "\n\n")
		return false
	})
}

// search calls found with up to keep bytes that follow each occurrence of text, until it returns false.
func search(r io.Reader, text string, keep int, found func(rest []byte) bool) error {
	pattern := []byte(text)
	overlap := len(pattern) + keep
	buffer := make([]byte, 0, 64<<10+overlap)
	for {
		n, err := io.ReadFull(r, buffer[len(buffer):cap(buffer)])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		buffer = buffer[:len(buffer)+n]
		// An occurrence that starts in the tail is left for the next round, which sees all that follows it.
		limit := len(buffer) - overlap
		if last {
			limit = len(buffer)
		}
		for at := 0; ; {
			i := bytes.Index(buffer[at:], pattern)
			if i < 0 || at+i >= limit {
				break
			}
			at += i + len(pattern)
			if !found(buffer[at:min(at+keep, len(buffer))]) {
				return nil
			}
		}
		if last {
			return nil
		}
		buffer = buffer[:copy(buffer, buffer[limit:])]
	}
}

// TargetInName finds the last processor in a file's name, with the features that follow
// it, as in "Kernels.so-000-gfx90a-xnack+.hsaco". It returns the text on either side too.
// MIOpen glues a count to the processor ("gfx90878"), so after may start with a digit.
func TargetInName(name string) (id target.ID, before, after string, ok bool) {
	start := strings.LastIndex(name, "gfx")
	if start < 0 {
		return target.ID{}, "", "", false
	}
	before, rest := name[:start], name[start:]
	length := len("gfx900")
	if strings.HasPrefix(rest, "gfx1") {
		length = len("gfx1030")
	}
	if end := strings.Index(rest, "-generic"); end > 0 && target.Processor(rest[:end]+"-generic").Known() {
		length = end + len("-generic")
	} else if len(rest) < length || strings.Trim(rest[3:length-1], "0123456789") != "" || !strings.ContainsAny(rest[length-1:length], "0123456789abcdef") {
		return target.ID{}, "", "", false
	}
	id.Processor, after = target.Processor(rest[:length]), rest[length:]
	id.SRAMECC, after = cutFeature(after, "sramecc")
	id.XNACK, after = cutFeature(after, "xnack")
	return id, before, after, true
}

func cutFeature(text, feature string) (target.Setting, string) {
	if len(text) >= len(feature)+2 && strings.ContainsAny(text[:1], "-:_") && strings.HasPrefix(text[1:], feature) {
		switch rest := text[len(feature)+2:]; text[len(feature)+1] {
		case '+':
			return target.On, rest
		case '-':
			return target.Off, rest
		}
	}
	return target.Any, text
}
