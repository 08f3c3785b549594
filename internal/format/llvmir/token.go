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

func (l *lexer) fail(offset int, format string, args ...any) {
	if l.err == nil {
		before := l.text[:offset]
		line, column := strings.Count(before, "\n")+1, offset-strings.LastIndexByte(before, '\n')
		l.err = fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
	}
	l.token, l.offset = "", len(l.text)
}

func (l *lexer) take() string {
	taken, rest := l.token, l.text[l.offset+len(l.token):]
	for {
		if rest = strings.TrimLeft(rest, " \t\r\n"); strings.HasPrefix(rest, ";") {
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		} else if strings.HasPrefix(rest, "/*") {
			_, rest, _ = strings.Cut(rest[2:], "*/")
		} else {
			break
		}
	}
	l.offset = len(l.text) - len(rest)
	length := min(1, len(rest))
	switch {
	case rest == "":
	case rest[0] == '"', strings.HasPrefix(rest, `@"`):
		start := strings.IndexByte(rest, '"') + 1
		end := strings.IndexByte(rest[start:], '"')
		if end < 0 {
			l.fail(l.offset, "this string is never closed")
			return taken
		}
		length = start + end + 1
	case rest[0] < ' ' || rest[0] > '~':
		l.fail(l.offset, "the byte %#02x has no place in LLVM IR", rest[0])
		return taken
	case isWordByte(rest[0]), strings.IndexByte("@%!#", rest[0]) >= 0:
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
	}
	l.token = rest[:length]
	return taken
}

func isWordByte(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || c == '$' || c == '-'
}

func (l *lexer) accept(token string) bool {
	if l.token != token {
		return false
	}
	l.take()
	return true
}

func (l *lexer) expect(token string) {
	if !l.accept(token) {
		l.unexpected(strconv.Quote(token))
	}
}

func (l *lexer) unexpected(wanted string) {
	if l.token == "" {
		l.fail(l.offset, "expected %s, and the text ends", wanted)
	} else {
		l.fail(l.offset, "expected %s, found %.48q", wanted, l.token)
	}
}

// skip takes one token or, at an opening bracket, all up to its partner.
func (l *lexer) skip() {
	start, opening := l.offset, l.token
	for depth := 0; ; {
		switch l.take() {
		case "(", "{", "[":
			depth++
		case ")", "}", "]":
			depth--
		case "":
			l.fail(start, "cut off or damaged: this %q is never closed", opening)
			return
		}
		if depth < 0 {
			l.fail(start, "this %q closes nothing", opening)
		}
		if depth <= 0 {
			return
		}
	}
}

// unquote removes quotes, if there are any, and undoes escapes such as \22.
func unquote(token string) string {
	if !strings.HasPrefix(token, `"`) {
		return token
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; ; {
		plain, escape, found := strings.Cut(rest, `\`)
		if text.WriteString(plain); !found {
			return text.String()
		}
		if c, err := strconv.ParseUint(escape[:min(2, len(escape))], 16, 8); err == nil && len(escape) >= 2 {
			text.WriteByte(byte(c))
			rest = escape[2:]
		} else {
			text.WriteByte('\\')
			rest = strings.TrimPrefix(escape, `\`)
		}
	}
}
