package offload

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// smallFileBundles is how many bundles of a file are read in full and on one goroutine, as that costs next to nothing.
const smallFileBundles = 8

// ReadBundles reads bundles that lie one after another, with zeros between them. It never
// searches for a magic number, because the code inside a bundle may hold the same bytes.
func (r *Reader) ReadBundles(area saferead.Extent) error { return readSequence(area, r.ReadBundle) }

// ReadLeadingBundles is [Reader.ReadBundles] for an area that goes on with other data, at which it stops.
func (r *Reader) ReadLeadingBundles(area saferead.Extent) error {
	return readSequence(area, func(rest saferead.Extent) (int64, error) {
		head, err := rest.Head(len(BundleMagic))
		if string(head) != BundleMagic && !IsCompressedBundle(head) {
			return rest.Size, err
		}
		return r.ReadBundle(rest)
	})
}

// End returns the highest offset in the file at which a bundle that has been read ends.
func (r *Reader) End() int64 { return r.end }

// EndsWithPadding reports whether the table of the last plain bundle accounts for all of its area after [Reader.End],
// as the padding before an empty entry.
func (r *Reader) EndsWithPadding() bool { return r.endsWithPadding }

// readSequence calls read for each of the zero-padded containers in area. read returns the container's length.
func readSequence(area saferead.Extent, read func(saferead.Extent) (int64, error)) error {
	for {
		rest, err := area.SkipZeros()
		if err != nil || rest.Size == 0 {
			return err
		}
		size, err := read(rest)
		if err != nil {
			return err
		}
		area = rest.From(uint64(size))
	}
}

// ReadBundle reads the plain or compressed bundle at the start of area, and returns its length.
func (r *Reader) ReadBundle(area saferead.Extent) (size int64, err error) {
	head, err := area.Head(len(BundleMagic))
	switch {
	case err != nil:
		return 0, err
	case string(head) == BundleMagic:
		size, err = r.readPlain(area)
	case bytes.HasPrefix(head, []byte(CompressedMagic)):
		size, err = r.readCompressed(area)
	default:
		return 0, fmt.Errorf("corrupt: expected an offload bundle at offset %d", area.Start)
	}
	if err != nil {
		return 0, fmt.Errorf("the offload bundle at offset %d: %w", area.Start, err)
	}
	r.end = max(r.end, area.Start+size)
	return size, nil
}

func (r *Reader) readPlain(area saferead.Extent) (int64, error) {
	t, err := r.readTable(area)
	if err != nil {
		return 0, err
	}
	r.endsWithPadding = t.lastEmpty == uint64(area.Size)
	isLargeFile := len(r.bundles) >= smallFileBundles
	skipsUnrelated := isLargeFile && r.SkipUnwanted
	if isLargeFile && r.RandomAccess && !r.Kernels {
		r.queueHeaders(area, t, skipsUnrelated)
	} else {
		r.readPlainEntries(area, t, skipsUnrelated)
	}
	r.addBundle(inventory.Bundle{Offset: area.Start, Container: inventory.Plain}, t)
	return t.end, nil
}

// queueHeaders is readPlainEntries on another goroutine.
func (r *Reader) queueHeaders(bundle saferead.Extent, t table, skipUnrelated bool) {
	for i := range t.entries {
		if entry := &t.entries[i]; skipUnrelated && r.isUnrelated(entry.Target.Processor) {
			entry.Unread = entry.Size > 0
		}
	}
	r.headers.add(bundle, t)
}

// readPlainEntries reads the entries in the order of their code, so that a stream never goes backwards.
func (r *Reader) readPlainEntries(bundle saferead.Extent, t table, skipUnrelated bool) {
	for _, i := range t.indexesByOffset() {
		entry := &t.entries[i]
		if skipUnrelated && r.isUnrelated(entry.Target.Processor) {
			entry.Unread = entry.Size > 0
		} else {
			r.readEntry(entry, t.code(bundle, i))
		}
	}
}

// isUnrelated reports whether neither a processor nor the generic target of its family is wanted.
// Relatives are not skipped, because a search for fixes would come back for them.
func (r *Reader) isUnrelated(p target.Processor) bool {
	if unrelated, ok := r.unrelated[p]; ok {
		return unrelated
	}
	wantsFamily := func() bool { return p.Generic() != "" && r.Wants(p.Generic()) }
	unrelated := p != "" && !r.Wants(p) && !wantsFamily()
	if r.unrelated == nil {
		r.unrelated = map[target.Processor]bool{}
	}
	r.unrelated[p] = unrelated
	return unrelated
}

// addBundle records a bundle with the entries of its table. A bundle with no entries makes
// every GPU fail, so it is recorded too, unless it was built for other makers' devices.
func (r *Reader) addBundle(bundle inventory.Bundle, t table) {
	if len(t.entries) == 0 && t.hasOtherDevices && t.slimmed == nil {
		return
	}
	bundle.Entries, bundle.Slimmed = t.entries, t.slimmed
	r.bundles = append(r.bundles, bundle)
}

// Section is a named section of an object file.
type Section struct {
	Name     string
	Contents saferead.Extent
}

// ReadEntrySections reads the bundle of an object built with -fgpu-rdc by clang's older driver,
// which gives each entry a section named [BundleMagic] plus the entry's ID.
func (r *Reader) ReadEntrySections(sections []Section) error {
	var found looseEntries
	for _, section := range sections {
		id, err := r.lookUpEntryID([]byte(strings.TrimPrefix(section.Name, BundleMagic)))
		if err != nil {
			return err
		}
		if id.platform == platformAMD {
			found.add(inventory.Entry{Label: id.text, Target: id.target}, section.Contents)
		}
	}
	r.addLoose(inventory.Plain, found)
	return nil
}
