package wheel

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

// The flags of a member, from PKWARE's APPNOTE.TXT.
const (
	flagDescriptor = 1 << 3
	flagUTF8       = 1 << 11
)

// Write writes the wheel with the changes, which have to include that of RECORD. It does not call their Verify.
//
// Members keep their order, modes and times, and those that do not change keep their compressed bytes.
// New ones go before the .dist-info directory, which by convention comes last.
func (w *Wheel) Write(ctx context.Context, out io.Writer, changes []tree.Change, progress tree.Progress) error {
	store := splice.Store{OnDisk: true}
	defer func() { _ = store.Close() }() // nothing in it is wanted any more
	changed, err := w.compressAll(ctx, changes, &store, progress)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, streamio.BufferSize)
	archive := zip.NewWriter(buffered)
	if err := archive.SetComment(w.archive.Comment); err != nil {
		return err
	}
	for _, member := range w.newOrder(changes) {
		header, data := member.FileHeader, io.Reader(nil)
		switch contents, isChanged := changed[nameOf(member)]; {
		case !isChanged:
			if data, err = member.OpenRaw(); err != nil {
				return memberError(member, describe(err))
			}
		case contents == nil:
			continue
		default:
			data = contents.fill(&header)
		}
		if err := writeMember(ctx, archive, header, data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// newOrder returns the old members, and among them a header for each new one.
func (w *Wheel) newOrder(changes []tree.Change) []*zip.File {
	old := w.archive.File
	end := len(old)
	for end > 0 && w.isMetadata(old[end-1]) {
		end--
	}
	members := append([]*zip.File{}, old[:end]...)
	for _, change := range changes {
		if change.Contents != nil && w.members[change.Name] == nil {
			members = append(members, &zip.File{FileHeader: w.newHeader(change.Name)})
		}
	}
	return append(members, old[end:]...)
}

func (w *Wheel) isMetadata(member *zip.File) bool {
	top, _, _ := strings.Cut(nameOf(member), "/")
	return top == path.Dir(w.record)
}

// newHeader takes the time from RECORD, so that the same input gives the same bytes.
func (w *Wheel) newHeader(name string) zip.FileHeader {
	const versionDeflate = 20
	like := w.members[w.record]
	header := zip.FileHeader{Name: name, CreatorVersion: versionDeflate, ReaderVersion: versionDeflate}
	//nolint:staticcheck // CreateRaw does not read the field that replaces these
	header.ModifiedDate, header.ModifiedTime = like.ModifiedDate, like.ModifiedTime
	header.SetMode(0o644)
	if utf8.ValidString(name) {
		header.Flags = flagUTF8
	}
	return header
}

func writeMember(ctx context.Context, archive *zip.Writer, header zip.FileHeader, data io.Reader) error {
	// The sizes are known. Given in front, they also serve installers that unpack while they download.
	header.Flags &^= flagDescriptor
	header.Extra = withoutZip64(header.Extra)
	if strings.HasSuffix(header.Name, "/") { // some tools deflate a directory's zero bytes, which the writer refuses
		header.Method, header.CompressedSize64, data = zip.Store, 0, strings.NewReader("")
	}
	member, err := archive.CreateRaw(&header)
	if err != nil {
		return err
	}
	_, err = io.Copy(member, contextReader{ctx: ctx, src: streamio.Exactly(data, int64(header.CompressedSize64))})
	return err
}

// withoutZip64 drops the extra field that has the old sizes and offset. The writer adds one where it is needed.
func withoutZip64(extra []byte) []byte {
	const zip64ID, idAndLengthSize = 1, 4
	var kept []byte
	for len(extra) >= idAndLengthSize {
		size := min(idAndLengthSize+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		if binary.LittleEndian.Uint16(extra) != zip64ID {
			kept = append(kept, extra[:size]...)
		}
		extra = extra[size:]
	}
	return kept
}
