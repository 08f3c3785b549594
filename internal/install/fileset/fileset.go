// Package fileset finds sets of files of which the software loads only one, picked by name.
//
// The name, or that of a directory above the file, holds either a GPU (kernel_gfx1201.fatbin.zst,
// kernels/gfx1100/) or a release of ROCm (libbitsandbytes_rocm62.so). Judged one by one, all but one
// of such files would fail, so a set becomes a single part with one [inventory.Choice] for each name.
package fileset

import (
	"cmp"
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/slimmed"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Set is files among which the software picks by name.
type Set struct {
	Scope *scope.Scope
	// Kind is [inventory.PerGPU] or [inventory.PerROCm]. For archives that slimming deleted, it is [inventory.Kpack].
	Kind inventory.SideKind
	// Pattern is the name of the members, with a star for what differs.
	Pattern string
	Role    inventory.Role
	Members []Member

	// hasExplicitRole is set if Role comes from a rule or from the path, and not from being a set.
	hasExplicitRole bool
	// slimmed is zero unless slimming deleted members.
	slimmed slimmed.Set
}

// newSet returns a set with no members. role is that of a rule or of the path, or "".
func newSet(key setKey, role inventory.Role) *Set {
	return &Set{
		Scope: key.scope, Kind: key.kind, Pattern: key.pattern,
		Role: cmp.Or(role, inventory.Alternative), hasExplicitRole: role != "",
	}
}

// Member is a file of a set, and what its name says that it is for.
type Member struct {
	File *scope.File
	// ChoiceName is the file or directory whose name says so. Members with the same one are picked together.
	ChoiceName string
	// Target and ROCm are zero unless the name gives them.
	Target target.ID
	ROCm   inventory.Version

	// isDeleted is set for a file that is gone, and stands for a set of which none is left.
	isDeleted bool
}

type setKey struct {
	scope   *scope.Scope
	kind    inventory.SideKind
	pattern string
}

// Find returns the sets among the files of a walk. Unless a rule makes it an alternative,
// a file is in none if the user named it or a binary lists it among its dependencies.
func Find(found *walk.Result, unused roles.Unused, assigner *roles.Assigner) []*Set {
	files := found.Files
	isNeeded := map[string]bool{}
	for _, file := range files {
		for _, name := range file.Needed() {
			isNeeded[name] = true
		}
	}

	var sets []*Set
	byKey := map[setKey]*Set{}
	for _, file := range files {
		if unused.Has(file) || !mayBeMember(file) {
			continue
		}
		byRule := assigner.ByRule(file.Name, file.RealName)
		isAlwaysLoaded := file.IsArg() || byRule == inventory.Required || isNeeded[path.Base(file.Name)]
		if isAlwaysLoaded && byRule != inventory.Alternative {
			continue
		}
		role := cmp.Or(byRule, roles.ByPath(file.RelPath))
		key, member, ok := classify(file, role)
		if !ok {
			continue
		}
		set := byKey[key]
		if set == nil {
			set = newSet(key, role)
			byKey[key] = set
			sets = append(sets, set)
		}
		set.Members = append(set.Members, member)
	}
	sets = markSlimmed(sets, byKey, found.Slimmed, assigner)
	return slices.DeleteFunc(sets, func(set *Set) bool { return !set.offersChoice() })
}

// mayBeMember reports whether a file holds code of its own, or might if it could be read.
func mayBeMember(file *scope.File) bool {
	if file.IsKpack() || file.IsSplit() {
		return false
	}
	return file.HasCode() || file.Content.Err != nil
}

// offersChoice reports whether the software picks among the members.
// If not, the GPU or the release in their names more likely just says what a build is for.
func (s *Set) offersChoice() bool {
	if s.Kind == inventory.PerROCm {
		return len(s.Members) > 1 || rocm.PicksByRelease(s.Pattern)
	}
	hasBinary := slices.ContainsFunc(s.Members, func(m Member) bool { return isBinary(m.File) })
	hasSeveralGPUs := slices.ContainsFunc(s.Members, func(m Member) bool {
		return m.Target.Processor != s.Members[0].Target.Processor
	})
	return s.hasExplicitRole || !hasBinary || hasSeveralGPUs || s.slimmed.Set != nil
}

// isBinary also goes by the name, for a library that could not be read.
func isBinary(file *scope.File) bool {
	return file.Host() != nil || rocm.IsLibraryName(path.Base(file.Name))
}

// Part describes the set as a part. It records the members that could not be read in fsys.
func (s *Set) Part(fsys *scanfs.FS) inventory.Part {
	side := &inventory.SideFiles{Kind: s.Kind}
	part := inventory.Part{Path: fsys.Display(s.Pattern), Role: s.Role, Loading: inventory.Module, Side: side}
	choiceIndex := map[string]int{}
	for _, member := range s.Members {
		if member.isDeleted {
			continue
		}
		side.Files++
		filePart := member.File.Part(fsys, s.Role)
		part.Size += filePart.Size
		part.Bundles = scope.AppendBundles(part.Bundles, filePart.Path, filePart.Bundles)
		if member.File.Host() != nil {
			part.Loading = filePart.Loading
		}

		if _, ok := choiceIndex[member.ChoiceName]; !ok {
			choiceIndex[member.ChoiceName] = len(side.Choices)
			side.Choices = append(side.Choices, member.newChoice(fsys, &filePart))
		}
		choice := &side.Choices[choiceIndex[member.ChoiceName]]
		choice.Bundles = append(choice.Bundles, filePart.Bundles...)
		if filePart.Damage != "" && choice.Damage == "" {
			choice.Damage = path.Base(member.File.Name) + ": " + filePart.Damage
		}
	}
	s.slimmed.Apply(side)
	if s.Kind == inventory.Kpack { // archives without their binary go by their directory
		part.Path = fsys.Display(path.Dir(s.Pattern))
	}
	return part
}

// newChoice returns the member's choice, without code yet. Where the name has no GPU, the file's code tells.
func (m Member) newChoice(fsys *scanfs.FS, filePart *inventory.Part) inventory.Choice {
	choice := inventory.Choice{Path: fsys.Display(m.ChoiceName), ROCm: m.ROCm, Targets: []target.ID{m.Target}}
	if m.Target.Processor == "" {
		choice.Targets = filePart.Targets()
	}
	return choice
}
