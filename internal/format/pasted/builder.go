package pasted

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// maxEntries is many times the number of devices in the largest machine.
const maxEntries = 4096

// listingBuilder groups the values that one tool printed by device.
type listingBuilder struct {
	listing Listing
	log     *readLog
	byID    map[string]*Entry
	// entry is the device that values are added to. If it is nil, the next value starts one.
	entry *Entry
	// sawName is set once entry has had its Name line in this run of the tool.
	sawName bool
	// platform counts the OpenCL platforms so far.
	platform int
	// segment is the kind of rocminfo's current memory pool, in upper case.
	segment string
	// block counts equal matches in the adjacent lines that end with line number blockEnd.
	block    map[string]int
	blockEnd int
	// numbers has the different numbers that equal matches have had.
	numbers map[string][]string
}

func newListingBuilder(tool *Tool, log *readLog) *listingBuilder {
	return &listingBuilder{
		listing: Listing{Tool: tool}, log: log, byID: map[string]*Entry{}, numbers: map[string][]string{},
	}
}

func (b *listingBuilder) finish() *Listing {
	// Reports often give a grep of rocminfo beside its whole output, which numbers the agents from 1.
	hasWholeOutput := b.listing.Tool.NameFirst && b.byID["1"] != nil && b.byID["2"] != nil
	if hasWholeOutput {
		b.listing.Entries = slices.DeleteFunc(b.listing.Entries, func(e *Entry) bool { return e.id == "" })
	}
	entries := b.listing.Entries
	if !slices.ContainsFunc(entries, func(e *Entry) bool { _, ok := e.Number(Index); return !ok }) {
		slices.SortStableFunc(entries, func(x, y *Entry) int { return x.Int(Index) - y.Int(Index) })
	}
	for _, e := range entries {
		e.expandWindowsIDs()
	}
	for _, e := range entries {
		if index, ok := e.Number(Index); ok && index >= len(entries) && b.listing.Tool.RuntimeOrder {
			b.listing.Count = max(b.listing.Count, index+1) // the text lacks a GPU before this one
		}
	}
	if b.listing.Tool == &rocmSMI { // its tables number the GPUs even where they do not name them
		b.listing.Count = len(b.byID)
	}
	return &b.listing
}

// identify returns the identifier of the device that r is about, or "" if it has none.
// lineNumber is that of r's line.
func (b *listingBuilder) identify(r record, how identity, lineNumber int) string {
	switch {
	case r.id != "" && how == describedBefore:
		if e := b.entry; e != nil && e.Fields[Product] == "" && b.byID[r.id] == nil {
			b.byID[r.id] = e
		}
		return r.id
	case r.id != "":
		return r.id
	case how == firstDevice:
		return "0"
	case how == distinctValues:
		return fmt.Sprint(r.values)
	case how == countedInBlock:
		if b.block == nil || lineNumber > b.blockEnd+1 {
			b.block = map[string]int{}
		}
		b.blockEnd = lineNumber
		values := fmt.Sprint(r.values)
		b.block[values]++
		if r.number != "" {
			b.numbers[values] = sliceutil.AppendUnique(b.numbers[values], r.number)
		}
		return fmt.Sprint(values, max(b.block[values], slices.Index(b.numbers[values], r.number)+1))
	}
	return ""
}

// contradicts reports whether r gives another name to a device than the listing has for it.
func (b *listingBuilder) contradicts(r record) bool {
	known := b.byID[r.id]
	return known != nil && slices.ContainsFunc(r.values, func(v value) bool {
		return v.field.identifiesDevice() && known.Fields[v.field] != "" && known.Fields[v.field] != v.text
	})
}

// addRecord adds what a [linePattern] matched.
func (b *listingBuilder) addRecord(r record, how identity) {
	b.listing.Recognized = true
	if r.id != "" || how == newDevice {
		b.startEntry(r.id)
	}
	for _, v := range r.values {
		b.add(v.field, v.text)
	}
	if r.rest != "" {
		b.addLabeled(r.rest)
	}
}

