package offload

import (
	"errors"
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
)

// The methods of compression.
const (
	methodZlib = 0
	methodZstd = 1
)

// maxInflated is far above the largest real bundle, of about 2 GB.
const maxInflated = 32 << 30

// compressed is a CCOB: a header, then one stream that holds a whole plain bundle.
type compressed struct {
	version, method int
	stream          saferead.Extent
	inflatedSize    int64
}

func parseCompressed(area saferead.Extent) (compressed, error) {
	const longestHeader = 32 // a stream is longer than the 12 bytes by which v1's falls short of that
	header, err := area.Bytes("its header", 0, longestHeader)
	if err != nil {
		return compressed{}, err
	}
	c := compressed{version: int(le.Uint16(header[4:])), method: int(le.Uint16(header[6:]))}
	var headerSize, total, inflated uint64
	switch c.version {
	case 1:
		headerSize, total, inflated = 20, uint64(area.Size), uint64(le.Uint32(header[8:]))
	case 2:
		headerSize, total, inflated = 24, uint64(le.Uint32(header[8:])), uint64(le.Uint32(header[12:]))
	case 3:
		headerSize, total, inflated = 32, le.Uint64(header[8:]), le.Uint64(header[16:])
	default:
		return c, fmt.Errorf("compressed in format version %d, which gfxkit does not read (it reads 1 to 3)", c.version)
	}
	switch {
	case c.method != methodZlib && c.method != methodZstd:
		return c, fmt.Errorf("compressed by method %d, which is neither zlib nor zstd", c.method)
	case total <= headerSize:
		return c, fmt.Errorf("damaged: it claims a length of %d bytes", total)
	case inflated > maxInflated:
		return c, fmt.Errorf("it claims to hold %d bytes, over the limit of 32 GiB", inflated)
	}
	c.inflatedSize = int64(inflated)
	if c.stream, err = area.Part("its compressed data", headerSize, total-headerSize); err == nil && c.version == 1 {
		c.stream.Size, err = c.measure()
	}
	return c, err
}

func (r *Reader) readCompressed(area saferead.Extent) (int64, error) {
	c, err := parseCompressed(area)
	if err != nil {
		return 0, err
	}
	in := c.open(2 * maxTableSize)
	defer in.close()
	bundle, err := saferead.File(in, c.inflatedSize).Part("the inflated bundle", 0, uint64(c.inflatedSize))
	if err != nil {
		return 0, err
	}
	t, err := r.readTable(bundle)
	if err != nil {
		return 0, err
	}
	// A few bytes of padding are usual. More means that the table has lost entries.
	const maxPadding = 64 << 10
	if len(t.entries) > 0 && c.inflatedSize-t.end > maxPadding {
		return 0, errors.New("damaged: its table does not account for its length")
	}
	r.readWanted(c, in, t)
	r.add(inventory.Bundle{Offset: area.Start, Container: inventory.Compressed, CompressionVersion: c.version}, t)
	return c.stream.Start + c.stream.Size - area.Start, nil
}

// readWanted reads the entries of interest, and marks the others unread. in has read the table.
func (r *Reader) readWanted(c compressed, in *inflater, t table) {
	const headerSize = 64
	var wanted []int
	var reach, fullReach int64
	for _, i := range t.byOffset() {
		if entry := &t.entries[i]; entry.Target.Processor == "" || r.wants(entry) {
			wanted = append(wanted, i)
			reach, fullReach = t.offsets[i]+headerSize, max(fullReach, t.offsets[i]+entry.Size)
		} else {
			entry.Unread = entry.Size > 0
		}
	}
	if r.Kernels {
		reach = fullReach
	}
	read := func(in *inflater, thrifty bool) (complete bool) {
		defer in.close()
		for _, i := range wanted {
			entry := t.entries[i]
			code := in.skipTo(t.offsets[i], entry.Size)
			readHeader(&entry, code)
			switch {
			case !r.wantsKernels(&entry):
			case thrifty && entry.Header.Format == codeobject.ELF:
				readKernels(&entry, metadataOf(in, code))
			default:
				readKernels(&entry, code)
			}
			if in.overreached && thrifty {
				return false
			}
			t.entries[i] = entry
		}
		return true
	}
	if reach <= in.reach && read(in, true) {
		return
	}
	in.close()
	r.later(func() {
		// The thrifty way fails on unusual layouts, such as that of code object v2.
		if !read(c.open(reach), true) {
			read(c.open(fullReach), false)
		}
	})
}
