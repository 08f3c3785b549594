package archive

import (
	"path"
	"strings"
)

// layoutMarker is the file that makes a folder an OCI image layout.
const layoutMarker = "oci-layout"

var suffixes = [...]string{
	".whl", ".zip", ".conda", ".deb", ".ddeb", ".udeb", ".rpm", ".sif", ".squashfs", ".sqfs", ".sqsh",
	".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz",
}

// Named reports whether a file met in a walk is taken for a container. There the name
// decides, since model weights, Java classes and office documents are zip files too.
func Named(name string) bool {
	base := path.Base(name)
	for _, suffix := range suffixes {
		if len(base) > len(suffix) && strings.EqualFold(base[len(base)-len(suffix):], suffix) {
			return true
		}
	}
	return base == layoutMarker
}