// addLabeled adds a "label: value" line, and reports whether the tool has that label.
func (b *listingBuilder) addLabeled(line string) bool {
	if field, value, ok := findLabel(line, b.listing.Tool.uniqueLabels); ok {
		b.listing.Recognized = true
		b.add(field, value)
		return true
	}
	field, value, ok := findLabel(line, b.listing.Tool.commonLabels)
	if ok {
		b.add(field, value)
	}
	return ok
}

// startEntry makes the device with this identifier the current one. It may exist already: some tools
// list every device again in each section. An empty id always starts a new device.
func (b *listingBuilder) startEntry(id string) {
	b.sawName = false
	if known := b.byID[id]; known != nil {
		b.entry = known
		return
	}
	b.entry = &Entry{Platform: b.platform, id: id}
	if len(b.listing.Entries) == maxEntries {
		b.listing.Err = fmt.Errorf("this text lists over %d devices, which is more than one machine has", maxEntries)
		return
	}
	b.listing.Entries = append(b.listing.Entries, b.entry)
	if id != "" {
		b.byID[id] = b.entry
	}
}

// add interprets one printed value.
func (b *listingBuilder) add(field Field, value string) {
	b.log.add(b.listing.Tool, value)
	switch {
	case field == noField, strings.EqualFold(value, "N/A"):
	case field == platformStart:
		b.platform++
		b.entry = nil
	case value == "":
	case field.isName() && strings.Contains(value, "Name:"):
		// To go on would lose every device but the first.
		b.listing.Err = fmt.Errorf("this %s output has lost its line breaks; paste it again, inside a code fence",
			b.listing.Tool.Name)
	case field == deviceCount:
		b.listing.Count, _ = strconv.Atoi(value) // the patterns admit only numbers
	case field == poolSegment:
		b.segment = strings.ToUpper(value)
	case field == poolSize:
		b.addPoolSize(value)
	case field == Name && isISAName(strings.ToLower(value)):
		// rocminfo labels an agent's ISAs "Name" too. A generic one does not give the processor.
		if !strings.Contains(strings.ToLower(value), "-generic") {
			b.store(ISA, value)
		}
	default:
		b.store(field, value)
	}
}

func (b *listingBuilder) addPoolSize(size string) {
	switch {
	case strings.HasPrefix(b.segment, "GLOBAL"):
		b.store(Memory, size)
	case strings.HasPrefix(b.segment, "GROUP"):
		b.store(SharedMemory, size)
	}
}

// store sets a field of the current device, or of a new one if the value cannot be the current
// one's. The first value of a field is kept.
func (b *listingBuilder) store(field Field, value string) {
	if field == Name && b.listing.Tool.NameFirst {
		followsHeading := b.entry != nil && b.entry.id != "" && !b.sawName
		if !followsHeading {
			b.startEntry("")
		}
		b.sawName = true
	}
	switch {
	case b.entry == nil:
		b.startEntry("")
	case !field.identifiesDevice() || b.entry.Fields[field] == "":
	case b.entry.id == "":
		b.startEntry("")
	default:
		b.checkRepeated(field, value)
	}
	if b.entry.Fields[field] == "" {
		b.entry.Fields[field] = value
	}
}

// checkRepeated fails the listing if a second value for a numbered device shows it to be other hardware.
func (b *listingBuilder) checkRepeated(field Field, value string) {
	known := b.entry.Fields[field]
	if b.listing.Err != nil || strings.EqualFold(known, value) {
		return
	}
	conflict := false
	switch field {
	case DeviceID:
		conflict = true
	case Name:
		conflict = looksLikeTarget(known) && looksLikeTarget(value)
	case ISA:
		conflict = b.listing.Tool == &hipInfo
	default:
	}
	if conflict {
		b.listing.Err = fmt.Errorf(
			"this text holds several runs of %s, which give both %.40q and %.40q for one device; keep one run",
			b.listing.Tool.Name, known, value)
	}
}
