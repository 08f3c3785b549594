// Package bcj undoes the filters that xz and 7-Zip apply to data before they compress it.
//
// A branch filter makes the addresses in one instruction set's calls absolute, so that calls of one function
// repeat. The delta filter stores each byte as the difference from an earlier one.
//
// No Go library has all of them: github.com/mikelolasagasti/xz 1.0.1 lacks ARM64 and RISC-V.
package bcj

import (
	"errors"
	"io"
)

// Arch is the instruction set of a branch filter. Its value is the filter's ID in the xz format.
type Arch uint8

// The instruction sets that xz has a branch filter for.
const (
	X86 Arch = 4 + iota
	PowerPC
	IA64
	ARM
	ARMThumb
	SPARC
	ARM64
	RISCV
)

// converter restores the instructions in code, whose first byte is at address. It returns how many
// bytes are final. The rest may be the start of an instruction, and is passed again with what follows.
type converter func(code []byte, address uint32) (done int)

func (a Arch) newConverter() converter {
	return [...]converter{
		X86:      new(x86).convert,
		PowerPC:  convertPowerPC,
		IA64:     convertIA64,
		ARM:      convertARM,
		ARMThumb: convertARMThumb,
		SPARC:    convertSPARC,
		ARM64:    convertARM64,
		RISCV:    convertRISCV,
	}[a]
}

// NewReader undoes a branch filter. startOffset is the address that the filter gave the first byte.
func NewReader(src io.Reader, arch Arch, startOffset uint32) io.Reader {
	return &reader{src: src, convert: arch.newConverter(), address: startOffset}
}

type reader struct {
	src     io.Reader
	convert converter
	// address is that of the first byte of pending.
	address uint32
	// ready has been converted and pending has not. Both lie in buffer.
	ready, pending []byte
	err            error
	buffer         [32 << 10]byte
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.fill()
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *reader) fill() {
	kept := copy(r.buffer[:], r.pending)
	n, err := r.src.Read(r.buffer[kept:])
	data := r.buffer[:kept+n]
	done := r.convert(data, r.address)
	if errors.Is(err, io.EOF) { // part of an instruction is stored as it is
		done = len(data)
	}
	r.address += uint32(done)
	r.ready, r.pending, r.err = data[:done], data[done:], err
}

// NewDeltaReader undoes the delta filter. The distance is from 1 to 256.
func NewDeltaReader(src io.Reader, distance int) io.Reader {
	return &deltaReader{src: src, distance: uint8(distance)}
}

// deltaReader keeps the last 256 bytes in a ring, whose indexes wrap around by their type.
type deltaReader struct {
	src          io.Reader
	distance, at uint8
	history      [256]byte
}

func (d *deltaReader) Read(p []byte) (int, error) {
	n, err := d.src.Read(p)
	for i := range p[:n] {
		p[i] += d.history[d.at-d.distance]
		d.history[d.at] = p[i]
		d.at++
	}
	return n, err
}
