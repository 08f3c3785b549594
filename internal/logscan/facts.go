package logscan

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/logfacts"
)

// A factReader chooses the lines that package logfacts reads, which is too slow for all of a long log.
//
// It gets the first block, the end, and the lines near each message. Elsewhere it gets the lines that have one of its
// keywords, unless they repeat, up to a limit for each keyword.
type factReader struct {
	collector logfacts.Collector
	// tallies are by keyword.
	tallies []tally
	// seen is a cache of hashes. A collision of slots only costs a second look.
	seen [1 << 12]uint64
	// wanted has the parts of the current block to read, and ahead how far past the last block reading went.
	wanted  []span
	ahead   int
	hasText bool
}

type span struct{ start, end int }

// A tally counts a keyword's hits, and the lines that were read for them.
type tally struct{ hits, lines int }

func (t tally) isSpent() bool {
	const maxHits, maxLines = 50_000, 100
	return t.hits > maxHits || t.lines > maxLines
}

// consider takes a hit of a keyword.
func (f *factReader) consider(b *block, keyword, at int) {
	// The first hits are read even if they repeat, as the lines of like GPUs do.
	const readAnyway = 8
	tally := &f.tallies[keyword]
	if b.isFirst || tally.isSpent() {
		return
	}
	start, end := b.lineAt(at)
	const near = 64
	hash := hashWords(keyword, b.text[max(start, at-near):min(end, at+near)])
	slot := &f.seen[hash>>32%uint64(len(f.seen))]
	tally.hits++
	if tally.hits <= readAnyway || *slot != hash {
		*slot = hash
		tally.lines++
		f.wanted = append(f.wanted, span{start, end})
	}
}

// hashWords leaves out the hexadecimal digits, since times, addresses and IDs differ in every line.
func hashWords(keyword int, text []byte) uint64 {
	const prime = 0x100000001b3
	var letters uint64
	for _, b := range text {
		letters += 1 << (3 * uint((b|0x20)-'g')) // three bits count each letter from g on; larger shifts give 0
	}
	return (uint64(keyword+1)*prime + letters) * prime
}

// wantAround asks for the lines near a message.
func (f *factReader) wantAround(b *block, at int) {
	const near = margin / 4
	start, _ := b.lineAt(max(at-near, 0))
	_, end := b.lineAt(min(at+near, len(b.text)))
	f.wanted = append(f.wanted, span{start, end})
}

// read hands over the wanted lines of a block, in order and each once.
func (f *factReader) read(b *block) {
	if b.isFirst {
		f.wanted = append(f.wanted, span{0, b.to})
	}
	if b.isLast {
		start, _ := b.lineAt(max(b.to-margin, 0))
		f.wanted = append(f.wanted, span{start, b.to})
	}
	slices.SortFunc(f.wanted, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var text []byte
	done := b.from + f.ahead
	for _, s := range f.wanted {
		if s.start > done {
			text = append(text, '\n')
		}
		if s.end > done {
			text, done = append(text, b.text[max(s.start, done):s.end]...), s.end
		}
	}
	f.wanted, f.ahead = f.wanted[:0], max(done-b.to, 0)
	if len(text) == 0 {
		return
	}
	for _, line := range cleanLines(text) {
		f.hasText = true
		f.collector.Add(line)
	}
}
