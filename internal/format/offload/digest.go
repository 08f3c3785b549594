package offload

import (
	"context"
	"hash/maphash"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// Digest stands for an entry and its code. Digests with one seed can be compared.
type Digest struct {
	ID   string
	Size int64
	Sum  uint64
}

// Digests returns a digest of each entry whose ID is not in skip, in the order of the table.
// If it skips none, it also checks the hash of a compressed bundle.
func (s *Stored) Digests(ctx context.Context, seed maphash.Seed, skip map[string]bool) ([]Digest, error) {
	order, err := s.rowsByOffset()
	if err != nil {
		return nil, s.wrap(err)
	}
	rows := s.table.rows
	sums := make([]uint64, len(rows))
	sumAll := func(open func(row) (io.Reader, error), buffer []byte) error {
		for _, i := range order {
			if skip[rows[i].id] {
				continue
			}
			code, err := open(rows[i])
			if err != nil {
				return err
			}
			if sums[i], err = sum(seed, code, buffer); err != nil {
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

	var digests []Digest
	for i, r := range rows {
		if !skip[r.id] {
			digests = append(digests, Digest{ID: r.id, Size: r.size, Sum: sums[i]})
		}
	}
	return digests, s.wrap(err)
}

// StoredDigest returns a digest of the bundle's bytes as they are in the file.
func (s *Stored) StoredDigest(seed maphash.Seed) (Digest, error) {
	codec := getCodec()
	defer codecs.Put(codec)
	total, err := sum(seed, io.NewSectionReader(s.contents, 0, s.Size), codec.buffer)
	return Digest{Size: s.Size, Sum: total}, s.wrap(err)
}

func sum(seed maphash.Seed, data io.Reader, buffer []byte) (uint64, error) {
	var hash maphash.Hash
	hash.SetSeed(seed)
	_, err := io.CopyBuffer(&hash, data, buffer)
	return hash.Sum64(), err
}
