// Package sif reads the Singularity Image Format, which Apptainer uses.
//
// A file is a header, a table of descriptors, and their data. [Open] finds the partition with the
// root file system, which is a SquashFS. The image's environment variables are set by shell scripts
// in that file system; [Environment] follows those without running them.
//
// github.com/sylabs/sif 2.24.2 is not used because it allocates from a count in the header: changing
// each of the 128 bytes in turn crashed it six times. Checking that header first is most of the job.
package sif

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
)

// HeaderSize is how much of the start of a file [Open] needs.
const HeaderSize = 128

const (
	magic       = "SIF_MAGIC"
	magicOffset = 32

	descriptorSize = 585
	maxDescriptors = 4096
)

// The values of a descriptor's fields that are used.
const (
	dataPartition = 0x4004
	dataOCIIndex  = 0x400a

	fileSystemSquashFS = 1

	partitionPrimary = 2
	partitionOverlay = 4
)

var le = binary.LittleEndian

// Match reports whether head is the start of a SIF file.
func Match(head []byte) bool {
	return len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte(magic))
}

// Image is the partitions of a SIF file.
type Image struct {
	// RootFS is the SquashFS with the root file system.
	RootFS *io.SectionReader
	// HasOverlay is set if another partition lies over it, and may replace its files.
	HasOverlay bool
}

// Open reads the descriptors of a file that starts with head.
func Open(file *io.SectionReader, head []byte) (Image, error) {
	if len(head) < HeaderSize {
		return Image{}, container.ErrTruncated
	}
	count, tableOffset := le.Uint64(head[88:]), int64(le.Uint64(head[96:]))
	if count > maxDescriptors || tableOffset < 0 {
		return Image{}, container.Corruptf("the SIF header is not valid")
	}
	var img Image
	table := io.NewSectionReader(file, tableOffset, int64(count)*descriptorSize)
	for range count {
		d, err := readDescriptor(table)
		if err != nil {
			return Image{}, err
		}
		if err := img.add(file, d); err != nil {
			return Image{}, err
		}
	}
	if img.RootFS == nil {
		return Image{}, errors.New("the SIF file holds no root file system")
	}
	return img, nil
}

func (img *Image) add(file *io.SectionReader, d descriptor) error {
	switch {
	case !d.used:
	case d.offset < 0 || d.size < 0 || d.offset > file.Size()-d.size:
		return container.ErrTruncated
	case d.dataType == dataOCIIndex:
		return errors.New("an OCI-SIF image, which is not supported; check the image that it was made from")
	case d.dataType != dataPartition:
	case d.partitionType == partitionOverlay:
		img.HasOverlay = true
	case d.partitionType == partitionPrimary && d.fileSystem != fileSystemSquashFS:
		return errors.New("its root file system is encrypted or not SquashFS, which is not supported")
	case d.partitionType == partitionPrimary:
		img.RootFS = io.NewSectionReader(file, d.offset, d.size)
	}
	return nil
}

type descriptor struct {
	dataType     uint32
	used         bool
	offset, size int64
	// fileSystem and partitionType have a meaning only for a partition.
	fileSystem, partitionType uint32
}

func readDescriptor(table io.Reader) (descriptor, error) {
	var b [descriptorSize]byte
	if _, err := io.ReadFull(table, b[:]); err != nil {
		return descriptor{}, container.WrapEOF(err)
	}
	return descriptor{
		dataType:      le.Uint32(b[:]),
		used:          b[4] != 0,
		offset:        int64(le.Uint64(b[17:])),
		size:          int64(le.Uint64(b[25:])),
		fileSystem:    le.Uint32(b[201:]),
		partitionType: le.Uint32(b[205:]),
	}, nil
}
