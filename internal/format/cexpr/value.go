package cexpr

import (
	"math"
	"math/big"
)

// ctype is an arithmetic type. Types of one width and sign behave alike, so long
// and long long need not be told apart.
type ctype struct {
	bits     uint
	unsigned bool
	floating bool
}

var (
	boolType   = ctype{bits: 1, unsigned: true}
	charType   = ctype{bits: 8}
	intType    = ctype{bits: 32}
	sizeType   = ctype{bits: 64, unsigned: true}
	floatType  = ctype{bits: 32, floating: true}
	doubleType = ctype{bits: 64, floating: true}
)

func (t ctype) promoted() ctype {
	if t.bits < intType.bits {
		return intType
	}
	return t
}

// commonType applies C's usual arithmetic conversions.
func commonType(a, b ctype) ctype {
	a, b = a.promoted(), b.promoted()
	switch {
	case a.floating != b.floating:
		if a.floating {
			return a
		}
		return b
	case a.bits > b.bits, a.bits == b.bits && a.unsigned:
		return a
	}
	return b
}

// wrap reduces n to the type's range, as two's complement hardware does.
func (t ctype) wrap(n *big.Int) *big.Int {
	modulus := new(big.Int).Lsh(big.NewInt(1), t.bits)
	wrapped := new(big.Int).Mod(n, modulus)
	if !t.unsigned && wrapped.Bit(int(t.bits)-1) == 1 {
		wrapped.Sub(wrapped, modulus)
	}
	return wrapped
}

func (t ctype) holds(n *big.Int) bool { return t.wrap(n).Cmp(n) == 0 }

// Value is the result of an expression.
type Value struct {
	// Name is the first bound name that the expression mentions, if any.
	Name string

	ctype
	integer *big.Int
	real    float64
}

func integer(t ctype, n int64) Value { return Value{ctype: t, integer: big.NewInt(n)} }

func floating(t ctype, x float64) Value {
	if t == floatType {
		x = float64(float32(x))
	}
	return Value{ctype: t, integer: new(big.Int), real: x}
}

func zero() Value { return integer(intType, 0) }

// Uint32 returns the value's bits as Clang reads an attribute's argument: an int of
// -1 is 4294967295, a short of -1 is 65535, and a long of -1 does not fit.
func (v Value) Uint32() (n uint32, fits bool) {
	bits := ctype{bits: v.bits, unsigned: true}.wrap(v.integer)
	return uint32(bits.Uint64()), bits.BitLen() <= 32
}

// Negative reports whether the value is below 0.
func (v Value) Negative() bool { return v.integer.Sign() < 0 }

// String returns the value in decimal.
func (v Value) String() string { return v.integer.String() }

func (v Value) isTrue() bool { return v.integer.Sign() != 0 || v.real != 0 }

// convert returns v as type t. Only a floating-point number can be out of range.
func (v Value) convert(t ctype) (converted Value, inRange bool) {
	switch {
	case t == boolType && v.isTrue():
		return integer(t, 1), true
	case t == boolType:
		return integer(t, 0), true
	case t.floating && v.floating:
		return floating(t, v.real), true
	case t.floating:
		x, _ := v.integer.Float64()
		return floating(t, x), true
	case !v.floating:
		return Value{ctype: t, integer: t.wrap(v.integer)}, true
	case math.IsInf(v.real, 0) || math.IsNaN(v.real):
		return integer(t, 0), false
	}
	whole, _ := big.NewFloat(v.real).Int(nil)
	return Value{ctype: t, integer: t.wrap(whole)}, t.holds(whole)
}

// widen is convert for promotions, which cannot fail.
func (v Value) widen(t ctype) Value {
	v, _ = v.convert(t)
	return v
}
