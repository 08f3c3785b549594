package cexpr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the lexical class of a token.
type Kind int

// The kinds of token that C has, and one for the end of the text.
const (
	End       Kind = iota // the end of the text
	Word                  // an identifier or a keyword
	Number                // an integer or floating-point literal, perhaps malformed
	Character             // a literal in single quotes
	String                // a literal in double quotes
	Symbol                // an operator or punctuation
)

// Token is one word, literal or operator.
type Token struct {
	Kind Kind
	Text string
	// Offset counts the bytes before the token.
	Offset int
}

// String describes the token for an error message.
func (t Token) String() string {
	const maxLength = 48
	switch {
	case t.Kind == End:
		return "the end of the text"
	case len(t.Text) > maxLength:
		return fmt.Sprintf("%q...", t.Text[:maxLength])
	}
	return fmt.Sprintf("%q", t.Text)
}

// scanToken sets p.Token to the token at p.offset.
func (p *Parser) scanToken() {
	p.skipSpaceAndComments()
	rest := p.text[p.offset:]
	kind, length := p.classify(rest)
	p.Token = Token{Kind: kind, Text: rest[:length], Offset: p.offset}
	p.offset += length
	if kind != End || rest == "" {
		return
	}
	if rest[0] == '"' || rest[0] == '\'' {
		p.Fail(p.Token, "this quote is never closed")
		return
	}
	_, size := utf8.DecodeRuneInString(rest)
	p.Fail(p.Token, "the character %+q is not valid in C", rest[:size])
}

func (p *Parser) skipSpaceAndComments() {
	for {
		rest := strings.TrimLeftFunc(p.text[p.offset:], isSpace)
		p.offset = len(p.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r"): // as in text copied from a macro
			p.offset += len("\\\n")
		case strings.HasPrefix(rest, "//"):
			length := strings.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
			p.offset += length
		case strings.HasPrefix(rest, "/*"):
			_, after, closed := strings.Cut(rest[len("/*"):], "*/")
			if !closed {
				p.Fail(Token{Offset: p.offset}, "this comment is never closed")
			}
			p.offset = len(p.text) - len(after)
		default:
			return
		}
	}
}

// classify returns the kind and length of the token that text starts with, or End if there is none.
func (p *Parser) classify(text string) (kind Kind, length int) {
	switch {
	case text == "":
		return End, 0
	case isDigit(text[0]), text[0] == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, p.numberLength(text)
	case isWordByte(text[0]), startsWithLetter(text):
		return Word, len(text) - len(strings.TrimLeftFunc(text, isWordRune))
	case text[0] == '"':
		return classifyQuoted(String, text)
	case text[0] == '\'':
		return classifyQuoted(Character, text)
	}
	switch pair := text[:min(2, len(text))]; pair {
	case "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::", "++", "--":
		return Symbol, len(pair)
	}
	if strings.IndexByte("()[]{}<>+-*/%&|^~!?:;,.=#", text[0]) >= 0 {
		return Symbol, 1
	}
	return End, 0
}

// numberLength follows the preprocessor, for which 0xe+1 is one malformed number.
func (p *Parser) numberLength(text string) int {
	for n := 1; n < len(text); n++ {
		c := text[n]
		isSign := c == '+' || c == '-'
		isExponentSign := isSign && strings.IndexByte("eEpP", text[n-1]) >= 0
		isDigitSeparator := c == '\'' && p.dialect.CPlusPlus && n+1 < len(text) && isWordByte(text[n+1])
		if !isWordByte(c) && c != '.' && !isExponentSign && !isDigitSeparator {
			return n
		}
	}
	return len(text)
}

// classifyQuoted is classify for text that starts with a quote, which must close on the same line.
func classifyQuoted(kind Kind, text string) (Kind, int) {
	quote := text[0]
	for n := 1; n < len(text) && text[n] != '\n'; n++ {
		switch text[n] {
		case '\\':
			n++
		case quote:
			return kind, n + 1
		}
	}
	return End, 0
}

// isSpace includes the invisible characters that come with text copied from a web page.
func isSpace(r rune) bool {
	const byteOrderMark, zeroWidthSpace = '\ufeff', '\u200b'
	return unicode.IsSpace(r) || r == byteOrderMark || r == zeroWidthSpace
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordByte(byte(r))
	}
	return unicode.IsLetter(r)
}

func isWordByte(c byte) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		return true
	}
	return isDigit(c) || c == '_' || c == '$'
}
