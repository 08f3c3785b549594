package pathutil

import "strings"

// The names of the temporary files and directories that slimming writes start and end with these.
const (
	TemporaryPrefix = ".gfxkit-slim-"
	TemporarySuffix = ".tmp"
)

// IsTemporary reports whether a file's name is one that slimming gives to what it has not finished.
func IsTemporary(base string) bool {
	return strings.HasPrefix(base, TemporaryPrefix) && strings.HasSuffix(base, TemporarySuffix)
}
