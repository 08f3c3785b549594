// Package lzma2 decodes LZMA2, the compression inside xz files, and LZMA, which it is built on.
//
// Reading a Debian package is nearly all this work. The pure Go libraries take twice the time
// of xz itself, and keep a dictionary besides the output; here the output is the dictionary.
//
// chunk.go has the framing, model.go turns decoded bits into literals and matches, and range.go
// is the range decoder that yields those bits. The last two are the hot loop, and are written for speed.
// model_amd64.s is the same loop in assembly, which the build tag purego leaves out.
// lzma.go drives them without the framing.
package lzma2

import (
	"errors"
	"io"
)

// ErrData is returned for a stream that breaks the format.
var ErrData = errors.New("lzma2: the data is not valid")

// Decoder decodes one stream after another. Call Reset before each.
type Decoder struct {
	model          model
	src            io.Reader
	dictionarySize int
	// out holds the history and what has been decoded since.
	out []byte
	// grows is set if out is the decoder's own.
	grows bool
	// historyStart is where the history begins in out, and dropped counts the bytes of it that are gone.
	historyStart int
	dropped      uint32
	// minControl is the lowest control byte that the next compressed chunk may have.
	minControl byte
	input      [maxCompressed]byte
}

// BufferSize returns the most that a decoder allocates for its output.
func BufferSize(dictionarySize int) int {
	const chunksPerSlide, slidesPerDictionary = 4, 16 // each slide copies the dictionary
	return dictionarySize + max(chunksPerSlide*MaxChunk, dictionarySize/slidesPerDictionary)
}

// Reset starts a stream. Its output goes into buffer, which needs room either for all of it,
// or for the dictionary and [MaxChunk] more. With a nil buffer the decoder makes one, which grows with the
// output up to [BufferSize], so that a small stream with a large dictionary takes little memory.
func (d *Decoder) Reset(src io.Reader, dictionarySize int, buffer []byte) {
	d.src = src
	d.dictionarySize = dictionarySize
	if buffer != nil || !d.grows {
		d.out, d.grows = buffer[:0:len(buffer)], buffer == nil
	}
	d.out = d.out[:0]
	d.historyStart, d.dropped = 0, 0
	d.minControl = resetsDictionary
}

// Next decodes a chunk, and returns io.EOF after the last. The bytes lie in the buffer,
// and stay there until it has run out of room.
func (d *Decoder) Next() ([]byte, error) {
	var header [maxHeaderLen]byte
	if err := d.read(header[:1]); err != nil {
		return nil, err
	}
	control := header[0]
	switch {
	case control == endOfStream:
		return nil, io.EOF
	case control == storedResetsDictionary || control >= resetsDictionary:
		d.historyStart, d.dropped = len(d.out), 0
		d.minControl = resetsProperties
	case d.minControl == resetsDictionary, control > stored && control < d.minControl:
		return nil, ErrData
	}
	if err := d.read(header[1:headerLen(control)]); err != nil {
		return nil, err
	}
	size := decodedSize(header[:])
	if !d.makeRoom(size) {
		return nil, ErrData
	}
	start := len(d.out)
	d.out = d.out[:start+size]
	if control < compressed {
		return d.out[start:], d.read(d.out[start:])
	}
	return d.out[start:], d.decompress(header, start)
}

func (d *Decoder) read(p []byte) error {
	_, err := io.ReadFull(d.src, p)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// makeRoom grows the buffer, or drops history that no match can reach.
func (d *Decoder) makeRoom(size int) bool {
	if len(d.out)+size <= cap(d.out) {
		return true
	}
	if full := BufferSize(d.dictionarySize); d.grows && cap(d.out) < full {
		d.grow(len(d.out)+size, full)
		return d.makeRoom(size)
	}
	if cap(d.out) < d.dictionarySize+MaxChunk {
		return false
	}
	keepFrom := max(len(d.out)-d.dictionarySize, d.historyStart)
	d.dropped += uint32(keepFrom - d.historyStart)
	kept := copy(d.out, d.out[keepFrom:])
	d.out = d.out[:kept]
	d.historyStart = 0
	return true
}

// grow takes few steps, since each leaves a buffer behind.
func (d *Decoder) grow(needed, full int) {
	const factor, largestStep = 4, 128 << 20
	size := max(needed, factor*cap(d.out))
	if size > min(full/2, largestStep) {
		size = full
	}
	d.out = append(make([]byte, 0, size), d.out...)
}

// decompress fills d.out from start on.
func (d *Decoder) decompress(header [maxHeaderLen]byte, start int) error {
	if header[0] >= resetsProperties {
		if !d.model.setProperties(header[SizesLength]) {
			return ErrData
		}
		d.minControl = compressed
	}
	if header[0] >= resetsState {
		d.model.reset()
	}
	length := compressedSize(header[:])
	if err := d.read(d.input[:length]); err != nil {
		return err
	}
	c, ok := newRangeDecoder(&d.input)
	if length < rangeInitLen || !ok {
		return ErrData
	}
	history := d.out[d.historyStart:]
	c, _, ok = d.model.decode(c, history, start-d.historyStart, len(history), d.dropped, uint32(d.dictionarySize))
	if !ok || c.code != 0 || c.at != uint16(length) {
		return ErrData
	}
	return nil
}
