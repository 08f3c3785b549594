package hiptest

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

const page = 4096

// pack appends fixed-size values, little-endian.
func pack(data []byte, values ...any) []byte {
	for _, value := range values {
		data = testenv.Must(binary.Append(data, binary.LittleEndian, value))
	}
	return data
}

func align(data []byte, to int) []byte { return append(data, make([]byte, (to-len(data)%to)%to)...) }

// CodeObject returns a code object of version 3 or later with a valid header and no kernels.
func CodeObject(targetID string, version int) []byte {
	id := testenv.Must(target.ParseID(targetID))
	flags := uint32(id.Processor.ELFMachine())
	setFeature := func(feature target.Feature, setting target.Setting, v3Bit uint32, shift int) {
		switch {
		case version == 3 && setting == target.On:
			flags |= v3Bit
		case version > 3 && id.Processor.Has(feature):
			flags |= (uint32(setting) + 1) << shift
		}
	}
	setFeature(target.XNACK, id.XNACK, 0x100, 8)
	setFeature(target.SRAMECC, id.SRAMECC, 0x200, 10)
	if id.Processor.IsGeneric() {
		flags |= 1 << 24
	}
	data := align([]byte{0x7f, 'E', 'L', 'F', 2, 1, 1, 64, byte(version - 2)}, 16)
	data = pack(data, uint16(3), uint16(224), uint32(1), []uint64{0, 0, 64}, flags, []uint16{64, 56, 0, 64, 1, 0})
	return append(data, make([]byte, 64)...)
}

// SPIRV returns an empty SPIR-V module, marked as clang marks those for AMD's runtime.
func SPIRV() []byte { return pack(nil, []uint32{0x07230203, 0x00010600, 43<<16 | 0xffff, 1, 0}) }

// Entry is one entry of an offload bundle, with its code object.
type Entry struct {
	Label string
	Code  []byte
}

// Entries returns an entry for each target, labelled as clang does, with code of the given version.
func Entries(version int, targets ...string) []Entry {
	entries := make([]Entry, len(targets))
	for i, id := range targets {
		if id == string(target.SPIRV) {
			entries[i] = Entry{"hip-spirv64-amd-amdhsa--" + id, SPIRV()}
		} else {
			entries[i] = Entry{"hipv4-amdgcn-amd-amdhsa--" + id, CodeObject(id, version)}
		}
	}
	return entries
}

// Bundle returns an uncompressed offload bundle of a host entry and the given ones.
func Bundle(entries ...Entry) []byte {
	entries = slices.Insert(slices.Clone(entries), 0, Entry{Label: "host-x86_64-unknown-linux-gnu-"})
	table := pack([]byte("__CLANG_OFFLOAD_BUNDLE__"), uint64(len(entries)))
	tableSize := len(table)
	for _, entry := range entries {
		tableSize += 24 + len(entry.Label)
	}
	data := make([]byte, tableSize)
	for _, entry := range entries {
		data = align(data, page)
		table = pack(table, uint64(len(data)), uint64(len(entry.Code)), uint64(len(entry.Label)), []byte(entry.Label))
		data = append(data, entry.Code...)
	}
	copy(data, table)
	return data
}

// BundleFor returns a [Bundle] with code object v5 for each target, or v6 if one is generic.
func BundleFor(targets ...string) []byte {
	version := 5
	for _, id := range targets {
		if testenv.Must(target.ParseID(id)).Processor.IsGeneric() {
			version = 6
		}
	}
	return Bundle(Entries(version, targets...)...)
}

// Compress wraps a [Bundle] in a compressed offload bundle (CCOB) of version 1, 2 or 3, with zstd.
func Compress(bundle []byte, version int) []byte {
	level := zstd.WithEncoderLevel(zstd.SpeedFastest)
	encoder := testenv.Must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), level))
	return ccob(bundle, encoder.EncodeAll(bundle, nil), version, 1)
}

// CompressZlib is [Compress] with zlib.
func CompressZlib(bundle []byte, version int) []byte {
	var stream bytes.Buffer
	w := zlib.NewWriter(&stream)
	testenv.Must(w.Write(bundle))
	testenv.Check(w.Close())
	return ccob(bundle, stream.Bytes(), version, 0)
}

func ccob(bundle, stream []byte, version int, method uint16) []byte {
	data := pack([]byte("CCOB"), uint16(version), method)
	switch version {
	case 1:
		data = pack(data, uint32(len(bundle)))
	case 2:
		data = pack(data, uint32(24+len(stream)), uint32(len(bundle)))
	default:
		data = pack(data, uint64(32+len(stream)), uint64(len(bundle)))
	}
	hash := md5.Sum(bundle)
	return pack(data, hash[:8], stream)
}
