// Package lzma2 decodes LZMA2, the compression inside xz files.
//
// Reading a Debian package is nearly all this work. The pure Go libraries take twice the time
// of xz itself, and keep a dictionary besides the output; here the output is the dictionary.
package lzma2

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	// MaxChunk is the most that one chunk decodes to.
	MaxChunk  = 2 << 20
	maxPacked = 64 << 10
)

// ErrData is returned for a stream that breaks the format.
var ErrData = errors.New("lzma2: the data is not valid")

// Decoder decodes one stream after another. Call Reset before each.
type Decoder struct {
	model
	src        io.Reader
	dictionary int
	// out holds the history and what has been decoded since. The history starts at start,
	// and origin counts the bytes of it that were dropped.
	out    []byte
	start  int
	origin uint32
	// needs is the lowest control byte that the next compressed chunk may have.
	needs  byte
	packed [maxPacked]byte
}

// The control bytes from which on a compressed chunk resets more and more.
const (
	compressed       = 0x80
	resetsState      = 0xa0
	resetsProperties = 0xc0
	resetsHistory    = 0xe0
)

// Reset starts a stream. Its output goes into buffer, which needs room either for all of it,
// or for the dictionary and [MaxChunk] more.
func (d *Decoder) Reset(src io.Reader, dictionary int, buffer []byte) {
	d.src, d.dictionary, d.out, d.start, d.origin, d.needs = src, dictionary, buffer[:0:len(buffer)], 0, 0, resetsHistory
}

// Next decodes a chunk, and returns io.EOF after the last. The bytes lie in the buffer,
// and stay there until it has run out of room.
func (d *Decoder) Next() ([]byte, error) {
	var header [6]byte
	if err := d.read(header[:1]); err != nil {
		return nil, err
	}
	control, headerSize := header[0], 3
	switch {
	case control == 0:
		return nil, io.EOF
	case control == 1 || control >= resetsHistory:
		d.start, d.origin, d.needs = len(d.out), 0, resetsProperties
	case d.needs == resetsHistory, control > 2 && control < d.needs:
		return nil, ErrData
	}
	if control >= compressed {
		headerSize = 5
	}
	if control >= resetsProperties {
		headerSize = 6
	}
	if err := d.read(header[1:headerSize]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint16(header[1:])) + 1
	if control >= compressed {
		size += int(control&0x1f) << 16
	}
	if !d.makeRoom(size) {
		return nil, ErrData
	}
	at := len(d.out)
	d.out = d.out[:at+size]
	if control < compressed {
		return d.out[at:], d.read(d.out[at:])
	}
	return d.out[at:], d.inflate(header, at)
}

func (d *Decoder) read(p []byte) error {
	_, err := io.ReadFull(d.src, p)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// makeRoom drops history that no match can reach.
func (d *Decoder) makeRoom(size int) bool {
	if len(d.out)+size <= cap(d.out) {
		return true
	}
	if cap(d.out) < d.dictionary+MaxChunk {
		return false
	}
	from := max(len(d.out)-d.dictionary, d.start)
	d.origin += uint32(from - d.start)
	d.out, d.start = d.out[:copy(d.out, d.out[from:])], 0
	return true
}

func (d *Decoder) inflate(header [6]byte, at int) error {
	if header[0] >= resetsProperties {
		contextBits, literalBits, positionBits := uint32(header[5]%9), uint32(header[5]/9%5), uint32(header[5]/45)
		if contextBits+literalBits > 4 || positionBits > 4 {
			return ErrData
		}
		d.contextBits, d.literalPositions, d.positions, d.needs = contextBits, 1<<literalBits-1, 1<<positionBits-1, compressed
	}
	if header[0] >= resetsState {
		d.reset()
	}
	packed := int(binary.BigEndian.Uint16(header[3:])) + 1
	if err := d.read(d.packed[:packed]); err != nil {
		return err
	}
	if packed < 5 || d.packed[0] != 0 {
		return ErrData
	}
	c := coder{in: &d.packed, width: 1<<32 - 1, code: binary.BigEndian.Uint32(d.packed[1:]), at: 5}
	c, ok := d.decode(c, d.out[d.start:], at-d.start, d.origin, uint32(d.dictionary))
	if !ok || c.code != 0 || c.at != uint16(packed) {
		return ErrData
	}
	return nil
}
