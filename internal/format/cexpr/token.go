// Package cexpr splits C source into tokens, and evaluates the integer constant
// expressions among them as Clang 22 does for C++17 and for OpenCL.
package cexpr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the class of a token.
type Kind int

// The kinds.
const (
	End Kind = iota
	Word
	Number
	Character
	String
	Symbol
)

// Token is one word, literal or operator.
type Token struct {
	Kind Kind
	Text string
	// Offset is the place of its first byte in the text.
	Offset int
}

// String names the token in a message.
func (t Token) String() string {
	const longest = 48
	switch {
	case t.Kind == End:
		return "the end of the text"
	case len(t.Text) > longest:
		return fmt.Sprintf("%q...", t.Text[:longest])
	}
	return fmt.Sprintf("%q", t.Text)
}

// Dialect selects the rules of a language.
type Dialect struct {
	// CPlusPlus refuses signed overflow, and allows arithmetic on floating-point numbers.
	CPlusPlus bool
	// OpenCL wraps shift counts, and makes long long 128 bits wide.
	OpenCL bool
}

// Error is a fault in the text.
type Error struct {
	Offset  int
	Message string
	// Reason is a sentinel such as [ErrUnboundName], or nil for an error that needs none.
	Reason error
}

// ErrUnboundName is the Reason of an expression that uses a name with no value.
var ErrUnboundName = errors.New("unbound name")

// Parser walks over the tokens of a text. After the first error it stays at the end
// of the text, so that callers need to look at Err only once.
type Parser struct {
	// Token is the next token that has not been taken.
	Token Token
	Err   *Error

	dialect Dialect
	names   map[string]Value
	text    string
	offset  int
	depth   int
	// unevaluated is above 0 inside operands that are skipped, where 1/0 is no fault.
	unevaluated int
	// inSizeof is above 0 inside the operand of sizeof, where only types matter.
	inSizeof int
	usedName string
}

// NewParser returns a parser for text, in which the names stand for values.
func NewParser(text string, dialect Dialect, names map[string]Value) *Parser {
	p := &Parser{text: text, dialect: dialect, names: names}
	p.Take()
	return p
}

// Fail records an error at a token, unless there is one already.
func (p *Parser) Fail(at Token, format string, args ...any) {
	p.FailWith(nil, at, format, args...)
}

// FailWith is [Parser.Fail] for an error that callers recognise by its Reason.
func (p *Parser) FailWith(reason error, at Token, format string, args ...any) {
	if p.Err == nil {
		p.Err = &Error{Offset: at.Offset, Message: fmt.Sprintf(format, args...), Reason: reason}
	}
	p.offset = len(p.text)
	p.Token = Token{Offset: p.offset}
}

// Accept takes the next token if it has this text.
func (p *Parser) Accept(text string) bool {
	if p.Token.Text != text {
		return false
	}
	p.Take()
	return true
}

// Expect takes the next token, which must have this text.
func (p *Parser) Expect(text string) {
	if !p.Accept(text) {
		p.Fail(p.Token, "expected %q, found %s", text, p.Token)
	}
}

// Take returns the next token and moves past it.
func (p *Parser) Take() Token {
	taken := p.Token
	p.skipBlanks()
	rest := p.text[p.offset:]
	kind, length := p.measure(rest)
	p.Token = Token{kind, rest[:length], p.offset}
	p.offset += length
	if kind == End && rest != "" {
		if rest[0] == '"' || rest[0] == '\'' {
			p.Fail(p.Token, "this quote is never closed")
		} else {
			_, size := utf8.DecodeRuneInString(rest)
			p.Fail(p.Token, "the character %+q has no meaning in C", rest[:size])
		}
	}
	return taken
}

func (p *Parser) skipBlanks() {
	for {
		// Text copied from a web page or a macro brings no-break spaces and line continuations.
		rest := strings.TrimLeftFunc(p.text[p.offset:], func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
		closed := true
		switch {
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r"):
			rest = rest[2:]
		case strings.HasPrefix(rest, "//"):
			if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
				rest = rest[end:]
			} else {
				rest = ""
			}
		case strings.HasPrefix(rest, "/*"):
			p.offset = len(p.text) - len(rest)
			_, rest, closed = strings.Cut(rest[2:], "*/")
		default:
			p.offset = len(p.text) - len(rest)
			return
		}
		if !closed {
			p.Fail(Token{Offset: p.offset}, "this comment is never closed")
		}
		p.offset = len(p.text) - len(rest)
	}
}

// measure returns the kind and length of the token that text starts with, or End.
func (p *Parser) measure(text string) (Kind, int) {
	switch {
	case text == "":
		return End, 0
	case isDigit(text[0]), text[0] == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, p.numberLength(text)
	case isWordByte(text[0]), startsWithLetter(text):
		return Word, len(text) - len(strings.TrimLeftFunc(text, isWordRune))
	case text[0] == '"':
		return quoted(String, text)
	case text[0] == '\'':
		return quoted(Character, text)
	}
	switch text[:min(2, len(text))] {
	case "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::", "++", "--":
		return Symbol, 2
	}
	if strings.IndexByte("()[]{}<>+-*/%&|^~!?:;,.=#", text[0]) >= 0 {
		return Symbol, 1
	}
	return End, 0
}

// numberLength follows the preprocessor, for which 0xe+1 is one malformed number.
func (p *Parser) numberLength(text string) int {
	for n := 1; ; n++ {
		if n == len(text) {
			return n
		}
		c := text[n]
		exponentSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[n-1]) >= 0
		separator := c == '\'' && p.dialect.CPlusPlus && n+1 < len(text) && isWordByte(text[n+1])
		if !isWordByte(c) && c != '.' && !exponentSign && !separator {
			return n
		}
	}
}

func quoted(kind Kind, text string) (Kind, int) {
	for n := 1; n < len(text) && text[n] != '\n'; n++ {
		switch text[n] {
		case '\\':
			n++
		case text[0]:
			return kind, n + 1
		}
	}
	return End, 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r)
}

func isWordRune(r rune) bool { return r < utf8.RuneSelf && isWordByte(byte(r)) || unicode.IsLetter(r) }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$'
}
