package cexpr

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

func (p *Parser) number(token Token) Value {
	text := strings.ToLower(strings.ReplaceAll(token.Text, "'", ""))
	base, digits, marksOfFloat := 10, text, ".e"
	switch text[:min(2, len(text))] {
	case "0x":
		base, digits, marksOfFloat = 16, text[2:], ".p"
	case "0b":
		base, digits = 2, text[2:]
	case "0o":
		base, digits = 8, text[2:]
	default:
		if text[0] == '0' {
			base = 8
		}
	}
	if strings.ContainsAny(text, marksOfFloat) {
		return p.floatLiteral(token, text)
	}
	suffix := digits[len(strings.TrimRight(digits, "ulz")):]
	n, err := strconv.ParseUint(strings.TrimSuffix(digits, suffix), base, 64)
	types := p.literalTypes(suffix, base == 10)
	switch {
	case err != nil && n != 0: // ParseUint gives the largest number when the text is out of range
		p.Fail(token, "the number %s needs more than 64 bits", token)
		return zero()
	case err != nil, types == nil, strings.Contains(token.Text, "lL"), strings.Contains(token.Text, "Ll"):
		p.Fail(token, "%s is not a well-formed number", token)
		return zero()
	}
	value := Value{integer: new(big.Int).SetUint64(n)}
	value.ctype = types[slices.IndexFunc(types, func(t ctype) bool { return t.holds(value.integer) })]
	return value
}

// literalTypes lists the types that an integer literal may have; the first that holds it is taken.
func (p *Parser) literalTypes(suffix string, decimal bool) []ctype {
	length, unsigned := strings.CutPrefix(suffix, "u")
	if !unsigned {
		length, unsigned = strings.CutSuffix(suffix, "u")
	}
	widths := []uint{32, 64, p.longLongBits()}
	switch {
	case length == "l", length == "z" && p.dialect.CPlusPlus:
		widths = widths[1:]
	case length == "ll":
		widths = widths[2:]
	case length != "":
		return nil
	}
	var types []ctype
	for _, bits := range widths {
		if !unsigned {
			types = append(types, ctype{bits: bits})
		}
		if unsigned || !decimal {
			types = append(types, ctype{bits: bits, unsigned: true})
		}
	}
	return append(types, sizeType) // Clang's last resort for a decimal that no signed type holds
}

func (p *Parser) longLongBits() uint {
	if p.dialect.OpenCL {
		return 128
	}
	return 64
}

func (p *Parser) floatLiteral(token Token, text string) Value {
	t := doubleType
	digits, single := strings.CutSuffix(text, "f")
	if single {
		t = floatType
	} else {
		digits = strings.TrimSuffix(text, "l") // on a GPU, long double is double
	}
	x, err := strconv.ParseFloat(digits, int(t.bits))
	if err != nil || strings.Contains(digits, "_") {
		p.Fail(token, "%s is not a well-formed number", token)
		return zero()
	}
	return floating(t, x)
}

func (p *Parser) character(token Token) Value {
	body := token.Text[1 : len(token.Text)-1]
	code, multibyte, rest, err := strconv.UnquoteChar(body, '\'')
	// Go wants three octal digits or two hexadecimal ones; C takes fewer.
	if len(body) > 1 && body[0] == '\\' && (isDigit(body[1]) || body[1] == 'x') {
		var n uint64
		n, err = strconv.ParseUint("0"+body[1:], 0, 8)
		code, multibyte, rest = rune(n), false, ""
	}
	if err != nil || multibyte || rest != "" {
		p.Fail(token, "%s is not one ASCII character", token)
	}
	value := integer(charType, int64(int8(code)))
	if !p.dialect.CPlusPlus {
		value.ctype = intType
	}
	return value
}

// namedType returns the type that one word names.
func (p *Parser) namedType(word string) (ctype, bool) {
	switch strings.TrimPrefix(word, "std::") {
	case "bool":
		return boolType, true
	case "char", "int8_t":
		return charType, true
	case "uchar", "uint8_t":
		return ctype{bits: 8, unsigned: true}, true
	case "short", "int16_t":
		return ctype{bits: 16}, true
	case "ushort", "uint16_t":
		return ctype{bits: 16, unsigned: true}, true
	case "int", "signed", "int32_t":
		return intType, true
	case "unsigned", "uint", "uint32_t":
		return ctype{bits: 32, unsigned: true}, true
	case "long", "int64_t", "ptrdiff_t":
		return ctype{bits: 64}, true
	case "ulong", "uint64_t", "size_t":
		return sizeType, true
	case "float":
		return floatType, true
	case "double":
		return doubleType, true
	}
	return ctype{}, false
}

// typeName reads a type such as "unsigned long long", or takes nothing if none comes next.
func (p *Parser) typeName() (ctype, bool) {
	start := p.Token
	var words []string
	for p.Token.Kind == Word {
		before := *p
		word := p.QualifiedName().Text
		if _, isType := p.namedType(word); isType {
			words = append(words, word)
		} else if word != "const" {
			*p = before
			break
		}
	}
	if len(words) == 0 {
		return ctype{}, false
	}
	if len(words) == 1 {
		return p.namedType(words[0])
	}
	slices.Sort(words)
	sign, spelling := "", strings.Join(words, " ")
	if last := words[len(words)-1]; last == "signed" || last == "unsigned" {
		sign, spelling = last, strings.Join(words[:len(words)-1], " ")
	}
	t := ctype{unsigned: sign == "unsigned"}
	switch spelling {
	case "char":
		t.bits = 8
	case "short", "int short":
		t.bits = 16
	case "int":
		t.bits = 32
	case "long", "int long":
		t.bits = 64
	case "long long", "int long long":
		t.bits = p.longLongBits()
	default:
		p.Fail(start, "these words do not name a type")
		return intType, true
	}
	return t, true
}

// QualifiedName takes a word, with the further words that "::" joins to it.
func (p *Parser) QualifiedName() Token {
	name := p.Take()
	parts := []string{name.Text}
	for p.Accept("::") {
		if p.Token.Kind != Word {
			p.Fail(p.Token, `expected a name after "::", found %s`, p.Token)
		}
		parts = append(parts, p.Take().Text)
	}
	name.Text = strings.Join(parts, "::")
	return name
}
