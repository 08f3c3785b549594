package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errExists   = errors.New("it already exists, and is never overwritten")
	errNotEmpty = errors.New("it already exists and is not empty")
	errInside   = errors.New("it is inside the input")
)

// Destination returns the path that a copy would have, given the user's output. It fails if the copy would
// overwrite something, or lie inside the tree. It creates nothing.
//
// A file goes into an output that is a directory or ends in a slash. A directory becomes the output.
func (t *Tree) Destination(output string) (string, error) {
	if output == "" {
		return "", errors.New("the output path is empty")
	}
	if t.IsFile {
		info, err := os.Stat(output)
		if _, last := filepath.Split(output); last == "" {
			output += t.givenName
		} else if last == "." || err == nil && info.IsDir() {
			output += string(filepath.Separator) + t.givenName // Join would drop a ".."
		}
	}
	_, err := t.resolveDestination(output)
	return output, err
}

// resolveDestination returns the real path of a destination, if a copy may be written there.
func (t *Tree) resolveDestination(destination string) (string, error) {
	resolved, err := realFuturePath(destination)
	if err == nil {
		err = t.checkDestination(resolved)
	}
	return resolved, failed("write", destination, err)
}

// realFuturePath is realPath for a path whose last elements may not exist yet.
func realFuturePath(path string) (string, error) {
	resolved, err := realPath(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	path = strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
	if _, err := os.Lstat(path); err == nil {
		return "", errExists // a broken link
	}
	dir, base := filepath.Split(path)
	if base == "" || base == ".." || path == "." {
		return "", err
	}
	if dir == "" {
		dir = "."
	}
	dir, err = realFuturePath(dir)
	return filepath.Join(dir, base), err
}

func (t *Tree) checkDestination(resolved string) error {
	var nearest string
	for path := range upwards(resolved) {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if !t.IsFile && t.hasDir(info) {
			return errInside
		}
		if nearest != "" {
			continue
		}
		nearest = path
		if !info.IsDir() || path == resolved && t.IsFile {
			return errExists
		}
	}
	if nearest == resolved {
		if _, err := leftoversOfEmpty(resolved); err != nil {
			return err
		}
	}
	return checkWritable(nearest)
}

// hasDir compares identities, as a bind mount gives a directory a second real path.
func (t *Tree) hasDir(info fs.FileInfo) bool {
	return os.SameFile(t.listed["."], info) || slices.ContainsFunc(t.Entries, func(entry Entry) bool {
		return entry.Mode.IsDir() && os.SameFile(t.listed[entry.Name], info)
	})
}

// leftoversOfEmpty fails if a directory holds anything but what a killed copy left there.
// It returns the paths of that, in the order in which to remove them.
func leftoversOfEmpty(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var moved, temporary []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !isTemporary(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err != nil || !isAbandoned(path, info) {
			return nil, ErrLocked
		}
		temporary = append(temporary, path)
		if isTemporaryFor(entry.Name(), movedNote) {
			moved = append(moved, untouchedSince(path)...)
		}
	}
	leftovers := slices.Concat(moved, temporary)
	for _, entry := range entries {
		if entry.Name() != lostAndFound && !slices.Contains(leftovers, filepath.Join(dir, entry.Name())) {
			return nil, errNotEmpty
		}
	}
	return leftovers, nil
}

// untouchedSince returns those paths in a note below which nothing was modified after it was written.
func untouchedSince(note string) (paths []string) {
	written, err := os.Lstat(note)
	if err != nil || !written.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(note)
	for _, name := range parseNote(data) {
		if !filepath.IsLocal(name) || name == "." || name != filepath.Base(name) {
			continue
		}
		path := filepath.Join(filepath.Dir(note), name)
		err := filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.ModTime().After(written.ModTime()) {
				return ErrChanged
			}
			return err
		})
		if err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
