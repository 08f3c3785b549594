// Package datafile tells archives that are some program's data from those that may hold software.
//
// A scan opens every archive that it meets, except those that this package calls data: they are large or
// many, and hardly ever GPU software. docs/packages.md sums up the rules. An archive that the user names
// is always opened.
package datafile

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// dataDirs are parts of the paths of directories whose archives are data or a cache.
var dataDirs = [...]string{
	"/node_modules/", "/testdata/", "/.git/", "/.cache/", "/var/cache/", "/usr/share/",
	"conda/pkgs/", "conda3/pkgs/", "forge3/pkgs/",
}

// InDataDir reports whether an archive at this slash-separated path is data, whatever its name.
func InDataDir(name string) bool {
	return rocm.InSiteDir(name) || rocm.InArchiveDir(name) || inPythonTests(name) ||
		strutil.ContainsOneOf(name, dataDirs[:]...)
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

// InExtrasDir reports whether a slash-separated path leads through a directory that [IsExtrasDir] knows.
func InExtrasDir(name string) bool {
	for base := range strings.SplitSeq(path.Dir(name), "/") {
		if IsExtrasDir(base) {
			return true
		}
	}
	return false
}

// IsSecret knows encrypted archives such as "secrets.tar.enc", in which source trees keep their keys.
func IsSecret(name string) bool {
	return slices.Contains([]string{".enc", ".gpg", ".pgp", ".age"}, path.Ext(name))
}

// IsDataZip knows the zip files of PyTorch and NumPy by their first member.
func IsDataZip(head []byte) bool {
	first := zip.FirstName(head)
	return bytes.HasSuffix(first, []byte(".pkl")) || bytes.HasSuffix(first, []byte(".npy"))
}

// compressedDataDirs hold thousands of compressed files whose names do not say what they are.
var compressedDataDirs = [...]string{"/usr/share/", "/lib/firmware/"}

// dataExtensions are those of files that are often compressed, and are neither binaries nor archives.
// One that is missing here costs only time: the start of such a file is decompressed, to see what it is.
var dataExtensions = [...]string{
	// Text, documents and web pages.
	".txt", ".log", ".md", ".rst", ".info", ".pdf", ".ps", ".htm", ".html", ".css", ".js", ".map", ".svg", ".wasm",
	".diff", ".patch", ".el", ".py", ".warc",
	// Tables and records.
	".json", ".jsonl", ".ndjson", ".xml", ".yaml", ".yml", ".csv", ".tsv", ".sql", ".db", ".sqlite", ".arff",
	".parquet", ".arrow", ".avro", ".msgpack", ".pb", ".tfrecord",
	// Arrays and models.
	".npy", ".pkl", ".pickle", ".joblib", ".mat", ".h5", ".hdf5", ".nc", ".pt", ".pth", ".ckpt", ".safetensors",
	".gguf", ".onnx", ".vec",
	// Scientific data.
	".nii", ".fits", ".fa", ".fasta", ".fq", ".fastq", ".vcf", ".bed", ".pdb", ".cif", ".sdf", ".xyz", ".mtx",
	// Fonts, and Linux's modules.
	".pcf", ".psf", ".ko",
}

// IsCompressedData reports whether a compressed file is data by its name,
// as manual pages and "rows.json.gz" are, and "app-1.2.gz" and "app.linux.gz" are not.
func IsCompressedData(name string) bool {
	inner := strings.TrimSuffix(name, path.Ext(name))
	if isManualPage(inner) || strutil.ContainsOneOf(name, compressedDataDirs[:]...) {
		return true
	}
	if strings.Trim(path.Ext(inner), ".0123456789") == "" { // as in "app.log.2.gz"
		inner = strings.TrimSuffix(inner, path.Ext(inner))
	}
	return slices.Contains(dataExtensions[:], strings.ToLower(path.Ext(inner)))
}

// isManualPage goes by the directory, and by an extension that starts with a section's number, as in "printf.3pm".
func isManualPage(name string) bool {
	ext := path.Ext(name)
	return strings.Contains(name, "/man/") && len(ext) > 1 && '1' <= ext[1] && ext[1] <= '9'
}
