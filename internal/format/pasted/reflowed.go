package pasted

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// This file finds the signs that a text was wrapped or has lost line breaks.

// firstWrappedLine returns the first line that ends within a phrase, unless the tool itself wrapped it.
func (l *layout) firstWrappedLine(found []occurrence) (line int, ok bool) {
	byTool := map[int]bool{}
	for _, o := range found {
		for line := l.lineAt(o.start); o.phrase.toolWraps && line < l.lineAt(o.end-1); line++ {
			byTool[line] = l.joints[line] == " "
		}
	}
	for line := range l.lines {
		if _, isJoined := l.joints[line]; isJoined && !byTool[line] {
			return line, true
		}
	}
	return 0, false
}

// firstSharedLine returns the first occurrence that follows another in a line, although a tool prints
// the two in different lines. found is in the order of the text.
func (l *layout) firstSharedLine(found []occurrence) (occurrence, bool) {
	// A part excludes only itself from the rest of the line, and any other phrase all of its kind.
	type group struct {
		kind phraseKind
		part *phrase
	}
	ends := map[group]int{} // of the first occurrence in the line
	line, isJSON := -1, false
	for _, o := range found {
		if at := l.lineAt(o.start); at != line {
			line, isJSON = at, strings.Contains(l.lines[at], `":`)
			clear(ends)
		}
		if isJSON || o.phrase.kind == word || !l.startsWord(line, o.start) {
			continue
		}
		key := group{kind: o.phrase.kind}
		if key.kind == linePart {
			key.part = o.phrase
		}
		if end, ok := ends[key]; !ok {
			ends[key] = o.end
		} else if o.start >= end {
			return o, true
		}
	}
	return occurrence{}, false
}

var (
	windowsListStart = lazy.Regexp{Pattern: `win32_videocontroller|friendlyname|^name`}
	// twoAdapters has no two spaces in a row, which would be those between the columns of one adapter.
	twoAdapters = lazy.Regexp{Pattern: `Radeon(?: ?[\w()]+){1,8}? ?AMD Radeon`}
)

// firstLineOfAdapters returns the first line that has two rows of Windows' list of display adapters.
func (l *layout) firstLineOfAdapters() (line int, ok bool) {
	line = slices.IndexFunc(l.lines, func(text string) bool {
		return strings.Count(text, "Radeon") > 1 && twoAdapters.Get().MatchString(text)
	})
	return line, line >= 0 && windowsListStart.Get().MatchString(l.squeezed)
}

// mergedLines has what only the loss of a line break gives, and the parser would take for fewer GPUs.
var mergedLines = [...]struct {
	substring string
	pattern   lazy.Regexp
}{
	// rocm_agent_enumerator and amdgpu-arch print one target to a line.
	{"\ngfx", lazy.Regexp{Pattern: `(?m)(?:^gfx\S+|_enumerator|amdgpu-arch|offload-arch)(?: gfx\S+)+\ngfx\S+$`}},
	{"\ngfx", lazy.Regexp{Pattern: `(?m)^gfx\S+\ngfx\S+(?: gfx\S+)+$`}},
	{"gfx000", lazy.Regexp{Pattern: `(?m)(?:^|_enumerator ?)gfx000 ?gfx\d`}},
	{"amdgpu-arch", lazy.Regexp{Pattern: `amdgpu-arch(?:\.exe)?['"]? ?gfx\d`}},
	// inxi starts a line for each device.
	{" Device-", lazy.Regexp{Pattern: `\w +Device-[2-9]: (?:AMD|Advanced Micro)`}},
	// rocminfo prints these in a line each.
	{"Uuid:", lazy.Regexp{Pattern: `Name: +gfx\w+ +Uuid:`}},
}

// findMergedLine returns the index of a line of cleaned text that is one of mergedLines.
func findMergedLine(text string) (line int, ok bool) {
	for i := range mergedLines {
		if !strings.Contains(text, mergedLines[i].substring) {
			continue
		}
		if at := mergedLines[i].pattern.Get().FindStringIndex(text); at != nil {
			return strings.Count(text[:at[0]], "\n"), true
		}
	}
	return 0, false
}
