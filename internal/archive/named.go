package archive

import (
	"path"
	"slices"
	"strings"
)

// LayoutMarker is the file that makes a folder an OCI image layout.
const LayoutMarker = "oci-layout"

var suffixes = [...]string{
	".whl", ".zip", ".conda", ".deb", ".udeb", ".rpm", ".sif", ".squashfs", ".sqfs", ".sqsh",
	".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz",
	".7z", ".rar", ".tar.lz4", ".tar.lz",
}

// Named reports whether a file met in a walk is taken for a container. There the name
// decides, since model weights, Java classes and office documents are zip files too.
func Named(name string) bool {
	return path.Base(name) == LayoutMarker ||
		slices.ContainsFunc(suffixes[:], func(suffix string) bool { return hasSuffixFold(name, suffix) })
}

// dataFolders hold archives that are some program's data or cache, not software to judge.
var dataFolders = [...]string{
	"/site-packages/", "/dist-packages/", "/node_modules/", "/aotriton.images/", "/testdata/", "/.git/",
	"/.cache/", "/var/cache/", "/usr/share/", "conda/pkgs/", "conda3/pkgs/", "forge3/pkgs/",
}

// IsData reports whether an archive at this slash-separated path stays closed.
func IsData(name string) bool {
	return slices.ContainsFunc(dataFolders[:], func(folder string) bool { return strings.Contains(name, folder) })
}

func hasSuffixFold(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}
