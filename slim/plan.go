package slim

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/slimming/keep"
	"github.com/gfxkit/gfxkit/internal/slimming/record"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/slimming/sidefiles"
	"github.com/gfxkit/gfxkit/internal/slimming/system"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// plan is what becomes of the software.
type plan struct {
	before *baseline
	rule   *keep.Rule
	// files are the entries that hold GPU code, and changes the steps, in their order.
	files   []plannedFile
	changes []tree.Change

	// The rest is set by judging it.
	staged      *staged
	refusals    []Refusal
	failsOnHost bool
}

// plannedFile is a file with GPU code. Its action is "" if all of that is needed.
type plannedFile struct {
	tree.Entry
	action Action
	// sizeAfter is its size if it is not skipped.
	sizeAfter int64
	reason    string
	// owner is set if it is skipped because a system package manager owns it.
	owner inventory.Package
	// needed and unneeded have the bytes of code by target.
	needed, unneeded map[string]int64
	lostSignature    bool
}

func (f *plannedFile) isChanged() bool { return f.action == Rewrite || f.action == Delete }

// removesAllCode reports whether there is something to remove, and nothing to keep.
func (p *plan) removesAllCode() bool {
	hasNeeded := func(file plannedFile) bool { return len(file.needed) > 0 }
	hasUnneeded := func(file plannedFile) bool { return len(file.unneeded) > 0 }
	return slices.ContainsFunc(p.files, hasUnneeded) && !slices.ContainsFunc(p.files, hasNeeded)
}

// planner makes a plan.
type planner struct {
	*plan
	job     *job
	entries map[string]tree.Entry
	// otherNames has the hard links to a file, by its first name.
	otherNames map[string][]string
	// ownerOf returns the system package that keeps a file from being changed.
	ownerOf func(name string) (inventory.Package, bool)
	// isSideFile is set for the files that are picked by name. They are kept or deleted whole.
	isSideFile map[string]bool
	// slimmed names the files that an earlier run rewrote.
	slimmed []string
}

func (j *job) plan(ctx context.Context, before *baseline, rule *keep.Rule) (*plan, error) {
	p := &planner{
		plan:       &plan{before: before, rule: rule},
		job:        j,
		entries:    map[string]tree.Entry{},
		ownerOf:    func(string) (inventory.Package, bool) { return inventory.Package{}, false },
		otherNames: map[string][]string{},
		isSideFile: map[string]bool{},
	}
	for _, entry := range j.input.entries() {
		p.entries[entry.Name] = entry
		if entry.SameAs != "" {
			p.otherNames[entry.SameAs] = append(p.otherNames[entry.SameAs], entry.Name)
		}
	}
	if j.Output == "" && !j.System {
		owners := system.Owners(j.disk.Root)
		p.ownerOf = owners.Of
		if j.changedRoot() == "" { // a wheel's members belong to the wheel's package
			p.ownerOf = func(string) (inventory.Package, bool) { return owners.Of(j.disk.Entries[0].Name) }
		}
	}

	j.input.prepare(before.inventory)

	// Deletions come first, since they make room for the new files.
	if err := p.planSideFiles(ctx); err != nil {
		return nil, err
	}
	if err := p.planRewrites(ctx); err != nil {
		return nil, err
	}
	records, err := record.Update(ctx, record.Input{
		Root:    j.changedRoot(),
		Entries: j.input.entries(),
		Changes: p.changes,
		Slimmed: p.slimmed,
		Read:    func(name string, use func(io.ReaderAt) error) error { return j.input.read(ctx, name, use) },
	})
	p.changes = append(p.changes, records...)
	return p.plan, err
}

// changedRoot returns the directory whose entries are changed where they are, or "" for a copy or a wheel.
func (j *job) changedRoot() string {
	if _, onDisk := j.input.(*diskInput); onDisk && j.Output == "" {
		return j.disk.Root
	}
	return ""
}

// add records a file, and its change unless a system package manager owns it.
func (p *planner) add(file plannedFile, change tree.Change) {
	if file.isChanged() {
		if owner, isOwned := p.ownerOfChanged(file); isOwned {
			file.action, file.reason, file.owner = Skip, ownedText(owner), owner
		} else {
			p.changes = append(p.changes, change)
		}
	}
	if !file.Mode.IsDir() {
		p.files = append(p.files, file)
	}
}

