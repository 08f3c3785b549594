package offload

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// The layout of an OffloadBinary's header.
const (
	binaryVersionAt  = 4
	binarySizeAt     = 8
	binaryTableAt    = 16
	binaryCountAt    = 24 // in version 1, which always has one image, it holds the size of a row
	binaryHeaderSize = 32

	// Version 3 adds the size of the uncompressed container, which is 0 if it is not compressed.
	binaryPlainSizeAt  = 32
	binaryHeaderSizeV3 = 40
)

// The layout of a row of its table, which describes one image.
const (
	imageFlagsAt       = 4
	imageStringsAt     = 8
	imageStringCountAt = 16
	imageOffsetAt      = 24
	imageSizeAt        = 32
	imageRowSize       = 40

	flagMetadataOnly = 1 // since version 2
	maxImageStrings  = 64
)

// offloadBinary is one OffloadBinary.
type offloadBinary struct {
	// contents is the uncompressed container, and storedSize its length in the file.
	contents   saferead.Extent
	storedSize int64
	version    uint32
	// rows is the table of images.
	rows []byte
}

// ReadBinaries reads OffloadBinary containers that lie one after another. Their images make one bundle.
func (r *Reader) ReadBinaries(area saferead.Extent) error {
	var images looseEntries
	err := readSequence(area, func(rest saferead.Extent) (int64, error) {
		size, err := r.readBinary(rest, &images)
		if err != nil {
			return 0, fmt.Errorf("the offload image at offset %d: %w", rest.Start, err)
		}
		return size, nil
	})
	r.addLoose(inventory.OffloadBinary, images)
	return err
}

// readBinary adds the images of the OffloadBinary at the start of area, and returns its length.
func (r *Reader) readBinary(area saferead.Extent, images *looseEntries) (int64, error) {
	b, err := r.openBinary(area)
	if err != nil {
		return 0, err
	}
	for row := range slices.Chunk(b.rows, imageRowSize) {
		if err := r.readImage(b, row, images); err != nil {
			return 0, err
		}
	}
	return b.storedSize, nil
}

func (r *Reader) openBinary(area saferead.Extent) (b offloadBinary, err error) {
	header, err := area.Bytes("its header", 0, binaryHeaderSize)
	if err != nil {
		return b, err
	}
	if !bytes.HasPrefix(header, []byte(BinaryMagic)) {
		return b, errors.New("corrupt: its magic number is wrong")
	}
	b.version = le.Uint32(header[binaryVersionAt:])
	var count uint64
	switch b.version {
	case 1:
		count = 1
	case 2, 3:
		count = le.Uint64(header[binaryCountAt:])
	default:
		return b, fmt.Errorf("format version %d is not one that gfxkit reads (1 to 3)", b.version)
	}
	b.contents, err = area.Part("the image", 0, le.Uint64(header[binarySizeAt:]))
	if err != nil {
		return b, err
	}
	if count == 0 || count > maxEntries {
		return b, fmt.Errorf("corrupt: it claims %d entries", count)
	}
	tableAt := le.Uint64(header[binaryTableAt:])
	b.storedSize = b.contents.Size
	if b.version >= 3 {
		if b.contents, err = r.decompressBinary(b.contents); err != nil {
			return b, err
		}
	}
	b.rows, err = b.contents.Bytes("its table", tableAt, count*imageRowSize)
	return b, err
}

// decompressBinary returns a container of version 3 in its plain form. In a compressed one, all that follows
// the header is one zstd or zlib stream.
func (r *Reader) decompressBinary(stored saferead.Extent) (saferead.Extent, error) {
	header, err := stored.Bytes("its header", 0, binaryHeaderSizeV3)
	if err != nil {
		return stored, err
	}
	plainSize := le.Uint64(header[binaryPlainSizeAt:])
	switch {
	case plainSize == 0:
		return stored, nil
	case plainSize <= binaryHeaderSizeV3:
		return stored, fmt.Errorf("corrupt: it claims to hold %d bytes", plainSize)
	case plainSize > maxBuffered-r.decompressedBytes:
		return stored, errors.New("the file's compressed offload images are over the limit of 1 GiB")
	}
	r.decompressedBytes += plainSize

	body := ccob{stream: stored.From(binaryHeaderSizeV3), plainSize: int64(plainSize) - binaryHeaderSizeV3}
	if head, _ := body.stream.Head(len(zstdMagic)); string(head) == zstdMagic {
		body.method = methodZstd
	}
	d := body.open(body.plainSize)
	defer d.close()
	// Reading the last byte buffers all the rest.
	if _, err := d.ReadAt(make([]byte, 1), body.plainSize-1); err != nil {
		return stored, err
	}
	plain := slices.Concat(header, d.buffer)
	return saferead.File(bytes.NewReader(plain), int64(len(plain))), nil
}

// readImage adds the image that a row describes, if it is for AMD's GPUs.
func (r *Reader) readImage(b offloadBinary, row []byte, images *looseEntries) error {
	if b.version > 1 && le.Uint32(row[imageFlagsAt:])&flagMetadataOnly != 0 {
		return nil
	}
	triple, arch, err := b.readTripleAndArch(row)
	if err != nil {
		return err
	}
	switch platformOf(triple) {
	case platformInvalid:
		return fmt.Errorf("corrupt: %q is not a known target triple", triple)
	case platformNVIDIA:
		r.hasNVIDIA = true
		return nil
	case platformOther:
		return nil
	}
	code, err := b.contents.Part("its code", le.Uint64(row[imageOffsetAt:]), le.Uint64(row[imageSizeAt:]))
	if err != nil {
		return err
	}
	if arch == "generic" { // what LLVM writes when no processor was named
		arch = ""
	}
	id, err := parseTarget(triple, arch)
	if err != nil {
		return fmt.Errorf("corrupt: %w", err)
	}
	images.add(inventory.Entry{Target: id}, code)
	return nil
}

// readTripleAndArch picks two values from an image's strings, which are pairs of the offsets of a key and a value.
func (b offloadBinary) readTripleAndArch(row []byte) (triple, arch string, err error) {
	const valueAt = 8
	count := le.Uint64(row[imageStringCountAt:])
	if count > maxImageStrings {
		return "", "", fmt.Errorf("corrupt: it claims %d strings", count)
	}
	pairSize := 16
	if b.version > 1 {
		pairSize += 8 // the value's length
	}
	pairs, err := b.contents.Bytes("its string table", le.Uint64(row[imageStringsAt:]), count*uint64(pairSize))
	if err != nil {
		return "", "", err
	}
	for pair := range slices.Chunk(pairs, pairSize) {
		key, err := b.contents.Text("a key", le.Uint64(pair))
		switch key {
		case "triple":
			triple, err = b.contents.Text("its triple", le.Uint64(pair[valueAt:]))
		case "arch":
			arch, err = b.contents.Text("its target", le.Uint64(pair[valueAt:]))
		}
		if err != nil {
			return "", "", err
		}
	}
	return triple, arch, nil
}
