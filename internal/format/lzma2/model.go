package lzma2

import "math/bits"

const (
	// The state tells what the last few symbols were. Below firstAfterMatch the last was a literal.
	firstAfterMatch = 7
	shortestMatch   = 2
	// Distances in slots below firstDirectSlot have a tree for all their bits.
	firstDirectSlot = 14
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
	contextBits, literalPositions, positions uint32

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

func (m *model) reset() {
	m.state, m.recent = 0, [4]uint32{}
	level := func(tables ...[]probability) {
		for _, table := range tables {
			for i := range table {
				table[i] = even
			}
		}
	}
	level(m.isRepeat[:], m.notFirst[:], m.notSecond[:], m.notThird[:], m.aligned[:16])
	for i := range 16 {
		level(m.isMatch[i][:], m.isLongRepeat[i][:], m.literals[i][:], m.slots[i%4][:64], m.lowBits[i%firstDirectSlot][:32])
	}
	for _, l := range []*lengthModel{&m.matchLength, &m.repeatLength} {
		l.isLonger, l.isLongest = even, even
		level(l.long[:])
		for i := range 16 {
			level(l.short[i][:8], l.middle[i][:8])
		}
	}
}

// length returns a match's length less shortestMatch.
func (c coder) length(l *lengthModel, position uint32) (_ coder, n uint32) {
	var is bool
	if c, is = c.refill().bit(&l.isLonger); !is {
		return c.tree(&l.short[position%16], 8)
	}
	if c, is = c.refill().bit(&l.isLongest); !is {
		c, n = c.tree(&l.middle[position%16], 8)
		return c, 8 + n
	}
	c, n = c.tree(&l.long, 256)
	return c, 16 + n
}

// distance returns a match's distance less one.
func (c coder) distance(m *model, length uint32) (coder, uint32) {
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
	c, middle = c.direct(count - 4)
	c, low = c.tree(&m.aligned, 16)
	return c, base + middle<<4 + uint32(bits.Reverse8(uint8(low))>>4)
}

// decode fills out from at on. What comes before at is the history, and origin is the count
// of earlier bytes that out no longer has. No match may reach further back than dictionary.
func (m *model) decode(c coder, out []byte, at int, origin, dictionary uint32) (_ coder, ok bool) {
	state := m.state
	for at < len(out) {
		var is bool
		var length uint32
		position := (uint32(at) + origin) & m.positions % 16
		if c, is = c.refill().bit(&m.isMatch[state%16][position]); !is {
			context := (uint32(at) + origin) & m.literalPositions << m.contextBits
			if at > 0 {
				context |= uint32(out[at-1]) >> (8 - m.contextBits)
			}
			if p := &m.literals[context%16]; state < firstAfterMatch {
				var literal uint32
				c, literal = c.tree((*numberModel)(p[:]), 256)
				out[at], state = byte(literal), state-min(state, 3)
			} else {
				c, out[at] = c.matched(p, uint32(out[at-1-int(m.recent[0])]))
				if state -= 3; state >= firstAfterMatch {
					state -= 3
				}
			}
			at++
			continue
		}

		afterLiteral := state < firstAfterMatch
		if c, is = c.refill().bit(&m.isRepeat[state%16]); !is {
			m.recent[1], m.recent[2], m.recent[3] = m.recent[0], m.recent[1], m.recent[2]
			c, length = c.length(&m.matchLength, position)
			c, m.recent[0] = c.distance(m, length)
			length, state = length+shortestMatch, pick(afterLiteral, 7, 10)
		} else {
			long := true
			if c, is = c.refill().bit(&m.notFirst[state%16]); !is {
				c, long = c.refill().bit(&m.isLongRepeat[state%16][position])
			} else if c, is = c.refill().bit(&m.notSecond[state%16]); !is {
				m.recent[0], m.recent[1] = m.recent[1], m.recent[0]
			} else if c, is = c.refill().bit(&m.notThird[state%16]); !is {
				m.recent[0], m.recent[1], m.recent[2] = m.recent[2], m.recent[0], m.recent[1]
			} else {
				m.recent = [4]uint32{m.recent[3], m.recent[0], m.recent[1], m.recent[2]}
			}
			if length, state = 1, pick(afterLiteral, 9, 11); long {
				c, length = c.length(&m.repeatLength, position)
				length, state = length+shortestMatch, pick(afterLiteral, 8, 11)
			}
		}

		end := at + int(length)
		if m.recent[0] >= min(uint32(at), dictionary) || end > len(out) {
			return c, false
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
	return c.refill(), true
}

func pick(first bool, a, b uint32) uint32 {
	if first {
		return a
	}
	return b
}
