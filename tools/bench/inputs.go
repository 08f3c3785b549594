package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/tools/bench/fatbin"
)

const (
	libraryDir = "usr/lib/x86_64-linux-gnu"
	page       = 4096
)

// cached returns the path of an input. If that is absent, create makes it, and it appears whole or not at all.
func (l *lab) cached(name string, create func(path string) error) (string, error) {
	path := filepath.Join(l.cache, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Printf("making %s", path)
	partial := filepath.Join(l.cache, "partial-"+name)
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(l.cache, 0o755)); err != nil {
		return "", err
	}
	if err := create(partial); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

func (l *lab) debian(args ...string) (string, error) {
	out, err := output(exec.Command("bash", append([]string{filepath.Join(l.reference, "fetch-debian")}, args...)...))
	return strings.TrimSpace(string(out)), err
}

func (l *lab) sparse() (string, error) {
	root, err := l.debian("bookworm", "librocsparse0")
	return filepath.Join(root, libraryDir, "librocsparse.so.0.1"), err
}

// sparseLibraries returns the original, and it or its copies. They lack what each code object
// has between its read-only data and its symbols: machine code and debug information.
func (l *lab) sparseLibraries(scale int) (original string, paths []string, err error) {
	if original, err = l.sparse(); err != nil || scale == 1 {
		return original, []string{original}, err
	}
	dir, err := l.copies("rocsparse", original, scale, func(file *os.File, _ int64) ([]fatbin.Range, error) {
		holes, err := fatbin.CodeObjects(file)
		for i := 0; i < len(holes) && err == nil; i++ {
			text, textErr := fatbin.Section(file, holes[i].Offset, ".text")
			symbols, symbolsErr := fatbin.Section(file, holes[i].Offset, ".symtab")
			holes[i], err = fatbin.Range{Offset: text.Offset, Size: symbols.Offset - text.Offset}, cmp.Or(textErr, symbolsErr)
		}
		return holes, err
	})
	for i := range scale {
		paths = append(paths, filepath.Join(dir, copyName(i), filepath.Base(original)))
	}
	return original, paths, err
}

// rocBLAS returns the unpacked package, and it or a folder of its copies. They keep the indexes
// for gfx1030, and the first page of every code object and of every other index.
func (l *lab) rocBLAS(scale int) (original, dir string, err error) {
	if original, err = l.debian("sid", "librocblas4"); err != nil || scale == 1 {
		return original, original, err
	}
	dir, err = l.copies("rocblas", original, scale, func(file *os.File, size int64) (holes []fatbin.Range, err error) {
		switch name := filepath.Base(file.Name()); {
		case strings.HasPrefix(name, "librocblas.so"):
			holes, err = fatbin.CodeObjects(file)
		case strings.Contains(file.Name(), "/library/") && !strings.HasSuffix(name, "gfx1030.dat"):
			holes = []fatbin.Range{{Size: size}}
		}
		return afterFirstPage(holes...), err
	})
	return original, dir, err
}

// hipBLASLt returns its folder of kernels, and that or a folder of its copies. They keep the first page of each index.
func (l *lab) hipBLASLt(scale int) (original, dir string, err error) {
	root, err := l.debian("sid", "libhipblaslt1")
	if original = filepath.Join(root, libraryDir, "hipblaslt"); err != nil || scale == 1 {
		return original, original, err
	}
	dir, err = l.copies("hipblaslt", original, scale, func(file *os.File, size int64) ([]fatbin.Range, error) {
		if filepath.Ext(file.Name()) == ".dat" {
			return afterFirstPage(fatbin.Range{Size: size}), nil
		}
		return nil, nil
	})
	return original, dir, err
}

// debs returns librocsparse's package, and it or a folder of its copies.
func (l *lab) debs(scale int) (original, path string, err error) {
	if original, err = l.debian("--deb", "bookworm", "librocsparse0"); err != nil || scale == 1 {
		return original, original, err
	}
	path, err = l.copies("deb", original, scale, func(*os.File, int64) ([]fatbin.Range, error) { return nil, nil })
	return original, path, err
}

func afterFirstPage(ranges ...fatbin.Range) []fatbin.Range {
	for i, r := range ranges {
		kept := min(r.Size, page)
		ranges[i] = fatbin.Range{Offset: r.Offset + kept, Size: r.Size - kept}
	}
	return ranges
}

// holeFinder returns, in order, the ranges of a file that a copy leaves out.
type holeFinder func(file *os.File, size int64) ([]fatbin.Range, error)

func copyName(i int) string { return fmt.Sprintf("copy%d", i) }

// copies returns a folder of sparse copies of a file or folder. Hard links would not do: gfxkit reads those once.
func (l *lab) copies(name, original string, count int, findHoles holeFinder) (string, error) {
	return l.cached(fmt.Sprintf("%s-%d", name, count), func(dir string) error {
		return filepath.WalkDir(original, func(from string, entry fs.DirEntry, err error) error {
			for i := 0; i < count && err == nil && !entry.IsDir(); i++ {
				to := filepath.Join(dir, copyName(i), strings.TrimPrefix(from, filepath.Dir(original)))
				if err = os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
					break
				}
				if link, notLink := os.Readlink(from); notLink == nil {
					err = os.Symlink(link, to)
				} else {
					err = sparseCopy(from, to, findHoles)
				}
			}
			return err
		})
	})
}

func sparseCopy(from, to string, findHoles holeFinder) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // opened for reading
	size, err := in.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	holes, err := findHoles(in, size)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	return writeFile(to, func(out *os.File) error {
		at := int64(0)
		for _, hole := range append(holes, fatbin.Range{Offset: size}) {
			if _, err := io.Copy(io.NewOffsetWriter(out, at), io.NewSectionReader(in, at, hole.Offset-at)); err != nil {
				return err
			}
			at = hole.Offset + hole.Size
		}
		return out.Truncate(size)
	})
}

func writeFile(path string, write func(*os.File) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func codeObjects(library string) ([]fatbin.Range, error) {
	file, err := os.Open(library)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // opened for reading
	return fatbin.CodeObjects(file)
}

// kernelFiles tells the files of hipBLASLt's folder apart, since they change with Debian's unstable suite.
// Each bundle there holds one code object.
type kernelFiles struct {
	bundles          []string
	compressed, bare int
}

func surveyKernelFiles(dir string) (found kernelFiles, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		magic, err := fatbin.Range{Size: 4}.Read(file, nil)
		switch {
		case bytes.Equal(magic, []byte("CCOB")):
			found.bundles, found.compressed = append(found.bundles, path), found.compressed+1
		case bytes.Equal(magic, []byte("__CL")):
			found.bundles = append(found.bundles, path)
		case bytes.Equal(magic, []byte("\x7fELF")):
			found.bare++
		}
		return cmp.Or(err, file.Close())
	})
	return found, err
}
