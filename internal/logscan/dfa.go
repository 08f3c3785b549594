package logscan

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A dfa says whether a regular expression matches, with one look-up for each byte. Package regexp takes
// a hundred times as long, which a log with a near miss on every line cannot afford.
// The states are made as they are reached.
type dfa struct {
	program *syntax.Prog
	// isLoose makes it match all that would match once the text was cleaned and its lines were joined.
	// It can then pass over line breaks and Markdown, and takes a character outside ASCII for any punctuation.
	isLoose bool

	states []dfaState
	// next has the transitions of each state.
	next    [][256]uint16
	numbers map[string]uint16
}

type dfaState struct {
	// threads are the instructions that the text so far has led to.
	threads []uint32
	// previous stands for the last character: 'a' in a word, '\n' if it may be passed over, or else ' '.
	// It is -1 at the start.
	previous rune
	// afterPrefix is set where a line could start, if what came before was a log's prefix.
	afterPrefix bool
}

// The numbers of states.
const (
	notMade = iota
	matched
	initial
	// maxStates bounds the memory. The automaton starts afresh when it has more.
	maxStates = 2000
)

func newDFA(source string, isLoose bool) *dfa {
	program, _ := syntax.Compile(parse(source).Simplify()) // it returns no error
	return &dfa{program: program, isLoose: isLoose}
}

func (d *dfa) matches(text []byte) bool {
	if d.states == nil || len(d.states) > maxStates {
		d.states = []dfaState{initial: {previous: -1, afterPrefix: true}}
		d.next, d.numbers = make([][256]uint16, len(d.states)), map[string]uint16{}
	}
	// A byte that UTF-8 never has stands for the end.
	const end = 0xff
	state := uint16(initial)
	for _, b := range text {
		b = min(b, end-1)
		next := d.next[state][b]
		if next == notMade {
			next = d.step(state, rune(b))
			d.next[state][b] = next
		}
		state = next
		if state == matched {
			return true
		}
	}
	if d.next[state][end] == notMade {
		next := d.step(state, -1)
		d.next[state][end] = next
	}
	return d.next[state][end] == matched
}

// step returns the state after a byte, or after the end if r is -1.
func (d *dfa) step(number uint16, r rune) uint16 {
	if r >= 0 && !utf8.RuneStart(byte(r)) {
		return number // the first byte stood for the character
	}
	from := d.states[number]
	holds := syntax.EmptyOpContext(from.previous, r)
	to := dfaState{previous: ' '}
	if syntax.IsWordChar(r) {
		to.previous = 'a'
	}
	if d.isLoose {
		to.afterPrefix = from.afterPrefix
		if r != ' ' {
			isLetter := 'a' <= r|0x20 && r|0x20 <= 'z'
			to.afterPrefix = !isLetter
		}
		if from.afterPrefix {
			holds |= syntax.EmptyBeginText
		}
		if r < ' ' || r == '"' || r >= utf8.RuneSelf {
			holds |= syntax.EmptyEndText
		}
		isIndent := r == ' ' && from.previous == '\n'
		if r < ' ' || r >= utf8.RuneSelf || strings.ContainsRune("`*>#", r) || isIndent {
			to.threads, to.previous = slices.Clone(from.threads), '\n'
		}
	}
	seen := make([]bool, len(d.program.Inst))
	for work := append(slices.Clone(from.threads), uint32(d.program.Start)); len(work) > 0; {
		pc := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &d.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			work = append(work, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			work = append(work, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				work = append(work, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) || d.isLoose && r >= utf8.RuneSelf && !syntax.IsWordChar(inst.Rune[0]) {
				to.threads = append(to.threads, inst.Out)
			}
		case syntax.InstFail:
		}
	}
	return d.number(to)
}

func (d *dfa) number(state dfaState) uint16 {
	slices.Sort(state.threads)
	state.threads = slices.Compact(state.threads)
	key := []byte{byte(state.previous), 0}
	if state.afterPrefix {
		key[1] = 1
	}
	for _, pc := range state.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if d.numbers[string(key)] == notMade {
		d.numbers[string(key)] = uint16(len(d.states))
		d.states, d.next = append(d.states, state), append(d.next, [256]uint16{})
	}
	return d.numbers[string(key)]
}
