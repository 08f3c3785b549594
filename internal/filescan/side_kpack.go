package filescan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Kpack is the table of contents of a kpack archive.
type Kpack struct {
	// Bundles holds the code for each key: a binary's name, "#" and the index of a bundle.
	Bundles map[string]inventory.Bundle
	Targets []target.ID
}

// KpackRef is what a split binary says about its archives.
type KpackRef struct {
	KernelName  string
	SearchPaths []string
}

const (
	kpackMagic  = "KPAK"
	maxKpackTOC = 64 << 20
)

// ParseKpackRef reads [Host.KpackRef].
func ParseKpackRef(section []byte) (KpackRef, error) {
	var ref KpackRef
	m := msgpack.NewReader(section)
	for key := range m.Keys() {
		switch string(key) {
		case "kernel_name":
			ref.KernelName = string(m.Text())
		case "kpack_search_paths":
			for range m.Times(m.ListSize()) {
				ref.SearchPaths = append(ref.SearchPaths, string(m.Text()))
			}
		default:
			m.Skip()
		}
	}
	if ref.KernelName == "" || len(ref.SearchPaths) == 0 {
		m.Fail(errors.New("it names no archive"))
	}
	if err := m.Err(); err != nil {
		return KpackRef{}, fmt.Errorf("damaged kpack reference: %w", err)
	}
	return ref, nil
}

type kpackTOC struct {
	scheme     string
	zstdOffset int64
	blobs      []kpackBlob
	rows       []kpackRow
}

type kpackBlob struct{ offset, size int64 }

type kpackRow struct {
	key           string
	target        target.ID
	ordinal, size int64
}

func readKpack(f *File, file sideFile) error {
	toc, err := readKpackTOC(file)
	if err != nil {
		return fmt.Errorf("damaged kpack archive: %w", err)
	}
	decoder, err := newZstdReader(nil)
	if err != nil {
		return err
	}
	defer decoder.Close()
	f.Kpack = &Kpack{Bundles: map[string]inventory.Bundle{}}
	targets := map[target.ID]bool{}
	for _, row := range toc.rows {
		blob := toc.blobs[row.ordinal]
		entry := inventory.Entry{Target: row.target, Size: row.size, Unread: !file.wants(row.target.Processor)}
		if !entry.Unread {
			if err := toc.readEntry(&entry, io.NewSectionReader(file, blob.offset, blob.size), decoder, file.opts); err != nil {
				entry.Damage = err.Error()
			}
		}
		bundle := f.Kpack.Bundles[row.key]
		bundle.Offset, bundle.Container, bundle.Entries = blob.offset, inventory.KpackArchive, append(bundle.Entries, entry)
		f.Kpack.Bundles[row.key], targets[row.target] = bundle, true
	}
	f.Kpack.Targets = slices.SortedFunc(maps.Keys(targets), target.ID.Compare)
	return nil
}

func readKpackTOC(file sideFile) (*kpackTOC, error) {
	var head [16]byte
	if _, err := file.ReadAt(head[:], 0); err != nil || string(head[:4]) != kpackMagic {
		return nil, errors.New("it does not start with a kpack header")
	}
	if version := binary.LittleEndian.Uint32(head[4:]); version != 1 {
		return nil, fmt.Errorf("its version is %d, and only 1 is known", version)
	}
	start := binary.LittleEndian.Uint64(head[8:])
	if start >= uint64(file.Size()) {
		return nil, msgpack.ErrCutShort
	}
	data, err := io.ReadAll(io.NewSectionReader(file, int64(start), maxKpackTOC))
	if err != nil {
		return nil, err
	}
	toc := &kpackTOC{}
	if err := toc.parse(msgpack.NewReader(data)); err != nil {
		return nil, err
	}
	switch toc.scheme {
	case "none", "":
	case "zstd-per-kernel":
		if err := toc.findFrames(file); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("its compression, %q, is not known", toc.scheme)
	}
	for _, row := range toc.rows {
		if row.ordinal < 0 || row.ordinal >= int64(len(toc.blobs)) {
			return nil, fmt.Errorf("%s has no data", row.key)
		}
		if blob := toc.blobs[row.ordinal]; blob.offset < 0 || blob.size < 0 || row.size < 0 || blob.size > int64(start)-blob.offset {
			return nil, fmt.Errorf("%s lies outside the archive's data", row.key)
		}
	}
	return toc, nil
}

func (toc *kpackTOC) parse(m *msgpack.Reader) error {
	for key := range m.Keys() {
		switch string(key) {
		case "compression_scheme":
			toc.scheme = string(m.Text())
		case "zstd_offset":
			toc.zstdOffset = m.Int64()
		case "blobs":
			for range m.Times(m.ListSize()) {
				offset, size := readTwoNumbers(m, "offset", "size")
				toc.blobs = append(toc.blobs, kpackBlob{offset, size})
			}
		case "toc":
			for bundle := range m.Keys() {
				toc.parseRows(m, string(bundle))
			}
		default:
			m.Skip()
		}
	}
	return m.Err()
}

func (toc *kpackTOC) parseRows(m *msgpack.Reader, key string) {
	for name := range m.Keys() {
		id, err := target.ParseID(string(name))
		m.Fail(err)
		ordinal, size := readTwoNumbers(m, "ordinal", "original_size")
		toc.rows = append(toc.rows, kpackRow{key, id, ordinal, size})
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

// findFrames walks the chain of lengths that stand before the frames.
func (toc *kpackTOC) findFrames(file sideFile) error {
	at := toc.zstdOffset
	next := func() (int64, error) {
		var word [4]byte
		if _, err := file.ReadAt(word[:], at); err != nil {
			return 0, msgpack.ErrCutShort
		}
		at += 4
		return int64(binary.LittleEndian.Uint32(word[:])), nil
	}
	count, err := next()
	toc.blobs = nil
	for ; err == nil && count > 0; count-- {
		var size int64
		if size, err = next(); err == nil && size == 0 {
			err = errors.New("it has an empty zstd frame")
		}
		toc.blobs = append(toc.blobs, kpackBlob{at, size})
		at += size
	}
	return err
}

func (toc *kpackTOC) readEntry(entry *inventory.Entry, stored *io.SectionReader, decoder *zstd.Decoder, opts Options) error {
	var code io.Reader = stored
	if toc.scheme == "zstd-per-kernel" {
		if err := decoder.Reset(stored); err != nil {
			return err
		}
		code = decoder
	} else {
		entry.Size = stored.Size()
	}
	return readStreamedCode(entry, code, opts)
}

// readStreamedCode fills an entry from a stream, of which it takes only the start unless kernels are wanted.
func readStreamedCode(entry *inventory.Entry, code io.Reader, opts Options) error {
	want := int64(HeadSize)
	kernels := opts.Kernels && (opts.KernelsOf == nil || opts.KernelsOf(entry.Target.Processor))
	if kernels {
		want = maxInflated
	}
	data, err := io.ReadAll(io.LimitReader(code, min(want, entry.Size)))
	if err != nil {
		return err
	}
	if entry.Header, err = codeobject.ReadHeader(bytes.NewReader(data), entry.Size); err != nil {
		return err
	}
	if kernels {
		if entry.Kernels, err = codeobject.ReadKernels(bytes.NewReader(data), int64(len(data))); err != nil {
			entry.KernelDamage = err.Error()
		}
	}
	return nil
}
