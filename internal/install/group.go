package install

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
)

// group is an install in the making: the processes that load one runtime.
type group struct {
	process
	scope *scope
	// starts are the files and folders that put the group together.
	starts  []string
	byFile  map[*filescan.File]*member
	folders []*folder
	sets    []*set
}

type groupKey struct {
	scope   *scope
	runtime *filescan.File
	major   int
}

// grouping sorts a scan's items into groups.
type grouping struct {
	*scanner
	groups  []*group
	byKey   map[groupKey]*group
	reached map[*item]bool
	notable map[*item]bool
}

// installs sorts what the walk found into installs, and reads the side files that they need.
func (s *scanner) installs() []inventory.Install {
	g := &grouping{scanner: s, byKey: map[groupKey]*group{}, reached: map[*item]bool{}, notable: map[*item]bool{}}
	s.markUnused()
	sets := s.findSets()
	g.loadAll(sets)
	for _, set := range sets {
		g.addSet(set)
	}
	g.addFolders()
	g.addBareScopes()

	installs := make([]inventory.Install, len(g.groups))
	for i, group := range g.groups {
		installs[i] = g.install(group)
	}
	for _, it := range s.items {
		if !g.reached[it] || s.userRole(it.name, it.real) == inventory.Ignored {
			s.skipItem(it)
		}
	}
	if len(installs) > 0 {
		slices.SortFunc(s.skipped, func(a, b inventory.Skipped) int { return cmp.Compare(a.Path, b.Path) })
		first := max(0, slices.IndexFunc(installs, func(in inventory.Install) bool { return len(in.Parts) > 0 }))
		installs[first].Skipped = slices.Compact(s.skipped)
	}
	return installs
}

// loadAll starts a process from every item that no other one loads.
func (g *grouping) loadAll(sets []*set) {
	inSet, needed := map[*item]bool{}, map[string]bool{}
	for _, set := range sets {
		for _, it := range set.items {
			inSet[it] = true
		}
	}
	for _, it := range g.items {
		if it.file.Host != nil {
			for _, name := range it.file.Host.Needed {
				needed[libraryKey(name)] = true
			}
		}
	}
	// A library is best seen through what loads it, whose search path it may rely on.
	rank := func(it *item) int {
		switch host := it.file.Host; {
		case host != nil && host.Program:
			return 0
		case host != nil && !needed[it.key()] && !strings.HasPrefix(it.key(), "ggml-"):
			return 1
		}
		return 2
	}
	var unbound []*process
	for round := range 3 {
		for _, it := range g.items {
			if g.reached[it] || it.unused != "" || inSet[it] || rank(it) != round {
				continue
			}
			p := g.load(it)
			for _, m := range p.members {
				g.reached[m.item] = true
			}
			if p.runtime != nil || p.linkedMajor != 0 {
				g.groupFor(it.scope, p).add(p)
			} else if len(p.missing) > 0 || slices.ContainsFunc(p.members, g.isNotable) {
				unbound = append(unbound, p)
			}
		}
	}
	for _, p := range unbound {
		g.groupNear(p.members[0].scope, p.members[0].name).add(p)
	}
}

// isNotable reports whether a file has anything to say in a report.
func (g *grouping) isNotable(m *member) bool {
	notable, known := g.notable[m.item]
	if !known {
		notable = m.hasCode() || m.file.Err != nil || m.named || m.file.UsesTensile || buildOf(m.item).Kind != ""
		g.notable[m.item] = notable
	}
	return notable
}

func (g *grouping) groupFor(in *scope, p *process) *group {
	key := groupKey{scope: in, major: p.linkedMajor}
	if p.runtime != nil {
		key = groupKey{scope: in, runtime: p.runtime.file}
		if in.kind != python { // environments are judged apart even where they share a runtime
			key.scope = g.scopeFor(scopeKey{root: in.root})
		}
	}
	if g.byKey[key] == nil {
		g.byKey[key] = &group{scope: in, byFile: map[*filescan.File]*member{}}
		g.groups = append(g.groups, g.byKey[key])
	}
	return g.byKey[key]
}

// groupNear returns the group for something that does not say which runtime it loads: the one
// of its scope that has a file closest to it.
func (g *grouping) groupNear(in *scope, name string) *group {
	var best *group
	closest := -1
	for _, candidate := range g.groups {
		for _, m := range candidate.members {
			if m.scope == in && m.given {
				if n := len(sysroot.CommonDir(m.name, name)); n > closest {
					best, closest = candidate, n
				}
			}
		}
	}
	if best != nil {
		return best
	}
	p := &process{runtime: g.ownRuntime(in, name)}
	best = g.groupFor(in, p)
	best.add(p)
	return best
}

