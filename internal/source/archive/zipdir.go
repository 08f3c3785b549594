package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// This file reads the central directory as a stream. docs/packages.md says why archive/zip is not used.

const (
	zipLocalMagic      = "PK\x03\x04"
	zipCentralMagic    = "PK\x01\x02"
	zipEndMagic        = "PK\x05\x06"
	zipEnd64Magic      = "PK\x06\x06"
	zipLocatorMagic    = "PK\x06\x07"
	zipDescriptorMagic = "PK\x07\x08"

	zipLocalSize   = 30
	zipCentralSize = 46
	zipEndSize     = 22
	zipEnd64Size   = 56
	zipLocatorSize = 20

	zipEncrypted  = 1 << 0
	zipDescriptor = 1 << 3 // sizes and checksum follow the data
	zipOverflow   = 0xffffffff
)

var errZipDirectory = errors.New("damaged: the zip file's directory is not valid")

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipLocalMagic)) || bytes.HasPrefix(head, []byte(zipEndMagic))
}

// zipEntry is what a header says of one member.
type zipEntry struct {
	name                 string
	offset, packed, size int64
	// headerSize is the length of the local header, or a guess at it.
	headerSize    int64
	crc           uint32
	flags, method uint16
	dir, symlink  bool
	zip64         bool
}

// zipDirectory is where the central directory lies.
type zipDirectory struct{ offset, size, count int64 }

func findZipDirectory(open rangeFunc, size int64) (zipDirectory, error) {
	const longestComment = 0xffff
	tailSize := min(size, zipEnd64Size+zipLocatorSize+zipEndSize+longestComment)
	tail, err := readRange(open, size-tailSize, tailSize)
	if err != nil {
		return zipDirectory{}, err
	}
	at := len(tail)
	for {
		if at = bytes.LastIndex(tail[:at], []byte(zipEndMagic)); at < 0 {
			return zipDirectory{}, errors.New("cut off: the zip file's directory, at its end, is missing")
		}
		if at+zipEndSize <= len(tail) && at+zipEndSize+int(le.Uint16(tail[at+20:])) <= len(tail) {
			break
		}
	}
	end := tail[at:]
	disk := uint32(le.Uint16(end[4:]))
	dir := zipDirectory{int64(le.Uint32(end[16:])), int64(le.Uint32(end[12:])), int64(le.Uint16(end[10:]))}
	if at >= zipLocatorSize && string(tail[at-zipLocatorSize:][:4]) == zipLocatorMagic {
		offset := int64(le.Uint64(tail[at-zipLocatorSize+8:]))
		if offset < 0 || offset > size-zipEnd64Size {
			return dir, errZipDirectory
		}
		if end, err = readRange(open, offset, zipEnd64Size); err != nil {
			return dir, err
		} else if string(end[:4]) != zipEnd64Magic {
			return dir, errZipDirectory
		}
		disk, dir = le.Uint32(end[16:]), zipDirectory{int64(le.Uint64(end[48:])), int64(le.Uint64(end[40:])), int64(le.Uint64(end[32:]))}
	}
	switch {
	case disk != 0:
		return dir, errors.New("one piece of a split zip file; join the pieces first")
	case dir.offset < 0 || dir.size < 0 || dir.offset > size-dir.size:
		return dir, errZipDirectory
	}
	return dir, nil
}

// eachZipEntry reads a central directory up to its end record, or to the end of src.
func (r reader) eachZipEntry(src *bufio.Reader, visit func(zipEntry) error) (count int64, err error) {
	for ; ; count++ {
		switch magic, err := src.Peek(4); {
		case len(magic) == 0 && errors.Is(err, io.EOF), string(magic) == zipEndMagic, string(magic) == zipEnd64Magic:
			return count, nil
		case err != nil:
			return count, err
		case string(magic) != zipCentralMagic:
			return count, errZipDirectory
		}
		var h [zipCentralSize]byte
		if _, err := io.ReadFull(src, h[:]); err != nil {
			return count, err
		}
		e := zipEntry{
			flags: le.Uint16(h[8:]), method: le.Uint16(h[10:]), crc: le.Uint32(h[16:]),
			packed: int64(le.Uint32(h[20:])), size: int64(le.Uint32(h[24:])), offset: int64(le.Uint32(h[42:])),
		}
		const unix, macOS, typeBits, linkType = 3, 19, 0xf000, 0xa000
		fromUnix := h[5] == unix || h[5] == macOS
		e.symlink = fromUnix && le.Uint32(h[38:])>>16&typeBits == linkType
		if err := r.readZipName(src, &e, le.Uint16(h[28:]), le.Uint16(h[30:])); err != nil {
			return count, err
		}
		if _, err := src.Discard(int(le.Uint16(h[32:]))); err != nil {
			return count, err
		}
		if err := errors.Join(r.ctx.Err(), r.checkMembers(count+1)); err != nil {
			return count, err
		}
		if err := visit(e); err != nil {
			return count, err
		}
	}
}

// readZipLocal reads the header that comes before a member's data.
func (r reader) readZipLocal(src io.Reader) (zipEntry, error) {
	var h [zipLocalSize]byte
	if _, err := io.ReadFull(src, h[:]); err != nil {
		return zipEntry{}, err
	}
	if string(h[:4]) != zipLocalMagic {
		return zipEntry{}, damaged("a member's header in the zip file is not valid")
	}
	e := zipEntry{
		flags: le.Uint16(h[6:]), method: le.Uint16(h[8:]), crc: le.Uint32(h[14:]),
		packed: int64(le.Uint32(h[18:])), size: int64(le.Uint32(h[22:])),
	}
	return e, r.readZipName(src, &e, le.Uint16(h[26:]), le.Uint16(h[28:]))
}

// readZipName reads the name and the extra fields, which both kinds of header end with.
func (r reader) readZipName(src io.Reader, e *zipEntry, nameSize, extraSize uint16) error {
	if err := r.checkName(int(nameSize)); err != nil {
		return err
	}
	fields := make([]byte, int(nameSize)+int(extraSize))
	if _, err := io.ReadFull(src, fields); err != nil {
		return err
	}
	raw := strings.ReplaceAll(string(fields[:nameSize]), `\`, "/") // some Windows tools write these
	e.name, e.dir, e.headerSize = memberName(raw), strings.HasSuffix(raw, "/"), int64(zipLocalSize+len(fields))
	for extra := fields[nameSize:]; len(extra) >= 4; {
		field := extra[4:min(4+int(le.Uint16(extra[2:])), len(extra))]
		isZip64 := le.Uint16(extra) == 1
		extra = extra[4+len(field):]
		e.zip64 = e.zip64 || isZip64
		for _, value := range [...]*int64{&e.size, &e.packed, &e.offset} {
			if isZip64 && *value == zipOverflow && len(field) >= 8 {
				*value, field = int64(le.Uint64(field)), field[8:]
			}
		}
	}
	if e.size < 0 || e.packed < 0 || e.offset < 0 {
		return errZipDirectory
	}
	return nil
}
