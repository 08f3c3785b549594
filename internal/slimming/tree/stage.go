package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// stage is a private directory in which a copy is put together. It is locked, so that another run can
// tell it from what a killed one left.
type stage struct {
	dir, destination string
	lock             *os.File
	// isInside is set if dir is in the destination, an empty directory that cannot be replaced.
	isInside bool
	// replaces is set if the destination is an empty directory that dir takes the place of.
	replaces bool
	// created has the directories that were made above the destination, from the deepest.
	created []string
}

func newStage(destination string) (*stage, error) {
	s := &stage{destination: destination}
	parent, base := filepath.Dir(destination), filepath.Base(destination)
	removeAbandoned(parent, base)
	s.dir = filepath.Join(parent, temporaryName(base))
	var err error
	if existing, statErr := os.Lstat(destination); statErr == nil {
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
			_ = removeAll(path)
		}
	}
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
	leftovers, err := leftoversOfEmpty(s.destination)
	if err != nil {
		return err
	}
	for _, path := range leftovers {
		if err := removeAll(path); err != nil {
			return err
		}
	}
	beside := s.dir
	s.dir, s.isInside = filepath.Join(s.destination, filepath.Base(beside)), true
	if err := s.create(); err != nil {
		return err
	}
	current, err := os.Stat(".")
	isCurrent := err == nil && os.SameFile(current, existing)
	entries, _ := os.ReadDir(s.destination)
	if canLock && len(entries) == 1 && isOwn(existing) && !isCurrent && os.Rename(s.dir, beside) == nil {
		s.dir, s.isInside, s.replaces = beside, false, true
	}
	return nil
}

func (s *stage) create() (err error) {
	if err := os.Mkdir(s.dir, privateDir); err != nil || !canLock {
		return err
	}
	if s.lock, err = os.Open(s.dir); err != nil {
		return err
	}
	if !tryLock(s.lock, true) {
		return ErrLocked
	}
	dropInheritedACL(s.lock)
	return nil
}

// discard removes what was not published.
func (s *stage) discard() {
	_ = removeAll(s.dir)
	if s.lock != nil {
		release(s.lock)
	}
	for _, dir := range s.created {
		_ = removeEmptyDir(dir)
	}
}

// publish gives the stage, or a file in it, the destination's name.
func (s *stage) publish(path string) error {
	rename := renameNoReplace
	if s.replaces {
		rename = renameOverEmptyDir
	}
	err := rename(path, s.destination)
	if errors.Is(err, fs.ErrExist) {
		return errExists
	}
	return err
}

// moveUp moves what the stage holds into the destination. That takes several steps, so a note
// tells the run after a killed one which names are of an unfinished copy.
func (s *stage) moveUp() (err error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		// Both can be the top of a file system. An empty one is not worth a failure.
		if entry.Name() != lostAndFound || removeEmptyDir(filepath.Join(s.dir, lostAndFound)) != nil {
			names = append(names, entry.Name())
		}
	}
	note := filepath.Join(s.destination, temporaryName(movedNote))
	defer func() { _ = os.Remove(note) }()
	if err := os.WriteFile(note, formatNote(names), privateFile); err != nil {
		return err
	}
	for i, name := range names {
		if err := move(filepath.Join(s.dir, name), filepath.Join(s.destination, name)); err != nil {
			for _, moved := range slices.Backward(names[:i]) {
				_ = removeAll(filepath.Join(s.destination, moved))
			}
			return err
		}
	}
	return os.Remove(s.dir)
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
