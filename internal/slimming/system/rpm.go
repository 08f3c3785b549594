package system

import (
	"bytes"
	"errors"
	"io"
	"path"
	"path/filepath"

	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// rpm searches RPM's database without parsing it. In SQLite, ndb and Berkeley DB alike, it indexes each file's
// directory and base name, as plain text in one piece. A file for which either is absent is not owned.
// One for which both are present may be.
type rpm struct {
	manager inventory.Manager
	files   []string
	// isIncomplete is set if some of the database could not be read.
	isIncomplete bool
	// dirs has the answer for each directory that was asked about.
	dirs map[string]bool
	// lastHit is the chunk that had the last text. A package's other names are near it.
	lastHit []byte
}

func findRPM(root string) []database {
	db := &rpm{manager: inventory.DNF, dirs: map[string]bool{"/": true}}
	for _, dir := range []string{pkgdb.RPMDir, "usr/share/rpm", pkgdb.OldRPMDir} {
		if isLink(filepath.Join(root, dir)) && len(db.files) > 0 {
			continue
		}
		files, isHidden := list(root, dir)
		db.files, db.isIncomplete = append(db.files, files...), db.isIncomplete || isHidden
	}
	if len(db.files) == 0 && !db.isIncomplete {
		return nil
	}
	if vfs.PathExists(filepath.Join(root, pkgdb.ZypperProgram)) {
		db.manager = inventory.Zypper
	}
	return []database{db}
}

func (db *rpm) owner(inside string) (inventory.Package, bool) {
	dir, base := path.Split("/" + inside)
	isListed := db.hasDir(dir) && db.contains(base)
	return inventory.Package{Manager: db.manager}, isListed || db.isIncomplete && mayBePackaged(inside)
}

// hasDir takes a path that ends in a slash. It asks for the parent first, which rules out a whole tree at once.
func (db *rpm) hasDir(dir string) bool {
	found, ok := db.dirs[dir]
	if !ok {
		parent, _ := path.Split(dir[:len(dir)-1])
		found = db.hasDir(parent) && db.contains(dir)
		db.dirs[dir] = found
	}
	return found
}

func (db *rpm) contains(text string) bool {
	const step = 512 << 10
	wanted := []byte(text)
	if bytes.Contains(db.lastHit, wanted) {
		return true
	}
	found := false
	chunk := make([]byte, step+len(wanted))
	search := func(r *io.SectionReader) {
		for offset := int64(0); offset < r.Size() && !found; offset += step {
			n, err := r.ReadAt(chunk, offset)
			db.isIncomplete = db.isIncomplete || err != nil && !errors.Is(err, io.EOF)
			found = bytes.Contains(chunk[:n], wanted)
			if found {
				db.lastHit = chunk[:n]
			}
		}
	}
	for _, file := range db.files {
		// Lock files are root's alone, and hold nothing.
		if info, err := vfs.StatPath(file); err == nil && info.Size() > 0 && !found && !read(file, search) {
			db.isIncomplete = true
		}
	}
	return found
}
