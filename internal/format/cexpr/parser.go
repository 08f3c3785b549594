package cexpr

import (
	"errors"
	"fmt"
	"strings"
)

// Dialect selects the rules of a language. C++ for OpenCL sets both fields.
type Dialect struct {
	// CPlusPlus rejects signed overflow, and allows arithmetic on floating-point numbers.
	CPlusPlus bool
	// OpenCL wraps shift counts, and makes long long 128 bits wide.
	OpenCL bool
}

// Error describes the first error in a text.
type Error struct {
	// Offset counts the bytes before the token at which the error was found.
	Offset  int
	Message string
	// Reason is a sentinel such as [ErrUnboundName], or nil for an error that needs none.
	Reason error
}

// ErrUnboundName is the Reason of an expression that uses a name with no value.
var ErrUnboundName = errors.New("unbound name")

// Parser moves through the tokens of a text. After the first error it stays at the end
// of the text, so that callers need to check Err only once.
type Parser struct {
	// Token is the next token that has not been taken.
	Token Token
	// Err is the first error, or nil.
	Err *Error

	dialect  Dialect
	bindings map[string]Value
	text     string
	// offset is where the search for the token after Token starts.
	offset int

	// depth is the nesting of the expression that is being parsed.
	depth int
	// unevaluated is above 0 inside operands that are not evaluated, where 1/0 is no error.
	unevaluated int
	// inSizeof is above 0 inside the operand of sizeof, where only types matter.
	inSizeof int
	// firstName is the first bound name in the expression that is being parsed.
	firstName string
}

// NewParser returns a parser for text. In expressions, the names in bindings stand for their values.
func NewParser(text string, dialect Dialect, bindings map[string]Value) *Parser {
	p := &Parser{text: text, dialect: dialect, bindings: bindings}
	p.Take()
	return p
}

// Take returns the next token and moves past it.
func (p *Parser) Take() Token {
	taken := p.Token
	p.scanToken()
	return taken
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

// QualifiedName takes a name such as std::size_t, and returns it as one token.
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

// Fail records an error at a token, unless there is one already, and moves to the end of the text.
func (p *Parser) Fail(at Token, format string, args ...any) {
	p.FailWith(nil, at, format, args...)
}

// FailWith is [Parser.Fail] for an error that callers recognise by its Reason.
func (p *Parser) FailWith(reason error, at Token, format string, args ...any) {
	if p.Err == nil {
		p.Err = &Error{Offset: at.Offset, Message: fmt.Sprintf(format, args...), Reason: reason}
	}
	p.offset = len(p.text)
	p.Token = Token{Kind: End, Offset: p.offset}
}
