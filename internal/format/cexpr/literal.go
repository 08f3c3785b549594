package cexpr

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// numberLiteral evaluates an integer or floating-point literal.
func (p *Parser) numberLiteral(token Token) Value {
	text := strings.ToLower(strings.ReplaceAll(token.Text, "'", ""))
	base, digits := cutBase(text)
	floatMarks := ".e"
	if base == 16 {
		floatMarks = ".p"
	}
	if strings.ContainsAny(text, floatMarks) {
		return p.floatLiteral(token, text)
	}

	suffix := digits[len(strings.TrimRight(digits, "ulz")):]
	n, err := strconv.ParseUint(strings.TrimSuffix(digits, suffix), base, 64)
	if errors.Is(err, strconv.ErrRange) {
		p.Fail(token, "the number %s needs more than 64 bits", token)
		return zero()
	}
	types, validSuffix := p.literalTypes(suffix, base)
	mixedCase := strings.Contains(token.Text, "lL") || strings.Contains(token.Text, "Ll")
	if err != nil || !validSuffix || mixedCase {
		p.Fail(token, "%s is not a well-formed number", token)
		return zero()
	}
	value := new(big.Int).SetUint64(n)
	for _, t := range types {
		if t.holds(value) {
			return Value{typ: t, integer: value}
		}
	}
	// Clang makes a decimal literal unsigned if no signed type holds it.
	return Value{typ: sizeType, integer: value}
}

// cutBase returns the base of a lower-case integer literal, and the text after the base's prefix.
func cutBase(text string) (base int, digits string) {
	switch {
	case strings.HasPrefix(text, "0x"):
		return 16, text[2:]
	case strings.HasPrefix(text, "0b"):
		return 2, text[2:]
	case strings.HasPrefix(text, "0o"):
		return 8, text[2:]
	case strings.HasPrefix(text, "0"):
		return 8, text
	}
	return 10, text
}

// literalTypes lists the types that an integer literal may have. It has the first that holds its value.
func (p *Parser) literalTypes(suffix string, base int) (types []ctype, validSuffix bool) {
	length, unsigned := strings.CutPrefix(suffix, "u")
	if !unsigned {
		length, unsigned = strings.CutSuffix(suffix, "u")
	}
	var widths []uint
	switch {
	case length == "":
		widths = []uint{intBits, longBits, p.longLongBits()}
	case length == "l", length == "z" && p.dialect.CPlusPlus:
		widths = []uint{longBits, p.longLongBits()}
	case length == "ll":
		widths = []uint{p.longLongBits()}
	default:
		return nil, false
	}
	for _, bits := range widths {
		if !unsigned {
			types = append(types, ctype{bits: bits})
		}
		if unsigned || base != 10 {
			types = append(types, ctype{bits: bits, unsigned: true})
		}
	}
	return types, true
}

// floatLiteral evaluates a floating-point literal, whose text is in lower case.
func (p *Parser) floatLiteral(token Token, text string) Value {
	t := floatType
	digits, isFloat := strings.CutSuffix(text, "f")
	if !isFloat {
		t = doubleType
		digits = strings.TrimSuffix(text, "l") // on a GPU, long double is double
	}
	x, err := strconv.ParseFloat(digits, int(t.bits))
	if err != nil || strings.Contains(digits, "_") { // only Go has underscores in numbers
		p.Fail(token, "%s is not a well-formed number", token)
		return zero()
	}
	return floating(t, x)
}

// characterLiteral evaluates a literal such as 'a', which is a char in C++ and an int in C.
func (p *Parser) characterLiteral(token Token) Value {
	code, ok := unquoteCharacter(token.Text[1 : len(token.Text)-1])
	if !ok {
		p.Fail(token, "%s is not one ASCII character", token)
	}
	t := intType
	if p.dialect.CPlusPlus {
		t = charType
	}
	return integer(t, int64(int8(code)))
}

func unquoteCharacter(body string) (code byte, ok bool) {
	// Go wants three octal digits or two hexadecimal ones; C takes fewer.
	if escape, isEscape := strings.CutPrefix(body, `\`); isEscape && escape != "" {
		if isDigit(escape[0]) || escape[0] == 'x' {
			n, err := strconv.ParseUint("0"+escape, 0, 8)
			return byte(n), err == nil
		}
	}
	r, multibyte, rest, err := strconv.UnquoteChar(body, '\'')
	return byte(r), err == nil && !multibyte && rest == ""
}
