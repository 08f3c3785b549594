package lzma2

import (
	"math"
	"math/bits"
)

const (
	// The state tells what the last few symbols were. Below firstAfterMatch the last was a literal.
	firstAfterMatch = 7
	shortestMatch   = 2
	// Distances in slots below firstDirectSlot have a tree for all their bits.
	firstDirectSlot = 14
)

// The states after each kind of match, by whether a literal came before it.
const (
	literalThenMatch       = 7
	literalThenRepeat      = 8
	literalThenShortRepeat = 9
	matchThenMatch         = 10
	matchThenRepeat        = 11
)

// Trees have one size and tables a power of two, so that no index needs a check.
type (
	numberModel  = [256]probability
	literalModel [1024]probability
)

type lengthModel struct {
	isLonger, isLongest probability
	short, middle       [16]numberModel
	long                numberModel
}

// model is all that LZMA has learned since its last reset.
type model struct {
	// These follow from the properties that LZMA calls lc, lp and pb.
	contextBits, literalPositionMask, positionMask uint32

	state uint32
	// recent holds the last four distances, less one.
	recent [4]uint32

	isMatch, isLongRepeat                   [16][16]probability
	isRepeat, notFirst, notSecond, notThird [16]probability
	slots                                   [4]numberModel
	lowBits                                 [firstDirectSlot]numberModel
	aligned                                 numberModel
	matchLength, repeatLength               lengthModel
	literals                                [16]literalModel
}

// setProperties reports whether the byte that encodes lc, lp and pb is valid.
func (m *model) setProperties(encoded byte) bool {
	lc, lp, pb := uint32(encoded%9), uint32(encoded/9%5), uint32(encoded/45)
	if lc+lp > 4 || pb > 4 {
		return false
	}
	m.contextBits = lc
	m.literalPositionMask = 1<<lp - 1
	m.positionMask = 1<<pb - 1
	return true
}

func (m *model) reset() {
	m.state, m.recent = 0, [4]uint32{}
	setEvenOdds(m.isRepeat[:], m.notFirst[:], m.notSecond[:], m.notThird[:], m.aligned[:16])
	for i := range 16 {
		setEvenOdds(m.isMatch[i][:], m.isLongRepeat[i][:], m.literals[i][:])
		setEvenOdds(m.slots[i%4][:64], m.lowBits[i%firstDirectSlot][:32])
	}
	for _, l := range []*lengthModel{&m.matchLength, &m.repeatLength} {
		l.isLonger, l.isLongest = evenOdds, evenOdds
		setEvenOdds(l.long[:])
		for i := range 16 {
			setEvenOdds(l.short[i][:8], l.middle[i][:8])
		}
	}
}

func setEvenOdds(tables ...[]probability) {
	for _, table := range tables {
		for i := range table {
			table[i] = evenOdds
		}
	}
}

// length returns a match's length less shortestMatch.
func (c rangeDecoder) length(l *lengthModel, position uint32) (_ rangeDecoder, n uint32) {
	c, isLonger := c.refill().bit(&l.isLonger)
	if !isLonger {
		return c.tree(&l.short[position%16], 8)
	}
	c, isLongest := c.refill().bit(&l.isLongest)
	if !isLongest {
		c, n = c.tree(&l.middle[position%16], 8)
		return c, 8 + n
	}
	c, n = c.tree(&l.long, 256)
	return c, 16 + n
}

// distance returns a match's distance less one.
func (c rangeDecoder) distance(m *model, length uint32) (rangeDecoder, uint32) {
	c, slot := c.tree(&m.slots[min(length, 3)], 64)
	if slot < 4 {
		return c, slot
	}
	var middle, low uint32
	count := slot/2 - 1
	base := (2 | slot&1) << count
	if slot < firstDirectSlot {
		c, low = c.tree(&m.lowBits[slot], 1<<count)
		return c, base + bits.Reverse32(low)>>(32-count)
	}
	c, middle = c.directBits(count - 4)
	c, low = c.tree(&m.aligned, 16)
	return c, base + middle<<4 + uint32(bits.Reverse8(uint8(low))>>4)
}

// sawEndMarker reports whether the match that decode failed on is the one that marks the end of LZMA data.
func (m *model) sawEndMarker() bool { return m.recent[0] == math.MaxUint32 }

// decodePortable fills out from at on, until it has reached stop. What comes before at is the history, and dropped
// is the count of earlier bytes that out no longer has. No match may reach further back than dictionary.
// It is one function so that the range decoder stays in registers.
func (m *model) decodePortable(
	c rangeDecoder, out []byte, at, stop int, dropped, dictionary uint32,
) (_ rangeDecoder, reached int, ok bool) {
	state := m.state
	for at < stop {
		var isSet bool
		var length uint32
		position := (uint32(at) + dropped) & m.positionMask % 16
		c, isSet = c.refill().bit(&m.isMatch[state%16][position])
		if !isSet { // a literal
			context := (uint32(at) + dropped) & m.literalPositionMask << m.contextBits
			if at > 0 {
				context |= uint32(out[at-1]) >> (8 - m.contextBits)
			}
			p := &m.literals[context%16]
			if state < firstAfterMatch {
				var literal uint32
				c, literal = c.tree((*numberModel)(p[:]), 256)
				out[at] = byte(literal)
				state -= min(state, 3)
			} else {
				c, out[at] = c.matchedLiteral(p, uint32(out[at-1-int(m.recent[0])]))
				state -= 3
				if state >= firstAfterMatch {
					state -= 3
				}
			}
			at++
			continue
		}

		afterLiteral := state < firstAfterMatch
		c, isSet = c.refill().bit(&m.isRepeat[state%16])
		if !isSet { // a match at a new distance
			m.recent[1], m.recent[2], m.recent[3] = m.recent[0], m.recent[1], m.recent[2]
			c, length = c.length(&m.matchLength, position)
			c, m.recent[0] = c.distance(m, length)
			length += shortestMatch
			state = pick(afterLiteral, literalThenMatch, matchThenMatch)
		} else { // a match at one of the recent distances, which moves to the front
			long := true
			if c, isSet = c.refill().bit(&m.notFirst[state%16]); !isSet {
				c, long = c.refill().bit(&m.isLongRepeat[state%16][position])
			} else if c, isSet = c.refill().bit(&m.notSecond[state%16]); !isSet {
				m.recent[0], m.recent[1] = m.recent[1], m.recent[0]
			} else if c, isSet = c.refill().bit(&m.notThird[state%16]); !isSet {
				m.recent[0], m.recent[1], m.recent[2] = m.recent[2], m.recent[0], m.recent[1]
			} else {
				m.recent = [4]uint32{m.recent[3], m.recent[0], m.recent[1], m.recent[2]}
			}
			length = 1
			state = pick(afterLiteral, literalThenShortRepeat, matchThenRepeat)
			if long {
				c, length = c.length(&m.repeatLength, position)
				length += shortestMatch
				state = pick(afterLiteral, literalThenRepeat, matchThenRepeat)
			}
		}

		end := at + int(length)
		if m.recent[0] >= min(uint32(at), dictionary) || end > len(out) {
			return c, at, false
		}
		from := at - 1 - int(m.recent[0])
		if length <= 16 && at-from >= 16 && at+16 <= len(out) {
			*(*[16]byte)(out[at:]) = [16]byte(out[from:]) // the excess is written over next
			at = end
		}
		for at < end { // a match that overlaps itself doubles with each copy
			at += copy(out[at:end], out[from:at])
		}
	}
	m.state = state
	return c.refill(), at, true
}

func pick(first bool, a, b uint32) uint32 {
	if first {
		return a
	}
	return b
}
