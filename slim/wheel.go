package slim

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/slimming/wheel"
	"github.com/gfxkit/gfxkit/internal/util/parallel"
	"github.com/gfxkit/gfxkit/inventory"
)

// memberSeparator comes between an archive's path and a member's name.
const memberSeparator = "!"

// wheelInput is the members of a wheel.
type wheelInput struct {
	job   *job
	disk  *diskInput
	file  *os.File
	wheel *wheel.Wheel
	// hasCode is set for the members and directories in which the scan found GPU code.
	hasCode map[string]bool
	// extracting has an element for each member that is extracted, which bounds the temporary disk space.
	extracting chan struct{}
	// rewritten holds the new members, so that no old one is extracted twice, and then their compressed bytes.
	rewritten splice.Store
}

func isWheelName(name string) bool { return strings.EqualFold(path.Ext(name), ".whl") }

func (j *job) openWheel(ctx context.Context, disk *diskInput) (input, error) {
	// Installers go by a wheel's name, so an output that cannot be one is meant as a directory.
	if j.destination != "" && !isWheelName(j.destination) {
		var err error
		if j.destination, err = disk.Destination(j.Output + string(filepath.Separator)); err != nil {
			return nil, err
		}
	}
	entry := disk.Entries[0]
	file, err := disk.Open(entry.Name)
	if err != nil {
		return nil, err
	}
	w := &wheelInput{
		job:        j,
		disk:       disk,
		file:       file,
		extracting: make(chan struct{}, parallel.Workers()),
		rewritten:  splice.Store{OnDisk: true, Dir: j.tempDir()},
	}
	if w.wheel, err = wheel.Open(ctx, file, entry.Size); err != nil {
		w.close()
		return nil, fmt.Errorf("%s: %w", j.path, err)
	}
	w.wheel.TempDir = w.rewritten.Dir
	return w, nil
}

// tempDir returns where to unpack a wheel's libraries. They take gigabytes, and /tmp is often a small tmpfs.
func (j *job) tempDir() string {
	switch {
	case j.InPlace:
		return tree.TempDir(j.disk.Root)
	case j.destination != "":
		return tree.TempDir(filepath.Dir(j.destination))
	}
	return ""
}

func (w *wheelInput) entries() []tree.Entry { return w.wheel.Entries }

func (w *wheelInput) scanPath() string { return w.disk.scanPath() }

func (w *wheelInput) nameOf(scanned string) (string, bool) {
	if scanned == w.scanPath() {
		return ".", true
	}
	return strings.CutPrefix(scanned, w.scanPath()+memberSeparator)
}

func (w *wheelInput) display(name string) string {
	if name == "." {
		return w.disk.spelling
	}
	return w.disk.spelling + memberSeparator + name
}

func (w *wheelInput) read(ctx context.Context, name string, use func(io.ReaderAt) error) error {
	return w.wheel.Read(ctx, name, use)
}

func (w *wheelInput) prepare(inv *inventory.Inventory) {
	w.hasCode = map[string]bool{}
	add := func(scanned string) {
		if name, ok := w.nameOf(scanned); ok {
			w.hasCode[name] = true
		}
	}
	for _, install := range inv.Installs {
		for i := range install.Parts {
			add(install.Parts[i].Path)
		}
		for _, skipped := range install.Skipped {
			if !skipped.Archive {
				add(skipped.Path)
			}
		}
	}
}

func (w *wheelInput) mayHaveCode(name string) bool {
	for !w.hasCode[name] && name != "." {
		name = path.Dir(name)
	}
	return w.hasCode[name]
}

func (w *wheelInput) rewrite(ctx context.Context, entry tree.Entry, opts rewrite.Options) (*rewrite.Result, error) {
	result := &rewrite.Result{}
	if !w.mayHaveCode(entry.Name) {
		return result, nil
	}
	w.extracting <- struct{}{}
	defer func() { <-w.extracting }()
	opts.Store = &splice.Store{OnDisk: true, Dir: w.rewritten.Dir}
	defer func() { _ = opts.Store.Close() }() // nothing in it is wanted any more
	err := w.read(ctx, entry.Name, func(old io.ReaderAt) (err error) {
		result, err = rewrite.File(ctx, entry.Name, old, entry.Size, opts)
		if err != nil || result.Contents == nil {
			return err
		}
		if result.Contents, err = w.rewritten.Add(result.Contents.Reader(old)); err != nil {
			return err
		}
		return result.Verify(ctx, old, result.Contents.Reader(nil))
	})
	return result, err
}

func (w *wheelInput) stage(ctx context.Context, changes []tree.Change) (*staged, error) {
	warnings := w.renameWarnings()
	if len(changes) > 0 {
		changes = slices.Clip(changes)
		for _, name := range w.wheel.Signatures() {
			changes = append(changes, tree.Change{Name: name})
			warnings = append(warnings, wheelSignatureText(w.display(name)))
		}
		change, err := w.repack(ctx, changes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.disk.spelling, err)
		}
		changes = []tree.Change{change}
	}
	s, err := w.disk.stage(ctx, changes)
	if err != nil {
		return nil, err
	}
	s.warnings = warnings
	return s, nil
}

// repack turns changes of the members into one of the wheel.
func (w *wheelInput) repack(ctx context.Context, changes []tree.Change) (tree.Change, error) {
	advance := w.job.startStage(Planning, sizeAfter(nil, changes))
	contents, err := w.wheel.Rewrite(ctx, changes, &w.rewritten, func(_ string, size int64) { advance(size) })
	if err != nil {
		return tree.Change{}, err
	}
	verify := func(ctx context.Context, _, written io.ReaderAt) error {
		return wheel.Check(ctx, written, contents.Size())
	}
	// A member that stays as it is has not been read yet, and may have been corrupt all along.
	err = verify(ctx, nil, contents.Reader(w.file))
	return tree.Change{Name: w.disk.Entries[0].Name, Contents: contents, Verify: verify}, err
}

func (w *wheelInput) close() {
	_ = w.rewritten.Close()
	_ = w.file.Close()
}
