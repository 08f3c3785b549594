package install

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// process is one binary with all that it would load.
type process struct {
	members []*member
	// runtime is the HIP library, if one is found.
	runtime *item
	// linkedMajor and atLeast are what the members ask of the runtime.
	linkedMajor int
	atLeast     inventory.Version
	otherMajor  string
	missing     []missing
}

type member struct {
	*item
	loads     []*member
	inherited []string
	role      inventory.Role
}

type missing struct {
	name, other string
	by          *member
}

// load follows a binary's needs breadth first, as the dynamic linker does.
func (s *scanner) load(start *item) *process {
	first := &member{item: start}
	p := &process{members: []*member{first}}
	// A name is looked for once: all who need it get what the first one got.
	byName := map[string]*member{}
	byItem := map[*item]*member{start: first}
	add := func(by *member, it *item, inherited []string) *member {
		if byItem[it] == nil {
			byItem[it] = &member{item: it, inherited: inherited}
			p.members = append(p.members, byItem[it])
		}
		by.loads = append(by.loads, byItem[it])
		return byItem[it]
	}
	for i := 0; i < len(p.members) && s.ctx.Err() == nil; i++ {
		m := p.members[i]
		host := m.file.Host
		if host == nil || m.key() == hipKey {
			continue
		}
		if host.NeedsHIP.Compare(p.atLeast) > 0 {
			p.atLeast = host.NeedsHIP
		}
		if host.Soname != "" {
			byName[host.Soname] = m
		}
		search := s.searchPathOf(m.item, m.inherited)
		for _, name := range host.Needed {
			key := libraryKey(name)
			if loaded, asked := byName[name]; asked {
				if loaded != nil {
					m.loads = append(m.loads, loaded)
				}
				continue
			}
			switch {
			case key == hipKey:
				byName[name] = nil
				s.loadRuntime(p, m, name, search)
			case s.opts.NoDeps:
				if it := m.scope.nearest(m.item, name); it != nil {
					byName[name] = add(m, it, search.inherited)
				}
			case !basicLibraries.match(key):
				if it := s.findLibrary(m.item, name, search); it != nil {
					byName[name] = add(m, it, search.inherited)
				} else if couldHoldCode(key, m.item, start) {
					other, _ := s.otherMajor(m.item, name, search)
					p.missing = append(p.missing, missing{name, other, m})
				}
			}
		}
		if !s.opts.NoDeps {
			opened, dirs := s.pluginsOf(m.item, start)
			for _, it := range opened {
				add(m, it, slices.Concat(dirs, search.inherited))
			}
		}
	}
	s.giveRoles(first, inventory.Required)
	return p
}

func (s *scanner) loadRuntime(p *process, by *member, name string, search searchPath) {
	if p.linkedMajor == 0 {
		p.linkedMajor = hipMajor(name)
	}
	if s.opts.AllFiles && s.opts.NoDeps && !s.opts.Runtime {
		return // a listing does not depend on the runtime
	}
	found := s.findLibrary(by.item, name, search)
	if found != nil {
		if p.runtime == nil {
			p.runtime = found
		}
		return
	}
	other, ofHost := s.otherMajor(by.item, name, search)
	p.otherMajor = other
	// What this machine happens to have says nothing about the one that the software is meant for.
	if other != "" && !ofHost && !s.opts.NoDeps {
		p.missing = append(p.missing, missing{name, other, by})
	}
}

// couldHoldCode decides whether a library that was not found bears on the verdict. One that is
// not known does, unless the binary that needs it has nothing to do with GPUs and was only met in a walk.
func couldHoldCode(key string, by, start *item) bool {
	if hostLibraries.match(key) {
		return false
	}
	if gpuLibraries.match(key) || by.hasCode() || by.needs(hipKey) {
		return true
	}
	host := start.file.Host
	return start.named || by == start && host.Program && start.scope.kind != python && len(host.RPath)+len(host.RunPath) > 0
}

// pluginsOf returns the libraries that a binary is known to open, and the folders that it lets them search.
func (s *scanner) pluginsOf(loader, start *item) (opened []*item, dirs []string) {
	for _, plugin := range plugins {
		if !plugin.loader.match(loader.key()) {
			continue
		}
		for _, from := range slices.Compact([]string{path.Dir(loader.real), path.Dir(start.real)}) {
			r := loader.scope.root.For(from)
			for _, pattern := range plugin.files {
				for _, name := range r.Glob(from, pattern) {
					dir, base := path.Split(name)
					it := s.open(loader.scope, strings.TrimSuffix(dir, "/"), base, loader.file.Host.OS == target.Windows)
					if it != nil && suits(it, loader) {
						opened = append(opened, it)
					}
				}
			}
			for _, pattern := range plugin.libraryDirs {
				dirs = append(dirs, r.Glob(from, pattern)...)
			}
		}
	}
	return opened, dirs
}

// giveRoles passes roles down: what only an optional library loads is optional too.
func (s *scanner) giveRoles(m *member, limit inventory.Role) {
	role := s.loadedRole(m.item, limit)
	if m.role != "" && strength(role) <= strength(m.role) {
		return
	}
	m.role = role
	for _, loaded := range m.loads {
		s.giveRoles(loaded, role)
	}
}
