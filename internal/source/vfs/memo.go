package vfs

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

// Memo holds what several scans of an unchanging disk have in common, whichever targets they are for:
// directories, links, and files without GPU code. The zero Memo is empty, and a nil one remembers nothing.
type Memo struct {
	// Limit, if above 0, is the most names to remember. Later ones are asked of the disk again.
	Limit int64

	names   atomic.Int64
	entries memoMap[answer[Entry]]
	dirs    memoMap[answer[[]Entry]]
	files   memoMap[*filescan.File]
}

type answer[T any] struct {
	value T
	err   error
}

type memoMap[T any] struct {
	mu     sync.Mutex
	byName map[string]T
}

func (m *memoMap[T]) get(name string) (T, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, isKnown := m.byName[name]
	return value, isKnown
}

func (m *memoMap[T]) set(name string, value T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName == nil {
		m.byName = map[string]T{}
	}
	m.byName[name] = value
}

// hasRoomFor counts names against the limit.
func (m *Memo) hasRoomFor(names int) bool {
	return m.Limit == 0 || m.names.Add(int64(names)) <= m.Limit
}

func (m *Memo) lstat(name string, ask func(string) (Entry, error)) (Entry, error) {
	if m == nil {
		return ask(name)
	}
	if known, isKnown := m.entries.get(name); isKnown {
		return known.value, known.err
	}
	entry, err := ask(name)
	if m.hasRoomFor(1) {
		m.entries.set(name, answer[Entry]{entry, err})
	}
	return entry, err
}

func (m *Memo) readDir(name string, ask func(string) ([]Entry, error)) ([]Entry, error) {
	if m == nil {
		return ask(name)
	}
	if known, isKnown := m.dirs.get(name); isKnown {
		return slices.Clone(known.value), known.err
	}
	entries, err := ask(name)
	if m.hasRoomFor(1 + len(entries)) {
		m.dirs.set(name, answer[[]Entry]{slices.Clone(entries), err})
	}
	return entries, err
}

// ordinary stands for all files that are of no interest, which are most.
var ordinary filescan.File

func (m *Memo) content(name string, ask func(string) (facts *filescan.File, isOrdinary bool)) *filescan.File {
	if m == nil {
		facts, _ := ask(name)
		return facts
	}
	if facts, isKnown := m.files.get(name); isKnown {
		return facts
	}
	facts, isOrdinary := ask(name)
	switch {
	case !m.hasRoomFor(1):
	case isOrdinary:
		m.files.set(name, &ordinary)
	case facts.Host != nil && len(facts.Bundles) == 0 && facts.Err == nil:
		m.files.set(name, facts)
	}
	return facts
}

// IsOrdinary reports whether a scan has read the start of a file, and found it to be of no interest.
func (m *Memo) IsOrdinary(name string) bool {
	facts, _ := m.files.get(name)
	return facts == &ordinary
}
