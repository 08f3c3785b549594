package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
)

const rpmLeadSize = 96

// The header tags that are used, from rpm's rpmtag.h.
const (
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

var errRPMHeader = errors.New("damaged: the rpm's header is not valid")

func isRPM(head []byte) bool { return bytes.HasPrefix(head, []byte("\xed\xab\xee\xdb")) }

func (r reader) rpm(in input) (*Tree, error) {
	src := in.sequential()
	if err := skip(src, rpmLeadSize); err != nil {
		return nil, err
	}
	signature, err := r.readRPMHeader(src)
	if err != nil {
		return nil, err
	}
	if err := skip(src, int64(-len(signature.store)&7)); err != nil {
		return nil, err
	}
	headerSum, payloadSum := sha256.New(), sha256.New()
	header, err := r.readRPMHeader(io.TeeReader(src, headerSum))
	if err != nil {
		return nil, err
	}
	const signatureSHA256 = 273
	if !signature.agrees(signatureSHA256, headerSum.Sum(nil)) {
		return nil, damaged("the checksum of the rpm's header does not match")
	}
	if method := header.strings(tagCompressor); len(method) > 0 && method[0] == "lzma" {
		return nil, errors.New("its data is compressed with lzma, which is not supported")
	}

	t := r.newTree()
	t.Kind = System
	err = r.decompressed(io.TeeReader(src, payloadSum), func(r reader, contents io.Reader) error { return r.cpio(t, contents, header) })
	if err == nil && !header.agrees(tagPayloadSHA256, payloadSum.Sum(nil)) {
		err = damaged("the checksum of the rpm's data does not match")
	}
	return t, err
}

// rpmHeader is rows of tag, type, offset and count, and the store that they point into.
type rpmHeader struct{ index, store []byte }

func (r reader) readRPMHeader(src io.Reader) (rpmHeader, error) {
	var intro [16]byte
	if _, err := io.ReadFull(src, intro[:]); err != nil {
		return rpmHeader{}, err
	}
	if string(intro[:4]) != "\x8e\xad\xe8\x01" {
		return rpmHeader{}, errRPMHeader
	}
	indexSize := 16 * int64(be.Uint32(intro[8:]))
	data, err := r.document(&exact{src, indexSize + int64(be.Uint32(intro[12:]))})
	if err != nil {
		return rpmHeader{}, err
	}
	return rpmHeader{data[:indexSize], data[indexSize:]}, nil
}

// value returns the store from a tag's value on, and the count of its elements.
func (h rpmHeader) value(tag uint32) (data []byte, count int) {
	for row := h.index; len(row) > 0; row = row[16:] {
		if offset := int64(be.Uint32(row[8:])); be.Uint32(row) == tag && offset <= int64(len(h.store)) {
			return h.store[offset:], int(min(int64(be.Uint32(row[12:])), int64(len(h.store))-offset))
		}
	}
	return nil, 0
}

func (h rpmHeader) strings(tag uint32) []string {
	data, count := h.value(tag)
	var values []string
	for range min(int64(count), stated().members) {
		value, rest, ok := bytes.Cut(data, []byte{0})
		if !ok {
			break
		}
		values, data = append(values, string(value)), rest
	}
	return values
}

func (h rpmHeader) numbers(tag uint32, width int) []int64 {
	data, count := h.value(tag)
	values := make([]int64, min(count, len(data)/width, int(stated().members)))
	for i := range values {
		for _, b := range data[i*width:][:width] {
			values[i] = values[i]<<8 | int64(b)
		}
	}
	return values
}

// agrees is true too if the header has no such SHA-256, as in packages from before rpm 4.14.
func (h rpmHeader) agrees(tag uint32, sum []byte) bool {
	values := h.strings(tag)
	return len(values) == 0 || len(values[0]) != 2*sha256.Size || strings.EqualFold(values[0], hex.EncodeToString(sum))
}

// files lists the members as the header has them. A package with a file of over 4 GB, and any
// in the format of rpm 6, gives only their numbers in its data.
func (h rpmHeader) files() ([]cpioEntry, error) {
	bases, dirs, dirOf := h.strings(tagBaseNames), h.strings(tagDirNames), h.numbers(tagDirIndexes, 4)
	modes, inodes, flags := h.numbers(tagFileModes, 2), h.numbers(tagFileInodes, 4), h.numbers(tagFileFlags, 4)
	sizes, links := h.numbers(tagLongFileSizes, 8), h.strings(tagFileLinks)
	if len(sizes) == 0 {
		sizes = h.numbers(tagFileSizes, 4)
	}
	if min(len(dirOf), len(modes), len(inodes), len(flags), len(sizes), len(links)) < len(bases) {
		return nil, errRPMHeader
	}
	const ghost = 1 << 6 // listed, but not in the data
	names := map[int64]int64{}
	files := make([]cpioEntry, len(bases))
	for i, base := range bases {
		if dirOf[i] >= int64(len(dirs)) {
			return nil, errRPMHeader
		}
		files[i] = cpioEntry{dir: dirs[dirOf[i]], name: base, mode: modes[i], inode: inodes[i], size: sizes[i]}
		if flags[i]&ghost == 0 {
			names[inodes[i]]++
		}
	}
	for i := range files {
		switch files[i].names = names[files[i].inode]; files[i].mode & modeType {
		case modeRegular:
		case modeSymlink:
			files[i].size = int64(len(links[i]))
		default:
			files[i].size = 0
		}
	}
	return files, nil
}
