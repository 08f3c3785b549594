// Package marker reads and writes the file that slimming leaves in a directory from which it deleted side files.
//
// The file outlives what it describes: a package manager restores, replaces or removes the other files
// and leaves it there. So it names a few files by which a reader can tell how much of it is still true.
package marker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Name is the marker's base name. It has no "gfx" in it and no library's extension, so that no library's glob finds it.
const Name = ".slimmed.json"

// MaxSize is the limit on a marker's length. A set that lost 15 GPUs takes 4 kB.
const MaxSize = 1 << 20

const (
	schema = 1
	about  = "gfxkit slim deleted other GPUs' files here. Reinstall the software to restore them."
)

var errInvalid = errors.New("not a valid marker")

// Marker describes the sets of side files in one directory that lost files.
type Marker struct {
	Sets []Set `json:"sets"`
}

// Set is what was deleted from one set. Its file names are relative to the marker's directory.
type Set struct {
	Kind inventory.SideKind `json:"kind"`
	// Pattern is the name of the set's files or directories, with a star for the target.
	// It is "" for a kernel directory.
	Pattern string `json:"pattern,omitempty"`
	// For are the processors of the GPUs that were to keep working.
	For []target.Processor `json:"for"`
	// Beside is set if no GPU's files stayed. It is the nearest other file, which can lie above the directory.
	// Once that is gone, the software is taken to be uninstalled.
	Beside string `json:"beside,omitempty"`
	// Removed has one element for each processor or family.
	Removed []Removal `json:"removed"`
}

// Removal is the deletion of the files of one processor or family.
type Removal struct {
	// Name is the processor or family.
	Name    string      `json:"name"`
	Targets []target.ID `json:"targets"`
	// First and Last are the files that were deleted first and last. LastSize is 0 for a link.
	First    string `json:"first"`
	Last     string `json:"last"`
	LastSize int64  `json:"last_size"`
}

// Stat returns the size of a regular file, or 0 for anything else, and whether there is anything of that name.
type Stat func(name string) (size int64, ok bool)

// HasBegun reports whether files are gone, and have not been restored since.
func (r *Removal) HasBegun(stat Stat) bool {
	_, ok := stat(r.First)
	return !ok
}

// IsUnfinished reports whether slimming was interrupted between the first file and the last.
// The size keeps another version of the software from being taken for that.
func (r *Removal) IsUnfinished(stat Stat) bool {
	size, ok := stat(r.Last)
	return ok && size == r.LastSize && r.HasBegun(stat)
}

// StandsAlone reports whether the marker is all that shows the set, while the software around it is still there.
func (s *Set) StandsAlone(stat Stat) bool {
	if s.Beside == "" {
		return false
	}
	_, ok := stat(s.Beside)
	return ok
}

// Find returns a set, or nil. A nil Marker has none.
func (m *Marker) Find(kind inventory.SideKind, pattern string) *Set {
	if m == nil {
		return nil
	}
	i := slices.IndexFunc(m.Sets, func(s Set) bool { return s.Kind == kind && s.Pattern == pattern })
	if i < 0 {
		return nil
	}
	return &m.Sets[i]
}

// document is a marker as it is stored.
type document struct {
	Schema int    `json:"schema"`
	About  string `json:"about"`
	Marker
}

// Encode returns the contents of the file. It fails if [Parse] would not accept them.
func (m *Marker) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(document{Schema: schema, About: about, Marker: *m}, "", " ")
	if err != nil {
		return nil, err
	}
	if len(data) >= MaxSize || !m.isValid() {
		return nil, errInvalid
	}
	return append(data, '\n'), nil
}

// Parse reads a marker. All its processors are known ones, and all its deleted files lie below its directory.
func Parse(text string) (*Marker, error) {
	var doc document
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, fmt.Errorf("%w: %w", errInvalid, err)
	}
	if doc.Schema != schema || !doc.isValid() {
		return nil, errInvalid
	}
	return &doc.Marker, nil
}

func (m *Marker) isValid() bool {
	for _, set := range m.Sets {
		hasPattern := set.Kind == inventory.PerGPU || set.Kind == inventory.Kpack
		switch {
		case hasPattern != strings.Contains(set.Pattern, "*"), len(set.Removed) == 0,
			!isElement(set.Pattern), set.Beside != "" && !CanName(withoutParents(set.Beside)),
			slices.ContainsFunc(set.For, isUnknown), slices.ContainsFunc(set.Removed, isInvalid):
			return false
		}
	}
	return true
}

func isInvalid(r Removal) bool {
	hasUnknown := slices.ContainsFunc(r.Targets, func(id target.ID) bool { return isUnknown(id.Processor) })
	return hasUnknown || len(r.Targets) == 0 || !CanName(r.First) || !CanName(r.Last)
}

func isUnknown(p target.Processor) bool { return !p.Known() }

// CanName reports whether a marker can hold a relative name.
func CanName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`)
}

func withoutParents(name string) string {
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return name
}

// isElement reports whether a name is empty, or that of an entry of the marker's directory.
func isElement(name string) bool { return name == "" || CanName(name) && path.Base(name) == name }
