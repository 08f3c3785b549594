package llvmir

import (
	"fmt"
	"strconv"
	"strings"
)

// lexer splits IR into words, strings and single symbols. After the first error it
// stays at the end of the text, where the token is "".
type lexer struct {
	text string
	// token is the next one that has not been taken, and starts at offset.
	token  string
	offset int
	err    error
}

func newLexer(text string) *lexer {
	l := &lexer{text: text}
	l.take()
	return l
}

// fail records an error at an offset, unless there is one already.
func (l *lexer) fail(offset int, format string, args ...any) {
	if l.err == nil {
		before := l.text[:offset]
		line := strings.Count(before, "\n") + 1
		column := offset - strings.LastIndexByte(before, '\n')
		l.err = fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
	}
	l.token, l.offset = "", len(l.text)
}

// take returns the current token and moves to the next.
func (l *lexer) take() string {
	taken := l.token
	rest := trimSpaceAndComments(l.text[l.offset+len(l.token):])
	l.offset = len(l.text) - len(rest)
	length := 1
	switch {
	case rest == "":
		length = 0
	case rest[0] == '"', strings.HasPrefix(rest, `@"`):
		start := strings.IndexByte(rest, '"') + 1
		end := strings.IndexByte(rest[start:], '"')
		if end < 0 {
			l.fail(l.offset, "this string is never closed")
			return taken
		}
		length = start + end + 1
	case rest[0] < ' ' || rest[0] > '~':
		l.fail(l.offset, "the byte %#02x is not valid in LLVM IR", rest[0])
		return taken
	case isWordByte(rest[0]), strings.IndexByte("@%!#", rest[0]) >= 0:
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
	}
	l.token = rest[:length]
	return taken
}

func trimSpaceAndComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, ";"):
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[len("/*"):], "*/")
		default:
			return text
		}
	}
}

func isWordByte(c byte) bool {
	switch {
	case '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		return true
	}
	return c == '_' || c == '.' || c == '$' || c == '-'
}

// accept takes the current token if it is this one.
func (l *lexer) accept(token string) bool {
	if l.token != token {
		return false
	}
	l.take()
	return true
}

// expect takes the current token, which must be this one.
func (l *lexer) expect(token string) {
	if !l.accept(token) {
		l.unexpected(strconv.Quote(token))
	}
}

func (l *lexer) unexpected(expected string) {
	if l.token == "" {
		l.fail(l.offset, "expected %s, found the end of the text", expected)
		return
	}
	l.fail(l.offset, "expected %s, found %.48q", expected, l.token)
}

// skip takes one token or, at an opening bracket, everything up to the matching closing one.
func (l *lexer) skip() {
	start, first := l.offset, l.token
	depth := 0
	for {
		switch l.take() {
		case "(", "{", "[":
			depth++
		case ")", "}", "]":
			depth--
		case "":
			l.fail(start, "truncated or corrupt: this %q is never closed", first)
			return
		}
		if depth < 0 {
			l.fail(start, "this %q has no opening bracket", first)
		}
		if depth <= 0 {
			return
		}
	}
}

// unquote removes quotes, if there are any, and decodes the escapes \\ and \22.
func unquote(token string) string {
	if !strings.HasPrefix(token, `"`) {
		return token
	}
	const hexDigits = 2
	var text strings.Builder
	rest := token[1 : len(token)-1]
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if !found {
			return text.String()
		}
		c, err := strconv.ParseUint(escape[:min(hexDigits, len(escape))], 16, 8)
		if err == nil && len(escape) >= hexDigits {
			text.WriteByte(byte(c))
			rest = escape[hexDigits:]
		} else {
			text.WriteByte('\\')
			rest = strings.TrimPrefix(escape, `\`)
		}
	}
}