// ownRuntime returns the runtime that came with a scope, if any did.
func (g *grouping) ownRuntime(in *scope, near string) *item {
	var best *item
	for _, it := range g.items {
		if it.scope == in && it.file.Host != nil && !it.file.Host.DebugOnly && it.key() == hipKey &&
			(best == nil || len(sysroot.CommonDir(it.name, near)) > len(sysroot.CommonDir(best.name, near))) {
			best = it
		}
	}
	for _, dir := range in.preloaded() {
		if name := runtimeIn(in.root, dir); best == nil && name != "" {
			best = g.open(in, dir, name, false)
		}
	}
	return best
}

func (gr *group) add(p *process) {
	gr.runtime = cmp.Or(gr.runtime, p.runtime)
	gr.linkedMajor = cmp.Or(gr.linkedMajor, p.linkedMajor)
	gr.otherMajor = cmp.Or(gr.otherMajor, p.otherMajor)
	if p.atLeast.Compare(gr.atLeast) > 0 {
		gr.atLeast = p.atLeast
	}
	gr.missing = append(gr.missing, p.missing...)
	for i, m := range p.members {
		if i == 0 {
			gr.starts = append(gr.starts, m.name)
		}
		if known := gr.byFile[m.file]; known == nil {
			gr.byFile[m.file], gr.members = m, append(gr.members, m)
		} else if strength(m.role) > strength(known.role) {
			known.role = m.role
		}
	}
}

// addBareScopes gives a group to each environment without AMD GPU code that is worth a word,
// and to the first path if nothing else has one.
func (g *grouping) addBareScopes() {
	scopes := make([]*scope, 0, len(g.scopes))
	for _, in := range g.scopes {
		scopes = append(scopes, in)
	}
	slices.SortFunc(scopes, func(a, b *scope) int { return cmp.Compare(a.dir, b.dir) })
	for _, in := range scopes {
		if in.kind == python && len(g.packageBuilds(in)) > 0 && !slices.ContainsFunc(g.groups, func(gr *group) bool { return gr.scope == in }) {
			g.groupFor(in, &process{})
		}
	}
	if len(g.groups) == 0 && g.first != nil {
		g.groupFor(g.first, &process{})
	}
}

// rootOf returns the name that stands for a group.
func (g *grouping) rootOf(gr *group) string {
	named := func(name string) string {
		var innermost string
		for top := range g.aliases {
			if sysroot.Within(name, top) && len(top) > len(innermost) {
				innermost = top
			}
		}
		return innermost
	}
	if gr.runtime != nil && gr.scope.kind != python {
		// A program that uses one of several releases joins that release.
		if home := g.scopeAround(gr.runtime.scope.root, gr.runtime.real); home.kind == rocmRelease && named(home.dir) != "" {
			return home.dir
		}
	}
	if gr.scope.dir != "" && named(gr.scope.dir) != "" && g.countIn(gr.scope) == 1 {
		return gr.scope.dir
	}
	if len(gr.starts) == 0 {
		return cmp.Or(named(gr.scope.dir), g.src.Paths[0])
	}
	dir := gr.starts[0]
	for _, name := range gr.starts {
		dir = sysroot.CommonDir(dir, name)
	}
	switch top := named(dir); {
	case top != "" && len(g.groups) == 1:
		return top
	case top != "" && top != dir && len(gr.starts) == 1:
		return path.Dir(dir)
	}
	return dir
}

func (g *grouping) countIn(in *scope) (n int) {
	for _, gr := range g.groups {
		if gr.scope == in {
			n++
		}
	}
	return n
}

// Merge drops the installs that have nothing to say beside others, and makes the roots distinct.
func Merge(installs []inventory.Install, firstPath string) []inventory.Install {
	// A Python environment with the wrong build of torch is an answer in itself, and comes with advice.
	speaks := func(in inventory.Install) bool {
		return len(in.Parts)+len(in.Missing) > 0 || slices.ContainsFunc(in.Builds, func(b inventory.Build) bool { return b.Advice != "" })
	}
	if len(installs) == 0 {
		return []inventory.Install{{Root: firstPath}}
	}
	heir := slices.IndexFunc(installs, speaks)
	if heir < 0 {
		heir = max(0, slices.IndexFunc(installs, func(in inventory.Install) bool { return len(in.Builds) > 0 }))
	}
	for i, in := range installs {
		if i != heir && !speaks(in) {
			installs[heir].Skipped = append(installs[heir].Skipped, in.Skipped...)
			installs[heir].Builds = append(installs[heir].Builds, slices.DeleteFunc(in.Builds, func(b inventory.Build) bool { return b.Kind == inventory.CPUBuild })...)
		}
	}
	var kept []inventory.Install
	taken := map[string]int{}
	for i, in := range installs {
		if i == heir || speaks(in) {
			if taken[in.Root]++; taken[in.Root] > 1 {
				in.Root += " (" + strconv.Itoa(taken[in.Root]) + ")"
			}
			kept = append(kept, in)
		}
	}
	slices.SortStableFunc(kept, func(a, b inventory.Install) int { return cmp.Compare(a.Root, b.Root) })
	return kept
}
