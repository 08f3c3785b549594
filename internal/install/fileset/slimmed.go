package fileset

import (
	"cmp"
	"path"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// markSlimmed gives the sets their markers, and adds the sets of which slimming left nothing else.
// Kpack archives become such a set too, for want of any other file to stand for them.
func markSlimmed(sets []*Set, byKey map[setKey]*Set, marked []walk.SlimmedSet, assigner *roles.Assigner) []*Set {
	for _, found := range marked {
		key := setKey{scope: found.Scope, kind: found.Kind, pattern: path.Join(found.Dir, found.Pattern)}
		if set := byKey[key]; set != nil {
			set.slimmed = found.Set
			continue
		}
		gone := found.Gone()
		if !found.IsEmptied() || len(gone) == 0 {
			continue
		}
		// The role, the application and the install all go by a member's name.
		name := path.Join(found.Dir, gone[0].Last)
		file := &scope.File{
			Name: name, RealName: name, RelPath: path.Join(found.RelPath, gone[0].Last),
			Scope: found.Scope, Content: &filescan.File{}, Origin: scope.Walked,
		}
		byRule := assigner.ByRule(name)
		if byRule == inventory.Ignored || byRule == "" && rocm.AuxiliaryKind(file.RelPath) != 0 {
			continue
		}
		set := newSet(key, cmp.Or(byRule, roles.ByPath(file.RelPath)))
		if found.Kind == inventory.Kpack && !set.hasExplicitRole {
			set.Role = inventory.Required
		}
		set.Members = []Member{{File: file, isDeleted: true}}
		set.slimmed = found.Set
		sets = append(sets, set)
	}
	return sets
}

// Deleted returns the name of one file for each GPU that slimming removed from the set.
func (s *Set) Deleted() []string {
	var names []string
	for _, removal := range s.slimmed.Gone() {
		names = append(names, path.Join(s.slimmed.Dir, removal.Last))
	}
	return names
}
