// Package archive shows archives, packages and images as trees. Each is read in one
// pass that keeps the facts of its members and none of their bytes. Nothing is unpacked,
// so a member's name never reaches the disk.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

// Options steers the reading of one container, with all that is nested in it.
type Options struct {
	Content filescan.Options
	// Nameless drops the names of kernels that are only to be counted. They are most of their memory.
	Nameless bool
	// Asked holds what will be given to [ResolveMember]. Containers on those paths are opened even where they are data.
	Asked []string
	// Progress, if set, gets the bytes of input that are done, and their total or 0.
	Progress func(done, total int64)
}

// ErrNotContainer is returned for a file of none of the formats.
var ErrNotContainer = errors.New("not an archive, package or image of a known format")

var errCutOff = errors.New("cut off: it ends too early")

// format is one kind of container file.
type format struct {
	matches func(head []byte) bool
	read    func(reader, input) (*Tree, error)
}

// formatOf is the table of formats. It is a function because they hold each other.
func formatOf(head []byte) (format, bool) {
	for _, f := range [...]format{
		{isZip, reader.zip},
		{isDeb, reader.deb},
		{isRPM, reader.rpm},
		{isSIF, reader.sif},
		{isSquashFS, reader.squashFS},
		{isTar, reader.tarball},
		{isCompressed, reader.tarball},
		{isUnsupported, reader.unsupported},
	} {
		if f.matches(head) {
			return f, true
		}
	}
	return format{}, false
}

// reader is the state of one container. Its budget is shared with those nested in it.
type reader struct {
	ctx  context.Context
	opts Options
	*budget
	depth int
	// flat is set where archives among the members are data, and stay closed.
	flat bool
	// crowded is set where other decompressors are at work too, and memory has to be shared.
	crowded bool
}

func newReader(ctx context.Context, opts Options) reader {
	return reader{ctx: ctx, opts: opts, budget: &budget{limits: stated(), progress: opts.Progress}}
}

// Open reads a container on this machine. label is the path to show for it. There is one
// tree, or one for each image of a file that holds several.
func Open(ctx context.Context, label string, file io.ReaderAt, size int64, opts Options) ([]*Tree, error) {
	return newReader(ctx, opts).openFile(label, file, size)
}

func (r reader) openFile(label string, file io.ReaderAt, size int64) ([]*Tree, error) {
	in, err := inputAt(label, file, size)
	if err != nil {
		return nil, err
	}
	if _, ok := formatOf(in.head); ok { // plain files are not to show as progress
		r.expect(size)
		in.at = meteredAt{r, file}
	}
	trees, err := r.container(in)
	return labelled(label, trees), plain(err)
}

// Download is a file on another machine.
type Download struct {
	// Size is -1 if it is not known.
	Size int64
	// Ranges is set if Read can start anywhere. If not, it is asked only for the whole file.
	Ranges bool
	Read   func(offset, length int64) (io.ReadCloser, error)
}

// OpenDownload is [Open] for a file on another machine. One that is no container gives
// a tree with that file alone.
func OpenDownload(ctx context.Context, label string, file Download, opts Options) ([]*Tree, error) {
	r := newReader(ctx, opts)
	r.expect(file.Size)
	trees, err := r.download(label, file, func(in input) ([]*Tree, error) {
		if _, ok := formatOf(in.head); !ok && !HasArchiveExt(label) {
			return r.looseFile(in)
		}
		return r.container(in)
	})
	if errors.Is(err, ErrNotContainer) && !HasArchiveExt(label) { // one compressed file, whose start has gone by
		trees, err = r.download(label, file, r.looseFile)
	}
	return labelled(label, trees), plain(err)
}

func (r reader) download(label string, file Download, read func(input) ([]*Tree, error)) ([]*Tree, error) {
	open := func(offset, length int64) (io.ReadCloser, error) {
		body, err := file.Read(offset, length)
		if err != nil {
			return nil, err
		}
		return readCloser{metered{r, body}, body}, nil
	}
	if file.Ranges {
		head, err := readRange(open, 0, min(file.Size, headSize))
		if err != nil {
			return nil, err
		}
		if isZip(head) {
			return read(input{name: label, size: file.Size, head: head, ranges: open})
		}
	}
	body, err := open(0, file.Size)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	in, err := inputStream(label, body, file.Size)
	if err != nil {
		return nil, err
	}
	trees, err := read(in)
	if err == nil {
		err = drain(in.stream) // only its end tells that a download is whole
	}
	return trees, err
}

func (r reader) looseFile(in input) ([]*Tree, error) {
	t := r.newTree()
	name := "/" + path.Base(in.name)
	file, err := t.addFile(name, max(in.size, 0))
	if err != nil {
		return nil, err
	}
	if !filescan.IsRelevant(name, in.contentHead()) {
		return nil, errors.New("what arrived is neither a library nor an archive, package or image")
	}
	file.details = &details{shown: in.name}
	t.Starts = []string{name}
	return []*Tree{t}, r.readFacts(file, name, in)
}

// container reads a file of any format.
func (r reader) container(in input) ([]*Tree, error) {
	f, ok := formatOf(in.head)
	if !ok {
		return nil, ErrNotContainer
	}
	r.flat = hasSuffixFold(in.name, ".whl")
	t, err := r.descend(f, in)
	switch {
	case err != nil:
		return nil, err
	case t.Kind != Plain:
	case holdsImages(t):
		return r.imagesIn(t, "/")
	case isCondaV2(t):
		t, err = condaPayload(t)
	case r.flat:
		t.Kind = Wheel
	default:
		t.Kind = KindOf(t, "/")
	}
	if err != nil {
		return nil, err
	}
	return []*Tree{t}, r.findLayouts(t)
}

func (r reader) descend(f format, in input) (*Tree, error) {
	if r.depth++; r.depth > r.limits.depth {
		return nil, limitError(fmt.Sprintf("containers are nested more than %d deep", r.limits.depth))
	}
	r.turns[r.depth].Lock()
	defer r.turns[r.depth].Unlock()
	return f.read(r, in)
}

// labelled names the trees of one file. Several images are told apart by their tags.
func labelled(label string, trees []*Tree) []*Tree {
	named := make([]*Tree, len(trees))
	for i, t := range trees {
		clone := *t // a layer that images share may hold a container
		clone.label = label
		if len(trees) > 1 {
			clone.label += ":" + t.tag
		}
		named[i] = &clone
	}
	return named
}

// plain puts the libraries' words for a short file into ours.
func plain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutOff
	}
	return err
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged: "+format, args...)
}
