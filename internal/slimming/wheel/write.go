package wheel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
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

// Rewrite returns the wheel with the changes, which have to include that of RECORD. It does not call their Verify.
// The result's old file is the wheel, and its new members are kept in the store.
//
// Members keep their order, modes and times, and those that do not change keep their compressed bytes.
// New ones go before the .dist-info directory, which by convention comes last.
func (w *Wheel) Rewrite(
	ctx context.Context, changes []tree.Change, store *splice.Store, progress tree.Progress,
) (*splice.List, error) {
	changed, err := w.compressAll(ctx, changes, store, progress)
	if err != nil {
		return nil, err
	}
	out := &builder{zeros: make([]byte, streamio.BufferSize)}
	out.archive = zip.NewWriter(out)
	if err := out.archive.SetComment(w.archive.Comment); err != nil {
		return nil, err
	}
	for _, member := range w.newOrder(changes) {
		header := member.FileHeader
		var data *splice.List
		switch contents, isChanged := changed[nameOf(member)]; {
		case !isChanged:
			data, err = w.rawData(member)
		case contents == nil:
			continue
		default:
			data = contents.fill(&header)
		}
		if err == nil {
			err = out.add(header, data)
		}
		if err != nil {
			return nil, memberError(member, err)
		}
	}
	return &out.list, out.archive.Close()
}

// rawData returns the range of a member's compressed bytes.
func (w *Wheel) rawData(member *zip.File) (*splice.List, error) {
	offset, err := member.DataOffset()
	if err == nil && (offset > w.size || member.CompressedSize64 > uint64(w.size-offset)) {
		err = zip.ErrFormat
	}
	data := &splice.List{}
	data.Copy(offset, int64(member.CompressedSize64))
	return data, describe(err)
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

// builder makes a list of a zip file. The zip writer has only to count the members' data, so it is given zeros.
type builder struct {
	archive *zip.Writer
	list    splice.List
	zeros   []byte
	// inData is set while those zeros are written.
	inData bool
}

func (b *builder) Write(p []byte) (int, error) {
	if !b.inData {
		b.list.Append(bytes.Clone(p))
	}
	return len(p), nil
}

func (b *builder) add(header zip.FileHeader, data *splice.List) error {
	// The sizes are known. Given in front, they also serve installers that unpack while they download.
	header.Flags &^= flagDescriptor
	header.Extra = withoutZip64(header.Extra)
	if strings.HasSuffix(header.Name, "/") { // some tools deflate a directory's zero bytes, which the writer refuses
		header.Method, header.CompressedSize64, data = zip.Store, 0, &splice.List{}
	}
	member, err := b.archive.CreateRaw(&header)
	if err = cmp.Or(err, b.archive.Flush()); err != nil {
		return err
	}
	b.list.AppendRange(data, 0, data.Size())
	b.inData = true
	defer func() { b.inData = false }()
	for left := data.Size(); left > 0; left -= int64(len(b.zeros)) {
		if _, err := member.Write(b.zeros[:min(left, int64(len(b.zeros)))]); err != nil {
			return err
		}
	}
	return b.archive.Flush()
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
