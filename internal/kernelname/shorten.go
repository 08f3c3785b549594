package kernelname

import (
	"slices"
	"strings"
)

// ellipsis stands for the words that [Shorten] leaves out.
const ellipsis = "…"

// Labels returns a name for each symbol, to be shown together in a table. A name has its parameters only if
// another symbol differs from it in nothing else.
func Labels(symbols []string) []string {
	labels := make([]string, len(symbols))
	firstSymbol := map[string]string{}
	isOverloaded := map[string]bool{}
	for i, symbol := range symbols {
		symbol = WithoutUnitHash(symbol)
		labels[i] = Short(symbol)
		if first, seen := firstSymbol[labels[i]]; !seen {
			firstSymbol[labels[i]] = symbol
		} else if first != symbol {
			isOverloaded[labels[i]] = true
		}
	}
	for i, symbol := range symbols {
		if isOverloaded[labels[i]] {
			labels[i] = strings.TrimPrefix(Full(symbol), "void ")
		}
	}
	return labels
}

// Shorten cuts the names that are longer than width, and returns all in the same order.
// It leaves out first the words that most names have. Different names stay different,
// even if that takes more than the width.
func Shorten(names []string, width int) []string {
	if !slices.ContainsFunc(names, func(name string) bool { return len(name) > width }) {
		return names
	}
	// The anonymous namespace would be kept, as it sets a name apart from the first letter on.
	trimmed := make([]string, len(names))
	for i, name := range names {
		trimmed[i] = name
		if len(name) > width {
			trimmed[i] = strings.ReplaceAll(name, "(anonymous namespace)::", ellipsis+"::")
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(trimmed)))
	s := shortener{width: width, namesWith: countWords(distinct), short: make(map[string]string, len(distinct))}
	s.shortenAll(distinct, nil)

	result := make([]string, len(names))
	firstWith := make(map[string]int, len(distinct))
	for i, name := range names {
		result[i] = s.short[trimmed[i]]
		if first, seen := firstWith[result[i]]; !seen {
			firstWith[result[i]] = i
		} else if names[first] != name { // the same words were kept from different places
			result[i] = name
		}
	}
	return result
}

type shortener struct {
	width int
	// namesWith counts the names that have each word.
	namesWith map[string]int
	short     map[string]string
	// words is reused from name to name.
	words []word
}

func countWords(names []string) map[string]int {
	type count struct{ names, lastName int }
	counts := map[string]*count{}
	var words []word
	for n, name := range names {
		words = appendWords(words[:0], name)
		for _, w := range words {
			if c := counts[w.bare()]; c == nil {
				counts[w.bare()] = &count{names: 1, lastName: n}
			} else if c.lastName != n {
				c.names, c.lastName = c.names+1, n
			}
		}
	}
	namesWith := make(map[string]int, len(counts))
	for text, c := range counts {
		namesWith[text] = c.names
	}
	return namesWith
}

// shortenAll shortens sorted, distinct names. It splits them where they first differ, and then each group likewise.
// forks has the offsets of the earlier splits, which together tell a name from all others.
func (s *shortener) shortenAll(names []string, forks []int) {
	if len(names) == 1 {
		s.short[names[0]] = s.shorten(names[0], forks)
		return
	}
	first, last := names[0], names[len(names)-1]
	fork := 0
	for fork < len(first) && first[fork] == last[fork] {
		fork++
	}
	forks = append(forks, fork)
	for len(names) > 0 {
		size := 1 // a name that ends at the fork is alone
		if len(names[0]) > fork {
			for size < len(names) && names[size][fork] == names[0][fork] {
				size++
			}
		}
		s.shortenAll(names[:size], forks)
		names = names[size:]
	}
}

func (s *shortener) shorten(name string, forks []int) string {
	if len(name) <= s.width {
		return name
	}
	s.words = appendWords(s.words[:0], name)
	words := s.words
	chosen := newSelection(words)
	function := functionWord(words)
	chosen.keep(function)
	for _, fork := range forks {
		at := wordAt(words, fork)
		chosen.keep(at)
		if fork >= words[at].start+len(words[at].bare()) && at+1 < len(words) {
			chosen.keep(at + 1) // punctuation alone would not show what differs
		}
	}
	const mostWords = 500 // the time grows with the square of their number
	order := s.rarestFirst(words, function)
	for _, i := range order[:min(len(order), mostWords)] {
		chosen.keepWithin(i, s.width)
	}
	return chosen.String()
}

// rarestFirst orders the indexes of words, the earlier first among equals. Namespaces come last, from the innermost.
func (s *shortener) rarestFirst(words []word, function int) []int {
	// The count and the index share a number, so that the sort needs no comparison function.
	order := make([]int, 0, len(words))
	for i := function; i < len(words); i++ {
		order = append(order, s.namesWith[words[i].bare()]*len(words)+i)
	}
	slices.Sort(order)
	for n := range order {
		order[n] %= len(words)
	}
	for i := function - 1; i >= 0; i-- {
		order = append(order, i)
	}
	return order
}

// selection is the words of a name that are kept. Each run of the others becomes one ellipsis.
type selection struct {
	words  []word
	isKept []bool
	length int
}

func newSelection(words []word) *selection {
	s := &selection{words: words, isKept: make([]bool, len(words))}
	s.length = s.gapLength(0, len(words))
	return s
}

// shortestGap is the least that is worth leaving out. A name with many small gaps is hard to read.
const shortestGap = 8

// bytesOf returns the length of the words from first up to end.
func (s *selection) bytesOf(first, end int) int {
	if first == end {
		return 0
	}
	last := s.words[end-1]
	return last.start + len(last.text) - s.words[first].start
}

// gapLength returns how long a run of words that are not kept is in print.
func (s *selection) gapLength(first, end int) int {
	if length := s.bytesOf(first, end); length < shortestGap {
		return length
	}
	return 1
}

// gapAround returns the run of words that are not kept, around one of them.
func (s *selection) gapAround(i int) (first, end int) {
	first, end = i, i+1
	for first > 0 && !s.isKept[first-1] {
		first--
	}
	for end < len(s.words) && !s.isKept[end] {
		end++
	}
	return first, end
}

func (s *selection) lengthWith(i int) int {
	if s.isKept[i] {
		return s.length
	}
	first, end := s.gapAround(i)
	return s.length - s.gapLength(first, end) + s.gapLength(first, i) + len(s.words[i].text) + s.gapLength(i+1, end)
}

func (s *selection) keep(i int) { s.length, s.isKept[i] = s.lengthWith(i), true }

func (s *selection) keepWithin(i, width int) {
	if s.lengthWith(i) <= width {
		s.keep(i)
	}
}

func (s *selection) String() string {
	var text strings.Builder
	for i := 0; i < len(s.words); {
		end := i + 1
		if !s.isKept[i] {
			_, end = s.gapAround(i)
		}
		if !s.isKept[i] && s.bytesOf(i, end) >= shortestGap {
			text.WriteString(ellipsis)
		} else {
			for _, w := range s.words[i:end] {
				text.WriteString(w.text)
			}
		}
		i = end
	}
	return text.String()
}
