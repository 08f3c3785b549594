package archive

import (
	"bufio"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

const (
	// Neighbouring members are read as one run, which over a network is one request.
	runBytes   = 4 << 20
	runMembers = 256
	runGap     = 8 << 10
	// probeBytes is enough packed data for the inflater to give a member's first bytes.
	probeBytes = 40 << 10
	// headerSlack allows for extra fields that only the local header has.
	headerSlack = 64

	zipStored, zipDeflate, zipBzip2, zipZstd, zipXZ = 0, 8, 12, 93, 95
)

// textSuffixes are of members that a download does not fetch. They are most of a wheel's.
var textSuffixes = [...]string{
	".py", ".pyc", ".pyi", ".pyx", ".pxd", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".c", ".cc", ".cpp", ".cu",
	".cmake", ".md", ".rst", ".txt", ".json", ".html", ".css", ".js", ".png", ".jpg", ".svg", ".pdf", ".csv",
}

// zipJob is a member to read, and the end of the bytes that it is expected to take.
type zipJob struct {
	zipEntry
	node *node
	// probe is set if only the member's start is fetched, unless that shows that it matters.
	probe bool
}

func (j zipJob) end() int64 { return j.offset + j.headerSize + headerSlack + j.packed }

func (j zipJob) plannedEnd() int64 {
	if j.probe {
		return j.end() - j.packed + probeBytes
	}
	return j.end()
}

func (r reader) zip(in input) (*Tree, error) {
	if in.stream != nil {
		return r.zipStream(in.stream)
	}
	open, workers := in.ranges, maxWorkers
	if in.at != nil {
		workers = cores()
		open = func(offset, length int64) (io.ReadCloser, error) {
			// Without a buffer, each small member would cost three system calls.
			return io.NopCloser(bufio.NewReaderSize(io.NewSectionReader(in.at, offset, length), int(min(length, runGap)))), nil
		}
	}
	dir, err := findZipDirectory(open, in.size)
	if err == nil {
		err = r.checkMembers(dir.count)
	}
	if err != nil {
		return nil, err
	}
	t := r.newTree()
	listing := &cursor{open: open, at: dir.offset, until: dir.offset + dir.size}
	defer listing.Close()
	return t, r.seekable(input{stream: &exact{listing, dir.size}}, func(at io.ReaderAt, size int64) error {
		entries := func(visit func(zipEntry) error) (int64, error) {
			return r.eachZipEntry(bufio.NewReaderSize(io.NewSectionReader(at, 0, size), streamBuffer), visit)
		}
		if err := r.vetZip(entries, dir); err != nil {
			return err
		}
		return r.zipMembers(t, in, open, workers, entries)
	})
}

type zipEntries func(visit func(zipEntry) error) (count int64, err error)

// vetZip refuses from the directory alone what would take long to find out.
func (r reader) vetZip(entries zipEntries, dir zipDirectory) error {
	var size, packed int64
	count, err := entries(func(e zipEntry) error {
		if err := r.checkMemberSize(e.size); err != nil {
			return err
		}
		if e.packed > dir.offset-packed || e.offset > dir.offset-e.packed {
			return damaged("the zip file's members overlap, or lie outside it")
		}
		size, packed = size+e.size, packed+e.packed
		return r.checkExpansion(r.declared.Load() + size)
	})
	if err == nil && uint16(count) != uint16(dir.count) { // old writers let the count wrap around
		return errZipDirectory
	}
	return err
}

func (r reader) zipMembers(t *Tree, in input, open rangeFunc, workers int, entries zipEntries) error {
	return r.sideBySide(workers, func(start func(func(reader) error) error) error {
		var run []zipJob
		flush := func() error {
			jobs := run
			if run = nil; len(jobs) == 0 {
				return nil
			}
			return start(func(r reader) error { return r.zipRun(in, open, jobs) })
		}
		_, err := entries(func(e zipEntry) error {
			job, err := r.placeZipEntry(t, e, in, open)
			if err != nil || job.node == nil {
				return err
			}
			if n := len(run); n > 0 {
				last := run[n-1]
				if n == runMembers || last.probe || e.offset < last.offset || e.offset > last.end()+runGap || job.plannedEnd()-run[0].offset > runBytes {
					err = flush()
				}
			}
			run = append(run, job)
			return err
		})
		if err != nil {
			return err
		}
		return flush()
	})
}

// placeZipEntry adds a member to the tree. The job has no node if there is nothing more to read.
func (r reader) placeZipEntry(t *Tree, e zipEntry, in input, open rangeFunc) (job zipJob, err error) {
	job.zipEntry = e
	switch {
	case e.dir:
		return job, t.add(e.name, newDir())
	case e.symlink:
		if err := r.checkName(int(e.size)); err != nil {
			return job, err
		}
		src := &cursor{open: open, at: e.offset, until: min(job.end(), in.size), size: in.size}
		defer src.Close()
		return job, r.zipBody(src, e, func(body io.Reader) error {
			link, err := io.ReadAll(body)
			if err != nil {
				return err
			}
			return t.addSymlink(e.name, string(link))
		})
	}
	if job.node, err = t.addFile(e.name, e.size); err != nil || in.ranges == nil {
		return job, err
	}
	switch known := filescan.FromName(e.name, e.size, r.opts.Content); {
	case known != nil && !r.isAsked(e.name):
		job.node.facts, job.node = known, nil
		r.advance(e.packed)
	case filescan.IsRelevant(e.name, nil) || r.opens(e.name) && HasArchiveExt(e.name) || !r.flat && mayBeImagePart(e.name):
	case e.size == 0 || slices.Contains(textSuffixes[:], strings.ToLower(path.Ext(e.name))):
		job.node = nil
		r.advance(e.packed)
	default:
		job.probe = e.packed > probeBytes
	}
	return job, nil
}

func (r reader) zipRun(in input, open rangeFunc, jobs []zipJob) error {
	src := &cursor{open: open, at: jobs[0].offset, until: min(jobs[len(jobs)-1].plannedEnd(), in.size), size: in.size}
	defer src.Close()
	for _, job := range jobs {
		src.then = job.end()
		err := src.moveTo(job.offset)
		if err == nil {
			err = r.zipBody(src, job.zipEntry, func(body io.Reader) error { return r.zipFile(job, body, src, in.at) })
		}
		if src.failure != nil || isFatal(err) {
			return cmp.Or(src.failure, err)
		} else if err != nil {
			job.node.spoil(err)
		}
	}
	return nil
}

func (r reader) zipFile(job zipJob, body io.Reader, src *cursor, file io.ReaderAt) error {
	if file != nil && job.method == zipStored && job.size > spoolMemory {
		start := src.at
		if err := drain(body); err != nil {
			return err
		}
		return r.examineAt(job.node, job.name, io.NewSectionReader(file, start, job.size))
	}
	if job.size > spoolMemory && !job.probe {
		ahead := readAhead(body)
		defer ahead.Close()
		body = ahead
	}
	if err := r.examineStream(job.node, job.name, body, job.size); err != nil {
		return err
	}
	if job.probe && job.node.facts == nil && job.node.kept() == nil {
		r.advance(job.packed - probeBytes)
		return nil
	}
	return drain(body)
}
