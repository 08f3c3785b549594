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

// stringSpans returns where a binary keeps its constant strings.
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
			search.found = namesHIP(file, search.spans, h.OS)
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
	spans  []span
}

// readStrings sets the facts that come from a linked binary's strings, or prepares to.
func (b *binaryReader) readStrings(f *File, file saferead.Extent, opts Options) {
	host := f.Host
	switch {
	case len(b.strings) == 0:
	case host.Soname == rocm.GlibcSoname:
		searchSpans(file, b.strings, rocm.GlibcVersionText, func(rest []byte) bool {
			host.Glibc, _ = inventory.ParseVersion(string(rest))
			return !host.Glibc.IsZero()
		})
	case strings.HasPrefix(host.Soname, rocm.GlibcLinkerPrefix):
		host.HasExecStackTunable = searchSpans(file, b.strings, rocm.GlibcTunableText, func([]byte) bool { return true })
	case len(f.Bundles) > 0, host.KpackRef != nil:
	case opts.Reopen != nil && mayOpenHIP(b.name, host):
		host.hipSearch = &hipSearch{reopen: opts.Reopen, name: b.name, spans: b.strings}
	case opts.Reopen == nil && mayOpenHIP(b.name, host) && namesHIP(file, b.strings, host.OS):
		host.hipSearch = &hipSearch{found: true}
	}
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
