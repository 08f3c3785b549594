package tree

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
)

// Apply makes the changes in place, one after another. Each is whole or not at all.
// It changes nothing if it can foresee that one would fail.
//
// If the disk has no room for a file, the deletions that come later go first, as far as needed.
// It returns how many changes it made.
func (t *Tree) Apply(ctx context.Context, changes []Change, progress Progress) (int, error) {
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return 0, t.failed("change", ".", err)
	}
	defer release(root)
	a := &applier{Tree: t, plan: t.plan(changes), root: root, progress: progress, unsynced: map[string]bool{}}
	readOnly, err := a.foresee(changes)
	if err != nil {
		return 0, err
	}
	dirs, err := a.makeWritable(readOnly)
	if err != nil {
		return 0, err
	}
	defer dirs.restore()
	err = a.run(ctx, slices.Clone(changes))
	if syncErr := a.sync(); err == nil {
		err = syncErr
	}
	return a.made, err
}

type applier struct {
	*Tree
	plan
	root     *os.Root
	progress Progress
	// unsynced has the directories whose changes may not be on the disk yet.
	unsynced map[string]bool
	made     int
}

func (a *applier) run(ctx context.Context, queue []Change) error {
	for len(queue) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := 0
		err := a.apply(ctx, queue[0])
		if isFull(err) && queue[0].Contents != nil && slices.ContainsFunc(queue, a.makesRoom) {
			next = slices.IndexFunc(queue, func(change Change) bool { return change.Contents == nil })
			err = a.apply(ctx, queue[next])
		}
		if err != nil {
			return err
		}
		a.made++
		copy(queue[1:], queue[:next])
		queue = queue[1:]
	}
	return nil
}

// makesRoom reports whether a change deletes the only name of a file.
func (a *applier) makesRoom(change Change) bool {
	old := a.listed[change.Name]
	return change.Contents == nil && old != nil && old.Mode().IsRegular() && inodeOf(old).links <= 1
}

// namesOf returns the names that a change affects.
func (a *applier) namesOf(change Change) []string {
	if change.Contents == nil {
		return []string{change.Name}
	}
	return append([]string{change.Name}, a.links[change.Name]...)
}

func (a *applier) apply(ctx context.Context, change Change) error {
	if change.Contents == nil {
		return a.failed("delete", change.Name, a.remove(change.Name))
	}
	// After a power cut the changes must have been made in their order too.
	if err := a.sync(); err != nil {
		return err
	}
	if err := a.replace(ctx, change); err != nil {
		return a.failed("write", change.Name, err)
	}
	return a.sync()
}

func (a *applier) remove(name string) error {
	dir, err := a.openDir(a.root, path.Dir(name))
	if err != nil {
		return err
	}
	defer release(dir)
	old := a.listed[name]
	if err := checkListed(dir, path.Base(name), old); err != nil || old == nil {
		return err
	}
	if err := removeIn(dir, path.Base(name)); err != nil {
		return err
	}
	delete(a.unsynced, name)
	a.unsynced[path.Dir(name)] = true
	return nil
}

// replace gives the new file a temporary name beside each of the old one's names, and only then renames any.
func (a *applier) replace(ctx context.Context, change Change) error {
	names := a.namesOf(change)
	temporary := []string{path.Join(path.Dir(change.Name), temporaryName(path.Base(change.Name)))}
	defer func() {
		for _, name := range temporary {
			_ = removeIn(a.root, name)
		}
	}()
	if err := a.writeBeside(ctx, change, path.Base(temporary[0])); err != nil {
		return err
	}
	for _, name := range names[1:] {
		link := path.Join(path.Dir(name), temporaryName(successorOf(path.Base(name), a.listed[name])))
		temporary = append(temporary, link)
		err := a.root.Link(temporary[0], link)
		if cannotLink(err) {
			change.Name = name
			err = a.writeBeside(ctx, change, path.Base(link))
		}
		if err != nil {
			return err
		}
	}
	for i, name := range names {
		if err := checkListed(a.root, name, a.listed[name]); err != nil {
			return err
		}
		if err := a.root.Rename(temporary[0], name); err != nil {
			if i > 0 {
				temporary = nil // the next run renames them: see [Tree.predecessor]
			}
			return err
		}
		temporary = temporary[1:]
		a.unsynced[path.Dir(name)] = true
	}
	return nil
}

func (a *applier) writeBeside(ctx context.Context, change Change, temporary string) error {
	dir, err := a.openDir(a.root, path.Dir(change.Name))
	if err != nil {
		return err
	}
	defer release(dir)
	file, err := dir.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	w := writer{Tree: a.Tree, progress: a.progress, inPlace: true}
	if err = w.write(ctx, file, dir, change.Name, &change); err == nil {
		err = dir.Chtimes(temporary, w.accessTime(change.Name), w.modTime(change.Name, &change))
		if err == nil || isRefusal(err) {
			err = file.Sync()
		}
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (a *applier) sync() error {
	for name := range a.unsynced {
		delete(a.unsynced, name)
		dir, err := a.root.Open(name + "/.")
		if err == nil {
			err = syncDir(dir)
			release(dir)
		}
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return a.failed("sync", name, err)
		}
	}
	return nil
}
