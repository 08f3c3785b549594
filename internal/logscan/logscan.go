// Package logscan finds the messages of package rocm's table in a log, in one pass and in constant memory.
//
// An automaton looks for one keyword of each pattern. A quick test drops the hits that are near misses. The text
// around any other is cleaned of what pasting added, and matched with the pattern itself. A message is looked for
// until it is found, however long the log is. The same pass feeds package logfacts.
package logscan

import (
	"io"

	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// Log is what a text holds.
type Log struct {
	// Matches has the first place of each message that occurs, in the order of the text.
	Matches []*Match
	Signs   map[*rocm.Sign]bool
	// Telling has the place of each sign that is [rocm.Sign.Telling].
	Telling map[*rocm.Sign]*Match
	// Unknown is a line that looks like an error and is none of the messages, or nil.
	// It is not looked for once a message has named a failure.
	Unknown *Match
	Facts   *logfacts.Facts
	// Empty is set if there was no text at all.
	Empty bool
}

// Match is a place in a log.
type Match struct {
	// Row is the message, if it is one.
	Row *rocm.Error
	// Text is the line without colors and prefixes. A long one is cut to the part that matters.
	Text string
	// Line counts from 1.
	Line int
	// Operand is what the pattern captured.
	Operand string
}

// Scan reads a log to its end. It returns [ErrBinary] if that is not text.
func Scan(r io.Reader) (*Log, error) {
	s := newScanner()
	var paste string // the whole text, if it is short
	err := readBlocks(r, func(b *block) {
		s.scan(b)
		if b.isFirst && b.isLast {
			paste = string(b.text)
		}
	})
	if err != nil {
		return nil, err
	}
	s.log.Facts, s.log.Empty = s.facts.collector.Facts(), !s.facts.hasText
	s.log.allowForWrapping(paste)
	return &s.log, nil
}

// A search looks for one row or sign.
type search struct {
	row      *rocm.Error
	sign     *rocm.Sign
	patterns []pattern
	unless   pattern
	match    *Match
	done     bool
}

// newSearch takes either a row or a sign.
func newSearch(row *rocm.Error, sign *rocm.Sign) *search {
	s := &search{row: row, sign: sign}
	var sources []string
	if row != nil {
		sources, s.unless.source = row.Patterns, row.Unless
	} else {
		sources, s.unless.source = sign.Patterns, sign.Unless
	}
	for _, source := range sources {
		s.patterns = append(s.patterns, pattern{source: source})
	}
	return s
}

func (s *search) excludes(line []byte) bool { return s.unless.source != "" && s.unless.matches(line) }

func (s *search) isForUnknown() bool {
	return s.sign == rocm.SignOfError || s.sign == rocm.SignOfCrash || s.sign == rocm.SignOfFailure
}

// A keyword belongs to a pattern of a search.
type keyword struct {
	search  *search
	pattern *pattern
}

type place struct {
	keyword keyword
	at      int
}

type scanner struct {
	// The automaton has the keywords of the searches, and after them those of the facts.
	automaton *automaton
	keywords  []keyword
	facts     factReader
	// found has the searches for rows that have matched. hasFailure is set if one of those explains a failure.
	found      []*search
	hasFailure bool
	// later is room for the hits that wait until the rows have had their turn.
	later []place

	log Log
}

func newScanner() *scanner {
	s := &scanner{log: Log{Signs: map[*rocm.Sign]bool{}, Telling: map[*rocm.Sign]*Match{}}}
	var folded [][]uint8
	add := func(search *search) {
		for i := range search.patterns {
			s.keywords = append(s.keywords, keyword{search, &search.patterns[i]})
			folded = append(folded, search.patterns[i].keyword())
		}
	}
	for _, row := range rocm.Errors() {
		add(newSearch(row, nil))
	}
	for _, sign := range rocm.Signs() {
		add(newSearch(nil, sign))
	}
	for _, word := range logfacts.Keywords() {
		folded, s.facts.tallies = append(folded, fold(word)), append(s.facts.tallies, tally{})
	}
	s.automaton = newAutomaton(folded)
	return s
}

func (s *scanner) scan(b *block) {
	// A line is an unknown error only if no row matches it, so the rows go first.
	s.later = s.later[:0]
	for _, h := range s.automaton.find(b.text, b.from, b.to) {
		for _, i := range s.automaton.keywordsOf(h) {
			switch {
			case i >= len(s.keywords):
				s.facts.consider(b, i-len(s.keywords), h.at)
			case s.keywords[i].search.isForUnknown():
				s.later = append(s.later, place{s.keywords[i], h.at})
			default:
				s.examine(b, s.keywords[i], h.at)
			}
		}
	}
	for i := 0; i < len(s.later) && !s.hasFailure; i++ {
		s.examine(b, s.later[i].keyword, s.later[i].at)
	}
	s.facts.read(b)
	if !b.isLast {
		s.automaton.drop(s.isDone)
	} else if s.log.Unknown == nil && !s.hasFailure {
		s.examineEnd(b)
	}
}

func (s *scanner) isDone(keyword int) bool {
	if keyword >= len(s.keywords) {
		return s.facts.tallies[keyword-len(s.keywords)].isSpent()
	}
	search := s.keywords[keyword].search
	return search.done || s.hasFailure && search.isForUnknown()
}
