// Package deflate64 decompresses method 9 of zip files, which Windows Explorer uses for large ones.
//
// It is deflate (RFC 1951) with three changes: the window is 64 KiB, distance codes 30 and 31 are
// in use, and length code 285 has 16 extra bits. No deflate library can be set up for those.
package deflate64

import (
	"bufio"
	"errors"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/container"
)

const (
	windowSize = 64 << 10
	// outputSize is how much is decoded at a time. A last match or stored block may add 64 KiB.
	outputSize = 128 << 10

	endOfBlock    = 256
	lengthCodes   = 286
	distanceCodes = 32
)

var errCorrupt = errors.New("corrupt: the Deflate64 data is not valid")

type blockKind uint8

const (
	betweenBlocks blockKind = iota
	storedBlock
	codedBlock
)

// Reader decompresses one stream. It may read beyond the stream's end.
type Reader struct {
	bits bitReader
	// history is the window, and then from next on the bytes that have not been returned yet.
	history []byte
	next    int
	err     error

	block  blockKind
	isLast bool
	// stored is the number of bytes that are left of a stored block.
	stored             int
	lengths, distances code
}

// NewReader returns a reader of the contents of the data in src.
func NewReader(src io.Reader) *Reader { return &Reader{bits: bitReader{src: bufio.NewReader(src)}} }

func (r *Reader) Read(p []byte) (int, error) {
	if r.next == len(r.history) && r.err == nil {
		r.history = append(r.history[:0], r.history[max(0, len(r.history)-windowSize):]...)
		r.next = len(r.history)
		r.err = r.decode(r.next + outputSize)
	}
	if r.next == len(r.history) {
		return 0, r.err
	}
	n := copy(p, r.history[r.next:])
	r.next += n
	return n, nil
}

// decode goes on until the history has limit bytes.
func (r *Reader) decode(limit int) (err error) {
	for len(r.history) < limit && err == nil {
		switch {
		case r.block == codedBlock:
			err = r.decodeSymbols(limit)
		case r.block == storedBlock:
			r.copyStored()
		case r.isLast:
			err = io.EOF
		default:
			err = r.readBlockHeader()
		}
		if r.bits.err != nil {
			return container.WrapEOF(r.bits.err)
		}
	}
	return err
}

func (r *Reader) readBlockHeader() error {
	const stored, fixedCodes, ownCodes = 0, 1, 2
	r.isLast = r.bits.take(1) == 1
	r.block = codedBlock
	switch r.bits.take(2) {
	case stored:
		r.bits.take(r.bits.count % 8)
		r.block, r.stored = storedBlock, r.bits.take(16)
		if r.bits.take(16) == r.stored^0xffff {
			return nil
		}
	case fixedCodes:
		return r.useFixedCodes()
	case ownCodes:
		return r.readCodes()
	}
	return errCorrupt
}

func (r *Reader) copyStored() {
	for ; r.stored > 0 && r.bits.err == nil; r.stored-- {
		r.history = append(r.history, byte(r.bits.take(8)))
	}
	r.block = betweenBlocks
}

// useFixedCodes sets up the codes of RFC 1951, section 3.2.6.
func (r *Reader) useFixedCodes() error {
	var sizes []uint8
	for _, run := range [...]struct{ count, size int }{{144, 8}, {112, 9}, {24, 7}, {8, 8}, {distanceCodes, 5}} {
		sizes = appendRun(sizes, uint8(run.size), run.count)
	}
	return r.useCodes(sizes, len(sizes)-distanceCodes)
}

// readCodes reads the codes that a block states for itself, as in RFC 1951, section 3.2.7.
func (r *Reader) readCodes() error {
	lengthCount, distanceCount, sizeCount := 257+r.bits.take(5), 1+r.bits.take(5), 4+r.bits.take(4)
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var sizesOfSizes [len(order)]uint8
	for _, symbol := range order[:sizeCount] {
		sizesOfSizes[symbol] = uint8(r.bits.take(3))
	}
	var sizeCode code
	if !sizeCode.build(sizesOfSizes[:]) {
		return errCorrupt
	}

	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	sizes := make([]uint8, 0, lengthCount+distanceCount)
	for len(sizes) < lengthCount+distanceCount {
		switch symbol := sizeCode.decode(&r.bits); {
		case symbol == noSymbol, symbol == repeatLast && len(sizes) == 0:
			return errCorrupt
		case symbol == repeatLast:
			sizes = appendRun(sizes, sizes[len(sizes)-1], 3+r.bits.take(2))
		case symbol == fewZeros:
			sizes = appendRun(sizes, 0, 3+r.bits.take(3))
		case symbol == manyZeros:
			sizes = appendRun(sizes, 0, 11+r.bits.take(7))
		default:
			sizes = append(sizes, uint8(symbol))
		}
	}
	if len(sizes) > lengthCount+distanceCount {
		return errCorrupt
	}
	return r.useCodes(sizes, lengthCount)
}

func appendRun(sizes []uint8, size uint8, count int) []uint8 {
	for range count {
		sizes = append(sizes, size)
	}
	return sizes
}

func (r *Reader) useCodes(sizes []uint8, lengthCount int) error {
	if !r.lengths.build(sizes[:lengthCount]) || !r.distances.build(sizes[lengthCount:]) {
		return errCorrupt
	}
	return nil
}

func (r *Reader) decodeSymbols(limit int) error {
	for len(r.history) < limit && r.bits.err == nil {
		symbol := r.lengths.decode(&r.bits)
		switch {
		case symbol < endOfBlock:
			r.history = append(r.history, byte(symbol))
			continue
		case symbol == endOfBlock:
			r.block = betweenBlocks
			return nil
		case symbol >= lengthCodes:
			return errCorrupt
		}
		length := r.readLength(symbol)
		symbol = r.distances.decode(&r.bits)
		if symbol >= distanceCodes {
			return errCorrupt
		}
		from := len(r.history) - 1 - r.readRanged(symbol, 1)
		if from < 0 {
			return errCorrupt
		}
		for length > 0 { // a match may overlap its own output
			n := min(length, len(r.history)-from)
			r.history = append(r.history, r.history[from:from+n]...)
			length -= n
		}
	}
	return nil
}

func (r *Reader) readLength(symbol int) int {
	const minMatch = 3
	if symbol == lengthCodes-1 {
		return minMatch + r.bits.take(16)
	}
	return minMatch + r.readRanged(symbol-endOfBlock-1, 2)
}

// readRanged reads the extra bits of a length or distance code, and returns its value counted from 0.
// The first two groups of 1<<groupBits codes have no extra bits, and each later group has one more.
func (r *Reader) readRanged(index, groupBits int) int {
	extra, groupSize := index>>groupBits-1, 1<<groupBits
	if extra <= 0 {
		return index
	}
	return (groupSize+index%groupSize)<<extra + r.bits.take(extra)
}
