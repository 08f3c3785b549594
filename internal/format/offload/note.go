package offload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// A bundle that has lost entries has a note right after its table, in padding that no runtime or tool reads.
// If no code follows, the note is the contents of the host's entry: a reader would not know to skip it otherwise.
// The note ends with a NUL, and the number in it is the version of its format:
//
//	gfxkit-slim 1 for=gfx1100,gfx1201 removed=gfx1030,gfx90a:xnack-
const (
	noteMagic   = "gfxkit-slim "
	noteFor     = noteMagic + "1 for="
	noteRemoved = " removed="
	maxNoteSize = 4096
)

// readNote returns the note at the start of area and its length, or nil.
// A note that cannot be understood is ignored, as it has no bearing on what runs.
func (r *Reader) readNote(area saferead.Extent) (note *inventory.Slimmed, size int64) {
	area.Size = min(area.Size, maxNoteSize)
	if area.Size < int64(len(noteMagic)) {
		return nil, 0
	}
	if head, _ := area.Peek("its note", 0, uint64(len(noteMagic))); string(head) != noteMagic {
		return nil, 0
	}
	text, err := area.Text("its note", 0)
	if err != nil {
		return nil, 0
	}
	slimmed, ok := r.notes[text]
	if !ok {
		if r.notes == nil {
			r.notes = map[string]*inventory.Slimmed{}
		}
		slimmed = parseNote(text)
		r.notes[text] = slimmed
	}
	if slimmed == nil {
		return nil, 0
	}
	return slimmed, int64(len(text)) + 1
}

// parseNote returns nil for a note of another version, or with anything but target IDs in its lists.
func parseNote(text string) *inventory.Slimmed {
	lists, isKnownVersion := strings.CutPrefix(text, noteFor)
	forList, removedList, hasBoth := strings.Cut(lists, noteRemoved)
	forIDs, forOK := parseNoteList(forList)
	removed, removedOK := parseNoteList(removedList)
	if !isKnownVersion || !hasBoth || !forOK || !removedOK {
		return nil
	}
	slimmed := &inventory.Slimmed{Removed: removed}
	for _, id := range forIDs {
		slimmed.For = append(slimmed.For, id.Processor)
	}
	return slimmed
}

func parseNoteList(list string) (ids []target.ID, ok bool) {
	if list == "" {
		return nil, true
	}
	for text := range strings.SplitSeq(list, ",") {
		id, err := target.ParseID(text)
		if err != nil {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, true
}

// formatNote returns a note with its NUL.
func formatNote(slimmed inventory.Slimmed) string {
	return noteFor + formatNoteList(slimmed.For) + noteRemoved + formatNoteList(slimmed.Removed) + "\x00"
}

// formatNoteList leaves out repetitions.
func formatNoteList[T any](items []T) string {
	var texts []string
	for _, item := range items {
		if text := fmt.Sprint(item); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ",")
}
