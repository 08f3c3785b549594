package text

import (
	"cmp"
	"strings"

	"github.com/gfxkit/gfxkit/internal/pathutil"
)

// below shortens a path inside the install's folder or archive.
func below(root, path string) string {
	if path == root {
		return path[strings.LastIndexAny(path, `/\`)+1:]
	}
	for _, separator := range []string{"/", `\`, "!"} {
		if rest, inside := strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator); inside && rest != "" && strings.Trim(root, "/") != "" {
			return rest
		}
	}
	return path
}

// sharedFolder returns the folder that all overlong paths lie in, if leaving it out gains much.
func sharedFolder(paths []string) string {
	const overlong, worthwhile = 64, 24
	var folder string
	for _, path := range paths {
		if len(path) <= overlong {
			continue
		}
		folder = cmp.Or(folder, path)
		for folder != "" && below(folder, path) == path || folder == path {
			folder = folder[:max(0, strings.LastIndexAny(folder, `/\!`))]
		}
		if len(folder) < worthwhile {
			return ""
		}
	}
	return folder
}

// tellingName returns a path's last element, and the folder above a name that many folders of kernels share.
func tellingName(path string) string {
	name := pathutil.BaseName(path)
	if name == "library" && name != path {
		above := path[:len(path)-len(name)-1]
		return path[len(above)-len(pathutil.BaseName(above)):]
	}
	return name
}

// rowsOnScreen is how many rows of a list are shown without -v.
const rowsOnScreen = 8

// rowsToShow never leaves out a single row, whose place the line that says so would take.
func rowsToShow(rows int, all bool) int {
	if all || rows <= rowsOnScreen+1 {
		return rows
	}
	return rowsOnScreen
}
