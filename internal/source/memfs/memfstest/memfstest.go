// Package memfstest has the helpers for tests that read containers into a [memfs.FS].
package memfstest

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

// Library returns a member that is a library with code for one processor.
func Library(name, processor string) archivetest.Member {
	return archivetest.File(name, hiptest.LibraryFor(processor).Bytes())
}

// Listing returns a sorted line for each file and link, with its processor, its error or its link text.
// It leaves out a wheel's WHEEL file.
func Listing(fsys *memfs.FS) []string {
	var lines []string
	fsys.Walk(func(dir, base string, n *memfs.Node) {
		name := path.Join(dir, base)
		line := fsys.Display(name)
		switch {
		case n.IsDir() || base == "WHEEL":
			return
		case n.IsSymlink():
			entry, _ := fsys.Lstat(name)
			line += " -> " + entry.Link
		case n.Facts == nil:
		case n.Facts.Err != nil:
			line += ": " + n.Facts.Err.Error()
		case len(n.Facts.Bundles) > 0 && len(n.Facts.Bundles[0].Entries) > 0:
			line += " " + n.Facts.Bundles[0].Entries[0].Target.String()
		}
		lines = append(lines, line)
	})
	slices.Sort(lines)
	return lines
}

// ExpectListing fails the test unless want is the file system's [Listing].
func ExpectListing(t *testing.T, fsys *memfs.FS, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, Listing(fsys)); diff != "" {
		t.Error(diff)
	}
}

// ExpectError fails the test unless the error's message contains want.
func ExpectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
