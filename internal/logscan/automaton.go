package logscan

import "slices"

// An automaton finds many keywords in one pass, by the method of Aho and Corasick.
//
// It sees only letters and digits, in either case. A keyword is thus found across a wrapped line and quoting,
// with no pass to clean the text first. The libraries for the method see only bytes.
type automaton struct {
	// next holds a row of alphabetSize transitions for each state. A state is the offset of its row.
	// A transition to a state at which keywords end has hitBit set, unless the character is ignored.
	next []uint32
	// ends holds the keywords that end at each state, by the number of its row.
	ends    [][]int
	classes [256]uint8
	// lanes is room for the hits in each part of a text.
	lanes [4][]hit
}

const (
	// alphabetSize counts the letters, the digits and the class of ignored bytes, which is 0.
	alphabetSize = 1 + 26 + 10
	hitBit       = 1 << 31
)

func classOf(b byte) uint8 {
	switch {
	case 'a' <= b && b <= 'z':
		return 1 + b - 'a'
	case 'A' <= b && b <= 'Z':
		return 1 + b - 'A'
	case '0' <= b && b <= '9':
		return 1 + 26 + b - '0'
	}
	return 0
}

// fold returns the classes of the characters that the automaton sees in text.
func fold(text string) []uint8 {
	var classes []uint8
	for i := range len(text) {
		if class := classOf(text[i]); class != 0 {
			classes = append(classes, class)
		}
	}
	return classes
}

// newAutomaton takes folded keywords. It never finds an empty one.
func newAutomaton(keywords [][]uint8) *automaton {
	states := 1
	for _, keyword := range keywords {
		states += len(keyword)
	}
	a := &automaton{next: make([]uint32, states*alphabetSize), ends: make([][]int, 1, states)}
	for b := range a.classes {
		a.classes[b] = classOf(byte(b))
	}
	for i, keyword := range keywords {
		var state uint32
		for _, class := range keyword {
			edge := &a.next[state+uint32(class)]
			if *edge == 0 {
				*edge = uint32(len(a.ends) * alphabetSize)
				a.ends = append(a.ends, nil)
			}
			state = *edge
		}
		if state != 0 {
			a.ends[state/alphabetSize] = append(a.ends[state/alphabetSize], i)
		}
	}
	a.completeTrie()
	return a
}

// completeTrie gives each state the transitions and the keywords of its longest proper suffix, breadth first.
func (a *automaton) completeTrie() {
	type pair struct{ state, suffix uint32 }
	queue := make([]pair, 1, len(a.ends))
	for ; len(queue) > 0; queue = queue[1:] {
		state, suffix := queue[0].state, queue[0].suffix
		a.next[state] = state
		for class := uint32(1); class < alphabetSize; class++ {
			var fallback uint32
			if state != 0 {
				fallback = a.next[suffix+class]
			}
			child := a.next[state+class]
			if child == 0 {
				a.next[state+class] = fallback
				continue
			}
			fallback &^= hitBit
			queue = append(queue, pair{child, fallback})
			ends := &a.ends[child/alphabetSize]
			*ends = slices.Concat(*ends, a.ends[fallback/alphabetSize])
			if len(*ends) > 0 {
				a.next[state+class] |= hitBit
			}
		}
	}
}

// A hit is a state at which keywords end, and the offset of their last character.
type hit struct {
	state uint32
	at    int
}

func (a *automaton) keywordsOf(h hit) []int { return a.ends[h.state/alphabetSize] }

// find returns the hits in text[from:to], in order. They are valid until the next call.
//
// Each step waits for the memory read of the one before, so four quarters of the text are read side by side.
func (a *automaton) find(text []byte, from, to int) []hit {
	n := (to - from) / len(a.lanes)
	stateAt := func(lane int) uint32 {
		start := from + lane*n
		state := a.walk(lane, 0, text, max(start-reach, 0), start)
		a.lanes[lane] = a.lanes[lane][:0]
		return state
	}
	s0, s1, s2, s3 := stateAt(0), stateAt(1), stateAt(2), stateAt(3)
	next, t := a.next, text[from:to]
	for i := range n {
		s0 = next[s0+uint32(a.classes[t[i]])]
		s1 = next[s1+uint32(a.classes[t[i+n]])]
		s2 = next[s2+uint32(a.classes[t[i+2*n]])]
		s3 = next[s3+uint32(a.classes[t[i+3*n]])]
		if s0|s1|s2|s3 >= hitBit {
			at := from + i
			s0, s1, s2, s3 = a.note(0, s0, at), a.note(1, s1, at+n), a.note(2, s2, at+2*n), a.note(3, s3, at+3*n)
		}
	}
	a.walk(3, s3, text, from+4*n, to)
	for _, hits := range a.lanes[1:] {
		a.lanes[0] = append(a.lanes[0], hits...)
	}
	return a.lanes[0]
}

func (a *automaton) walk(lane int, state uint32, text []byte, from, to int) uint32 {
	for at := from; at < to; at++ {
		state = a.note(lane, a.next[state+uint32(a.classes[text[at]])], at)
	}
	return state
}

// note records the hit, if a transition is one, and returns its state.
func (a *automaton) note(lane int, transition uint32, at int) uint32 {
	if transition >= hitBit {
		transition -= hitBit
		a.lanes[lane] = append(a.lanes[lane], hit{transition, at})
	}
	return transition
}

// drop stops the search for some keywords.
func (a *automaton) drop(isDone func(keyword int) bool) {
	changed := false
	for row, keywords := range a.ends {
		a.ends[row] = slices.DeleteFunc(keywords, isDone)
		changed = changed || len(keywords) > 0 && len(a.ends[row]) == 0
	}
	for i := 0; changed && i < len(a.ends)*alphabetSize; i++ {
		if state := a.next[i] - hitBit; a.next[i] >= hitBit && len(a.ends[state/alphabetSize]) == 0 {
			a.next[i] = state
		}
	}
}
