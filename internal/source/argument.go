package source

import (
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/redact"
)

// splitArgument splits a path as reports show it into the outermost container and the rest, such
// as "!inner/path" or ":tag". A file that has the whole for its name is not split.
func splitArgument(arg string) (outer, rest string) {
	if redact.IsURL(arg) {
		return splitURL(arg)
	}
	const separators = "!:"
	if !strings.ContainsAny(arg, separators) {
		return arg, ""
	}
	for end := len(arg); end > 0; end = strings.LastIndexAny(arg[:end], separators) {
		if vfs.PathExists(arg[:end]) {
			return arg[:end], arg[end:]
		}
	}
	return arg, ""
}

// splitURL splits only after the name of a container. A password may hold a "!", and so may a wheel's version.
func splitURL(url string) (outer, rest string) {
	display := redact.URL(url)
	isImage := strings.HasPrefix(display, "docker://")
	for i, c := range display {
		const slashesBeforePath = 3
		mayStartTag := c == ':' && !isImage && strings.Count(display[:i], "/") >= slashesBeforePath
		if c != '!' && !mayStartTag {
			continue
		}
		outer, endsURL := strings.CutSuffix(url, display[i:])
		followsContainer := isImage || archive.HasArchiveExt(display[:i])
		if endsURL && followsContainer {
			return outer, display[i:]
		}
	}
	return url, ""
}

func isDir(osPath string) bool {
	info, err := vfs.StatPath(osPath)
	return err == nil && info.IsDir()
}

// isFileDescriptor knows the names of what this process was handed open. Opening any other pipe could wait for ever.
func isFileDescriptor(arg string) bool {
	return arg == "/dev/stdin" || strings.HasPrefix(arg, "/dev/fd/") || strings.HasPrefix(arg, "/proc/self/fd/")
}
