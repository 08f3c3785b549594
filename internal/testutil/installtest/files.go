// Package installtest builds installs for tests: directory trees of libraries, links and kernel files.
package installtest

import (
	"archive/tar"
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// Files maps slash-separated names to contents.
type Files map[string][]byte

const linkMark = "\x00link to "

// Link is the contents that make a name a symbolic link.
func Link(target string) []byte { return []byte(linkMark + target) }

// Merge returns all the files. Of files with the same name, the last is kept.
func Merge(all ...Files) Files {
	merged := Files{}
	for _, files := range all {
		maps.Copy(merged, files)
	}
	return merged
}

// In returns the files, moved into a directory.
func (f Files) In(dir string) Files {
	moved := Files{}
	for name, data := range f {
		moved[path.Join(dir, name)] = data
	}
	return moved
}

// Without returns all but the named files, which must be there.
func (f Files) Without(t testing.TB, names ...string) Files {
	t.Helper()
	rest := maps.Clone(f)
	for _, name := range names {
		if _, ok := rest[name]; !ok {
			t.Fatalf("there is no %s to leave out", name)
		}
		delete(rest, name)
	}
	return rest
}

// Write puts the files in a new directory, and returns its path, which has no link in it.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f.WriteIn(t, dir)
	return dir
}

// WriteIn writes the files under dir, which it creates if needed.
func (f Files) WriteIn(t testing.TB, dir string) {
	t.Helper()
	for name, data := range f {
		file := filepath.Join(dir, filepath.FromSlash(name))
		target, isLink := bytes.CutPrefix(data, []byte(linkMark))
		if !isLink {
			hiptest.Write(t, file, data)
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(string(target), file); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
}

// Tar puts the files in a new tar file, and returns its path.
func (f Files) Tar(t testing.TB) string {
	t.Helper()
	return hiptest.Write(t, filepath.Join(t.TempDir(), "install.tar"), f.TarBytes())
}

// TarBytes returns a tar file of the files, sorted by name.
func (f Files) TarBytes() []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		data := f[name]
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}
		if target, isLink := bytes.CutPrefix(data, []byte(linkMark)); isLink {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: string(target)}
			data = nil
		}
		testenv.Check(w.WriteHeader(header))
		_, err := w.Write(data)
		testenv.Check(err)
	}
	testenv.Check(w.Close())
	return archive.Bytes()
}

// Library returns a library with code for the targets, if there are any, that needs other libraries.
func Library(soname string, needed []string, targets ...string) hiptest.Library {
	library := hiptest.Library{Soname: soname, Needed: needed}
	if len(targets) > 0 {
		library.Bundles = [][]byte{hiptest.BundleFor(targets...)}
	}
	return library
}

// Beside is [Library] with an RPATH of $ORIGIN.
func Beside(soname string, needed []string, targets ...string) []byte {
	library := Library(soname, needed, targets...)
	library.RPath = "$ORIGIN"
	return library.Bytes()
}

// Runtime returns a HIP runtime as a distribution lays it out. The version is like "6.3.42134".
func Runtime(version string) Files {
	soname := "libamdhip64.so." + version[:1]
	file := "libamdhip64.so." + version
	return Files{file: Library(soname, nil).Bytes(), soname: Link(file)}
}
