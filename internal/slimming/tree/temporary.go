package tree

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/pathutil"
)

// A temporary name has nothing of the final one in the clear: ldconfig, ggml and rocBLAS load whatever
// matches a pattern. Its hash tells a later run what the file was for.

// The purposes of temporary files that are not named after a file.
const (
	readOnlyNote = "/read-only"
	movedNote    = "/moved"
)

func temporaryPrefix(purpose string) string {
	sum := sha256.Sum256([]byte(purpose))
	return fmt.Sprintf("%s%x-", pathutil.TemporaryPrefix, sum[:8])
}

// temporaryName returns a new name. It is random, so that no run can take another's file for its own.
func temporaryName(purpose string) string {
	return temporaryPrefix(purpose) + rand.Text()[:10] + pathutil.TemporarySuffix
}

// isTemporary is strict, since what it accepts is deleted, and is left out of a copy.
func isTemporary(base string) bool {
	return pathutil.IsTemporary(base) && len(base) == len(temporaryName(""))
}

func isTemporaryFor(base, purpose string) bool {
	return isTemporary(base) && strings.HasPrefix(base, temporaryPrefix(purpose))
}

// successorOf is the purpose of a finished file that is to replace this very version of another.
func successorOf(base string, old fs.FileInfo) string {
	return fmt.Sprint(base, "/", inodeOf(old).number, old.Size(), old.ModTime().UnixNano())
}

// TempDir returns the directory for large temporary files: the system's, or the one that exists nearest to a
// path if that has twice the room.
func TempDir(near string) string {
	near, _ = filepath.Abs(near)
	for dir := range upwards(near) {
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		if checkWritable(dir) == nil && freeSpace(dir)/2 > freeSpace(os.TempDir()) {
			return dir
		}
		break
	}
	return os.TempDir()
}

// A note is a temporary file with a list of names, each of which ends in a zero byte.
func formatNote(names []string) []byte { return []byte(strings.Join(names, "\x00") + "\x00") }

func parseNote(data []byte) []string {
	names := strings.Split(string(data), "\x00")
	return names[:len(names)-1]
}

// removeAll is os.RemoveAll for a copy, which can have read-only directories.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, privateDir)
		}
		return nil
	})
	return os.RemoveAll(path)
}
