package logscan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/format/textfile"
)

const (
	blockSize = 256 << 10
	// margin is how much of its neighbors a block comes with.
	margin = 16 << 10
	// reach is how far from its keyword a pattern can match.
	reach      = 600
	escapeByte = 0x1b
)

// ErrBinary is the error for input that is not text.
var ErrBinary = errors.New("not text")

// A block is the part text[from:to] of a log, without escapes and control sequences.
//
// A carriage return ends a line too, since progress bars put no line feed before an error, but it does not count
// as one unless the log has no line feed. It also stands for a line feed that was escaped.
type block struct {
	text     []byte
	from, to int
	// linesBefore counts the line feeds before text.
	linesBefore     int
	isFirst, isLast bool
	// hasLineFeed is set once the log has had one. Until then its carriage returns become line feeds in text.
	hasLineFeed bool
}

// readBlocks calls visit with each block of a log. The block is valid during the call.
func readBlocks(r io.Reader, visit func(*block)) error {
	// The decoder would read the input in small pieces.
	reader := bufio.NewReaderSize(textfile.NewReader(bufio.NewReaderSize(r, blockSize/4)), blockSize)
	for b := (&block{isFirst: true}); ; {
		raw, err := reader.Peek(blockSize)
		b.isLast = errors.Is(err, io.EOF)
		switch {
		case err != nil && !b.isLast:
			return err
		case b.isFirst && len(b.text) == 0 && isBinary(raw[:min(len(raw), margin/2)]):
			return ErrBinary
		case b.isLast:
			b.add(raw)
			b.to = len(b.text)
			visit(b)
			return nil
		}
		raw = raw[:lastBreak(raw)]
		b.add(raw)
		_, _ = reader.Discard(len(raw)) // those bytes are buffered
		if len(b.text) < b.from+2*margin {
			continue // little was left of it
		}
		b.to = lastBreak(b.text[:len(b.text)-margin])
		visit(b)
		dropped := max(b.to-margin, 0)
		b.linesBefore += bytes.Count(b.text[:dropped], []byte("\n"))
		b.text, b.from, b.isFirst = append(b.text[:0], b.text[dropped:]...), b.to-dropped, false
	}
}

// add appends the next bytes of the log to the text.
func (b *block) add(raw []byte) {
	lf, cr := []byte("\n"), []byte("\r")
	switch {
	case b.hasLineFeed:
	case bytes.Contains(raw, lf): // so all before was one line, such as a progress bar
		b.text, b.linesBefore, b.hasLineFeed = bytes.ReplaceAll(b.text, lf, cr), 0, true
	case bytes.Contains(raw, cr):
		raw = bytes.ReplaceAll(raw, cr, lf)
	}
	b.text = appendPlain(b.text, raw)
}

// lastBreak returns a place near the end of text that is between lines, or else between words.
func lastBreak(text []byte) int {
	start := len(text) - margin/2
	for _, end := range [...]byte{'\n', ' '} {
		if i := bytes.LastIndexByte(text[start:], end); i >= 0 {
			return start + i + 1
		}
	}
	return len(text)
}

// lineAt returns the bounds of the line that holds text[i], as far as that is within reach.
func (b *block) lineAt(i int) (start, end int) {
	start, end = max(i-reach, 0), min(i+reach, len(b.text))
	for _, c := range [...]byte{'\n', '\r'} {
		start += bytes.LastIndexByte(b.text[start:i], c) + 1
		if n := bytes.IndexByte(b.text[i:end], c); n >= 0 {
			end = i + n
		}
	}
	return start, end
}

// lineBefore returns the bounds of the last line before text[i] that is not empty.
func (b *block) lineBefore(i int) (start, end int) {
	end = len(bytes.TrimRight(b.text[:i], "\r\n"))
	start, _ = b.lineAt(end)
	return start, end
}

// lineAfter is the like of [block.lineBefore].
func (b *block) lineAfter(i int) (start, end int) {
	start = len(b.text) - len(bytes.TrimLeft(b.text[i:], "\r\n"))
	_, end = b.lineAt(start)
	return start, end
}

func (b *block) lineNumber(i int) int {
	return b.linesBefore + bytes.Count(b.text[:i], []byte("\n")) + 1
}

// isBinary goes by the share of control characters, which is a tenth in compressed data and more in programs.
// NULs do not count: a log has them after a power cut, and UTF-16 that lacks its mark is half NULs.
func isBinary(head []byte) bool {
	const share = 25
	var controls, others int
	for _, b := range head {
		switch {
		case b == 0:
		case b < '\a' || '\r' < b && b < ' ' && b != escapeByte:
			controls++
		default:
			others++
		}
	}
	return controls > 1 && controls*share > others || len(head) > 0 && others == 0
}

func appendPlain(text, raw []byte) []byte {
	start := len(text)
	if bytes.IndexByte(raw, '\\') < 0 {
		text = append(text, raw...)
	} else {
		for line := range bytes.Lines(raw) {
			text = appendUnescaped(text, line)
		}
	}
	if added := text[start:]; bytes.IndexByte(added, escapeByte) >= 0 || bytes.IndexByte(added, 0) >= 0 {
		text = appendPrintable(text[:start], added)
	}
	return text
}

// appendUnescaped undoes the escapes of strings in JSON, Go and Python.
// It leaves a line as it is if a backslash in it starts no escape, as in a path on Windows.
func appendUnescaped(text, line []byte) []byte {
	const escapes, meanings = `\"'/nrt`, "\\\"'/\r\r "
	start := len(text)
	for rest := line; ; {
		before, after, _ := bytes.Cut(rest, []byte(`\`))
		text = append(text, before...)
		if len(after) == 0 {
			return text
		}
		if i := strings.IndexByte(escapes, after[0]); i >= 0 {
			text, rest = append(text, meanings[i]), after[1:]
			continue
		}
		number := `\` + string(after[:min(len(after), len("u001b"))])
		r, _, tail, err := strconv.UnquoteChar(number, 0)
		if err != nil || after[0] != 'u' && after[0] != 'x' {
			return append(text[:start], line...)
		}
		text, rest = utf8.AppendRune(text, r), after[len(number)-len(tail)-1:]
	}
}

// appendPrintable leaves out NULs and a terminal's control sequences. Its arguments may overlap.
func appendPrintable(text, raw []byte) []byte {
	inSequence := false
	for _, b := range raw {
		switch {
		case b == escapeByte:
			inSequence = true
		case inSequence && b > ' ':
			inSequence = b < '@' || b == '['
		case b != 0:
			text, inSequence = append(text, b), false
		}
	}
	return text
}
