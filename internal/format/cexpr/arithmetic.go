package cexpr

import (
	"cmp"
	"math"
	"math/big"
	"strings"
)

// checkOperand applies C's rule that a floating-point number may only be cast.
func (p *Parser) checkOperand(op Token, v Value) {
	if v.floating && !p.dialect.CPlusPlus && p.inSizeof == 0 {
		p.Fail(op, "in C, arithmetic on a floating-point number is not an integer constant")
	}
}

func (p *Parser) cast(at Token, t ctype, v Value) Value {
	tooLargeForBool := t == boolType && v.real >= 2 && !p.dialect.CPlusPlus // in C, Clang takes it for a one-bit integer
	v, inRange := v.convert(t)
	if !inRange || tooLargeForBool {
		p.notConstant(at, "the number is out of this type's range")
	}
	p.checkOperand(at, v)
	return v
}

func (p *Parser) truth(holds bool) Value {
	t := intType
	if p.dialect.CPlusPlus {
		t = boolType
	}
	if holds {
		return integer(t, 1)
	}
	return integer(t, 0)
}

// result gives an exact number its type. In C, Clang lets a signed number wrap.
func (p *Parser) result(op Token, t ctype, exact *big.Int) Value {
	if !t.unsigned && p.dialect.CPlusPlus && !t.holds(exact) {
		p.notConstant(op, "the result overflows its signed type")
	}
	return Value{ctype: t, integer: t.wrap(exact)}
}

func (p *Parser) applyUnary(op Token, v Value) Value {
	p.checkOperand(op, v)
	v = v.widen(v.promoted())
	switch {
	case op.Text == "!":
		return p.truth(!v.isTrue())
	case op.Text == "+":
		return v
	case op.Text == "-" && v.floating:
		return floating(v.ctype, -v.real)
	case op.Text == "-":
		return p.result(op, v.ctype, new(big.Int).Neg(v.integer))
	case v.floating:
		return p.needsIntegers(op)
	}
	return p.result(op, v.ctype, new(big.Int).Not(v.integer))
}

func (p *Parser) needsIntegers(op Token) Value {
	p.Fail(op, "%s needs integers, not a floating-point number", op)
	return zero()
}

func (p *Parser) apply(op Token, left, right Value) Value {
	p.checkOperand(op, left)
	p.checkOperand(op, right)
	t := commonType(left.ctype, right.ctype)
	a, b := left.widen(t), right.widen(t)
	switch op.Text {
	case "&&":
		return p.truth(left.isTrue() && right.isTrue())
	case "||":
		return p.truth(left.isTrue() || right.isTrue())
	case "==", "!=", "<", ">", "<=", ">=":
		order := cmp.Or(a.integer.Cmp(b.integer), cmp.Compare(a.real, b.real))
		if op.Text == "!=" {
			return p.truth(order != 0)
		}
		return p.truth(strings.IndexByte(op.Text, "<=>"[order+1]) >= 0)
	case "/", "%":
		if !b.isTrue() {
			p.notConstant(op, "the divisor is zero")
			return a
		}
	}
	switch {
	case t.floating:
		return p.floatArithmetic(op, t, a.real, b.real)
	case op.Text == "<<", op.Text == ">>":
		return p.shift(op, left.widen(left.promoted()), right.integer)
	}
	return p.integerArithmetic(op, t, a.integer, b.integer)
}

func (p *Parser) integerArithmetic(op Token, t ctype, a, b *big.Int) Value {
	n := new(big.Int)
	switch op.Text {
	case "+":
		n.Add(a, b)
	case "-":
		n.Sub(a, b)
	case "*":
		n.Mul(a, b)
	case "&":
		n.And(a, b)
	case "|":
		n.Or(a, b)
	case "^":
		n.Xor(a, b)
	default:
		if !t.holds(n.Quo(a, b)) {
			p.notConstant(op, "the quotient overflows its signed type")
		}
		if op.Text == "%" {
			n.Rem(a, b)
		}
	}
	return p.result(op, t, n)
}

func (p *Parser) shift(op Token, v Value, by *big.Int) Value {
	width := big.NewInt(int64(v.bits))
	if p.dialect.OpenCL {
		by = new(big.Int).Mod(by, width)
	}
	if by.Sign() < 0 || by.Cmp(width) >= 0 {
		p.notConstant(op, "the shift count is negative or not below the type's width")
		return v
	}
	count := uint(by.Uint64())
	if op.Text == ">>" {
		return Value{ctype: v.ctype, integer: new(big.Int).Rsh(v.integer, count)}
	}
	shifted := new(big.Int).Lsh(v.integer, count)
	// C++17 lets a bit reach the sign, and go no further.
	if p.dialect.CPlusPlus && !v.unsigned && (v.Negative() || shifted.BitLen() > int(v.bits)) {
		p.notConstant(op, "the shift overflows its signed type")
	}
	return Value{ctype: v.ctype, integer: v.wrap(shifted)}
}

func (p *Parser) floatArithmetic(op Token, t ctype, a, b float64) Value {
	var x float64
	switch op.Text {
	case "+":
		x = a + b
	case "-":
		x = a - b
	case "*":
		x = a * b
	case "/":
		x = a / b
	default:
		return p.needsIntegers(op)
	}
	if math.IsNaN(x) {
		p.notConstant(op, "the result is not a number")
	}
	return floating(t, x)
}
