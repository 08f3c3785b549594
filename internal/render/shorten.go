package render

import "strings"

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

// baseName keeps the folder above a name that many folders of kernels share.
func baseName(path string) string {
	start := strings.LastIndexAny(path, `/\!`) + 1
	if path[start:] == "library" && start > 0 {
		start = strings.LastIndexAny(path[:start-1], `/\!`) + 1
	}
	return path[start:]
}