// ownerOfChanged returns the system package of any name that a change affects. A rewrite affects all hard links.
func (p *planner) ownerOfChanged(file plannedFile) (inventory.Package, bool) {
	if file.action == Rewrite {
		for _, name := range p.otherNames[file.Name] {
			if owner, isOwned := p.ownerOf(name); isOwned {
				return owner, true
			}
		}
	}
	return p.ownerOf(file.Name)
}

func (p *planner) planSideFiles(ctx context.Context) error {
	in := p.job.input
	side, err := sidefiles.Find(sidefiles.Input{
		Entries:   in.entries(),
		Inventory: p.before.inventory,
		NameOf:    in.nameOf,
		Read:      func(name string, use func(io.ReaderAt) error) error { return in.read(ctx, name, use) },
		Keep:      p.rule.OfSideFiles,
		Locked:    func(name string) bool { _, isOwned := p.ownerOf(name); return isOwned },
		For:       p.before.gpus,
	})
	if err != nil {
		return err
	}
	p.changes = append(p.changes, side.Markers...)
	for _, found := range side.Files {
		p.isSideFile[found.Name] = true
		file := plannedFile{Entry: p.entries[found.Name]}
		code := map[string]int64{found.Target: file.Size}
		switch {
		case found.Needed:
			file.needed = code
		case found.Skipped != "":
			file.action, file.reason, file.unneeded = Skip, found.Skipped, code
		default:
			file.action, file.reason, file.unneeded = Delete, deletedText(found.Target), code
		}
		p.add(file, tree.Change{Name: found.Name})
	}
	return nil
}

func (p *planner) planRewrites(ctx context.Context) error {
	var files []tree.Entry
	var total int64
	for _, entry := range p.job.input.entries() {
		if entry.Mode.IsRegular() && entry.SameAs == "" && !p.isSideFile[entry.Name] {
			files = append(files, entry)
			total += entry.Size
		}
	}
	advance := p.job.startStage(Planning, total)
	results := make([]*rewrite.Result, len(files))
	err := parallel.For(ctx, len(files), func(i int) (err error) {
		if results[i], err = p.rewrite(ctx, files[i], advance); err != nil {
			return fmt.Errorf("%s: %w", p.job.input.display(files[i].Name), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	first := len(p.changes)
	for i, result := range results {
		p.addRewrite(files[i], result)
	}
	// On a disk that is nearly full, each makes room for the next.
	slices.SortStableFunc(p.changes[first:], func(a, b tree.Change) int {
		return cmp.Compare(a.Contents.Size(), b.Contents.Size())
	})
	return nil
}

// rewrite works on one file, and advances by its size in all.
func (p *planner) rewrite(ctx context.Context, entry tree.Entry, advance func(int64)) (*rewrite.Result, error) {
	var reported atomic.Int64
	defer func() { advance(entry.Size - reported.Load()) }()
	return p.job.input.rewrite(ctx, entry, rewrite.Options{
		Keep:  p.rule.InBundle,
		For:   p.before.gpus,
		Store: &p.job.store,
		Progress: func(size int64) {
			reported.Add(size)
			advance(size)
		},
	})
}

func (p *planner) addRewrite(entry tree.Entry, result *rewrite.Result) {
	if result.WasSlimmed {
		p.slimmed = append(p.slimmed, entry.Name)
	}
	file := plannedFile{Entry: entry, needed: byProcessor(result.Kept), unneeded: byProcessor(result.Removed)}
	switch {
	case result.Contents != nil:
		file.action, file.reason = Rewrite, rewrittenText(result)
		file.sizeAfter, file.lostSignature = result.Contents.Size(), result.LostSignature
	case result.Skipped != "":
		file.action, file.reason = Skip, result.Skipped
	case len(file.needed) == 0:
		return
	}
	p.add(file, tree.Change{Name: entry.Name, Contents: result.Contents, Verify: result.Verify})
}

func byProcessor(sizes map[target.ID]int64) map[string]int64 {
	totals := map[string]int64{}
	for id, size := range sizes {
		totals[string(id.Processor)] += size
	}
	return totals
}
