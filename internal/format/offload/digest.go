package offload

import (
	"context"
	"hash"
	"hash/crc32"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// Digest stands for an entry and its code.
type Digest struct {
	ID   string
	Size int64
	Sum  uint32
}

// Digests returns a digest of each entry whose ID is not in skip, in the order of the table.
// If it skips none, it also checks the hash of a compressed bundle.
func (s *Stored) Digests(ctx context.Context, skip map[string]bool) ([]Digest, error) {
	order, err := s.rowsByOffset()
	if err != nil {
		return nil, s.wrap(err)
	}
	rows := s.table.rows
	sums := map[row]uint32{}
	sumAll := func(open func(row) (io.Reader, error), buffer []byte) error {
		for _, i := range order {
			if skip[rows[i].id] {
				continue
			}
			code, err := open(rows[i])
			if err != nil {
				return err
			}
			if sums[rows[i]], err = sum(code, buffer); err != nil {
				return err
			}
		}
		return nil
	}
	if s.ccob == nil {
		codec := getCodec()
		defer codecs.Put(codec)
		err = sumAll(func(r row) (io.Reader, error) {
			return io.NewSectionReader(s.contents, r.offset, r.size), ctx.Err()
		}, codec.buffer)
	} else {
		err = s.ccob.decompress(ctx, len(skip) == 0, func(plain io.Reader, codec *codec) error {
			counted := &streamio.CountingReader{R: plain}
			return sumAll(func(r row) (io.Reader, error) {
				return streamio.Exactly(counted, r.size), streamio.Skip(counted, r.offset-counted.N)
			}, codec.buffer)
		})
	}
	return s.digests(sums, skip), s.wrap(err)
}

func (s *Stored) digests(sums map[row]uint32, skip map[string]bool) []Digest {
	var digests []Digest
	for _, r := range s.table.rows {
		if !skip[r.id] {
			digests = append(digests, Digest{ID: r.id, Size: r.size, Sum: sums[r]})
		}
	}
	return digests
}

// StoredDigest returns a digest of the bundle's bytes as they are in the file.
func (s *Stored) StoredDigest() (Digest, error) {
	codec := getCodec()
	defer codecs.Put(codec)
	total, err := sum(io.NewSectionReader(s.contents, 0, s.Size), codec.buffer)
	return Digest{Size: s.Size, Sum: total}, s.wrap(err)
}

// newChecksum returns a hash that finds mistakes, not forgeries, about as fast as memory is read.
func newChecksum() hash.Hash32 { return crc32.NewIEEE() }

func sum(data io.Reader, buffer []byte) (uint32, error) {
	checksum := newChecksum()
	_, err := io.CopyBuffer(checksum, data, buffer)
	return checksum.Sum32(), err
}
