package slim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/slimming/rewrite"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// input is the software to slim: files on the disk, or the members of a wheel.
// Its methods but prepare, stage and close are safe for concurrent use.
type input interface {
	entries() []tree.Entry
	// scanPath is the argument for a scan.
	scanPath() string
	// nameOf gives the entry for a path of the scan's result, or false if that is outside.
	nameOf(scanned string) (string, bool)
	// display returns an entry's path for people.
	display(name string) string
	// read calls use with an entry's contents.
	read(ctx context.Context, name string, use func(io.ReaderAt) error) error
	// prepare gives it the inventory of the software, before rewrite is called.
	prepare(inv *inventory.Inventory)
	// rewrite is [rewrite.File] for a regular file.
	rewrite(ctx context.Context, entry tree.Entry, opts rewrite.Options) (*rewrite.Result, error)
	// stage prepares the changes of the entries, and leaves the software as it is.
	stage(ctx context.Context, changes []tree.Change) (*staged, error)
	close()
}

// staged is software that is ready to be judged and written.
type staged struct {
	// pending is what a scan is to see in place of the disk's files.
	pending vfs.Changes
	// changes are those of the job's disk.
	changes []tree.Change
	// warnings are sentences for the report.
	warnings []string
}

func (j *job) openInput(ctx context.Context) (input, error) {
	files := &diskInput{Tree: j.disk, spelling: j.path, isCopied: j.Output != "", memo: &j.memo}
	if !j.disk.IsFile {
		if oci.DiskDir(j.disk.Root).HoldsImages() {
			return nil, archiveError(j.path)
		}
		return files, nil
	}
	head, err := vfs.ReadStart(files.scanPath(), filescan.HeadSize)
	switch name := j.disk.Entries[0].Name; {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", j.path, err)
	case isWheelName(name):
		return j.openWheel(ctx, files)
	case archive.Sniff(name, []byte(head)), files.hasPayload([]byte(head)):
		return nil, archiveError(j.path)
	}
	return files, nil
}

// diskInput is a file or a directory.
type diskInput struct {
	*tree.Tree
	// spelling is the path that the user gave.
	spelling string
	isCopied bool
	memo     *vfs.Memo
}

func (d *diskInput) entries() []tree.Entry { return d.Entries }

func (d *diskInput) scanPath() string {
	if d.IsFile {
		return filepath.Join(d.Root, d.Entries[0].Name)
	}
	return d.Root
}

// hasPayload reports whether the one file of the input is self-extracting, as an AppImage is.
func (d *diskInput) hasPayload(head []byte) bool {
	entry := d.Entries[0]
	file, err := d.Open(entry.Name)
	if err != nil {
		return false // the scan reports it
	}
	defer func() { _ = file.Close() }()
	return archive.SniffAppended(entry.Name, file, entry.Size, head)
}

func (d *diskInput) nameOf(scanned string) (string, bool) {
	relative, err := filepath.Rel(d.Root, scanned)
	if err != nil || !filepath.IsLocal(relative) || (d.IsFile && scanned != d.scanPath()) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

func (d *diskInput) display(name string) string {
	if d.IsFile {
		return d.spelling
	}
	// filepath.Join would remove a ".." that follows a link.
	isSeparator := func(r rune) bool { return r == '/' || r == filepath.Separator }
	return strings.TrimRightFunc(d.spelling, isSeparator) + filepath.FromSlash("/"+name)
}

func (*diskInput) prepare(*inventory.Inventory) {}

func (d *diskInput) read(_ context.Context, name string, use func(io.ReaderAt) error) error {
	file, err := d.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return use(file)
}

func (d *diskInput) rewrite(
	ctx context.Context, entry tree.Entry, opts rewrite.Options,
) (result *rewrite.Result, err error) {
	if name, err := vfs.DiskName(filepath.Join(d.Root, entry.Name)); err == nil && d.memo.IsOrdinary(name) {
		return &rewrite.Result{}, nil
	}
	file, err := d.Open(entry.Name)
	if errors.Is(err, fs.ErrPermission) {
		return &rewrite.Result{Skipped: "you may not read it"}, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return rewrite.File(ctx, entry.Name, file, entry.Size, opts)
}

func (d *diskInput) stage(_ context.Context, changes []tree.Change) (*staged, error) {
	root, err := vfs.DiskName(d.Root)
	if err != nil {
		return nil, err
	}
	pending := vfs.Changes{}
	for _, change := range changes {
		pending[path.Join(root, change.Name)] = change.Contents
	}
	for _, entry := range d.Entries {
		name := path.Join(root, entry.Name)
		if _, isChanged := pending[name]; !isChanged && entry.SameAs != "" {
			if contents := pending[path.Join(root, entry.SameAs)]; contents != nil {
				pending[name] = contents
			}
		}
	}
	return &staged{pending: pending, changes: changes, warnings: d.pythonWarnings()}, nil
}

func (*diskInput) close() {}
