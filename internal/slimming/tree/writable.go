package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

const (
	ownerWrite = 0o200
	othersRead = 0o004
	// What is being written is private until it has the old one's owner and mode.
	privateFile = 0o600
	privateDir  = 0o700
)

// foresee fails for what would stop the changes halfway.
// It returns the read-only directories that the user has to make writable for them.
func (a *applier) foresee(changes []Change) (readOnly []string, err error) {
	seen, nameOf := map[string]bool{}, map[fileID]string{}
	for _, change := range changes {
		for _, name := range a.namesOf(change) {
			if dir := path.Dir(name); !seen[dir] {
				seen[dir] = true
				isReadOnly, err := a.checkDir(dir, nameOf)
				if err != nil {
					return nil, a.failed("write in", dir, err)
				}
				if isReadOnly {
					readOnly = append(readOnly, dir)
				}
			}
			if err := a.checkReplaceable(name, change.Contents != nil); err != nil {
				return nil, a.failed("change", name, err)
			}
		}
	}
	return readOnly, nil
}

// checkDir fails for a directory in which nothing can be changed. nameOf has those that were checked before.
func (a *applier) checkDir(dir string, nameOf map[fileID]string) (isReadOnly bool, err error) {
	info := a.listed[dir]
	if info == nil {
		return false, fs.ErrNotExist
	}
	id := inodeOf(info).fileID
	if other, ok := nameOf[id]; ok && os.SameFile(info, a.listed[other]) { // each change would be made twice
		return false, fmt.Errorf("it is also mounted at %s; slim a path that has only one of them", a.path(other))
	}
	nameOf[id] = dir
	err = checkWritable(a.path(dir))
	if errors.Is(err, fs.ErrPermission) && isOwnReadOnly(info) {
		return true, nil
	}
	return false, err
}

func isOwnReadOnly(dir fs.FileInfo) bool { return isOwn(dir) && dir.Mode()&ownerWrite == 0 }

// isOwn reports whether the user has an owner's rights to a file. Windows has no user IDs.
func isOwn(info fs.FileInfo) bool { return os.Geteuid() <= 0 || inodeOf(info).user == os.Geteuid() }

func (a *applier) checkReplaceable(name string, isRewrite bool) error {
	old, dir := a.listed[name], a.listed[path.Dir(name)]
	if err := checkListed(a.root, name, old); err != nil || old == nil {
		return err
	}
	switch {
	case dir.Mode()&fs.ModeSticky != 0 && !isOwn(old) && !isOwn(dir):
		return errors.New("it belongs to another user, and its directory is sticky")
	case isRewrite && !isOwn(old) && old.Mode()&othersRead == 0:
		return errors.New("it belongs to another user, who might not be able to read a new file of yours")
	case isRewrite && os.Geteuid() > 0 && hasCapabilities(a.path(name)):
		return errors.New("it has file capabilities, which only root can give to the new file")
	}
	return checkAttributes(a.path(name))
}

// checkListed fails unless a name is as it was listed, or is still free if listed is nil.
func checkListed(dir *os.Root, name string, listed fs.FileInfo) error {
	now, err := dir.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && listed == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), err == nil && (listed == nil || !unchanged(listed, now)):
		return ErrChanged
	}
	return err
}

// readOnlyDirs are the directories that are writable only for the time of a run.
// A note in the root lists them, so that the run after a killed one makes them read-only again.
type readOnlyDirs struct {
	root  *os.Root
	note  string
	names []string
}

func (a *applier) makeWritable(names []string) (*readOnlyDirs, error) {
	dirs := &readOnlyDirs{root: a.root}
	if len(names) == 0 {
		return dirs, nil
	}
	if checkWritable(a.Root) != nil && isOwnReadOnly(a.listed["."]) {
		if err := dirs.setWritable(".", true); err != nil {
			return nil, a.failed("write in", ".", err)
		}
		if !slices.Contains(names, ".") {
			names = append(names, ".")
		}
	}
	dirs.note, dirs.names = temporaryName(readOnlyNote), names
	_ = a.root.WriteFile(dirs.note, formatNote(names), privateFile) // a full disk must not stop the deletions
	for _, name := range names {
		if err := dirs.setWritable(name, true); err != nil {
			dirs.restore()
			return nil, a.failed("write in", name, err)
		}
	}
	return dirs, nil
}

// restore keeps the note for the next run if it fails.
func (d *readOnlyDirs) restore() {
	if d.note == "" {
		return
	}
	isDone := true
	for _, name := range d.names {
		if name != "." {
			err := d.setWritable(name, false)
			isDone = isDone && (err == nil || errors.Is(err, fs.ErrNotExist))
		}
	}
	if isDone {
		_ = removeIn(d.root, d.note)
	}
	if slices.Contains(d.names, ".") {
		_ = d.setWritable(".", false)
	}
}

func (d *readOnlyDirs) setWritable(name string, writable bool) error {
	info, err := d.root.Lstat(name)
	if err != nil || !info.IsDir() {
		return err
	}
	mode := info.Mode() &^ ownerWrite
	if writable {
		mode |= ownerWrite
	}
	return d.root.Chmod(name, mode)
}
