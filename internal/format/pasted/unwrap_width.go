package pasted

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// The widths of a terminal or an editor that text may have been wrapped at.
const minWrapWidth, maxWrapWidth = 10, 400

// labelStart matches a line that starts with a label, or with the name of a part of a program.
var labelStart = lazy.Regexp{Pattern: `^\s*"?[A-Za-z][\w -]{0,30}"?\s*:(?:\s|$)`}

// columns returns the width of a line in a terminal.
func columns(line string) int {
	const tabWidth = 8
	width := 0
	for _, r := range line {
		if r == '\t' {
			width += tabWidth - 1 - width%tabWidth
		}
		width++
	}
	return width
}

// jointsByWidth returns other sets of joints than l's own. They also join the lines that are so
// long that they may have been wrapped, which can be wrong: a line may be that long by chance.
// Unless the text is known to be wrapped, there is one only if it looks like a terminal's.
func (l *layout) jointsByWidth(isWrapped bool) []map[int]string {
	widest := slices.Max(l.widths)
	if !isWrapped && !l.hasSeveralOfWidth(widest) {
		return nil
	}
	// A break within a word gives the width, even if the text around was not wrapped.
	width := 0
	for line, joint := range l.joints {
		if joint == "" {
			width = max(width, l.widths[line])
		}
	}
	all := []map[int]string{l.joinAt(cmp.Or(width, widest), l.terminalJoint)}
	if isWrapped {
		all = append(all, l.joinAt(widest, l.editorJoint))
	}
	return slices.DeleteFunc(all, func(joints map[int]string) bool { return len(joints) <= len(l.joints) })
}

// hasSeveralOfWidth reports whether two different lines have this width.
func (l *layout) hasSeveralOfWidth(width int) bool {
	first := slices.Index(l.widths, width)
	for i := range l.lines {
		if l.widths[i] == width && l.lines[i] != l.lines[first] {
			return true
		}
	}
	return false
}

// joinAt returns l's joints and those that jointAfter gives for a width, or nil if nobody wraps at that.
func (l *layout) joinAt(width int, jointAfter func(line, width int) (string, bool)) map[int]string {
	if width < minWrapWidth || width > maxWrapWidth {
		return nil
	}
	joints := maps.Clone(l.joints)
	for line := range len(l.lines) - 1 {
		if _, isJoined := joints[line]; isJoined || l.isBlank(line) || l.isBlank(line+1) {
			continue
		}
		if joint, ok := jointAfter(line, width); ok && !l.startsRecord(line+1) {
			joints[line] = joint
		}
	}
	return joints
}

func (l *layout) isBlank(line int) bool { return strings.TrimSpace(l.lines[line]) == "" }

// terminalJoint joins a line that fills the width, or would with the space that it may have lost.
func (l *layout) terminalJoint(line, width int) (joint string, ok bool) {
	switch l.widths[line] {
	case width:
		if isSpace(l.lines[line+1][0]) {
			return " ", true
		}
		return "", true
	case width - 1:
		return " ", true
	}
	return "", false
}

// editorJoint joins a line that has no room for the next word.
func (l *layout) editorJoint(line, width int) (joint string, ok bool) {
	next := l.lines[line+1]
	word, _, _ := strings.Cut(strings.TrimSpace(next), " ")
	if l.widths[line] == width && !strings.Contains(l.lines[line], " ") { // a word that is longer than a line
		return "", true
	}
	isFull := l.widths[line]+len(" ")+utf8.RuneCountInString(word) >= width
	return " ", isFull && !labelStart.Get().MatchString(next)
}
