package tree

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// StrayLinks returns the symbolic links whose text, which a copy keeps, leads astray from a destination.
// Those in back lead into this tree and not into the copy. Those in lost no longer lead to their file outside.
func (t *Tree) StrayLinks(destination string) (back, lost []string) {
	destination, err := realFuturePath(destination)
	if err != nil {
		return nil, nil // no copy can be written there
	}
	for _, entry := range t.Entries {
		isAbsolute := filepath.IsAbs(entry.Link)
		if entry.Link == "" || !isAbsolute && filepath.IsLocal(filepath.Join(path.Dir(entry.Name), entry.Link)) {
			continue
		}
		target, err := realPath(t.path(entry.Name))
		if err != nil {
			continue // it is broken already
		}
		fromCopy := target
		if !isAbsolute {
			fromCopy, _ = realPath(filepath.Join(destination, path.Dir(entry.Name), entry.Link))
		}
		const separator = string(os.PathSeparator)
		if fromCopy != target {
			lost = append(lost, entry.Name)
		} else if strings.HasPrefix(target+separator, t.Root+separator) {
			back = append(back, entry.Name)
		}
	}
	return back, lost
}
