// Package pasted finds what GPU tools printed in text that people paste into bug reports.
// It collects their statements as they stand; package device decides what they mean.
package pasted

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Listing is what one tool printed.
type Listing struct {
	*Tool
	// Entries include CPUs and other makers' devices.
	Entries []*Entry
	// Certain is set once a line that only this tool prints was seen; any text can have a "Name:" line.
	Certain bool
	// Complaint is the first of the tool's lines that reports a failure.
	Complaint string
	// Err is set if the text holds several runs of the tool that disagree.
	Err error

	byID     map[string]*Entry
	open     *Entry
	platform int
	segment  string
	// named is set once the open device has had its Name line in this run.
	named bool
}

// Entry is what a tool printed about one device.
type Entry struct {
	// Facts are indexed by [Fact], and empty where the tool was silent.
	Facts [factCount]string
	// Platform numbers the OpenCL platform that lists the device.
	Platform int
	// id is the tool's own number for the device, unless the text was cut down by grep.
	id string
}

// maxEntries is many times the devices of the largest machine.
const maxEntries = 4096

var linePatterns = sync.OnceValue(func() (patterns [len(lineForms)]*regexp.Regexp) {
	for i, form := range lineForms {
		patterns[i] = regexp.MustCompile(`(?i)^` + form.pattern)
	}
	return patterns
})

// Parse returns the listings in text that [Clean] gave, the most trusted tool's first.
func Parse(text string) []*Listing {
	p := parser{listings: map[*Tool]*Listing{}}
	for _, line := range flatten(text) {
		p.line(line)
	}
	var listings []*Listing
	for _, tool := range tools {
		if listing := p.listings[tool]; listing != nil {
			// Reports often give a grep of rocminfo beside the whole of it.
			if listing.NameFirst && listing.byID["1"] != nil && listing.byID["2"] != nil {
				listing.Entries = slices.DeleteFunc(listing.Entries, func(e *Entry) bool { return e.id == "" })
			}
			listings = append(listings, listing)
		}
	}
	return listings
}

// parser follows whose text it is in, since a report often holds several tools' and they share labels.
type parser struct {
	listings map[*Tool]*Listing
	current  *Listing
}

func (p *parser) enter(tool *Tool) *Listing {
	if p.listings[tool] == nil {
		p.listings[tool] = &Listing{Tool: tool, byID: map[string]*Entry{}}
	}
	p.current = p.listings[tool]
	return p.current
}

func (p *parser) in(tool *Tool) bool { return p.current != nil && p.current.Tool == tool }

func (p *parser) line(line string) {
	const longestLine = 1024
	if len(line) > longestLine {
		return
	}
	if !p.form(line) {
		p.labelled(line)
	}
	if l := p.current; l != nil && l.Certain && l.Complaint == "" {
		lower := strings.ToLower(line)
		if slices.ContainsFunc([]string{"fail", "not loaded", "unable to"}, func(word string) bool { return strings.Contains(lower, word) }) {
			l.Complaint = line
		}
	}
}

func (p *parser) form(line string) bool {
	for i, pattern := range linePatterns() {
		if lineForms[i].inside && !p.in(lineForms[i].tool) || !strings.Contains(line, lineForms[i].has) {
			continue
		}
		match := pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		listing := p.enter(lineForms[i].tool)
		listing.Certain = true
		for group, name := range pattern.SubexpNames() {
			switch fact, prefix := groupFact(name); {
			case match[group] == "":
			case name == "id":
				listing.start(match[group])
			case name == "rest":
				listing.labelled(match[group])
			default:
				listing.set(fact, prefix+match[group])
			}
		}
		return true
	}
	return false
}

func (p *parser) labelled(line string) {
	// "Name: gfx1100" is rocminfo's, unless clinfo has started a device that still lacks its name.
	if value, ok := valueOf(line, "name"); ok && namesProcessor(value) {
		if !p.in(&clinfo) || p.current.open != nil && p.current.open.Facts[Name] != "" && p.current.open.Facts[Product] != "" {
			p.enter(&rocminfo)
		}
	} else if ok && p.current == nil {
		p.enter(&rocminfo)
	}
	if p.current != nil && p.current.labelled(line) {
		return
	}
	for _, tool := range tools {
		if _, _, ok := find(line, tool.keys); ok {
			p.enter(tool).labelled(line)
			return
		}
	}
}

