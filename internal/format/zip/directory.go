package zip

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// Directory says where the central directory lies, and how many entries it claims to have.
type Directory struct {
	Offset, Size, Count int64
}

// FindDirectory reads the records at the end of a zip file of this size.
func FindDirectory(open streamio.RangeOpener, size int64) (Directory, error) {
	const maxCommentSize = 0xffff
	tailSize := min(size, end64Size+locatorSize+endSize+maxCommentSize)
	tail, err := open.ReadRange(size-tailSize, tailSize)
	if err != nil {
		return Directory{}, err
	}
	at := findEndRecord(tail)
	if at < 0 {
		return Directory{}, errors.New("truncated: the zip file's central directory is missing")
	}
	end := parseEndRecord(tail[at:])
	if at >= locatorSize && bytes.HasPrefix(tail[at-locatorSize:], []byte(locatorMagic)) {
		end, err = readEnd64Record(open, size, tail[at-locatorSize:])
		if err != nil {
			return Directory{}, err
		}
	}
	switch dir := end.dir; {
	case end.disk != 0:
		return Directory{}, errors.New("one piece of a split zip file; join the pieces first")
	case dir.Offset < 0 || dir.Size < 0 || dir.Offset > size-dir.Size:
		return Directory{}, errDirectory
	}
	return end.dir, nil
}

type endRecord struct {
	dir Directory
	// disk is the number of this file among the pieces of a split one.
	disk uint32
}

// findEndRecord returns the offset of the last end record that fits in tail with its comment, or -1.
func findEndRecord(tail []byte) int {
	at := len(tail)
	for {
		at = bytes.LastIndex(tail[:at], []byte(endMagic))
		if at < 0 {
			return -1
		}
		if record := tail[at:]; len(record) >= endSize && len(record) >= endSize+int(le.Uint16(record[20:])) {
			return at
		}
	}
}

func parseEndRecord(record []byte) endRecord {
	return endRecord{
		disk: uint32(le.Uint16(record[4:])),
		dir: Directory{
			Count:  int64(le.Uint16(record[10:])),
			Size:   int64(le.Uint32(record[12:])),
			Offset: int64(le.Uint32(record[16:])),
		},
	}
}

func readEnd64Record(open streamio.RangeOpener, size int64, locator []byte) (endRecord, error) {
	offset := int64(le.Uint64(locator[8:]))
	if offset < 0 || offset > size-end64Size {
		return endRecord{}, errDirectory
	}
	record, err := open.ReadRange(offset, end64Size)
	if err != nil {
		return endRecord{}, err
	}
	if string(record[:magicSize]) != end64Magic {
		return endRecord{}, errDirectory
	}
	return endRecord{
		disk: le.Uint32(record[16:]),
		dir: Directory{
			Count:  int64(le.Uint64(record[32:])),
			Size:   int64(le.Uint64(record[40:])),
			Offset: int64(le.Uint64(record[48:])),
		},
	}, nil
}

// ReadDirectory calls visit for each entry of the central directory in src, and keeps none of them.
// It stops before the end record, or at the end of src.
func ReadDirectory(ctx context.Context, src *bufio.Reader, limits container.Limits, visit func(Entry) error) error {
	for count := int64(1); ; count++ {
		magic, err := src.Peek(magicSize)
		switch {
		case len(magic) == 0 && errors.Is(err, io.EOF), string(magic) == endMagic, string(magic) == end64Magic:
			return nil
		case err != nil:
			return err
		case string(magic) != centralMagic:
			return errDirectory
		}
		e, commentSize, err := readCentralHeader(src, limits)
		if err != nil {
			return err
		}
		if _, err := src.Discard(commentSize); err != nil {
			return err
		}
		if err := errors.Join(ctx.Err(), limits.CheckMembers(count)); err != nil {
			return err
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}

// Validate reads the directory from src, and refuses from it alone what would take long to find out,
// such as the overlapping members of a zip bomb. checkTotal gets the sum of the sizes after each entry.
func (d Directory) Validate(
	ctx context.Context, src *bufio.Reader, limits container.Limits, checkTotal func(size int64) error,
) error {
	var count, size, compressedSize int64
	err := ReadDirectory(ctx, src, limits, func(e Entry) error {
		if err := limits.CheckMemberSize(e.Size); err != nil {
			return err
		}
		if e.CompressedSize > d.Offset-compressedSize || e.Offset > d.Offset-e.CompressedSize {
			return container.Corruptf("the zip file's members overlap, or lie outside it")
		}
		count++
		size += e.Size
		compressedSize += e.CompressedSize
		return checkTotal(size)
	})
	if err == nil && uint16(count) != uint16(d.Count) { // old writers let the count wrap around
		return errDirectory
	}
	return err
}
