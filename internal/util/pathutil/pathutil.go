// Package pathutil has helpers for the paths in reports and errors.
package pathutil

import (
	"errors"
	"io/fs"
	"strings"
)

// BaseName returns the last element of a path as reports show it. The separators are "/", "\" and
// the "!" before a member of an archive, whichever system this is.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\!`)+1:] }

// UnwrapPathError drops the operation and the path from an error, for a caller that names the file itself.
func UnwrapPathError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
