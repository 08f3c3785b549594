// Package datafile tells archives that are some program's data from those that may hold software.
//
// A scan opens every archive that it meets, except those that this package calls data: they are large or
// many, and hardly ever GPU software. docs/packages.md lists the rules. An archive that the user names
// is always opened.
package datafile

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// dataDirs are parts of the paths of directories whose archives are data or a cache.
var dataDirs = [...]string{
	"/node_modules/", "/testdata/", "/.git/", "/.cache/", "/var/cache/", "/usr/share/",
	"conda/pkgs/", "conda3/pkgs/", "forge3/pkgs/",
}

// InDataDir reports whether an archive at this slash-separated path is data, whatever its name.
func InDataDir(name string) bool {
	return rocm.InSiteDir(name) || rocm.InArchiveDir(name) || inPythonTests(name) ||
		slices.ContainsFunc(dataDirs[:], func(dir string) bool { return strings.Contains(name, dir) })
}

// inPythonTests knows Python's own test suite, which holds archives that are corrupt on purpose.
func inPythonTests(name string) bool {
	const versionCharacters = "0123456789.t" // as in python3.13t
	_, rest, _ := strings.Cut(name, "/lib/python")
	return strings.HasPrefix(strings.TrimLeft(rest, versionCharacters), "/test/")
}

// IsExtrasDir reports whether a directory of this name holds what comes with software and is not run with it.
func IsExtrasDir(base string) bool {
	switch base {
	case "test", "tests", "share", "doc", "docs", "example", "examples", "samples":
		return true
	}
	return false
}

// IsDataZip knows Java's zip files by their name, and those of PyTorch and NumPy by their first member.
func IsDataZip(name string, head []byte) bool {
	first := zip.FirstName(head)
	return strings.EqualFold(path.Ext(name), ".jar") ||
		bytes.HasSuffix(first, []byte(".pkl")) || bytes.HasSuffix(first, []byte(".npy"))
}

// IsCompressedData knows manual pages and other documents, and names that say what is inside, as "rows.json.gz"
// does and "app-1.2.gz" does not. isArchive says whether the name without the compression's suffix is an archive's.
func IsCompressedData(name string, isArchive func(name string) bool) bool {
	ext := path.Ext(name)
	if decompress.ForExtension(ext) == decompress.None {
		return false
	}
	if strings.Contains(name, "/man/") || strings.Contains(name, "/usr/share/") {
		return true
	}
	inner := strings.TrimSuffix(name, ext)
	fileType := strings.TrimLeft(path.Ext(inner), ".0123456789")
	return fileType != "" && !strings.ContainsAny(fileType, "-_") && !isArchive(inner)
}
