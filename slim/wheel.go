package slim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/rewrite"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/slimming/wheel"
	"github.com/gfxkit/gfxkit/internal/source/parallel"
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
	// rewritten holds the new members, so that no old one is extracted twice.
	rewritten splice.Store
	// slimmed is the new wheel, once it is staged. It has the old one's name, which a scan goes by.
	slimmed *os.File
}

func isWheelName(name string) bool { return strings.EqualFold(path.Ext(name), ".whl") }

func (j *job) openWheel(ctx context.Context, disk *diskInput) (input, error) {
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
		rewritten:  splice.Store{OnDisk: true},
	}
	if w.wheel, err = wheel.Open(ctx, file, entry.Size); err != nil {
		w.close()
		return nil, fmt.Errorf("%s: %w", j.path, err)
	}
	return w, nil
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
			add(skipped.Path)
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
	opts.Store = &splice.Store{OnDisk: true}
	defer func() { _ = opts.Store.Close() }() // nothing in it is wanted any more
	err := w.read(ctx, entry.Name, func(old io.ReaderAt) (err error) {
		if result, err = rewrite.File(ctx, entry.Name, old, entry.Size, opts); err != nil || result.Contents == nil {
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
	s := &staged{scanPath: w.scanPath(), wrap: func(ctx context.Context) context.Context { return ctx }}
	s.warnings = w.renameWarnings()
	if len(changes) == 0 {
		return s, nil
	}
	changes = slices.Clip(changes)
	for _, name := range w.wheel.Signatures() {
		changes = append(changes, tree.Change{Name: name})
		s.warnings = append(s.warnings, wheelSignatureText(w.display(name)))
	}
	size, err := w.writeSlimmed(ctx, changes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.disk.spelling, err)
	}
	// A member that was copied as it is has not been read yet, and may have been corrupt all along.
	if err := wheel.Check(ctx, w.slimmed, size); err != nil {
		return nil, fmt.Errorf("%s: %w", w.disk.spelling, err)
	}
	contents := &splice.List{}
	contents.CopyFrom(w.slimmed, 0, size)
	verify := func(ctx context.Context, _, written io.ReaderAt) error { return wheel.Check(ctx, written, size) }
	s.scanPath = w.slimmed.Name()
	s.changes = []tree.Change{{Name: w.disk.Entries[0].Name, Contents: contents, Verify: verify}}
	return s, nil
}

// writeSlimmed writes the new wheel in a temporary directory, and returns its size.
func (w *wheelInput) writeSlimmed(ctx context.Context, changes []tree.Change) (int64, error) {
	w.removeSlimmed()
	dir, err := os.MkdirTemp("", "gfxkit-")
	if err != nil {
		return 0, &splice.StoreError{Err: err}
	}
	if w.slimmed, err = os.Create(filepath.Join(dir, w.disk.Entries[0].Name)); err != nil {
		return 0, &splice.StoreError{Err: errors.Join(err, os.Remove(dir))}
	}
	advance := w.job.startStage(Planning, sizeAfter(nil, changes))
	out := temporaryWriter{file: w.slimmed}
	if err := w.wheel.Write(ctx, out, changes, func(_ string, size int64) { advance(size) }); err != nil {
		return 0, err
	}
	return w.slimmed.Seek(0, io.SeekCurrent)
}

// temporaryWriter says what to do if the temporary directory is full.
type temporaryWriter struct{ file *os.File }

func (w temporaryWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		return n, &splice.StoreError{Err: err}
	}
	return n, nil
}

func (w *wheelInput) removeSlimmed() {
	if w.slimmed != nil {
		_ = w.slimmed.Close() // nothing in it is wanted any more
		_ = os.RemoveAll(filepath.Dir(w.slimmed.Name()))
		w.slimmed = nil
	}
}

func (w *wheelInput) close() {
	w.removeSlimmed()
	_ = w.rewritten.Close()
	_ = w.file.Close()
}
