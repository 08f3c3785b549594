package install

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

var (
	errDebugFile = errors.New("is a separate debug file, which holds no code; name the binary that it belongs to")
	errNoCode    = errors.New("holds no GPU code")
)

// install turns a group into plain data.
func (g *grouping) install(gr *group) inventory.Install {
	in := inventory.Install{Root: g.display(g.rootOf(gr)), Env: g.src.env(), Runtime: g.runtimeOf(gr)}
	archives := map[string]bool{}
	var loose []*member
	for _, m := range gr.members {
		if host := m.file.Host; host != nil && (in.OS == "" || m.hasCode()) {
			in.OS = host.OS
		}
		switch host := m.file.Host; {
		case m.role == inventory.Ignored:
			if m.hasCode() {
				g.addSkipped(m.name, "ignored by a role rule")
			}
		case m.file.Kpack != nil:
			loose = append(loose, m)
		case host != nil && host.DebugOnly:
			if m.named {
				g.addProblem(m.real, errDebugFile, false)
			}
		case host != nil && host.KpackRef != nil:
			in.Parts = append(in.Parts, g.splitPart(m, archives))
		case m.hasCode() || m.file.Err != nil && m.role == inventory.Optional:
			in.Parts = append(in.Parts, g.filePart(m.item, m.role))
		case m.file.Err != nil && (m.given || !hostLibraries.match(m.key())):
			g.addProblem(m.real, m.file.Err, false)
		}
	}
	in.Parts = append(in.Parts, g.archiveParts(loose, archives)...)
	for _, set := range gr.sets {
		in.Parts = append(in.Parts, g.setPart(set))
	}
	for _, f := range gr.folders {
		in.Parts = append(in.Parts, g.folderPart(f))
	}
	g.settleRoles(gr, in.Parts)
	slices.SortStableFunc(in.Parts, func(a, b inventory.Part) int { return cmp.Compare(a.Path, b.Path) })
	in.Missing = g.missingOf(gr)
	in.Builds = g.buildsOf(gr, len(in.Parts) > 0)
	return in
}

func (s *scanner) filePart(it *item, role inventory.Role) inventory.Part {
	part := inventory.Part{Path: s.pathOf(it), Role: role, Loading: it.file.Loading, Size: s.size(it.real), Bundles: it.file.Bundles}
	if err := it.file.Err; err != nil {
		part.Damage = err.Error()
		s.addProblem(s.nameOf(it), err, true)
	}
	return part
}

// nameOf returns the name to show for a file: the real one, unless the walk came to it by a link.
func (s *scanner) nameOf(it *item) string {
	if it.given && !it.named {
		return it.name
	}
	return it.real
}

func (s *scanner) pathOf(it *item) string { return s.display(s.nameOf(it)) }

// settleRoles corrects the roles that depend on what else an install holds.
func (g *grouping) settleRoles(gr *group, parts []inventory.Part) {
	isAiter := func(part inventory.Part) bool { return part.Side != nil && part.Side.Kind == inventory.Aiter }
	hasCore := slices.ContainsFunc(parts, func(p inventory.Part) bool { return p.Role != inventory.Optional && !isAiter(p) })
	isAlone := !hasCore && len(gr.missing) == 0 && !slices.ContainsFunc(g.opts.Roles, func(r RoleRule) bool { return r.Role == inventory.Optional })
	for i, part := range parts {
		switch {
		case hasCore && isAiter(part) && part.Role == inventory.Alternative:
			// Programs that ship aiter use it only on the GPUs that it has kernels for.
			parts[i].Role = inventory.Optional
		case isAlone && part.Role == inventory.Optional:
			// With nothing around it that could do without it, it is what the question is about.
			parts[i].Role = inventory.Required
		}
	}
}

func (g *grouping) missingOf(gr *group) []inventory.MissingLibrary {
	var list []inventory.MissingLibrary
	for _, m := range gr.missing {
		name := path.Join(path.Dir(m.by.name), m.name)
		role := g.loadedRole(&item{name: name, real: name, below: m.name}, m.by.role)
		if role == inventory.Ignored {
			continue
		}
		library := inventory.MissingLibrary{Name: m.name, NeededBy: g.pathOf(m.by.item), Role: role}
		if m.other != "" {
			library.Found = g.display(m.other)
		}
		if i := slices.IndexFunc(list, func(l inventory.MissingLibrary) bool { return l.Name == m.name }); i < 0 {
			list = append(list, library)
		} else if strength(role) > strength(list[i].Role) {
			list[i] = library
		}
	}
	slices.SortFunc(list, func(a, b inventory.MissingLibrary) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// markUnused says of each item that the walk found why it would never be loaded, if so.
func (s *scanner) markUnused() {
	var lastResort []*item
	anyCode := len(s.folders) > 0
	for _, it := range s.items {
		role := s.userRole(it.name, it.real)
		switch host := it.file.Host; {
		case role == inventory.Ignored:
			it.unused = "ignored by a role rule"
		case it.named:
		case host != nil && host.DebugOnly:
			it.unused = "a debug file"
		case role != "" || s.opts.AllFiles:
		case s.servesAbsentTorch(it.scope, it.name, it):
			it.unused = unusedByTorch
		case it.file.Loading == inventory.LinkInput:
			it.unused, lastResort = "link input, which nothing loads", append(lastResort, it)
		default:
			if it.unused = idleReason(it); it.unused != "" && !s.torchOf(it.scope).isForeign() {
				lastResort = append(lastResort, it)
			}
		}
		anyCode = anyCode || it.unused == "" && it.hasCode()
	}
	if !anyCode { // a folder of tests or of objects is asked about for their sake
		for _, it := range lastResort {
			if it.hasCode() {
				it.unused = ""
			}
		}
	}
}

// idleReason is the table's word on a file, which the name of its Python package does not
// count for: one that is installed as "sample" or "benchmark" is there to be imported.
func idleReason(it *item) string {
	site, top := it.scope.site(it.name)
	if it.idle == "" || top == "" || strings.HasPrefix(top, "test") {
		return it.idle
	}
	inner := strings.TrimPrefix(it.name, path.Join(site, top))
	above, found := strings.CutSuffix(it.below, top+inner)
	if !found || inner == "" {
		return it.idle
	}
	_, reason := tableRole(above+"package"+inner, true)
	return reason
}

func (s *scanner) skipItem(it *item) {
	switch {
	case it.unused == "":
	case it.file.Err != nil:
		s.addSkipped(it.name, it.unused+"; "+it.file.Err.Error())
	case it.hasCode():
		s.addSkipped(it.name, it.unused)
	}
}
