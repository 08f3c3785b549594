package kpack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/target"
)

// toc is an archive's table of contents, as it is stored.
type toc struct {
	compression string
	// zstdOffset is where the frames of a compressed archive start.
	zstdOffset int64
	// blobs are listed only for an archive that is not compressed.
	blobs []blob
	rows  []tocRow
}

// blob is the position of one code object in the archive.
type blob struct{ offset, size int64 }

type tocRow struct {
	key    string
	target target.ID
	// ordinal is an index in the list of blobs.
	ordinal      int64
	originalSize int64
}

func parseTOC(data []byte) (*toc, error) {
	t := &toc{}
	m := msgpack.NewReader(data)
	for key := range m.Keys() {
		switch string(key) {
		case "compression_scheme":
			t.compression = string(m.Text())
		case "zstd_offset":
			t.zstdOffset = m.Int64()
		case "blobs":
			for range m.Times(m.ListSize()) {
				offset, size := readTwoNumbers(m, "offset", "size")
				t.blobs = append(t.blobs, blob{offset: offset, size: size})
			}
		case "toc":
			for bundle := range m.Keys() {
				t.parseRows(m, string(bundle))
			}
		default:
			m.Skip()
		}
	}
	return t, m.Err()
}

// parseRows reads the map from each target of one bundle to its code.
func (t *toc) parseRows(m *msgpack.Reader, key string) {
	for name := range m.Keys() {
		id, err := target.ParseID(string(name))
		m.Fail(err)
		ordinal, size := readTwoNumbers(m, "ordinal", "original_size")
		t.rows = append(t.rows, tocRow{key: key, target: id, ordinal: ordinal, originalSize: size})
	}
}

// readTwoNumbers reads a map, and returns the values of two of its keys.
func readTwoNumbers(m *msgpack.Reader, firstKey, secondKey string) (first, second int64) {
	for key := range m.Keys() {
		switch string(key) {
		case firstKey:
			first = m.Int64()
		case secondKey:
			second = m.Int64()
		default:
			m.Skip()
		}
	}
	return first, second
}

// findFrames locates the zstd frames of a compressed archive. At offset there is
// a 32-bit count, and then each frame is preceded by its 32-bit length.
func findFrames(file io.ReaderAt, offset int64) ([]blob, error) {
	var word [4]byte
	readNumber := func() (int64, error) {
		if _, err := file.ReadAt(word[:], offset); err != nil {
			return 0, msgpack.ErrTruncated
		}
		offset += int64(len(word))
		return int64(binary.LittleEndian.Uint32(word[:])), nil
	}
	count, err := readNumber()
	if err != nil {
		return nil, err
	}
	var frames []blob
	for range count {
		size, err := readNumber()
		if err != nil {
			return nil, err
		}
		if size == 0 {
			return nil, errors.New("it has an empty zstd frame")
		}
		frames = append(frames, blob{offset: offset, size: size})
		offset += size
	}
	return frames, nil
}

// entries joins each row with its blob, which must end before dataEnd.
func (t *toc) entries(dataEnd int64) ([]Entry, error) {
	entries := make([]Entry, 0, len(t.rows))
	for _, row := range t.rows {
		if row.ordinal < 0 || row.ordinal >= int64(len(t.blobs)) {
			return nil, fmt.Errorf("%s has no data", row.key)
		}
		b := t.blobs[row.ordinal]
		if b.offset < 0 || b.size < 0 || row.originalSize < 0 || b.size > dataEnd-b.offset {
			return nil, fmt.Errorf("%s lies outside the archive's data", row.key)
		}
		entries = append(entries, Entry{
			Key: row.key, Target: row.target, Size: row.originalSize, Offset: b.offset, storedSize: b.size,
		})
	}
	return entries, nil
}
