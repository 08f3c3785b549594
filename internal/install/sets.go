package install

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// set is files of which the software picks by name, such as Blender's kernel_gfx1201.fatbin.zst.
type set struct {
	setKey
	items  []*item
	labels []label
	role   inventory.Role
	// hasRole is set if a rule or the table gave the role.
	hasRole bool
}

type setKey struct {
	scope *scope
	kind  inventory.SideKind
	// pattern is the files' name, with a star for what differs.
	pattern string
}

// label is what a name says that a file is for, and the file or folder that has that name.
type label struct {
	name   string
	target target.ID
	rocm   inventory.Version
}

// findSets groups the files that the walk found and that no binary lists among its needs.
func (s *scanner) findSets() []*set {
	needed := map[string]bool{}
	for _, it := range s.items {
		if it.file.Host != nil {
			for _, name := range it.file.Host.Needed {
				needed[name] = true
			}
		}
	}
	var sets []*set
	byKey := map[setKey]*set{}
	for _, it := range s.items {
		if it.unused != "" || !it.hasCode() && it.file.Err == nil || it.file.Kpack != nil || it.file.Host != nil && it.file.Host.KpackRef != nil {
			continue
		}
		byUser := s.userRole(it.name, it.real)
		if byUser != inventory.Alternative && (it.named || byUser == inventory.Required || needed[path.Base(it.name)]) {
			continue
		}
		byTable, _ := tableRole(it.below, false)
		key, label, ok := setOf(it, cmp.Or(byUser, byTable))
		if !ok {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &set{setKey: key, role: cmp.Or(byUser, byTable, inventory.Alternative), hasRole: cmp.Or(byUser, byTable) != ""}
			sets = append(sets, byKey[key])
		}
		byKey[key].items, byKey[key].labels = append(byKey[key].items, it), append(byKey[key].labels, label)
	}
	return slices.DeleteFunc(sets, s.isOnlyLabelled)
}

// isOnlyLabelled reports whether the release or the GPU in the files' names is more likely a build's label than a choice.
func (s *scanner) isOnlyLabelled(set *set) bool {
	if set.kind == inventory.PerROCm {
		return len(set.items) == 1 && !strings.Contains(set.pattern, "bitsandbytes")
	}
	isBinary := func(it *item) bool { return it.file.Host != nil || isLibraryName(path.Base(it.name)) }
	return !set.hasRole && slices.ContainsFunc(set.items, isBinary) &&
		!slices.ContainsFunc(set.labels, func(l label) bool { return l.target.Processor != set.labels[0].target.Processor })
}

func setOf(it *item, role inventory.Role) (setKey, label, bool) {
	dir, base := path.Split(it.name)
	if version, before, after, ok := rocmInName(base); ok {
		return setKey{it.scope, inventory.PerROCm, dir + before + "*" + after}, label{name: it.name, rocm: version}, true
	}
	// A binary's folder counts only with a role: one named for a GPU is as often a whole build, with libraries of its own.
	levels := strings.Count(strings.Trim(it.below, "/"), "/") + 1
	if role == "" && (it.file.Host != nil || isLibraryName(base)) {
		levels = 1
	}
	name := it.name
	for range levels {
		dir, base := path.Split(name)
		if id, before, after, ok := filescan.TargetInName(base); ok && (after == "" || strings.ContainsAny(after[:1], "._-")) {
			return setKey{it.scope, inventory.PerGPU, dir + before + "*" + after}, label{name: name, target: id}, true
		}
		name = path.Dir(name)
	}
	return setKey{it.scope, inventory.PerGPU, dir + "*"}, label{name: it.name}, role == inventory.Alternative
}

// rocmInName reads a release from a name such as "libbitsandbytes_rocm62.so" or "kernels-rocm6.2.hsaco".
func rocmInName(name string) (version inventory.Version, before, after string, ok bool) {
	before, rest, found := cutLast(name, "rocm")
	after = strings.TrimLeft(rest, "0123456789")
	digits := rest[:len(rest)-len(after)]
	if !found || digits == "" {
		return inventory.Version{}, "", "", false
	}
	if version, err := inventory.ParseVersion(rest); err == nil {
		return version, before + "rocm", strings.TrimLeft(after[1:], "0123456789"), true
	}
	cut := 1
	if digits[0] == '1' {
		cut = 2
	}
	if len(digits) <= cut {
		return inventory.Version{}, "", "", false
	}
	version.Major, _ = strconv.Atoi(digits[:cut])
	version.Minor, _ = strconv.Atoi(digits[cut:])
	return version, before + "rocm", after, true
}

// addSet puts a set in a group, with what the file that would be picked there loads.
func (g *grouping) addSet(set *set) {
	gr := g.groupNear(set.scope, set.items[0].name)
	gr.sets, gr.starts = append(gr.sets, set), append(gr.starts, set.items[0].name)
	for i, it := range set.items {
		if g.reached[it] = true; it.file.Host == nil {
			continue
		}
		p := g.load(it)
		runtime := g.runtimeOf(gr)
		if gr.runtime == nil && p.runtime != nil && runtime.Source == "" {
			runtime = g.describeRuntime(p.runtime)
		}
		if want := set.labels[i].rocm; !want.IsZero() && want != runtime.HIP && want != runtime.ROCm {
			continue
		}
		if set.role == inventory.Optional {
			for _, m := range p.members {
				m.role = inventory.Optional
			}
		}
		p.members = p.members[1:]
		starts := gr.starts
		gr.add(p)
		gr.starts = starts
	}
}

func (s *scanner) setPart(set *set) inventory.Part {
	side := &inventory.SideFiles{Kind: set.kind, Files: len(set.items)}
	part := inventory.Part{Path: s.display(set.pattern), Role: set.role, Loading: inventory.Module, Side: side}
	choiceOf := map[string]int{}
	for i, it := range set.items {
		label, file := set.labels[i], s.filePart(it, set.role)
		if _, ok := choiceOf[label.name]; !ok {
			choiceOf[label.name] = len(side.Choices)
			choice := inventory.Choice{Path: s.display(label.name), ROCm: label.rocm, Targets: []target.ID{label.target}}
			if label.target.Processor == "" {
				choice.Targets = file.Targets()
			}
			side.Choices = append(side.Choices, choice)
		}
		choice := &side.Choices[choiceOf[label.name]]
		choice.Bundles = append(choice.Bundles, file.Bundles...)
		if file.Damage != "" {
			choice.Damage = cmp.Or(choice.Damage, path.Base(it.name)+": "+file.Damage)
		}
		if it.file.Host != nil {
			part.Loading = file.Loading
		}
		part.Size, part.Bundles = part.Size+file.Size, append(part.Bundles, file.Bundles...)
	}
	return part
}
