package sidefiles

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// writeMarkers returns the markers that are new, or differ from the earlier ones.
func (f *finder) writeMarkers() ([]tree.Change, error) {
	changed := map[string]*marker.Marker{}
	for _, s := range f.sets {
		earlier := f.markers[s.dir].Find(s.kind, s.pattern)
		record := f.recordOf(s, earlier)
		if record == nil || reflect.DeepEqual(record, earlier) {
			continue
		}
		m := changed[s.dir]
		if m == nil {
			m = &marker.Marker{Sets: slices.Clone(cmp.Or(f.markers[s.dir], &marker.Marker{}).Sets)}
			changed[s.dir] = m
		}
		if old := m.Find(s.kind, s.pattern); old != nil {
			*old = *record
		} else {
			m.Sets = append(m.Sets, *record)
		}
	}

	var changes []tree.Change
	for _, dir := range slices.Sorted(maps.Keys(changed)) {
		change := tree.Change{Name: path.Join(dir, marker.Name), Contents: &splice.List{}}
		data, err := changed[dir].Encode()
		if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", change.Name, err)
		}
		change.Contents.Append(data)
		changes = append(changes, change)
	}
	return changes, nil
}

// recordOf returns what a marker is to say of a set, or nil if the set loses no file. earlier can be nil.
func (f *finder) recordOf(s *set, earlier *marker.Set) *marker.Set {
	going := sliceutil.Filter(s.groups, func(g *group) bool { return g.goes() && len(g.files) > 0 })
	if len(going) == 0 {
		return nil
	}
	record := &marker.Set{Kind: s.kind, Pattern: s.pattern}
	if earlier != nil {
		record.Removed = f.stillRemoved(s, earlier)
	}
	// A GPU whose files an earlier run deleted is not brought back by naming it.
	record.For = sliceutil.Filter(f.For, func(p target.Processor) bool {
		return p.Known() && !slices.ContainsFunc(record.Removed, func(r marker.Removal) bool {
			return slices.Contains(processorsOf(r.Targets), p) && !slices.Contains(earlier.For, p)
		})
	})
	record.For = sliceutil.NonNil(record.For)
	for _, g := range going {
		if !slices.ContainsFunc(record.Removed, func(r marker.Removal) bool { return r.Name == g.name }) {
			// A reinstall would not restore a link that the user made.
			firstRegular := slices.IndexFunc(g.files, func(e *tree.Entry) bool { return !isLink(e) })
			first, last := g.files[max(firstRegular, 0)], g.files[len(g.files)-1]
			record.Removed = append(record.Removed, marker.Removal{
				Name: g.name, Targets: g.targets,
				First: s.relative(first.Name), Last: s.relative(last.Name), LastSize: regularSize(last),
			})
		}
	}
	slices.SortFunc(record.Removed, func(a, b marker.Removal) int { return cmp.Compare(a.Name, b.Name) })

	if !slices.ContainsFunc(s.groups, func(g *group) bool { return !g.goes() && len(g.files) > 0 }) {
		record.Beside = f.nearestFile(s.dir)
	}
	return record
}

// nearestFile returns a file that stays, relative to a directory, or "". It is no directory, because
// a marker would keep that in being. Of the nearest, it takes the shortest name, which seldom has a version in it.
func (f *finder) nearestFile(dir string) string {
	for up := ""; ; dir, up = path.Dir(dir), up+"../" {
		var names []string
		for _, entry := range f.below(dir) {
			isHidden := strings.HasPrefix(path.Base(entry.Name), ".") // markers, and what file managers leave
			if !entry.Mode.IsDir() && !isHidden && marker.CanName(entry.Name) && f.stays(entry) {
				names = append(names, strings.TrimPrefix(entry.Name, dir+"/"))
			}
		}
		if len(names) > 0 {
			return up + slices.MinFunc(names, func(a, b string) int {
				return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), len(a)-len(b))
			})
		}
		if dir == "." {
			return ""
		}
	}
}

// stillRemoved returns the removals of an earlier run that are finished or interrupted, and were not undone.
func (f *finder) stillRemoved(s *set, earlier *marker.Set) []marker.Removal {
	stat := func(name string) (int64, bool) {
		entry := f.byName[path.Join(s.dir, name)]
		if entry == nil {
			return 0, false
		}
		return regularSize(entry), true
	}
	return sliceutil.Filter(earlier.Removed, func(r marker.Removal) bool {
		g := s.group(r.Name)
		return g == nil || len(g.files) == 0 || r.IsUnfinished(stat)
	})
}

func regularSize(entry *tree.Entry) int64 {
	if entry.Mode.IsRegular() {
		return entry.Size
	}
	return 0
}
