package archive

import (
	"bytes"
	"errors"
	"io"
)

// Apptainer's image format: a header, a table of descriptors, and their data.
const (
	sifMagicAt        = 32
	sifHeaderSize     = 128
	sifDescriptorSize = 585
	sifExtraAt        = 201

	sifPartition = 0x4004
	sifOCIIndex  = 0x400a
	sifSquashFS  = 1
	sifPrimary   = 2
	sifOverlay   = 4
	sifMostParts = 4096
)

func isSIF(head []byte) bool {
	return len(head) > sifMagicAt && bytes.HasPrefix(head[sifMagicAt:], []byte("SIF_MAGIC"))
}

func (r reader) sif(in input) (t *Tree, err error) {
	if len(in.head) < sifHeaderSize {
		return nil, errCutOff
	}
	err = r.seekable(in, func(file io.ReaderAt, size int64) error {
		root, overlay, err := sifRoot(io.NewSectionReader(file, 0, size), in.head)
		if err != nil {
			return err
		}
		if t, err = r.readSquashFS(root); err != nil {
			return err
		}
		t.Kind = Image
		if overlay {
			t.doubts = append(t.doubts, "its overlay partition may replace files, and is not read")
		}
		return nil
	})
	return t, err
}

// sifRoot finds the partition with the root file system, and tells whether another lies over it.
func sifRoot(file *io.SectionReader, header []byte) (root *io.SectionReader, overlay bool, err error) {
	count, table := le.Uint64(header[88:]), int64(le.Uint64(header[96:]))
	if count > sifMostParts || table < 0 {
		return nil, false, damaged("the SIF header is not valid")
	}
	descriptors := io.NewSectionReader(file, table, int64(count)*sifDescriptorSize)
	for range count {
		var d [sifDescriptorSize]byte
		if _, err := io.ReadFull(descriptors, d[:]); err != nil {
			return nil, false, err
		}
		kind, used, offset, size := le.Uint32(d[:]), d[4] != 0, int64(le.Uint64(d[17:])), int64(le.Uint64(d[25:]))
		format, role := le.Uint32(d[sifExtraAt:]), le.Uint32(d[sifExtraAt+4:])
		switch {
		case !used:
		case offset < 0 || size < 0 || offset > file.Size()-size:
			return nil, false, errCutOff
		case kind == sifOCIIndex:
			return nil, false, errors.New("an OCI-SIF image, which is not supported; check the image that it was made from")
		case kind != sifPartition:
		case role == sifOverlay:
			overlay = true
		case role == sifPrimary && format != sifSquashFS:
			return nil, false, errors.New("its root file system is encrypted or not SquashFS, which is not supported")
		case role == sifPrimary:
			root = io.NewSectionReader(file, offset, size)
		}
	}
	if root == nil {
		return nil, false, errors.New("the SIF file holds no root file system")
	}
	return root, overlay, nil
}
