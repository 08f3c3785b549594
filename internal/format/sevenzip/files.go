package sevenzip

import (
	"io"
	"strings"
	"unicode/utf16"

	"github.com/gfxkit/gfxkit/internal/format/container"
)

// file is what the header says of one member.
type file struct {
	name string
	// attributes are Windows's. A Unix mode may be in the upper half.
	attributes uint32
	// hasStream is false for a directory, an empty file and a deletion.
	hasStream, isEmptyFile bool
	// isDeletion is set where an archive updates another, and the file is to go.
	isDeletion bool
	contents   substream
}

// files reads the list of members, which is a series of properties, each with a value for every member.
func (h *fields) files() []file {
	count := h.number()
	h.require(count <= 8*int64(len(h.rest))+1) // an archive of standard input has no property but its time
	if h.fail(h.limits.CheckMembers(count)); h.err != nil {
		return nil
	}
	files := make([]file, count)
	var noStream, emptyFiles, deletions bitVector
	for id := h.number(); id != idEnd; id = h.number() {
		property := &fields{rest: h.bytes(h.number()), limits: h.limits}
		switch id {
		case idEmptyStream:
			noStream = property.rest
		case idEmptyFile:
			emptyFiles = property.rest
		case idAnti:
			deletions = property.rest
		case idName:
			property.names(files)
		case idAttributes:
			property.attributes(files)
		}
		h.fail(property.err)
	}
	streamless := 0 // the last two vectors have bits only for these
	for i := range files {
		f := &files[i]
		f.hasStream = !noStream.has(i)
		if !f.hasStream {
			f.isEmptyFile, f.isDeletion = emptyFiles.has(streamless), deletions.has(streamless)
			streamless++
		}
	}
	return files
}

func (h *fields) names(files []file) {
	h.expectInline()
	var units []uint16
	for i := 0; i < len(files) && h.err == nil; i++ {
		units = units[:0]
		for unit := h.fixed(2); unit != 0; unit = h.fixed(2) {
			units = append(units, uint16(unit))
			h.fail(h.limits.CheckName(len(units)))
		}
		files[i].name = string(utf16.Decode(units))
	}
}

func (h *fields) attributes(files []file) {
	isDefined := h.defined(len(files))
	h.expectInline()
	for i := 0; i < len(files) && h.err == nil; i++ {
		if isDefined(i) {
			files[i].attributes = uint32(h.fixed(4))
		}
	}
}

// assignContents gives the substreams to the files that have one, and reports whether they come out even.
func assignContents(files []file, substreams []substream) bool {
	for i := range files {
		if !files[i].hasStream {
			continue
		}
		if len(substreams) == 0 {
			return false
		}
		files[i].contents, substreams = substreams[0], substreams[1:]
	}
	return len(substreams) == 0
}

// member describes the file. It reads the contents of a symbolic link. A file that has no name gets "/".
func (f file) member(contents io.Reader, limits container.Limits) (container.Member, error) {
	const hasUnixMode, unixTypeMask, unixSymlink = 0x8000, 0o170000, 0o120000
	m := container.Member{Name: container.CleanName(strings.ReplaceAll(f.name, `\`, "/"))}
	switch {
	case f.isDeletion:
		m.Type = container.Metadata
	case !f.hasStream && !f.isEmptyFile:
		m.Type = container.Dir
	case f.attributes&hasUnixMode != 0 && f.attributes>>16&unixTypeMask == unixSymlink:
		link, err := io.ReadAll(io.LimitReader(contents, int64(limits.NameLength)+1))
		if err != nil {
			return m, err
		}
		m.Type, m.Link = container.Symlink, string(link)
	default:
		m.Size = f.contents.size
	}
	return m, limits.CheckName(len(m.Link))
}
