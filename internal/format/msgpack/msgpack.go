// Package msgpack reads the few fields of a large MessagePack document that a caller needs.
//
// It is a thin layer over tinylib/msgp. A [Reader] works in place and allocates nothing, so a forged
// count in the data costs no memory. Errors are sticky, so a parser checks [Reader.Err] once, at the end.
package msgpack

import (
	"encoding/binary"
	"errors"
	"iter"

	"github.com/tinylib/msgp/msgp"
)

// ErrTruncated is the error for data that ends inside a value.
var ErrTruncated = errors.New("it is truncated")

// Reader reads one value after another. After its first error it no longer advances,
// its loops end, and the values that it returns are meaningless.
type Reader struct {
	size int
	rest []byte
	err  error
}

// NewReader returns a reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{size: len(data), rest: data} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Offset returns the number of bytes that have been read.
func (r *Reader) Offset() int { return r.size - len(r.rest) }

// Fail records an error of the caller's, unless there is one already. Nil changes nothing.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// advance applies the result of one of msgp's functions. want describes the expected value.
func (r *Reader) advance(rest []byte, err error, want string) {
	switch {
	case r.err != nil: // the first error stays
	case err == nil:
		r.rest = rest
	case errors.Is(err, msgp.ErrShortBytes):
		r.err = ErrTruncated
	default:
		r.err = errors.New("expected " + want)
	}
}

// IsMap reports whether a map comes next.
func (r *Reader) IsMap() bool { return msgp.NextType(r.rest) == msgp.MapType }

// IsList reports whether an array comes next.
func (r *Reader) IsList() bool { return msgp.NextType(r.rest) == msgp.ArrayType }

// IsText reports whether a string comes next.
func (r *Reader) IsText() bool { return msgp.NextType(r.rest) == msgp.StrType }

// MapSize reads the start of a map. That many pairs of a key and a value follow.
func (r *Reader) MapSize() uint32 {
	size, rest, err := msgp.ReadMapHeaderBytes(r.rest)
	r.advance(rest, err, "a map")
	return size
}

// ListSize reads the start of an array. That many values follow.
func (r *Reader) ListSize() uint32 {
	size, rest, err := msgp.ReadArrayHeaderBytes(r.rest)
	r.advance(rest, err, "a list")
	return size
}

// Times loops over the contents of a map or array of the given size, up to the first error.
func (r *Reader) Times(size uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := uint32(0); i < size && r.err == nil; i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// Keys loops over a map whose keys are text. The loop's body must read or skip each value.
func (r *Reader) Keys() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for size := r.MapSize(); size > 0; size-- {
			key := r.Text()
			if r.err != nil || !yield(key) {
				return
			}
		}
	}
}

// Text reads a string. The result aliases the data.
func (r *Reader) Text() []byte {
	text, rest, err := msgp.ReadStringZC(r.rest)
	r.advance(rest, err, "text")
	return text
}

// Uint32 reads a count.
func (r *Reader) Uint32() uint32 {
	n, rest, err := msgp.ReadUint32Bytes(r.rest)
	r.advance(rest, err, "a count")
	return n
}

// Int64 reads an integer.
func (r *Reader) Int64() int64 {
	n, rest, err := msgp.ReadInt64Bytes(r.rest)
	r.advance(rest, err, "a number")
	return n
}

// Flag reads a boolean. It takes a count too, as LLVM writes some flags as 0 or 1.
func (r *Reader) Flag() bool {
	if value, rest, err := msgp.ReadBoolBytes(r.rest); err == nil {
		r.advance(rest, nil, "")
		return value
	}
	return r.Uint32() != 0
}

// The first bytes of the forms that [Reader.Skip] handles itself. A byte below fixMap is a small integer.
// Each fix form takes the bytes up to the next constant, and adds its length to its own.
const (
	fixMap    = 0x80
	fixArray  = 0x90
	fixString = 0xa0
	endOfFix  = 0xc0
	array16   = 0xdc
)

// Skip skips a value. Most of a code object's metadata is the kernels' arguments, and nearly all
// of those are in a few short forms, which a flat loop skips much faster than msgp.Skip does.
func (r *Reader) Skip() {
	rest := r.rest
	var err error
	for pending := 1; pending > 0 && err == nil; pending-- {
		lead := endOfFix
		if len(rest) > 0 {
			lead = int(rest[0])
		}
		switch {
		case lead < fixMap:
			rest = rest[1:]
		case lead < fixArray:
			pending += 2 * (lead - fixMap)
			rest = rest[1:]
		case lead < fixString:
			pending += lead - fixArray
			rest = rest[1:]
		case lead < endOfFix && lead-fixString < len(rest):
			rest = rest[1+lead-fixString:]
		case lead == array16 && len(rest) > 2:
			pending += int(binary.BigEndian.Uint16(rest[1:]))
			rest = rest[3:]
		default:
			rest, err = msgp.Skip(rest)
		}
	}
	r.advance(rest, err, "a value")
}
