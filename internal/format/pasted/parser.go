package pasted

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/triple"
)

// maxLineLength is longer than any line of a tool that describes a device.
const maxLineLength = 1024

// Parse returns the listings in text, which [Clean] must have cleaned. The most trusted tool's is first.
func Parse(text string) []*Listing {
	p := parser{builders: map[*Tool]*listingBuilder{}}
	for _, line := range flatten(text) {
		p.parseLine(line)
	}
	var listings []*Listing
	for _, tool := range tools {
		if builder := p.builders[tool]; builder != nil {
			listings = append(listings, builder.finish())
		}
	}
	return listings
}

// parser assigns each line to a tool. It remembers which tool printed the lines before, because a
// report often holds the output of several, and they share labels.
type parser struct {
	builders map[*Tool]*listingBuilder
	current  *listingBuilder // nil until a tool's line has been seen
}

// switchTo makes tool the current one, and returns its builder.
func (p *parser) switchTo(tool *Tool) *listingBuilder {
	if p.builders[tool] == nil {
		p.builders[tool] = newListingBuilder(tool)
	}
	p.current = p.builders[tool]
	return p.current
}

func (p *parser) isCurrent(tool *Tool) bool {
	return p.current != nil && p.current.listing.Tool == tool
}

func (p *parser) parseLine(line string) {
	if len(line) > maxLineLength {
		return
	}
	if !p.matchPattern(line) {
		p.matchLabel(line)
	}
	if p.current == nil {
		return
	}
	listing := &p.current.listing
	if listing.Recognized && listing.Failure == "" && reportsFailure(line) {
		listing.Failure = line
	}
}

func reportsFailure(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{"fail", "not loaded", "unable to"}, func(words string) bool {
		return strings.Contains(line, words)
	})
}

// matchPattern reads line by the first of linePatterns that it matches, and reports whether there is one.
func (p *parser) matchPattern(line string) bool {
	for i, compiled := range compiledLinePatterns() {
		pattern := &linePatterns[i]
		if pattern.onlyIfCurrent && !p.isCurrent(pattern.tool) {
			continue
		}
		if !strings.Contains(line, pattern.substring) {
			continue
		}
		if match := compiled.FindStringSubmatch(line); match != nil {
			p.switchTo(pattern.tool).addMatch(compiled.SubexpNames(), match)
			return true
		}
	}
	return false
}

// matchLabel reads a "label: value" line as the current tool's, or else as that of the tool whose label it has.
func (p *parser) matchLabel(line string) {
	if name, ok := cutLabel(line, "name"); ok && p.isRocminfoName(name) {
		p.switchTo(&rocminfo)
	}
	if p.current != nil && p.current.addLabeled(line) {
		return
	}
	for _, tool := range tools {
		if _, _, ok := findLabel(line, tool.uniqueLabels); ok {
			p.switchTo(tool).addLabeled(line)
			return
		}
	}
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
