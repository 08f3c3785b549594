package cexpr

import (
	"math/big"
	"slices"
	"strings"
)

// ctype is an arithmetic type of C. Types of one width and signedness behave alike, so
// long and long long need not be told apart.
type ctype struct {
	bits     uint
	unsigned bool
	floating bool
}

// The widths of the integer types. That of long long depends on the dialect.
const (
	charBits  = 8
	shortBits = 16
	intBits   = 32
	longBits  = 64
)

var (
	boolType   = ctype{bits: 1, unsigned: true}
	charType   = ctype{bits: charBits}
	intType    = ctype{bits: intBits}
	sizeType   = ctype{bits: longBits, unsigned: true}
	floatType  = ctype{bits: 32, floating: true}
	doubleType = ctype{bits: 64, floating: true}
)

func (p *Parser) longLongBits() uint {
	if p.dialect.OpenCL {
		return 2 * longBits
	}
	return longBits
}

// size returns sizeof(t).
func (t ctype) size() int64 { return int64(t.bits+charBits-1) / charBits }

// promoted applies C's integer promotions.
func (t ctype) promoted() ctype {
	if t.bits < intBits {
		return intType
	}
	return t
}

// commonType applies C's usual arithmetic conversions.
func commonType(a, b ctype) ctype {
	a, b = a.promoted(), b.promoted()
	switch {
	case a.floating && !b.floating:
		return a
	case b.floating && !a.floating:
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

// holds reports whether n is in the type's range.
func (t ctype) holds(n *big.Int) bool { return t.wrap(n).Cmp(n) == 0 }

// typeNamed returns the type that a single word names.
func typeNamed(word string) (ctype, bool) {
	switch strings.TrimPrefix(word, "std::") {
	case "bool":
		return boolType, true
	case "char", "int8_t":
		return charType, true
	case "uchar", "uint8_t":
		return ctype{bits: charBits, unsigned: true}, true
	case "short", "int16_t":
		return ctype{bits: shortBits}, true
	case "ushort", "uint16_t":
		return ctype{bits: shortBits, unsigned: true}, true
	case "int", "signed", "int32_t":
		return intType, true
	case "unsigned", "uint", "uint32_t":
		return ctype{bits: intBits, unsigned: true}, true
	case "long", "int64_t", "ptrdiff_t":
		return ctype{bits: longBits}, true
	case "ulong", "uint64_t", "size_t":
		return sizeType, true
	case "float":
		return floatType, true
	case "double":
		return doubleType, true
	}
	return ctype{}, false
}

// parseType parses a type such as "unsigned long long", and reports false if none comes next.
func (p *Parser) parseType() (ctype, bool) {
	start := p.Token
	words := p.takeTypeWords()
	switch len(words) {
	case 0:
		return ctype{}, false
	case 1:
		return typeNamed(words[0])
	}
	// C allows the words in any order. Sorting puts "signed" and "unsigned" last.
	slices.Sort(words)
	last := words[len(words)-1]
	if last == "signed" || last == "unsigned" {
		words = words[:len(words)-1]
	}
	t := ctype{unsigned: last == "unsigned"}
	switch strings.Join(words, " ") {
	case "char":
		t.bits = charBits
	case "short", "int short":
		t.bits = shortBits
	case "int":
		t.bits = intBits
	case "long", "int long":
		t.bits = longBits
	case "long long", "int long long":
		t.bits = p.longLongBits()
	default:
		p.Fail(start, "these keywords do not form a type")
		return intType, true
	}
	return t, true
}

// takeTypeWords takes the words that can be part of a type, and returns them without "const".
func (p *Parser) takeTypeWords() []string {
	var words []string
	for p.Token.Kind == Word {
		start := *p
		word := p.QualifiedName().Text
		if word == "const" {
			continue
		}
		if _, isType := typeNamed(word); !isType {
			*p = start
			break
		}
		words = append(words, word)
	}
	return words
}
