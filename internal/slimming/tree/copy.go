package tree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// CopyTo writes the tree with the changes to a destination, where it appears whole or not at all.
// The copy shares no file with the tree. Like cp, it does not wait for the disk.
func (t *Tree) CopyTo(ctx context.Context, destination string, changes []Change, progress Progress) error {
	resolved, err := t.resolveDestination(destination)
	if err != nil {
		return err
	}
	isOther := func(change Change) bool { return change.Contents == nil || t.listed[change.Name] == nil }
	if t.IsFile && slices.ContainsFunc(changes, isOther) {
		return failed("write", destination, errors.New("the copy of one file must be one file"))
	}
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return t.failed("read", ".", err)
	}
	defer release(root)
	stage, err := newStage(resolved, t.IsFile)
	if err != nil {
		return failed("write", destination, err)
	}
	defer stage.discard()
	c := &copier{writer: writer{Tree: t, progress: progress}, plan: t.plan(changes), root: root, stage: stage}
	c.sort(changes)
	if err := c.copy(ctx); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return failed("write", destination, c.publish())
}

type copier struct {
	writer
	plan
	root  *os.Root
	stage *stage
	// dirs has each directory before what it holds. files has all else but the further names of a file.
	dirs, files []string
	// others has the further names of each of files.
	others map[string][]string
	// linkText has the text of each symbolic link.
	linkText map[string]string
}

// sort works out what the copy holds.
func (c *copier) sort(changes []Change) {
	c.others, c.linkText = map[string][]string{}, map[string]string{}
	for _, entry := range c.Entries {
		switch name := entry.Name; {
		case c.isDeleted(name):
		case entry.Mode.IsDir():
			c.dirs = append(c.dirs, name)
		case entry.SameAs == "" || c.changes[name] != nil:
			c.files = append(c.files, name)
			c.others[name], c.linkText[name] = c.links[name], entry.Link
		case c.isDeleted(entry.SameAs) && c.links[entry.SameAs][0] == name:
			c.files = append(c.files, name)
			c.others[name] = c.links[entry.SameAs][1:]
		}
	}
	for _, change := range changes {
		if change.Contents != nil && c.listed[change.Name] == nil {
			c.files = append(c.files, change.Name)
		}
	}
}

func (c *copier) isDeleted(name string) bool {
	change := c.changes[name]
	return change != nil && change.Contents == nil
}

func (c *copier) staged(name string) string {
	if c.IsFile {
		return c.stage.path
	}
	return filepath.Join(c.stage.path, filepath.FromSlash(name))
}

func (c *copier) failed(name string, err error) error { return c.Tree.failed("copy", name, err) }

func (c *copier) copy(ctx context.Context) error {
	for _, name := range c.dirs {
		if err := os.Mkdir(c.staged(name), privateDir); err != nil {
			return c.failed(name, err)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	const fewest = 4 // a cold disk serves several readers better than one
	group.SetLimit(max(runtime.GOMAXPROCS(0), fewest))
	for _, batch := range c.batches() {
		group.Go(func() error { return c.copyBatch(ctx, batch) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, name := range slices.Backward(c.dirs) {
		if err := c.finishDir(name, c.staged(name)); err != nil {
			return c.failed(name, err)
		}
	}
	return nil
}

// batch is files of one directory, which is opened once for them.
type batch struct {
	names []string
	size  int64
}

// batches returns the largest first, so that the workers end together.
func (c *copier) batches() []*batch {
	const maxSize = 8 << 20
	var batches []*batch
	open := map[string]*batch{}
	for _, name := range c.files {
		size, dir := c.sizeOf(name), path.Dir(name)
		b := open[dir]
		if b == nil || b.size+size > maxSize {
			b = &batch{}
			open[dir], batches = b, append(batches, b)
		}
		b.names, b.size = append(b.names, name), b.size+size
	}
	slices.SortStableFunc(batches, func(a, b *batch) int { return cmp.Compare(b.size, a.size) })
	return batches
}

func (c *copier) sizeOf(name string) int64 {
	if change := c.changes[name]; change != nil {
		return change.Contents.Size()
	}
	return c.listed[name].Size()
}

func (c *copier) copyBatch(ctx context.Context, b *batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir, err := c.openDir(c.root, path.Dir(b.names[0]))
	if err != nil {
		return c.failed(path.Dir(b.names[0]), err)
	}
	defer release(dir)
	for _, name := range b.names {
		if err := c.copyEntry(ctx, dir, name); err != nil {
			return c.failed(name, err)
		}
	}
	return nil
}

func (c *copier) copyEntry(ctx context.Context, dir *os.Root, name string) error {
	target, listed := c.staged(name), c.listed[name]
	switch {
	case listed == nil || listed.Mode().IsRegular():
		if err := c.copyFile(ctx, dir, name, target); err != nil {
			return err
		}
		for _, other := range c.others[name] {
			err := os.Link(target, c.staged(other))
			if cannotLink(err) {
				err = c.copyFile(ctx, dir, name, c.staged(other))
			}
			if err != nil {
				return err
			}
		}
		return nil
	case listed.Mode()&fs.ModeSymlink != 0:
		if err := os.Symlink(c.linkText[name], target); err != nil {
			return err
		}
	default:
		if err := makeNode(target, listed); err != nil {
			return err
		}
	}
	setNodeMetadata(target, listed)
	return nil
}

func (c *copier) copyFile(ctx context.Context, dir *os.Root, name, target string) error {
	open := createFile
	if c.IsFile {
		open = func(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDWR, 0) }
	}
	file, err := open(target)
	if err != nil {
		return err
	}
	err = c.write(ctx, file, dir, name, c.changes[name])
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	return c.setTimes(name, target)
}

func (c *copier) setTimes(name, target string) error {
	if err := os.Chtimes(target, c.accessTime(name), c.modTime(name, c.changes[name])); !isRefusal(err) {
		return err
	}
	return nil
}

func (c *copier) finishDir(name, target string) error {
	old, err := c.root.Open(name + "/.")
	if err == nil { // what is mounted there may be unreadable
		defer release(old)
	}
	dir, err := os.Open(target)
	if err != nil {
		return err
	}
	defer release(dir)
	if err := c.setMetadata(dir, old, c.listed[name], c.listed[name].Mode()); err != nil {
		return err
	}
	return c.setTimes(name, target)
}

func (c *copier) publish() error {
	switch {
	case c.IsFile:
		return c.stage.publish()
	case c.stage.isInside:
		if err := c.stage.moveUp(); err != nil {
			return err
		}
		return c.finishDir(".", c.stage.destination)
	}
	if err := c.finishDir(".", c.stage.path); err != nil {
		return err
	}
	return c.stage.publish()
}
