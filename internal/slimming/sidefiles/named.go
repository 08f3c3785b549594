package sidefiles

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file finds the sets whose members differ only by the GPU in a name.

// findKpackArchives adds a set for the archives that differ only by the GPU in their name, or in their directory's.
func (f *finder) findKpackArchives() {
	for _, entry := range f.below(".") {
		named := f.byName[path.Dir(entry.Name)]
		switch base := path.Base(entry.Name); {
		case entry.Mode.IsDir():
			f.addEmptiedArchiveDir(entry)
		case path.Ext(base) != rocm.KpackExt:
		case startOfTarget(base) >= 0:
			f.addArchive(entry, entry)
		case named != nil && startOfTarget(path.Base(named.Name)) == 0:
			f.addArchive(entry, named)
		}
	}
}

// addEmptiedArchiveDir adds a directory whose archives an interrupted run deleted.
func (f *finder) addEmptiedArchiveDir(entry *tree.Entry) {
	dir := path.Dir(entry.Name)
	earlier := f.markers[dir].Find(inventory.Kpack, "*")
	if earlier == nil || len(f.children[entry.Name]) > 0 {
		return
	}
	for _, removal := range earlier.Removed {
		if strings.HasPrefix(path.Base(entry.Name), removal.Name) {
			f.add(f.setIn(dir, inventory.Kpack, "*"), removal.Name, entry, removal.Targets)
		}
	}
}

// addArchive adds a kpack archive. named is itself or its directory, whichever has the GPU in its name.
func (f *finder) addArchive(archive, named *tree.Entry) {
	var held []target.ID
	if contents := f.scan(archive).Kpack; contents != nil {
		held = contents.Targets
	}
	base := path.Base(named.Name)
	id, before, after, ok := filescan.TargetInName(base)
	name, targets := string(id.Processor), []target.ID{id}
	targetEndsWord := after == "" || after[0] == '.' || after[0] == '_'
	if !ok || !targetEndsWord {
		// It is named for a family, whose members only its contents tell.
		before = base[:startOfTarget(base)]
		name = strings.TrimSuffix(base[len(before):], rocm.KpackExt)
		after, targets = base[len(before)+len(name):], held
	}
	s := f.setIn(path.Dir(named.Name), inventory.Kpack, before+"*"+after)
	f.add(s, name, named, targets, processorsOf(held)...)
	f.add(s, name, archive, targets, processorsOf(held)...)
}

// findPerGPUSets adds the sets that the scan found, and those that an earlier run began with.
func (f *finder) findPerGPUSets() {
	var patterns []string
	for name, part := range f.parts {
		if part.Side != nil && part.Side.Kind == inventory.PerGPU {
			patterns = append(patterns, name)
		}
	}
	for dir, earlier := range f.markers {
		for i := 0; earlier != nil && i < len(earlier.Sets); i++ {
			if earlier.Sets[i].Kind == inventory.PerGPU {
				patterns = append(patterns, path.Join(dir, earlier.Sets[i].Pattern))
			}
		}
	}
	slices.Sort(patterns)
	for _, pattern := range slices.Compact(patterns) {
		f.addPerGPUSet(path.Dir(pattern), path.Base(pattern))
	}
}

func (f *finder) addPerGPUSet(dir, pattern string) {
	type member struct {
		entry *tree.Entry
		id    target.ID
		held  []target.Processor
	}
	var members []member
	offered := map[target.Processor]bool{}
	for _, named := range f.children[dir] {
		id, ok := targetIn(path.Base(named.Name), pattern)
		if !ok {
			continue
		}
		for _, entry := range append([]*tree.Entry{named}, f.below(named.Name)...) {
			if held, ok := f.isMember(entry, named, pattern); ok {
				members = append(members, member{entry, id, held})
				offered[id.Processor] = offered[id.Processor] || entry.Mode.IsRegular()
			}
		}
	}
	maps.DeleteFunc(offered, func(_ target.Processor, hasFile bool) bool { return !hasFile })

	// One GPU's files alone do not show that the software picks by name. They may be all of someone's work.
	isKnown := len(members) > 0 && rocm.IsOptionalPath(members[0].entry.Name)
	if len(offered) < 2 && !isKnown && f.markers[dir].Find(inventory.PerGPU, pattern) == nil {
		return
	}
	s := f.setIn(dir, inventory.PerGPU, pattern)
	for _, m := range members {
		f.add(s, string(m.id.Processor), m.entry, []target.ID{m.id}, m.held...)
	}
	f.addVersionLinks(s)
}

// addVersionLinks adds the links that are a library's names with less of its version, such as its soname.
func (f *finder) addVersionLinks(s *set) {
	for _, link := range sliceutil.Filter(f.children[s.dir], isLink) {
		f.follow(link, func(name string) {
			if g := f.groupOf[name]; g != nil && g.set == s && strings.HasPrefix(name, link.Name+".") {
				f.add(s, g.name, link, nil)
			}
		})
	}
}

// isMember reports whether an entry belongs to a set, and returns the processors that it holds code for.
// named is itself or the directory above it, whichever fits the set's pattern.
func (f *finder) isMember(entry, named *tree.Entry, pattern string) (held []target.Processor, ok bool) {
	// The scan gives a part of its own to a file that is loaded whatever the GPU.
	part := f.parts[entry.Name]
	hasOwnTarget := startOfTarget(entry.Name[len(named.Name):]) >= 0
	switch {
	case part != nil && part.Side == nil, hasOwnTarget, f.isInKernelDir(entry.Name):
		return nil, false
	case entry.Mode.IsDir():
		return nil, true
	case isLink(entry):
		// A link to anything but another member is the user's, unless its extension says what it is.
		_, leadsToMember := targetIn(path.Base(entry.Link), pattern)
		return nil, entry == named && (leadsToMember || path.Ext(pattern) != "")
	}
	file := f.scan(entry)
	if file.Loading == inventory.LinkInput || rocm.IsPythonExtension(entry.Name) || path.Ext(entry.Name) == ".pyd" {
		return nil, false
	}
	// A directory with libraries is as often a whole build.
	mayBeRequired := entry != named && !rocm.IsOptionalPath(entry.Name)
	if host := file.Host; host != nil && (host.Program || mayBeRequired) {
		return nil, false
	}
	code := inventory.Part{Bundles: file.Bundles}
	isCorruptCode := file.Err != nil && rocm.CodeFiles.Match(path.Base(entry.Name))
	return processorsOf(code.Targets()), len(file.Bundles) > 0 || isCorruptCode
}

func (f *finder) isInKernelDir(name string) bool {
	return slices.ContainsFunc(f.sets, func(s *set) bool {
		return s.pattern == "" && (s.dir == "." || strings.HasPrefix(name+"/", s.dir+"/"))
	})
}

// targetIn returns the target that a name has in place of a pattern's star.
func targetIn(name, pattern string) (target.ID, bool) {
	id, before, after, ok := filescan.TargetInName(name)
	return id, ok && before+"*"+after == pattern && !strings.HasPrefix(after, "-generic")
}
