package offload

import (
	"context"
	"crypto/md5" //nolint:gosec // the format's hash
	"errors"
	"io"
	"math"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/format/streamio"
)

// repackCompressed compresses the new bundle, with the old version and method, while it decompresses the old.
// It adds the checksum of each kept entry to sums.
func (s *Stored) repackCompressed(
	ctx context.Context, l *layout, store *splice.Store, sums map[row]uint32,
) (*splice.List, error) {
	c := *s.ccob
	newHash := md5.New() //nolint:gosec // the format's hash
	stream, err := store.Collect(func(w io.Writer) error {
		return c.decompress(ctx, true, func(old io.Reader, codec *codec) error {
			compressor, err := codec.compressTo(w, c.method, l.size)
			if err != nil {
				return err
			}
			if err := s.copyKept(io.MultiWriter(newHash, compressor), old, l, codec.buffer, sums); err != nil {
				return err
			}
			return compressor.Close()
		})
	})
	if err != nil {
		return nil, err
	}
	header, err := c.newHeader(uint64(stream.Size()), uint64(l.size), newHash.Sum(nil))
	if err != nil {
		return nil, err
	}
	list := &splice.List{}
	list.Append(header)
	list.AppendRange(stream, 0, stream.Size())
	return list, nil
}

// copyKept writes the new plain bundle to w, and reads all of the old one.
func (s *Stored) copyKept(w io.Writer, old io.Reader, l *layout, buffer []byte, sums map[row]uint32) error {
	// The first error turns the later steps into no-ops.
	var err error
	var read, written int64
	readTo := func(offset int64, to io.Writer) {
		if err == nil {
			_, err = io.CopyBuffer(to, streamio.Exactly(old, offset-read), buffer)
			read = offset
		}
	}
	write := func(data []byte) {
		if err == nil {
			_, err = w.Write(data)
			written += int64(len(data))
		}
	}
	write(l.head)
	readTo(s.table.headEnd, discard{})
	for _, m := range l.moves {
		readTo(m.offset, paddingChecker{})
		if !m.kept {
			readTo(m.offset+m.size, discard{})
			continue
		}
		write(make([]byte, m.to-written))
		checksum := newChecksum()
		readTo(m.offset+m.size, io.MultiWriter(checksum, w))
		sums[m.row], written = checksum.Sum32(), m.to+m.size
	}
	readTo(s.ccob.plainSize, paddingChecker{})
	write(make([]byte, l.size-written))
	return err
}

// discard is io.Discard without its ReadFrom, which reads in small pieces.
type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

// newHeader returns a header of the same version and method, for other contents.
func (c ccob) newHeader(streamSize, plainSize uint64, md5Sum []byte) ([]byte, error) {
	if c.version < 3 && max(ccobHeaderSizeV2+streamSize, plainSize) > math.MaxUint32 {
		return nil, errors.New("it would be too large for its header")
	}
	header := le.AppendUint16([]byte(CompressedMagic), uint16(c.version))
	header = le.AppendUint16(header, uint16(c.method))
	switch c.version {
	case 1:
		header = le.AppendUint32(header, uint32(plainSize))
	case 2:
		header = le.AppendUint32(header, uint32(ccobHeaderSizeV2+streamSize))
		header = le.AppendUint32(header, uint32(plainSize))
	default:
		header = le.AppendUint64(header, ccobHeaderSizeV3+streamSize)
		header = le.AppendUint64(header, plainSize)
	}
	return append(header, md5Sum[:ccobHashSize]...), nil
}
