package tree

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ErrLocked means that another run is changing the same files.
var ErrLocked = errors.New("another process has locked it, probably another gfxkit slim")

// Lock keeps other runs from changing the tree until unlock is called, and removes what a killed run left behind.
// Call it before [Read]. It does not wait for another run.
func Lock(path string) (unlock func(), err error) {
	resolved, _, err := locate(path)
	if err != nil {
		return nil, err
	}
	var held []*os.File
	unlock = func() {
		for _, file := range held {
			releaseLock(file)
		}
	}
	// Shared locks on the directories above keep out a run on one of those, but not one on a sibling.
	for name := range upwards(resolved) {
		file, err := os.Open(name)
		if err != nil {
			continue
		}
		if !canLock { // Windows cannot replace a file that is open
			release(file)
			break
		}
		held = append(held, file)
		if !tryLock(file, name == resolved) {
			unlock()
			return nil, failed("change", name, ErrLocked)
		}
	}
	if err := removeLeftovers(resolved); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// upwards yields an absolute path and each directory above it.
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}

// removeLeftovers clears up after a run that was killed.
func removeLeftovers(resolved string) error {
	t, err := Read(context.Background(), resolved)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return t.failed("list", ".", err)
	}
	defer release(root)
	if t.IsFile {
		t.findLeftoversBeside(root)
	}
	var notes []string
	for name, info := range t.leftovers {
		switch {
		case isTemporaryFor(name, readOnlyNote):
			notes = append(notes, name)
		case isAbandoned(t.path(name), info):
			if info.IsDir() {
				doomed := path.Join(path.Dir(name), temporaryName("")) // as in removeLeftover
				_ = root.Rename(name, doomed)
				_ = root.RemoveAll(doomed)
			} else if old := t.predecessor(name, info); old != "" {
				_ = root.Rename(name, old)
			} else {
				_ = removeIn(root, name) // what stays is harmless
			}
		}
	}
	for _, note := range notes {
		if data, err := root.ReadFile(note); err == nil {
			(&readOnlyDirs{root: root, note: note, names: parseNote(data)}).restore()
		}
	}
	return nil
}

// findLeftoversBeside leaves out those of the directory's other files, on which other runs may be at work.
func (t *Tree) findLeftoversBeside(root *os.Root) {
	names, _ := namesIn(root)
	for _, name := range names {
		if isTemporaryFor(name, t.Entries[0].Name) || isTemporaryFor(name, readOnlyNote) {
			if info, err := root.Lstat(name); err == nil {
				t.leftovers[name] = info
			}
		}
	}
}

// predecessor returns the name that a leftover was about to take, if it is a hard link to a new file that
// already has another of its names. Rewriting that name on its own would leave two copies.
func (t *Tree) predecessor(leftover string, info fs.FileInfo) string {
	isSame := func(entry Entry) bool { return os.SameFile(t.listed[entry.Name], info) }
	if !info.Mode().IsRegular() || inodeOf(info).links < 2 || !slices.ContainsFunc(t.Entries, isSame) {
		return ""
	}
	for _, entry := range t.Entries {
		if path.Dir(entry.Name) == path.Dir(leftover) &&
			isTemporaryFor(path.Base(leftover), successorOf(path.Base(entry.Name), t.listed[entry.Name])) {
			return entry.Name
		}
	}
	return ""
}

// isAbandoned reports whether no run is writing a copy at a temporary path.
func isAbandoned(path string, info fs.FileInfo) bool {
	if !info.IsDir() && !info.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer releaseLock(file)
	return tryLock(file, true)
}
