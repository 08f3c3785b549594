package cexpr

import (
	"cmp"
	"math"
	"math/big"
)

// checkOperand applies C's rule that a floating-point number may only be cast.
func (p *Parser) checkOperand(op Token, v Value) {
	if v.typ.floating && !p.dialect.CPlusPlus && p.inSizeof == 0 {
		p.Fail(op, "in C, arithmetic on a floating-point number is not an integer constant")
	}
}

// cast applies an explicit conversion.
func (p *Parser) cast(at Token, t ctype, v Value) Value {
	// In C, Clang converts a floating-point number to bool as to a one-bit integer.
	tooLargeForBool := t == boolType && v.float >= 2 && !p.dialect.CPlusPlus
	v, inRange := v.convert(t)
	if !inRange || tooLargeForBool {
		p.notConstant(at, "the number is out of this type's range")
	}
	p.checkOperand(at, v)
	return v
}

// boolean returns the result of a comparison or a logical operator: a bool in C++, an int in C.
func (p *Parser) boolean(isTrue bool) Value {
	t := intType
	if p.dialect.CPlusPlus {
		t = boolType
	}
	if isTrue {
		return integer(t, 1)
	}
	return integer(t, 0)
}

// checkOverflow gives an operator's exact result its type. In C, Clang lets a signed number wrap.
func (p *Parser) checkOverflow(op Token, t ctype, exact *big.Int) Value {
	if !t.unsigned && p.dialect.CPlusPlus && !t.holds(exact) {
		p.notConstant(op, "the result overflows its signed type")
	}
	return Value{typ: t, integer: t.wrap(exact)}
}

func (p *Parser) failNeedsIntegers(op Token) Value {
	p.Fail(op, "%s needs integers, not a floating-point number", op)
	return zero()
}

// applyUnary applies one of ! + - ~.
func (p *Parser) applyUnary(op Token, v Value) Value {
	p.checkOperand(op, v)
	v = v.widen(v.typ.promoted())
	switch op.Text {
	case "!":
		return p.boolean(!v.isTrue())
	case "+":
		return v
	case "-":
		if v.typ.floating {
			return floating(v.typ, -v.float)
		}
		return p.checkOverflow(op, v.typ, new(big.Int).Neg(v.integer))
	}
	if v.typ.floating {
		return p.failNeedsIntegers(op)
	}
	return p.checkOverflow(op, v.typ, new(big.Int).Not(v.integer))
}

func (p *Parser) applyBinary(op Token, left, right Value) Value {
	p.checkOperand(op, left)
	p.checkOperand(op, right)
	t := commonType(left.typ, right.typ)
	a, b := left.widen(t), right.widen(t)
	switch op.Text {
	case "&&":
		return p.boolean(left.isTrue() && right.isTrue())
	case "||":
		return p.boolean(left.isTrue() || right.isTrue())
	case "==", "!=", "<", ">", "<=", ">=":
		return p.boolean(compare(op, a, b))
	case "/", "%":
		if !b.isTrue() {
			p.notConstant(op, "the divisor is zero")
			return a
		}
	}
	switch {
	case t.floating:
		return p.floatArithmetic(op, t, a.float, b.float)
	case op.Text == "<<", op.Text == ">>": // the result has the type of the left operand alone
		return p.shift(op, left.widen(left.typ.promoted()), right.integer)
	}
	return p.integerArithmetic(op, t, a.integer, b.integer)
}

// compare applies a comparison operator to two values of one type.
func compare(op Token, a, b Value) bool {
	order := cmp.Or(a.integer.Cmp(b.integer), cmp.Compare(a.float, b.float))
	switch op.Text {
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	}
	return order >= 0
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
	case "/", "%":
		n.Quo(a, b)
		if !t.holds(n) { // this makes the remainder undefined too
			p.notConstant(op, "the quotient overflows its signed type")
		}
		if op.Text == "%" {
			n.Rem(a, b)
		}
	}
	return p.checkOverflow(op, t, n)
}

func (p *Parser) shift(op Token, v Value, by *big.Int) Value {
	t := v.typ
	width := big.NewInt(int64(t.bits))
	if p.dialect.OpenCL {
		by = new(big.Int).Mod(by, width)
	}
	if by.Sign() < 0 || by.Cmp(width) >= 0 {
		p.notConstant(op, "the shift count is negative or not below the type's width")
		return v
	}
	count := uint(by.Uint64())
	if op.Text == ">>" {
		return Value{typ: t, integer: new(big.Int).Rsh(v.integer, count)}
	}
	shifted := new(big.Int).Lsh(v.integer, count)
	// C++17 lets a bit be shifted into the sign bit, but no further.
	overflows := v.Negative() || shifted.BitLen() > int(t.bits)
	if p.dialect.CPlusPlus && !t.unsigned && overflows {
		p.notConstant(op, "the shift overflows its signed type")
	}
	return Value{typ: t, integer: t.wrap(shifted)}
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
		return p.failNeedsIntegers(op)
	}
	if math.IsNaN(x) {
		p.notConstant(op, "the result is not a number")
	}
	return floating(t, x)
}
