// Package record keeps the RECORD files of Python distributions true when their files change.
//
// A new RECORD follows from the old one and from how the tree ends up, whichever run made the changes.
// So a run that comes after a killed one writes the same bytes as one that was not disturbed.
package record

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/sidefiles"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
)

// Input is the software to slim, and what becomes of it.
type Input struct {
	// Root is the real, absolute path of the entries' directory, or "" if they are not on a disk.
	Root    string
	Entries []tree.Entry
	Changes []tree.Change
	// Slimmed names the files that an earlier run rewrote. That run may have been killed before it updated RECORD.
	Slimmed []string
	// Read calls use with the contents that an entry has before the changes. It is called from several goroutines.
	Read func(name string, use func(io.ReaderAt) error) error
}

// IsRecord reports whether a slash-separated name is that of a RECORD file.
func IsRecord(name string) bool {
	return path.Base(name) == pkgdb.WheelFiles && strings.HasSuffix(path.Dir(name), rocm.DistInfoSuffix)
}

// Update returns the changes of RECORD files. They are to be made last, and in their order.
func Update(ctx context.Context, in Input) ([]tree.Change, error) {
	if len(in.Changes) == 0 && len(in.Slimmed) == 0 && !slices.ContainsFunc(in.Entries, isMarker) {
		return nil, nil
	}
	after := newOutcome(in)
	var changes []tree.Change
	records := recordsOf(in.Entries)
	for _, entry := range records {
		contents, err := after.update(ctx, entry)
		if err != nil {
			return nil, fmt.Errorf("updating %s: %w", entry.Name, err)
		}
		if contents != nil {
			changes = append(changes, tree.Change{Name: entry.Name, Contents: contents})
		}
	}
	return append(unlinkUnchanged(records, changes), changes...), nil
}

// unlinkUnchanged returns a change for each RECORD that has to keep its contents, although it is a hard link to
// one that changes. A tool that merges identical files links those of two environments.
func unlinkUnchanged(records []tree.Entry, changes []tree.Change) []tree.Change {
	isChanged := map[string]bool{}
	for _, change := range changes {
		isChanged[change.Name] = true
	}
	var copies []tree.Change
	for _, entry := range records {
		if isChanged[entry.SameAs] && !isChanged[entry.Name] {
			contents := &splice.List{}
			contents.Copy(0, entry.Size)
			copies = append(copies, tree.Change{Name: entry.Name, Contents: contents})
		}
	}
	return copies
}

func isMarker(entry tree.Entry) bool { return sidefiles.IsMarker(entry.Name) }

// recordsOf returns the RECORD files, the deepest first: a distribution lists those of the ones that it vendors.
func recordsOf(entries []tree.Entry) []tree.Entry {
	var records []tree.Entry
	for _, entry := range entries {
		if entry.Mode.IsRegular() && IsRecord(entry.Name) {
			records = append(records, entry)
		}
	}
	slices.SortStableFunc(records, func(a, b tree.Entry) int {
		return cmp.Compare(strings.Count(b.Name, "/"), strings.Count(a.Name, "/"))
	})
	return records
}

// update returns the new contents of a RECORD file, or nil if it stays as it is.
func (o *outcome) update(ctx context.Context, entry tree.Entry) (*splice.List, error) {
	old, err := o.readRecord(entry)
	if err != nil {
		return nil, err
	}
	site := path.Dir(path.Dir(entry.Name))
	rows := o.dropDeleted(site, parseRows(old))
	listsSlimmed, err := o.refresh(ctx, site, rows)
	if err != nil {
		return nil, err
	}
	self := o.files[entry.Name]
	self.isSlimmed = listsSlimmed
	self.mayKeepSize = listsSlimmed
	text := joinRows(rows)
	if bytes.Equal(text, old) {
		return nil, nil
	}
	contents := &splice.List{}
	contents.Append(text)
	self.replace(contents)
	return contents, nil
}

func (o *outcome) readRecord(entry tree.Entry) (text []byte, err error) {
	err = o.read(entry.Name, func(contents io.ReaderAt) error {
		text, err = container.DefaultLimits().ReadDocument(io.NewSectionReader(contents, 0, entry.Size))
		return err
	})
	return text, err
}

// dropDeleted removes the rows of deleted files.
// A marker that has no row takes the place of the first that it explains.
func (o *outcome) dropDeleted(site string, rows []row) []row {
	names := make([]string, len(rows))
	isListed := map[string]bool{}
	for i, r := range rows {
		names[i] = o.locate(site, r.path)
		isListed[names[i]] = true
	}
	var kept []row
	for i, r := range rows {
		if names[i] == "" || o.files[names[i]] != nil {
			kept = append(kept, r)
			continue
		}
		marker := o.markerFor(names[i])
		switch {
		case marker == "" && !o.deleted[names[i]]:
			kept = append(kept, r)
		case marker != "" && !isListed[marker]:
			isListed[marker] = true
			kept = append(kept, newRow(relative(site, marker), r.ending))
		}
	}
	return kept
}

// refresh corrects the hashes and sizes of the rows of slimmed files, and reports whether there are such rows.
func (o *outcome) refresh(ctx context.Context, site string, rows []row) (listsSlimmed bool, err error) {
	err = parallel.Run(ctx, parallel.Workers(), func(start parallel.StartFunc) error {
		for i := range rows {
			r := &rows[i]
			f := o.describedBy(site, r)
			if f == nil || !f.isSlimmed {
				continue
			}
			listsSlimmed = true
			// Slimming always shrinks a binary, so a row with its present size is up to date.
			if f.contents == nil && !f.mayKeepSize && r.hasSize(f.size()) {
				continue
			}
			err := start(func(ctx context.Context) error {
				return o.readNew(f, func(contents io.Reader) error { return r.describe(ctx, contents, f.size()) })
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return listsSlimmed, err
}
