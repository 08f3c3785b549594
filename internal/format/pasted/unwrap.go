package pasted

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// maxPhraseLength is more than the longest phrase, which is Ollama's list of variables.
const maxPhraseLength = 4096

// quoting matches the marks of a quotation, but not the indentation after them.
var quoting = lazy.Regexp{Pattern: `^(?:\s*(?:>|&gt;) ?)+`}

// layout is the lines of a text, and the same text without its white space. A joint is what takes the
// place of a line break that wrapping made: a space, or nothing.
type layout struct {
	// lines are without their quoting, and widths count their columns with it, up to the last word.
	lines  []string
	widths []int
	// squeezed is in lower case, and starts has the offset of each line in it.
	squeezed string
	starts   []int
	// positions has, for the lines that were asked for, where each byte of squeezed is in the line.
	positions map[int][]int32
	// joints has what replaces the break after a line, for each break that is inside a phrase.
	joints map[int]string
}

// occurrence is a phrase in a text. The offsets are those of [layout.squeezed].
type occurrence struct {
	phrase     *phrase
	start, end int
	// value is what the parser must read, if anything, and valueStart is its offset.
	value      string
	valueStart int
}

func newLayout(lines []string) *layout {
	l := &layout{lines: lines, joints: map[int]string{}, positions: map[int][]int32{}}
	l.widths, l.starts = make([]int, len(lines)), make([]int, len(lines))
	var squeezed []byte
	for i, line := range lines {
		l.widths[i] = columns(strings.TrimRight(line, " \t"))
		if strings.ContainsAny(line, ">&") {
			lines[i] = line[len(quoting.Get().FindString(line)):]
		}
		l.starts[i] = len(squeezed)
		squeezed = appendSqueezed(squeezed, lines[i])
	}
	l.squeezed = string(squeezed)
	return l
}

func isSpace(c byte) bool { return c <= ' ' }

// squeeze returns text without white space, and with its ASCII letters in lower case.
func squeeze(text string) string { return string(appendSqueezed(make([]byte, 0, len(text)), text)) }

func appendSqueezed(squeezed []byte, text string) []byte {
	for _, c := range []byte(text) {
		switch {
		case c >= 'A' && c <= 'Z':
			squeezed = append(squeezed, c-'A'+'a')
		case !isSpace(c):
			squeezed = append(squeezed, c)
		}
	}
	return squeezed
}

// lineAt returns the index of the line that holds an offset.
func (l *layout) lineAt(offset int) int { return sort.SearchInts(l.starts, offset+1) - 1 }

// column returns where in a line the byte at an offset is.
func (l *layout) column(line, offset int) int {
	if l.positions[line] == nil {
		positions := make([]int32, 0, len(l.lines[line]))
		for i, c := range []byte(l.lines[line]) {
			if !isSpace(c) {
				positions = append(positions, int32(i))
			}
		}
		l.positions[line] = positions
	}
	return int(l.positions[line][offset-l.starts[line]])
}

// startsWord reports whether the byte at an offset is the first of its line, or follows white space.
func (l *layout) startsWord(line, offset int) bool {
	column := l.column(line, offset)
	return column == 0 || isSpace(l.lines[line][column-1])
}

// find returns the occurrences of a phrase.
func (l *layout) find(p *phrase) []occurrence {
	var found []occurrence
	start := squeeze(p.start)
	for at := 0; ; at++ {
		distance := strings.Index(l.squeezed[at:], start)
		if distance < 0 {
			return found
		}
		at += distance
		if o, ok := l.match(p, at); ok {
			found = append(found, o)
		}
	}
}

// match returns the occurrence of p that starts at an offset. It includes a following line only if that
// goes on with it: "RX 6800" and "M" are one name, and "RX 6800" and "Memory" are not.
func (l *layout) match(p *phrase, start int) (o occurrence, ok bool) {
	for limit := min(start+maxPhraseLength, len(l.squeezed)); limit > start; {
		at := p.squeezed.Get().FindStringSubmatchIndex(l.squeezed[start:limit])
		if at == nil {
			// Only a phrase that must be read is certain enough to end within a word.
			return o, ok && (o.value != "" || p.kind != labeledValue)
		}
		o, ok = occurrence{phrase: p, start: start, end: start + at[1]}, true
		if len(at) > 2 && at[2] >= 0 {
			o.value, o.valueStart = l.squeezed[start+at[2]:start+at[3]], start+at[2]
		}
		first, last := l.lineAt(start), l.lineAt(o.end-1)
		if first == last {
			return o, o.value == "" || p.isPrintedAs(l.parts(o)[0])
		}
		limit = l.starts[last]
		if other := l.nextRecord(first, last); other <= last {
			limit, ok = l.starts[other], false
		} else if l.continues(last, o.end) {
			break
		}
	}
	return o, ok
}

