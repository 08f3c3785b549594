package pasted

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

const (
	// maxLineLength is longer than any line of a tool that describes a device. A log's lines have no limit.
	maxLineLength = 1024
	// maxRuns is how many different runs of one tool are kept.
	maxRuns = 16
)

// Parse returns the listings in text, which [Clean] must have cleaned. The most trusted tool's are
// first, and of one tool's runs the last.
func Parse(text string) []*Listing {
	listings, _ := parse(text)
	return listings
}

func parse(text string) ([]*Listing, *readLog) {
	p := parser{
		log:      newReadLog(),
		text:     text,
		inText:   map[string]bool{},
		runs:     map[*Tool][]*listingBuilder{},
		builders: map[runKey]*listingBuilder{},
	}
	for source, line := range flatten(text) {
		p.log.line = source
		p.parseLine(line)
		p.lineNumber++
	}
	var listings []*Listing
	for _, tool := range tools {
		superseded := false
		for _, builder := range slices.Backward(p.runs[tool]) {
			l := builder.finish()
			if tool.Incidental && len(l.Entries) == 0 {
				continue
			}
			l.Superseded, superseded = superseded, true
			listings = append(listings, l)
		}
	}
	return listings, p.log
}

// parser assigns each line to a tool. It remembers which tool printed the lines before, because a
// report often holds the output of several, and they share labels.
type parser struct {
	text       string
	inText     map[string]bool // whether text has a pattern's alsoInText
	lineNumber int
	log        *readLog
	runs       map[*Tool][]*listingBuilder // the oldest first
	builders   map[runKey]*listingBuilder  // the runs that lines are added to
	current    *listingBuilder             // nil until a tool's line has been seen
}

// runKey is a tool, and its process if the lines give that.
type runKey struct {
	tool    *Tool
	process string
}

// builder returns the run that the lines of key belong to.
func (p *parser) builder(key runKey) *listingBuilder {
	if b := p.builders[key]; b != nil {
		return b
	}
	return p.startRun(key)
}

// startRun begins another listing. A service logs the same one again and again, and a repeat is kept once.
func (p *parser) startRun(key runKey) *listingBuilder {
	runs := p.runs[key.tool]
	if ended := p.builders[key]; ended != nil {
		runs = slices.DeleteFunc(runs, func(b *listingBuilder) bool {
			return b != ended && slices.EqualFunc(b.listing.Entries, ended.listing.Entries, (*Entry).equal)
		})
	}
	if len(runs) == maxRuns {
		runs = slices.Delete(runs, 0, 1)
	}
	b := newListingBuilder(key.tool, p.log)
	p.runs[key.tool] = append(runs, b)
	p.builders[key] = b
	return b
}

// switchTo makes tool the current one, and returns its builder.
func (p *parser) switchTo(tool *Tool) *listingBuilder {
	p.current = p.builder(runKey{tool: tool})
	return p.current
}

func (p *parser) isCurrent(tool *Tool) bool {
	return p.current != nil && p.current.listing.Tool == tool
}

func (p *parser) parseLine(line string) {
	isShort := len(line) <= maxLineLength
	known := p.matchPattern(line, isShort) || isShort && p.matchLabel(line)
	p.findMentions(line, known)
	if p.current == nil || !isShort {
		return
	}
	listing := &p.current.listing
	if listing.Recognized && listing.Failure == "" && reportsFailure(line) {
		listing.Failure = line
	}
}

func reportsFailure(line string) bool {
	return strutil.ContainsOneOf(strings.ToLower(line), "fail", "not loaded", "unable to")
}

// matchPattern reads line by the first pattern that it matches, and reports whether there is one.
func (p *parser) matchPattern(line string, isShort bool) bool {
	for _, table := range patternTables {
		for i := range table {
			pattern := &table[i]
			if !isShort && !pattern.anywhere || !p.apply(pattern, line) {
				continue
			}
			// In a log that has lost its line breaks, the GPUs follow the heading on its line.
			if !pattern.anywhere || !pattern.startsRun {
				return true
			}
		}
	}
	return false
}