func namesProcessor(value string) bool {
	value = strings.ToLower(value)
	return strings.HasPrefix(value, "gfx") || strings.HasPrefix(value, "amdgcn-")
}

// valueOf returns what follows a label.
func valueOf(line, label string) (string, bool) {
	label, spaced := strings.CutSuffix(label, " ")
	if len(line) < len(label) || !strings.EqualFold(line[:len(label)], label) {
		return "", false
	}
	rest := line[len(label):]
	switch value := strings.TrimSpace(rest); {
	case strings.HasPrefix(value, ":"), strings.HasPrefix(value, "="):
		return strings.TrimSpace(value[1:]), true
	case spaced && value != rest:
		return value, true
	}
	return "", false
}

func find(line string, keys []key) (Fact, string, bool) {
	for _, k := range keys {
		if value, ok := valueOf(line, k.label); ok {
			return k.fact, value, true
		}
	}
	return nothing, "", false
}

func (l *Listing) labelled(line string) bool {
	fact, value, ok := find(line, l.keys)
	if l.Certain = l.Certain || ok; !ok {
		fact, value, ok = find(line, l.sharedKeys)
	}
	if ok {
		l.set(fact, value)
	}
	return ok
}

// start opens the device with this number. Some tools come back to a device in each of their sections.
func (l *Listing) start(id string) {
	if l.open, l.named = l.byID[id], false; l.open != nil {
		return
	}
	l.open = &Entry{Platform: l.platform, id: id}
	if len(l.Entries) == maxEntries {
		l.Err = fmt.Errorf("this text lists over %d devices, which is more than one machine has", maxEntries)
		return
	}
	l.Entries = append(l.Entries, l.open)
	if id != "" {
		l.byID[id] = l.open
	}
}

func (l *Listing) set(fact Fact, value string) {
	switch {
	case value == "" && fact != platform, strings.EqualFold(value, "N/A"), fact == nothing:
		return
	case fact <= ISA && strings.Contains(value, "Name:"):
		// Reading on would lose every device but the first.
		l.Err = fmt.Errorf("this %s output has lost its line ends; paste it again, inside a code fence", l.Name)
		return
	case fact == platform:
		l.platform, l.open = l.platform+1, nil
		return
	case fact == segment:
		l.segment = strings.ToUpper(value)
		return
	case fact == poolSize && strings.HasPrefix(l.segment, "GLOBAL"):
		fact = Memory
	case fact == poolSize && strings.HasPrefix(l.segment, "GROUP"):
		fact = SharedMemory
	case fact == poolSize:
		return
	case fact == Name && strings.HasPrefix(strings.ToLower(value), "amdgcn-"):
		if fact = ISA; strings.Contains(strings.ToLower(value), "-generic") {
			return
		}
	}
	if fact == Name && l.NameFirst {
		if l.named || l.open == nil || l.open.id == "" {
			l.start("")
		}
		l.named = true
	}
	if fact <= Type && l.open != nil && l.open.Facts[fact] != "" {
		l.repeated(fact, value)
	}
	if l.open == nil {
		l.start("")
	}
	if l.open.Facts[fact] == "" {
		l.open.Facts[fact] = value
	}
}

// repeated handles a second value of a fact that identifies a device.
func (l *Listing) repeated(fact Fact, value string) {
	known := l.open.Facts[fact]
	switch {
	case l.open.id == "":
		l.open = nil
	case l.Err == nil && !strings.EqualFold(known, value) && (fact == DeviceID || fact == Name && namesProcessor(known) && namesProcessor(value) || fact == ISA && l.Tool == &hipInfo):
		l.Err = fmt.Errorf("this text holds several runs of %s, which give both %.40q and %.40q for one device; keep one run", l.Name, known, value)
	}
}
