package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// stage is the private directory or file that becomes a copy. It is locked, so that another run can
// tell it from what a killed one left.
type stage struct {
	path, destination string
	isFile            bool
	locks             []*os.File
	// isInside is set if path is in the destination, an empty directory that cannot be replaced.
	isInside bool
	// replaces is set if the destination is an empty directory that path takes the place of.
	replaces bool
	// created has the directories that were made above the destination, from the deepest.
	created []string
}

func newStage(destination string, isFile bool) (*stage, error) {
	s := &stage{destination: destination, isFile: isFile}
	parent, base := filepath.Dir(destination), filepath.Base(destination)
	removeAbandoned(parent, base)
	s.path = filepath.Join(parent, temporaryName(base))
	var err error
	if existing, statErr := os.Lstat(destination); statErr == nil && existing.IsDir() && !isFile {
		err = s.createForEmpty(existing)
	} else {
		err = s.createBeside()
	}
	if err != nil {
		s.discard()
		return nil, err
	}
	return s, nil
}

func removeAbandoned(dir, purpose string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isTemporaryFor(entry.Name(), purpose) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && isAbandoned(path, info) {
			_ = removeLeftover(path, purpose)
		}
	}
}

// removeLeftover renames first. Should a run be at work there after all, it then fails, and
// does not publish a copy with files missing.
func removeLeftover(path, purpose string) error {
	doomed := filepath.Join(filepath.Dir(path), temporaryName(purpose))
	if os.Rename(path, doomed) != nil {
		doomed = path
	}
	return removeAll(doomed)
}

func (s *stage) createBeside() error {
	parent := filepath.Dir(s.destination)
	for dir := range upwards(parent) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		s.created = append(s.created, dir)
	}
	if err := os.MkdirAll(parent, fs.ModePerm); err != nil {
		return err
	}
	return s.create()
}

// createForEmpty prefers to replace the directory, which takes one step. Moving the stage out of it
// shows whether that can be done: not if it is a mount point, or its parent is read-only.
func (s *stage) createForEmpty(existing fs.FileInfo) error {
	if _, err := s.lock(s.destination); err != nil {
		return err
	}
	leftovers, err := leftoversOfEmpty(s.destination)
	if err != nil {
		return err
	}
	for _, path := range leftovers {
		if err := removeLeftover(path, filepath.Base(s.destination)); err != nil {
			return err
		}
	}
	beside := s.path
	s.path, s.isInside = filepath.Join(s.destination, filepath.Base(beside)), true
	if err := s.create(); err != nil {
		return err
	}
	current, err := os.Stat(".")
	isCurrent := err == nil && os.SameFile(current, existing)
	entries, _ := os.ReadDir(s.destination)
	if canLock && len(entries) == 1 && isOwn(existing) && !isCurrent && os.Rename(s.path, beside) == nil {
		s.path, s.isInside, s.replaces = beside, false, true
	}
	return nil
}

func (s *stage) create() (err error) {
	if s.isFile {
		err = os.WriteFile(s.path, nil, privateFile)
	} else {
		err = os.Mkdir(s.path, privateDir)
	}
	if err != nil {
		return err
	}
	file, err := s.lock(s.path)
	if file != nil {
		dropInheritedACL(file)
	}
	return err
}

// lock holds a lock until [stage.discard]. Where there are no locks it returns no file.
func (s *stage) lock(path string) (*os.File, error) {
	if !canLock {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s.locks = append(s.locks, file)
	if !tryLock(file, true) {
		return nil, ErrLocked
	}
	return file, nil
}

// discard removes what was not published.
func (s *stage) discard() {
	_ = removeAll(s.path)
	for _, file := range s.locks {
		releaseLock(file)
	}
	for _, dir := range s.created {
		_ = removeEmptyDir(dir)
	}
}

// publish gives the stage the destination's name.
func (s *stage) publish() error {
	rename := renameNoReplace
	if s.replaces {
		rename = renameOverEmptyDir
	}
	err := rename(s.path, s.destination)
	if errors.Is(err, fs.ErrExist) {
		return errExists
	}
	return err
}

// moveUp moves what the stage holds into the destination. That takes several steps, so a note
// tells the run after a killed one which names are of an unfinished copy.
func (s *stage) moveUp() (err error) {
	entries, err := os.ReadDir(s.path)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		// Both can be the top of a file system. An empty one is not worth a failure.
		if entry.Name() != lostAndFound || removeEmptyDir(filepath.Join(s.path, lostAndFound)) != nil {
			names = append(names, entry.Name())
		}
	}
	note := filepath.Join(s.destination, temporaryName(movedNote))
	defer func() { _ = os.Remove(note) }()
	if err := os.WriteFile(note, formatNote(names), privateFile); err != nil {
		return err
	}
	for i, name := range names {
		if err := move(filepath.Join(s.path, name), filepath.Join(s.destination, name)); err != nil {
			for _, moved := range slices.Backward(names[:i]) {
				_ = removeAll(filepath.Join(s.destination, moved))
			}
			return err
		}
	}
	return os.Remove(s.path)
}

// move also moves a read-only directory, whose ".." has to be written.
func move(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode()&ownerWrite != 0 {
		return renameNoReplace(from, to)
	}
	if err := os.Chmod(from, info.Mode()|ownerWrite); err != nil {
		return err
	}
	if err := renameNoReplace(from, to); err != nil {
		return err
	}
	return os.Chmod(to, info.Mode())
}

// renameIfAbsent is for systems whose rename always replaces. A hard link never does, and os.Rename
// replaces no directory, so the race that remains is for files where there are no hard links.
func renameIfAbsent(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	if info, err := os.Lstat(from); err == nil && info.Mode().IsRegular() {
		if err := os.Link(from, to); err == nil {
			return os.Remove(from)
		} else if errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(from, to)
}
