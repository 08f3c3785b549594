// Package pkgdb reads the records that package managers keep of what they installed.
//
// An image is read once, before anyone knows which file's owner will be asked for, and lists hundreds
// of thousands of files. So a [Record] keeps only a hash of each path.
//
// Source: the files that dpkg, pacman, pip, uv and micromamba write, in December 2026.
package pkgdb

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
)

// Where the records are. The directories are relative to the root directory.
const (
	// DpkgDir has NAME.list or NAME:ARCH.list for each package.
	DpkgDir    = "var/lib/dpkg/info"
	DpkgSuffix = ".list"
	// PacmanDir has NAME-VERSION-RELEASE/files for each package.
	PacmanDir   = "var/lib/pacman/local"
	PacmanFiles = "files"
	// RPMDir has RPM's database, which older systems keep in OldRPMDir. It is not a [Record].
	RPMDir    = "usr/lib/sysimage/rpm"
	OldRPMDir = "var/lib/rpm"
	// ZypperProgram tells the systems on which zypper manages that database from those with dnf.
	ZypperProgram = "usr/bin/zypper"
	// WheelFiles and WheelInstaller are in a distribution's metadata directory.
	WheelFiles     = "RECORD"
	WheelInstaller = "INSTALLER"
	// CondaSuffix ends NAME-VERSION-BUILD.json, which lies beside CondaHistory in [rocm.CondaMarker].
	CondaSuffix  = ".json"
	CondaHistory = "history"
)

// maxSize bounds what is read of one record. The largest real ones, conda's for ROCm's libraries, have a few MB.
const maxSize = 32 << 20

// Record is what one of a package manager's files says. A nil Record says nothing.
type Record struct {
	// tool is the program that wrote it, for the records that tell.
	tool string
	// paths holds the hash of each file and of each directory above one, sorted.
	paths []uint64
}

// IsRecord reports whether a slash-separated path is that of a record.
func IsRecord(name string) bool { return formatOf(name) != nil }

// Read reads the record at a path that satisfies [IsRecord]. Of one that is corrupt it keeps what came first.
func Read(name string, contents io.Reader) *Record {
	record := &Record{}
	if read := formatOf(name); read != nil {
		read(record, io.LimitReader(contents, maxSize))
	}
	slices.Sort(record.paths)
	record.paths = slices.Clone(slices.Compact(record.paths))
	return record
}

// Lists reports whether the package has a file or directory at a path, relative to where it is installed.
func (r *Record) Lists(name string) bool {
	if r == nil {
		return false
	}
	_, found := slices.BinarySearch(r.paths, hashOf(name))
	return found
}

func hashOf(name string) uint64 {
	hash := uint64(fnvOffset)
	for _, b := range []byte(name) {
		hash = extend(hash, b)
	}
	return hash
}

// Tool returns the name of the program that installed the package or made the environment, or "".
func (r *Record) Tool() string {
	if r == nil {
		return ""
	}
	return r.tool
}

// Size returns the bytes of memory that the record takes.
func (r *Record) Size() int {
	const hashSize = 8
	return len(r.tool) + hashSize*len(r.paths)
}

// FNV-1a, written out because the hash of each directory is wanted on the way to that of the file.
const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
)

func extend(hash uint64, b byte) uint64 { return (hash ^ uint64(b)) * fnvPrime }

func (r *Record) add(name []byte) {
	hash := uint64(fnvOffset)
	for _, b := range bytes.Trim(name, "/") {
		if b == '/' {
			r.paths = append(r.paths, hash)
		}
		hash = extend(hash, b)
	}
	r.paths = append(r.paths, hash)
}

func formatOf(name string) func(*Record, io.Reader) {
	dir, base := path.Split(name)
	dir = strings.TrimSuffix(dir, "/")
	switch {
	case strings.HasSuffix(base, DpkgSuffix) && rocm.HasPathSuffix(dir, DpkgDir):
		return readLines
	case base == PacmanFiles && rocm.HasPathSuffix(path.Dir(dir), PacmanDir):
		return readLines
	case base == WheelFiles && strings.HasSuffix(dir, rocm.DistInfoSuffix):
		return readWheelFiles
	case base == WheelInstaller && strings.HasSuffix(dir, rocm.DistInfoSuffix):
		return readInstaller
	case strings.HasSuffix(base, CondaSuffix) && rocm.HasPathSuffix(dir, rocm.CondaMarker):
		return readCondaPackage
	case base == CondaHistory && rocm.HasPathSuffix(dir, rocm.CondaMarker):
		return readCondaHistory
	case base == rocm.VenvMarker:
		return readVenvConfig
	}
	return nil
}

// lines yields only the start of a line that is longer than any path. A bufio.Scanner would stop there,
// and the files on later lines would seem to have no owner.
func lines(contents io.Reader) iter.Seq[[]byte] {
	const maxLine = 8 << 10
	return func(yield func([]byte) bool) {
		reader := bufio.NewReaderSize(contents, maxLine)
		for isRest := false; ; {
			line, continues, err := reader.ReadLine()
			if err != nil {
				return
			}
			if !isRest && !yield(line) {
				return
			}
			isRest = continues
		}
	}
}

// readLines takes every line for a path. The headings of pacman's sections do no harm as such.
func readLines(r *Record, contents io.Reader) {
	for line := range lines(contents) {
		r.add(line)
	}
}

// readWheelFiles reads rows of a path, a hash and a size. The path is quoted if it has a comma.
func readWheelFiles(r *Record, contents io.Reader) {
	for row := range lines(contents) {
		for range 2 {
			row = row[:max(bytes.LastIndexByte(row, ','), 0)]
		}
		r.add(bytes.Trim(row, `"`))
	}
}

func readInstaller(r *Record, contents io.Reader) {
	for line := range lines(contents) {
		r.tool = programOf(line)
		return
	}
}

// readCondaPackage stops after the list of files. Most of the record comes later, and describes each again.
func readCondaPackage(r *Record, contents io.Reader) {
	decoder := json.NewDecoder(contents)
	if _, err := decoder.Token(); err != nil {
		return
	}
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return
		}
		var files []string
		if key == "files" && json.Unmarshal(value, &files) == nil {
			for _, file := range files {
				r.add([]byte(file))
			}
			return
		}
	}
}

// readCondaHistory takes the program of the last command.
func readCondaHistory(r *Record, contents io.Reader) {
	for line := range lines(contents) {
		if command, ok := bytes.CutPrefix(line, []byte("# cmd: ")); ok {
			r.tool = programOf(command)
		}
	}
}

// readVenvConfig knows uv's environments, in which it notes its own version.
func readVenvConfig(r *Record, contents io.Reader) {
	for line := range lines(contents) {
		if bytes.HasPrefix(line, []byte("uv =")) {
			r.tool = "uv"
		}
	}
}

// programOf returns the program that a command starts, without its directory or Windows's extension.
func programOf(command []byte) string {
	program, _, _ := bytes.Cut(bytes.TrimSpace(command), []byte(" "))
	program = program[bytes.LastIndexAny(program, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(string(program)), ".exe")
}