// recordStart matches the start of a line of a log.
var recordStart = lazy.Regexp{
	Pattern: `^[\s#]*(?:time=\d{4}-|:\d:\w+\.|\[ *\d+\.\d+\] |` + timestampPrefix + `|` + composePrefix + `|` +
		syslogPrefix + `)`,
}

func (l *layout) startsRecord(line int) bool { return recordStart.Get().MatchString(l.lines[line]) }

// nextRecord returns the first line after first that starts a line of a log, or last+1.
func (l *layout) nextRecord(first, last int) int {
	line := first + 1
	for line <= last && !l.startsRecord(line) {
		line++
	}
	return line
}

// parts returns the text of an occurrence in each of its lines.
func (l *layout) parts(o occurrence) []string {
	first, last := l.lineAt(o.start), l.lineAt(o.end-1)
	parts := slices.Clone(l.lines[first : last+1])
	parts[last-first] = parts[last-first][:l.column(last, o.end-1)+1]
	parts[0] = parts[0][l.column(first, o.start):]
	return parts
}

// continues reports whether the start of a line, up to the offset end, may be the end of a phrase.
func (l *layout) continues(line, end int) bool {
	text := l.lines[line]
	after, _ := utf8.DecodeRuneInString(text[l.column(line, end-1)+1:])
	isWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if isWord(rune(l.squeezed[end-1])) && (isWord(after) || after == ':') {
		return false
	}
	// Many lines start with a number. One that was cut is on a line as long as any.
	first, before := l.squeezed[l.starts[line]], l.squeezed[l.starts[line]-1]
	isNumberCut := unicode.IsDigit(rune(first)) && unicode.IsDigit(rune(before))
	return !isNumberCut || l.widths[line-1] >= l.widths[line]
}

// rejoin removes the line breaks in an occurrence, if that gives the phrase as it is printed.
func (l *layout) rejoin(o occurrence) {
	first, last := l.lineAt(o.start), l.lineAt(o.end-1)
	if first == last {
		return
	}
	followsLetter := o.start > l.starts[first] && unicode.IsLetter(rune(l.squeezed[o.start-1]))
	if o.phrase.kind == labeledValue && o.value == "" && followsLetter {
		return // the end of a sentence, or of another label
	}
	parts := l.parts(o)
	for _, joints := range l.possibleJoints(first, last) {
		if o.phrase.isPrintedAs(join(parts, joints)) {
			for i, joint := range joints {
				l.joints[first+i] = joint
			}
			return
		}
	}
}

// join puts parts together, with joints in place of the white space between them.
func join(parts, joints []string) string {
	var joined strings.Builder
	for i, part := range parts {
		if i > 0 {
			joined.WriteString(joints[i-1])
		}
		joined.WriteString(strings.TrimSpace(part))
	}
	return joined.String()
}

// possibleJoints returns ways to join some lines, the likeliest first. A terminal breaks a line at
// its width, even within a word, while a mail program or an editor breaks it at a space and drops that.
func (l *layout) possibleJoints(first, last int) [][]string {
	const maxChoices = 32
	widest := slices.Max(l.widths[first : last+1])
	// A copy from a terminal may lack the space that a line ended with.
	isHard := slices.Min(l.widths[first:last]) >= widest-1
	var likely, hard, soft []string
	var open []int
	for i := first; i < last; i++ {
		joint, isDecided := l.joints[i]
		if isDecided {
			likely, hard, soft = append(likely, joint), append(hard, joint), append(soft, joint)
			continue
		}
		before, after := l.lines[i], l.lines[i+1]
		if before == "" || after == "" || isSpace(before[len(before)-1]) || isSpace(after[0]) {
			joint = " "
		}
		hard, soft, open = append(hard, joint), append(soft, " "), append(open, i-first)
		if !isHard || l.widths[i] < widest {
			joint = " "
		}
		likely = append(likely, joint)
	}
	all := [][]string{likely, hard, soft}
	for _, base := range [][]string{likely, hard} {
		for _, i := range open[:min(len(open), maxChoices)] {
			changed := slices.Clone(base)
			changed[i] = ""
			if base[i] == "" {
				changed[i] = " "
			}
			all = append(all, changed)
		}
	}
	return all
}

// unwrapped returns the lines with all the joints in place, and for each of l's lines the index of the one it is in.
func (l *layout) unwrapped(all map[int]string) (lines []string, index []int) {
	for first := 0; first < len(l.lines); {
		var joints []string
		for {
			index = append(index, len(lines))
			joint, isJoined := all[first+len(joints)]
			if !isJoined {
				break
			}
			joints = append(joints, joint)
		}
		end := first + len(joints) + 1
		if len(joints) == 0 {
			lines = append(lines, l.lines[first])
		} else {
			lines = append(lines, join(l.lines[first:end], joints))
		}
		first = end
	}
	return lines, index
}
