package system

import (
	"bytes"
	"io"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// The managers that only this package knows, and their databases.
const (
	apk     inventory.Manager = "apk"
	portage inventory.Manager = "portage"

	apkDir     = "lib/apk/db"
	portageDir = "var/db/pkg"
)

// lists is a database that has a list of files for each package.
type lists struct {
	manager  inventory.Manager
	packages []listedPackage
	// isIncomplete is set if some of the database could not be read.
	isIncomplete bool
	// inDir has the packages that may have a file below each directory that was asked about.
	inDir map[string][]listedPackage
}

type listedPackage struct {
	name string
	// text has a path on each line. Searching it rules out most packages, and only the others are parsed.
	text  []byte
	files func() *pkgdb.Record
}

func findLists(root string) (found []database) {
	for _, format := range []struct {
		manager inventory.Manager
		dir     string
		// add reads an entry of dir.
		add func(l *lists, entry string)
	}{
		{inventory.APT, pkgdb.DpkgDir, (*lists).addDpkg},
		{inventory.Pacman, pkgdb.PacmanDir, (*lists).addPacman},
		{apk, apkDir, (*lists).addAPK},
		{portage, portageDir, (*lists).addPortage},
	} {
		entries, isHidden := list(root, format.dir)
		l := &lists{manager: format.manager, isIncomplete: isHidden, inDir: map[string][]listedPackage{}}
		for _, entry := range entries {
			format.add(l, entry)
		}
		if len(l.packages) > 0 || l.isIncomplete {
			found = append(found, l)
		}
	}
	return found
}

func (l *lists) candidates(dir string) []listedPackage {
	if dir == "." {
		return l.packages
	}
	found, ok := l.inDir[dir]
	if !ok {
		mentions := func(pkg listedPackage) bool { return bytes.Contains(pkg.text, []byte(dir+"/")) }
		found = sliceutil.Filter(l.candidates(path.Dir(dir)), mentions)
		l.inDir[dir] = found
	}
	return found
}

func (l *lists) owner(inside string) (inventory.Package, bool) {
	for _, pkg := range l.candidates(path.Dir(inside)) {
		if pkg.files().Lists(inside) {
			return inventory.Package{Manager: l.manager, Name: pkg.name}, true
		}
	}
	return inventory.Package{Manager: l.manager}, l.isIncomplete && mayBePackaged(inside)
}

// read returns what can be read of a file.
func (l *lists) read(path string) (text []byte) {
	const maxSize = 64 << 20
	isWhole := true
	isRead := read(path, func(r *io.SectionReader) {
		text = make([]byte, min(r.Size(), maxSize))
		n, _ := io.ReadFull(r, text)
		text, isWhole = text[:n], int64(n) == r.Size()
	})
	l.isIncomplete = l.isIncomplete || !isRead || !isWhole
	return text
}

// add takes a path a line, which is dpkg's format.
func (l *lists) add(name string, text []byte) {
	files := sync.OnceValue(func() *pkgdb.Record {
		return pkgdb.Read(path.Join(pkgdb.DpkgDir, pkgdb.DpkgSuffix), bytes.NewReader(text))
	})
	l.packages = append(l.packages, listedPackage{name: name, text: text, files: files})
}

func (l *lists) addDpkg(file string) {
	if name, ok := strings.CutSuffix(filepath.Base(file), pkgdb.DpkgSuffix); ok {
		name, _, _ = strings.Cut(name, ":")
		l.add(name, l.read(file))
	}
}

func (l *lists) addPacman(dir string) {
	const versionAndRelease = 2
	name, _ := pkgdb.SplitName(filepath.Base(dir), versionAndRelease)
	l.add(name, l.read(filepath.Join(dir, pkgdb.PacmanFiles)))
}

// addAPK reads a paragraph for each package: "P:" its name, "F:" a directory, and "R:" a file in that.
func (l *lists) addAPK(file string) {
	if filepath.Base(file) != "installed" {
		return
	}
	var name, dir string
	var paths strings.Builder
	finish := func() {
		l.add(name, []byte(paths.String()))
		name, dir = "", ""
		paths.Reset()
	}
	l.readLines(file, func(line string) {
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "P":
			name = value
		case "F":
			dir = value
		case "R":
			paths.WriteString(dir + "/" + value + "\n")
		case "":
			finish()
		}
	})
	finish()
}

// addPortage reads the packages of a category, whose lines are "obj PATH MD5 TIME" and "sym PATH -> TEXT TIME".
func (l *lists) addPortage(category string) {
	packages, isHidden := list(category, ".")
	l.isIncomplete = l.isIncomplete || isHidden
	for _, dir := range packages {
		var paths strings.Builder
		l.readLines(filepath.Join(dir, "CONTENTS"), func(line string) {
			kind, name, _ := strings.Cut(line, " ")
			name, _, _ = strings.Cut(name, " -> ")
			if fields := strings.Split(name, " "); kind == "obj" && len(fields) > 2 {
				name = strings.Join(fields[:len(fields)-2], " ")
			}
			paths.WriteString(name + "\n")
		})
		l.add("", []byte(paths.String()))
	}
}

func (l *lists) readLines(file string, use func(line string)) {
	for line := range strings.Lines(string(l.read(file))) {
		use(strings.TrimSuffix(line, "\n"))
	}
}