// apply adds each match of pattern in line, and reports whether there is one.
func (p *parser) apply(pattern *linePattern, line string) bool {
	if pattern.onlyIfCurrent && !p.isCurrent(pattern.tool) {
		return false
	}
	if !pattern.mayMatch(line) || pattern.alsoInText != "" && !p.textHas(pattern.alsoInText) {
		return false
	}
	compiled := pattern.regexp()
	matches := compiled.FindAllStringSubmatch(line, maxEntries)
	for _, match := range matches {
		r := newRecord(compiled.SubexpNames(), match)
		key := runKey{tool: cmp.Or(pattern.switchesTo, pattern.tool), process: r.process}
		b := p.builder(key)
		if r.id != "" {
			p.log.add(key.tool, r.id)
		}
		r.id = b.identify(r, pattern.identity, p.lineNumber)
		if pattern.startsRun || key.tool.Incidental && b.contradicts(r) {
			b = p.startRun(key)
		}
		b.addRecord(r, pattern.identity)
		if !pattern.anywhere {
			p.current = b
		}
	}
	return len(matches) > 0
}

func (p *parser) textHas(substring string) bool {
	has, searched := p.inText[substring]
	if !searched {
		has = strings.Contains(p.text, substring)
		p.inText[substring] = has
	}
	return has
}

// matchLabel reads a "label: value" line as the current tool's, or else as that of the tool whose
// label it has. It reports whether there is one.
func (p *parser) matchLabel(line string) bool {
	name, isName := cutLabel(line, "name")
	switch {
	case !isName:
	case !looksLikeTarget(name) && !p.expectsLabels() && (line[len("name")] != ':' || p.textHas(`"AdapterRAM"`)):
		p.switchTo(&windowsAdapters) // PowerShell's "Name : value" or its JSON, or wmic's "Name=value"
	case p.isRocminfoName(name):
		p.switchTo(&rocminfo)
	}
	if p.current != nil && p.current.addLabeled(line) {
		return true
	}
	for _, tool := range tools {
		if _, _, ok := findLabel(line, tool.uniqueLabels); ok {
			return p.switchTo(tool).addLabeled(line)
		}
	}
	return false
}

// expectsLabels reports whether the lines before are surely those of a tool that prints labels.
func (p *parser) expectsLabels() bool {
	return p.current != nil && p.current.listing.Recognized && len(p.current.listing.Tool.commonLabels) > 0
}

// isRocminfoName reports whether a "Name:" line with this value is rocminfo's. Other tools print one too.
func (p *parser) isRocminfoName(name string) bool {
	switch {
	case !looksLikeTarget(name):
		return p.current == nil
	case !p.isCurrent(&clinfo):
		return true
	}
	// "Name: gfx1100" is clinfo's as long as its device lacks a name.
	entry := p.current.entry
	return entry != nil && entry.Fields[Name] != "" && entry.Fields[Product] != ""
}

// looksLikeTarget reports whether value starts as a processor or a target triple does.
func looksLikeTarget(value string) bool {
	value = strings.ToLower(value)
	return strings.HasPrefix(value, "gfx") || isISAName(value)
}

// isISAName reports whether value, in lower case, starts as "amdgcn-amd-amdhsa--gfx1100" does.
func isISAName(value string) bool { return triple.IsAMDGCN(value) && strings.Contains(value, "-") }

// findLabel returns the field and the value of the first of labels that line starts with.
func findLabel(line string, labels []label) (field Field, value string, ok bool) {
	for _, l := range labels {
		if value, ok := cutLabel(line, l.text); ok {
			return l.field, value, true
		}
	}
	return noField, "", false
}

// cutLabel returns the value in line, if line starts with the label text. See [label] for its form.
func cutLabel(line, text string) (value string, ok bool) {
	text, spaceSuffices := strings.CutSuffix(text, " ")
	if len(line) < len(text) || !strings.EqualFold(line[:len(text)], text) {
		return "", false
	}
	rest := line[len(text):]
	value = strings.TrimSpace(rest)
	switch {
	case strings.HasPrefix(value, ":"), strings.HasPrefix(value, "="):
		return strings.TrimSpace(value[1:]), true
	case spaceSuffices && value != rest:
		return value, true
	}
	return "", false
}
