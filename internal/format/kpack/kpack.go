// Package kpack reads kpack archives, which hold the GPU code of split binaries.
//
// A split binary has had its offload bundles removed. In their place it has a [Ref], which
// names its archives. An [Archive] holds the code objects of many binaries for one or a few targets.
// It is a header, the code objects (stored, or each a zstd frame), and a table of contents in MessagePack.
//
// The layout follows https://github.com/ROCm/rocm-kpack.
package kpack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/target"
)

// Magic starts every archive.
const Magic = "KPAK"

// The layout of the header.
const (
	versionAt   = 4
	tocOffsetAt = 8
	headerSize  = 16
)

const (
	compressionNone = "none"
	compressionZstd = "zstd-per-kernel"

	maxTOCSize = 64 << 20
)

// Archive is an open archive.
type Archive struct {
	// Entries lists the code objects, in the order of the table of contents.
	Entries []Entry

	file       io.ReaderAt
	compressed bool
	limits     decompress.DecoderLimits
	// decoder is made for the first compressed entry that is read, and reused for the others.
	decoder *decompress.Decoder
}

// Entry is one code object.
type Entry struct {
	// Key names the bundle that the code was taken from: a [Ref.KernelName], "#" and the bundle's index.
	Key    string
	Target target.ID
	// Size is the length of the code, as the table of contents states it.
	Size int64
	// Offset is where the code is in the archive.
	Offset     int64
	storedSize int64
}

// Open reads an archive's table of contents. The limits apply to the code that [Archive.Code] decompresses.
func Open(file io.ReaderAt, size int64, limits decompress.DecoderLimits) (*Archive, error) {
	a := &Archive{file: file, limits: limits}
	if err := a.readEntries(size); err != nil {
		return nil, fmt.Errorf("corrupt kpack archive: %w", err)
	}
	return a, nil
}

func (a *Archive) readEntries(fileSize int64) error {
	tocOffset, err := readHeader(a.file, fileSize)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.NewSectionReader(a.file, tocOffset, maxTOCSize))
	if err != nil {
		return err
	}
	t, err := parseTOC(data)
	if err != nil {
		return err
	}
	switch t.compression {
	case compressionNone, "":
	case compressionZstd:
		a.compressed = true
		t.blobs, err = findFrames(a.file, t.zstdOffset)
		if err != nil {
			return err
		}
	default:
		return fmt.Errorf("its compression, %q, is not known", t.compression)
	}
	a.Entries, err = t.entries(tocOffset)
	return err
}

// readHeader returns the offset of the table of contents.
func readHeader(file io.ReaderAt, fileSize int64) (int64, error) {
	var header [headerSize]byte
	_, err := file.ReadAt(header[:], 0)
	if err != nil || string(header[:len(Magic)]) != Magic {
		return 0, errors.New("it does not start with a kpack header")
	}
	if version := binary.LittleEndian.Uint32(header[versionAt:]); version != 1 {
		return 0, fmt.Errorf("its version is %d, and only 1 is known", version)
	}
	offset := binary.LittleEndian.Uint64(header[tocOffsetAt:])
	if offset >= uint64(fileSize) {
		return 0, msgpack.ErrTruncated
	}
	return int64(offset), nil
}

// Code returns an entry's code object and its length. The reader is valid until the next call.
func (a *Archive) Code(e Entry) (code io.Reader, size int64, err error) {
	stored := io.NewSectionReader(a.file, e.Offset, e.storedSize)
	if !a.compressed {
		return stored, e.storedSize, nil
	}
	if a.decoder == nil {
		a.decoder, err = decompress.NewDecoder(decompress.Zstd, stored, a.limits)
	} else {
		err = a.decoder.Reset(stored)
	}
	if err != nil {
		return nil, 0, err
	}
	return a.decoder, e.Size, nil
}

// Close releases the memory that decompression took. It does not close the file.
func (a *Archive) Close() {
	if a.decoder != nil {
		_ = a.decoder.Close() // it cannot fail
	}
}
