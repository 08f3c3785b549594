package rpm

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/cpio"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// The tags that are used, from rpm's rpmtag.h.
const (
	sigTagSHA256     = 273
	tagName          = 1000
	tagFileSizes     = 1028
	tagFileModes     = 1030
	tagFileLinks     = 1036
	tagFileFlags     = 1037
	tagFileInodes    = 1096
	tagDirIndexes    = 1116
	tagBaseNames     = 1117
	tagDirNames      = 1118
	tagCompressor    = 1125
	tagLongFileSizes = 5008
	tagPayloadSHA256 = 5092
)

const (
	headerMagic = "\x8e\xad\xe8\x01"
	introSize   = 16
	rowSize     = 16
	// flagGhost marks a file that is listed, but not in the payload.
	flagGhost = 1 << 6
)

// The sizes of the integer types.
const (
	int16Size = 2
	int32Size = 4
	int64Size = 8
)

var errHeader = errors.New("corrupt: the rpm's header is not valid")

var be = binary.BigEndian

// header is an index with rows of tag, type, offset and count, and the store that they point into.
type header struct {
	index, store []byte
	// maxCount bounds the elements that are decoded of one tag.
	maxCount int64
}

func readHeader(src io.Reader, limits container.Limits) (header, error) {
	var intro [introSize]byte
	if _, err := io.ReadFull(src, intro[:]); err != nil {
		return header{}, container.WrapEOF(err)
	}
	if !bytes.HasPrefix(intro[:], []byte(headerMagic)) {
		return header{}, errHeader
	}
	indexSize := rowSize * int64(be.Uint32(intro[8:]))
	storeSize := int64(be.Uint32(intro[12:]))
	data, err := limits.ReadDocument(streamio.Exactly(src, indexSize+storeSize))
	if err != nil {
		return header{}, err
	}
	return header{index: data[:indexSize], store: data[indexSize:], maxCount: limits.Members}, nil
}

// lookup returns the store from a tag's value on, and the count of its elements.
func (h header) lookup(tag uint32) (data []byte, count int) {
	for row := h.index; len(row) > 0; row = row[rowSize:] {
		offset, stated := int64(be.Uint32(row[8:])), int64(be.Uint32(row[12:]))
		if be.Uint32(row) == tag && offset <= int64(len(h.store)) {
			data = h.store[offset:]
			return data, int(min(stated, int64(len(data)), h.maxCount))
		}
	}
	return nil, 0
}

func (h header) strings(tag uint32) []string {
	data, count := h.lookup(tag)
	var values []string
	for range count {
		value, rest, ok := bytes.Cut(data, []byte{0})
		if !ok {
			break
		}
		values = append(values, string(value))
		data = rest
	}
	return values
}

func (h header) integers(tag uint32, size int) []int64 {
	data, count := h.lookup(tag)
	values := make([]int64, min(count, len(data)/size))
	for i := range values {
		for _, b := range data[i*size:][:size] {
			values[i] = values[i]<<8 | int64(b)
		}
	}
	return values
}

// matchesSHA256 is true too if the header has no such sum, as in packages from before rpm 4.14.
func (h header) matchesSHA256(tag uint32, sum hash.Hash) bool {
	values := h.strings(tag)
	if len(values) == 0 || len(values[0]) != hex.EncodedLen(sha256.Size) {
		return true
	}
	return strings.EqualFold(values[0], hex.EncodeToString(sum.Sum(nil)))
}

// listFiles lists the members as the header has them. A package with a file of over 4 GB, and any
// in the format of rpm 6, gives only their numbers in its payload.
func (h header) listFiles() ([]cpio.Header, error) {
	var (
		bases      = h.strings(tagBaseNames)
		dirs       = h.strings(tagDirNames)
		links      = h.strings(tagFileLinks)
		dirIndexes = h.integers(tagDirIndexes, int32Size)
		modes      = h.integers(tagFileModes, int16Size)
		inodes     = h.integers(tagFileInodes, int32Size)
		flags      = h.integers(tagFileFlags, int32Size)
		sizes      = h.integers(tagLongFileSizes, int64Size)
	)
	if len(sizes) == 0 {
		sizes = h.integers(tagFileSizes, int32Size)
	}
	if min(len(dirIndexes), len(modes), len(inodes), len(flags), len(sizes), len(links)) < len(bases) {
		return nil, errHeader
	}
	linkCounts := map[int64]int64{}
	for i := range bases {
		if flags[i]&flagGhost == 0 {
			linkCounts[inodes[i]]++
		}
	}
	files := make([]cpio.Header, len(bases))
	for i, base := range bases {
		if dirIndexes[i] >= int64(len(dirs)) {
			return nil, errHeader
		}
		file := cpio.Header{Dir: dirs[dirIndexes[i]], Name: base, Mode: modes[i], Inode: inodes[i]}
		file.Links = linkCounts[file.Inode]
		switch file.Type() {
		case container.Regular:
			file.Size = sizes[i]
		case container.Symlink:
			file.Size = int64(len(links[i]))
		}
		files[i] = file
	}
	return files, nil
}
