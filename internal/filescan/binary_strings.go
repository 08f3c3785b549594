package filescan

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file finds what only the strings of a binary tell.

// span is a range of a file.
type span struct{ offset, size int64 }

// stringPlaces is where a linked binary keeps its constant strings and, for ELF, the names of its symbols.
type stringPlaces struct {
	constants []span
	symbols   span
}

// stringSpans returns the ranges that hold constant strings.
func stringSpans(sections sectionList, memory saferead.Memory) []span {
	var spans []span
	for _, s := range sections {
		if s.kind == sectionStrings && !s.noBits {
			spans = append(spans, span{offset: int64(s.offset), size: int64(s.size)})
		}
	}
	if len(sections) > 0 {
		return spans
	}
	for _, mapping := range memory {
		if !mapping.Writable {
			spans = append(spans, span{offset: mapping.Contents.Start, size: mapping.Contents.Size})
		}
	}
	return spans
}

// searchSpans reports whether text occurs with something after it that accept takes.
// What cannot be read has no match: the binary's other tables are what report a truncated file.
func searchSpans(r io.ReaderAt, spans []span, text string, accept func(rest []byte) bool) bool {
	const following = 16
	found := false
	for _, s := range spans {
		if found || s.offset < 0 || s.size <= 0 {
			continue
		}
		_ = saferead.Search(io.NewSectionReader(r, s.offset, s.size), text, following, func(rest []byte) bool {
			found = accept(rest)
			return !found
		})
	}
	return found
}

// OpensHIP reports whether a binary without GPU code, which does not link HIP, has the name of HIP's or
// hipRTC's library among its strings, and so opens it when it runs.
//
// For a file on disk the first call reads those strings, so ask only where the answer decides something.
func (h *Host) OpensHIP() bool {
	search := h.hipSearch
	if search == nil {
		return false
	}
	search.once.Do(func() {
		if search.reopen == nil {
			return
		}
		if file, err := search.reopen(search.name); err == nil {
			defer file.Close()
			search.found = search.run(file, h.OS)
		}
	})
	return search.found
}

// hipSearch is the answer of [Host.OpensHIP] or, if reopen is set, what it takes to find it.
type hipSearch struct {
	once   sync.Once
	found  bool
	reopen func(name string) (ReadAtCloser, error)
	name   string
	places stringPlaces
}

// readStrings sets the facts that come from a linked binary's strings, or prepares to.
func (b *binaryReader) readStrings(f *File, file saferead.Extent, opts Options) {
	host := f.Host
	switch {
	case len(b.strings.constants) == 0:
	case host.Soname == rocm.GlibcSoname:
		searchSpans(file, b.strings.constants, rocm.GlibcVersionText, func(rest []byte) bool {
			host.Glibc, _ = inventory.ParseVersion(string(rest))
			return !host.Glibc.IsZero()
		})
	case strings.HasPrefix(host.Soname, rocm.GlibcLinkerPrefix):
		host.HasExecStackTunable = hasText(file, b.strings.constants, rocm.GlibcTunableText)
	case len(f.Bundles) == 0 && host.KpackRef == nil && mayOpenHIP(b.name, host):
		search := &hipSearch{reopen: opts.Reopen, name: b.name, places: b.strings}
		if opts.Reopen != nil {
			host.hipSearch = search
		} else if search.run(file, host.OS) {
			host.hipSearch = &hipSearch{found: true}
		}
	}
}

func (s *hipSearch) run(r io.ReaderAt, system target.OS) bool {
	// A binary can also open a library through another that it links, so few strings are searched in any case.
	const few = 64 << 10
	var size int64
	for _, constants := range s.places.constants {
		size += constants.size
	}
	if system == target.Linux && size > few && !hasText(r, []span{s.places.symbols}, "dlopen\x00") {
		return false
	}
	return namesHIP(r, s.places.constants, system)
}

func hasText(r io.ReaderAt, spans []span, text string) bool {
	return searchSpans(r, spans, text, func([]byte) bool { return true })
}

// mayOpenHIP rules out the binaries that link HIP, and the known libraries that name it for another
// reason, such as compilers and profilers. Those are also the largest.
func mayOpenHIP(name string, host *Host) bool {
	if slices.ContainsFunc(host.Needed, rocm.IsHIPLibrary) {
		return false
	}
	if host.Program {
		return true
	}
	if host.Soname != "" {
		name = host.Soname
	}
	key := rocm.LibraryKey(path.Base(name))
	return key != rocm.HIPKey && !rocm.IsHostLibrary(key)
}

func namesHIP(r io.ReaderAt, spans []span, system target.OS) bool {
	search := func(encode func(string) string) bool {
		return searchSpans(r, spans, encode(rocm.HIPNameStem), func(rest []byte) bool {
			return slices.ContainsFunc(rocm.HIPNameEndings(), func(ending string) bool {
				return len(rest) > 0 && rest[0] == ending[0] && bytes.HasPrefix(rest, []byte(encode(ending)))
			})
		})
	}
	return search(func(text string) string { return text }) || system == target.Windows && search(asUTF16)
}

// asUTF16 returns ASCII text as LoadLibraryW takes it.
func asUTF16(text string) string {
	wide := make([]byte, 2*len(text))
	for i := range len(text) {
		wide[2*i] = text[i]
	}
	return string(wide)
}
