package archive

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// LayoutMarker is the file that makes a folder an OCI image layout.
const LayoutMarker = "oci-layout"

var suffixes = [...]string{
	".whl", ".zip", ".conda", ".deb", ".udeb", ".rpm", ".sif", ".squashfs", ".sqfs", ".sqsh",
	".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz",
	".7z", ".rar", ".tar.lz4", ".tar.lz", ".appimage",
}

// HasArchiveExt reports whether a name promises a container, so that a file which is none is at fault.
func HasArchiveExt(name string) bool {
	return path.Base(name) == LayoutMarker ||
		slices.ContainsFunc(suffixes[:], func(suffix string) bool { return hasSuffixFold(name, suffix) })
}

// Sniff reports whether the first bytes of a file that was met in a walk, and whose name
// promises nothing, make it worth opening. It leaves out what is large or many, and hardly ever GPU software.
func Sniff(name string, head []byte) bool {
	switch _, ok := formatOf(head); {
	case !ok:
		return false
	case isZip(head):
		return !holdsArrays(head) && !hasSuffixFold(name, ".jar")
	case isCompressed(head) && !isTar(head):
		return !isCompressedData(name)
	}
	return !isUnsupported(head) || path.Ext(name) == ""
}

// holdsArrays knows the zip files of PyTorch and NumPy by their first member.
func holdsArrays(head []byte) bool {
	if len(head) < zipLocalSize {
		return false
	}
	name := head[zipLocalSize:]
	name = name[:min(len(name), int(le.Uint16(head[26:])))]
	return bytes.HasSuffix(name, []byte(".pkl")) || bytes.HasSuffix(name, []byte(".npy"))
}

// isCompressedData knows documents, and names that say what is inside, as "rows.json.gz" does and "app-1.2.gz" does not.
func isCompressedData(name string) bool {
	if !slices.Contains([]string{".gz", ".zst", ".xz", ".bz2"}, path.Ext(name)) {
		return false
	}
	inner := strings.TrimSuffix(name, path.Ext(name))
	kind := strings.TrimLeft(path.Ext(inner), ".0123456789")
	return strings.Contains(name, "/man/") || strings.Contains(name, "/usr/share/") || kind != "" && !strings.ContainsAny(kind, "-_") && !HasArchiveExt(inner)
}

// dataFolders hold archives that are some program's data or cache, not software to judge.
var dataFolders = [...]string{
	"/site-packages/", "/dist-packages/", "/node_modules/", "/aotriton.images/", "/testdata/", "/.git/",
	"/.cache/", "/var/cache/", "/usr/share/", "conda/pkgs/", "conda3/pkgs/", "forge3/pkgs/",
}

// IsData reports whether an archive at this slash-separated path stays closed.
func IsData(name string) bool {
	_, inPython, _ := strings.Cut(name, "/lib/python") // its own tests hold archives that are damaged on purpose
	return strings.HasPrefix(strings.TrimLeft(inPython, "0123456789.t"), "/test/") ||
		slices.ContainsFunc(dataFolders[:], func(folder string) bool { return strings.Contains(name, folder) })
}

func hasSuffixFold(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}
