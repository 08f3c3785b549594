package cexpr

import (
	"math"
	"math/big"
)

// Value is the result of an expression: a number and its C type.
type Value struct {
	// Name is the first bound name that the expression mentions, if any.
	Name string

	typ ctype
	// The type says which of these two holds the number. The other is 0.
	integer *big.Int
	float   float64
}

func integer(t ctype, n int64) Value { return Value{typ: t, integer: big.NewInt(n)} }

func floating(t ctype, x float64) Value {
	if t == floatType {
		x = float64(float32(x))
	}
	return Value{typ: t, integer: new(big.Int), float: x}
}

func zero() Value { return integer(intType, 0) }

// Uint32 returns the value's bits as Clang reads an attribute's argument: an int of
// -1 is 4294967295, a short of -1 is 65535, and a long of -1 does not fit.
func (v Value) Uint32() (n uint32, fits bool) {
	bits := ctype{bits: v.typ.bits, unsigned: true}.wrap(v.integer)
	return uint32(bits.Uint64()), bits.BitLen() <= 32
}

// Negative reports whether the value is below 0.
func (v Value) Negative() bool { return v.integer.Sign() < 0 }

// String returns the value in decimal.
func (v Value) String() string { return v.integer.String() }

func (v Value) isTrue() bool { return v.integer.Sign() != 0 || v.float != 0 }

// convert returns v as type t. Only a floating-point number can be out of range.
func (v Value) convert(t ctype) (converted Value, inRange bool) {
	switch {
	case t == boolType && v.isTrue():
		return integer(t, 1), true
	case t == boolType:
		return integer(t, 0), true
	case t.floating && v.typ.floating:
		return floating(t, v.float), true
	case t.floating:
		x, _ := v.integer.Float64()
		return floating(t, x), true
	case !v.typ.floating:
		return Value{typ: t, integer: t.wrap(v.integer)}, true
	case math.IsInf(v.float, 0) || math.IsNaN(v.float):
		return integer(t, 0), false
	}
	truncated, _ := big.NewFloat(v.float).Int(nil)
	return Value{typ: t, integer: t.wrap(truncated)}, t.holds(truncated)
}

// widen is convert for the implicit conversions of operands, which cannot fail.
func (v Value) widen(t ctype) Value {
	v, _ = v.convert(t)
	return v
}
