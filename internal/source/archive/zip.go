package archive

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// textExtensions are those of members that a download does not fetch. They are most of a wheel's.
var textExtensions = [...]string{
	".py", ".pyc", ".pyi", ".pyx", ".pxd",
	".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".c", ".cc", ".cpp", ".cu", ".cmake",
	".md", ".rst", ".txt", ".json", ".html", ".css", ".js", ".png", ".jpg", ".svg", ".pdf", ".csv",
}

// zipFile is a zip file with random access. One goroutine goes through its directory,
// and hands batches of members to others.
type zipFile struct {
	*zip.File
	// local is nil for a file on a server, and for a stream.
	local    io.ReaderAt
	isRemote bool
	// streamed holds the members that have gone by in a stream.
	streamed []streamedMember
	opts     decompress.Options
}

func readZip(s scope, in input) (*memfs.FS, error) {
	read := readZipFile
	if in.stream != nil {
		read = readZipStream
	}
	fsys, err := read(s, in)
	if errors.Is(err, zip.ErrNoDirectory) && zip.IsPieceName(in.name) {
		err = zip.ErrPiece
	}
	return fsys, err
}

func readZipFile(s scope, in input) (*memfs.FS, error) {
	file := &zip.File{Open: in.ranges, Size: in.size, Head: in.head}
	z := &zipFile{File: file, local: in.file, isRemote: in.file == nil, opts: s.decompressOptions()}
	if z.local != nil {
		z.Open = z.openLocal
	}
	return z.read(s)
}

func (z *zipFile) read(s scope) (*memfs.FS, error) {
	dir, err := z.FindDirectory()
	if err != nil {
		return nil, err
	}
	if err := s.limits().CheckMembers(dir.Count); err != nil {
		return nil, err
	}
	// The directory is read twice and fetched once. It can be too large to keep in memory.
	listing := &rangeReader{open: z.Open, offset: dir.Offset, end: dir.Offset + dir.Size}
	defer listing.close()
	fsys := memfs.New(s.budget)
	listingInput := input{stream: streamio.Exactly(listing, dir.Size)}
	return fsys, withRandomAccess(s, listingInput, func(spooled io.ReaderAt, size int64) error {
		entries := func() *bufio.Reader {
			return bufio.NewReaderSize(io.NewSectionReader(spooled, 0, size), streamio.BufferSize)
		}
		if err := z.Validate(s.ctx, dir, entries(), s.limits(), s.budget.CheckDeclarable); err != nil {
			return err
		}
		return z.addMembers(s, fsys, dir, entries())
	})
}

// openLocal has a buffer, without which each small member would cost three system calls.
func (z *zipFile) openLocal(offset, length int64) (io.ReadCloser, error) {
	section := io.NewSectionReader(z.local, offset, length)
	return io.NopCloser(bufio.NewReaderSize(section, int(min(length, maxBatchGap)))), nil
}

func (z *zipFile) addMembers(s scope, fsys *memfs.FS, dir zip.Directory, entries *bufio.Reader) error {
	workers := parallel.MaxWorkers // they mostly wait for the network
	if !z.isRemote {
		workers = parallel.Workers()
	}
	return parallel.Run(s.ctx, workers, func(start parallel.StartFunc) error {
		var batch zipBatch
		flush := func() error {
			if len(batch) == 0 {
				return nil
			}
			full := batch
			batch = nil
			return start(func(ctx context.Context) error { return z.readBatch(s.withContext(ctx), full) })
		}
		err := dir.Read(s.ctx, entries, s.limits(), func(e zip.Entry) error {
			job, err := z.addEntry(s, fsys, e)
			if err != nil || job.file == nil {
				return err
			}
			if !batch.accepts(job) {
				err = flush()
			}
			batch = append(batch, job)
			return err
		})
		if err != nil {
			return err
		}
		return flush()
	})
}

// addEntry adds a member to fsys. The job has no file if there is nothing more to read.
func (z *zipFile) addEntry(s scope, fsys *memfs.FS, e zip.Entry) (zipJob, error) {
	switch {
	case e.Type == container.Dir:
		return zipJob{}, addMember(s, fsys, e.Member)
	case z.HasPassed(e):
		return zipJob{}, z.addStreamed(fsys, e)
	case e.Type == container.Symlink:
		return zipJob{}, z.addSymlink(s, fsys, e)
	}
	file, err := fsys.AddFile(e.Name, e.Size)
	if isJavaFile(e.Name) {
		s.budget.Advance(e.CompressedSize)
		return zipJob{}, err
	}
	job := zipJob{entry: e, file: file}
	if err != nil || !z.isRemote {
		return job, err
	}
	return planFetch(s, job), nil
}

// isJavaFile knows byte code, sources and the class signatures in the JDK's ct.sym. They are nearly all of Java's
// zip files, which are many and large.
func isJavaFile(name string) bool {
	return slices.Contains([]string{".class", ".java", ".sig"}, path.Ext(name))
}

func (z *zipFile) addSymlink(s scope, fsys *memfs.FS, e zip.Entry) error {
	if err := s.limits().CheckName(int(e.Size)); err != nil {
		return err
	}
	src := z.readRange(e.Offset, zipJob{entry: e}.end())
	defer src.close()
	return zip.ReadMember(s.ctx, src, e, z.opts, func(contents io.Reader) error {
		link, err := io.ReadAll(contents)
		if err != nil {
			return err
		}
		return fsys.AddSymlink(e.Name, string(link))
	})
}

func (z *zipFile) readRange(offset, end int64) *rangeReader {
	return &rangeReader{open: z.Open, offset: offset, end: min(end, z.Size), fileSize: z.Size}
}

// planFetch decides from a member's name how much of it to download: nothing, all, or enough to tell.
func planFetch(s scope, job zipJob) zipJob {
	name, size := job.entry.Name, job.entry.Size
	mayBeImagePart := func() bool { return !s.inWheel && oci.MayBePart(name) }
	switch facts := filescan.FromName(name, size, s.opts.Facts); {
	case facts != nil && !isRequested(s, name):
		job.file.Facts = facts
	case filescan.IsRelevant(name, nil) || isNamedContainer(s, name) || mayBeImagePart():
		return job
	case size > 0 && !slices.Contains(textExtensions[:], strings.ToLower(path.Ext(name))):
		job.probe = job.entry.CompressedSize > probeSize
		return job
	}
	s.budget.Advance(job.entry.CompressedSize)
	return zipJob{}
}
