package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// shelf is the files of one folder of kernels, and what has been read of them.
// Its names are relative to the folder.
type shelf struct {
	*scanner
	*folder
	// names is sorted. dirs has the subfolders of the top, even empty ones.
	names, dirs []string
	files       map[string]shelved
	facts       map[string]*filescan.File
	damage      string
}

type resolved struct {
	name  string
	entry vfs.Entry
	err   error
}

type shelved struct {
	real string
	size int64
}

// folderPart reads a folder of kernels, as far as the targets of interest need it.
func (s *scanner) folderPart(f *folder) inventory.Part {
	side := &inventory.SideFiles{Kind: f.kind, Absent: f.absent, Variable: f.setBy, Package: devicePackage(f.scope, f.dir, false)}
	part := inventory.Part{Path: s.display(f.dir), Role: f.role, Loading: inventory.Module, Side: side}
	if f.absent {
		return part
	}
	sh := &shelf{scanner: s, folder: f, files: map[string]shelved{}, facts: map[string]*filescan.File{}}
	sh.list(f.dir, "")
	sh.names = slices.Sorted(maps.Keys(sh.files))
	if s.opts.AllFiles {
		sh.readAll(slices.DeleteFunc(slices.Clone(sh.names), sh.isUnlisted))
	}
	side.Choices = f.choices(sh)
	slices.SortStableFunc(side.Choices, func(a, b inventory.Choice) int { return slices.CompareFunc(a.Targets, b.Targets, target.ID.Compare) })
	counted := map[*filescan.File]bool{}
	for _, name := range sh.names {
		part.Size += sh.files[name].size
		if file := sh.facts[name]; file != nil && !counted[file] {
			counted[file] = true
			part.Bundles = append(part.Bundles, file.Bundles...)
		}
	}
	side.Files, part.Damage = len(sh.names), sh.damage
	return part
}

// isUnlisted reports whether a listing can pass over a file: it is for other processors than
// those of interest, or is Tensile's data, of which a choice reads what it needs.
func (sh *shelf) isUnlisted(name string) bool {
	id, _, _, named := filescan.TargetInName(name)
	return named && sh.opts.HasTargets && !sh.opts.Wants(id.Processor) || filescan.IsTensileData(path.Base(name))
}

// list follows links to folders only at the top, where one GPU's may stand for another's. So none can loop.
func (sh *shelf) list(dir, prefix string) {
	if sh.ctx.Err() != nil {
		return
	}
	entries, err := sh.src.FS.ReadDir(dir)
	if err != nil {
		sh.damage = cmp.Or(sh.damage, strings.TrimPrefix(strings.TrimSuffix(prefix, "/")+": ", ": ")+err.Error())
		sh.addProblem(dir, err, true)
	}
	r := sh.scope.root.For(dir)
	found := make([]resolved, len(entries))
	parallel(len(entries), func(i int) {
		found[i].name, found[i].entry, found[i].err = r.ResolveIn(dir, entries[i].Name)
	})
	for i, at := range found {
		switch name := prefix + entries[i].Name; {
		case at.err != nil && !sysroot.IsAbsent(at.err):
			sh.damage = cmp.Or(sh.damage, name+": "+at.err.Error())
			sh.addProblem(path.Join(dir, entries[i].Name), at.err, true)
		case at.err != nil:
		case at.entry.Type == vfs.Regular:
			sh.files[name] = shelved{at.name, at.entry.Size}
		case at.entry.Type == vfs.Dir && !sysroot.Within(dir, at.name) && (prefix == "" || entries[i].Type == vfs.Dir):
			if prefix == "" {
				sh.dirs = append(sh.dirs, name)
			}
			sh.list(at.name, name+"/")
		}
	}
}

func (sh *shelf) has(name string) bool { return sh.files[name].real != "" }

// first returns the first of the names that is there, or "".
func (sh *shelf) first(names ...string) string {
	if i := slices.IndexFunc(names, sh.has); i >= 0 {
		return names[i]
	}
	return ""
}

// readAll reads files on every core, and reports those that fail.
func (sh *shelf) readAll(names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return sh.facts[name] != nil || !sh.has(name) })
	files := make([]*filescan.File, len(names))
	parallel(len(names), func(i int) { files[i] = sh.read(sh.files[names[i]].real) })
	for i, name := range names {
		if sh.facts[name] = files[i]; files[i].Err != nil {
			sh.addProblem(path.Join(sh.dir, name), files[i].Err, true)
		}
	}
}

// fill reads the code files of a choice.
func (sh *shelf) fill(choice *inventory.Choice, names []string) {
	sh.readAll(names)
	for _, name := range names {
		file := sh.facts[name]
		choice.Bundles = append(choice.Bundles, file.Bundles...)
		if sh.noteDamage(choice, name); file.Err == nil && len(file.Bundles) == 0 {
			choice.Damage = cmp.Or(choice.Damage, name+": holds no GPU code")
			sh.addProblem(path.Join(sh.dir, name), errNoCode, true)
		}
	}
}

func (sh *shelf) noteDamage(choice *inventory.Choice, name string) {
	if file := sh.facts[name]; file != nil && file.Err != nil {
		choice.Damage = cmp.Or(choice.Damage, name+": "+file.Err.Error())
	}
}

// wanted reports whether a choice has to be read. A listing reads it only with the kernels,
// which take longer anyway, and without which no two builds are compared.
func (sh *shelf) wanted(p target.Processor) bool {
	return (!sh.opts.AllFiles || sh.opts.Kernels) && sh.opts.Wants(p)
}

func (sh *shelf) choice(name string, ids ...target.ID) inventory.Choice {
	return inventory.Choice{Path: sh.display(path.Join(sh.dir, name)), Targets: ids}
}

// under returns the names that start with a prefix.
func (sh *shelf) under(prefix string) []string {
	start, _ := slices.BinarySearch(sh.names, prefix)
	end := start
	for end < len(sh.names) && strings.HasPrefix(sh.names[end], prefix) {
		end++
	}
	return sh.names[start:end]
}

func isCodeName(name string) bool { return path.Ext(name) == ".co" || path.Ext(name) == ".hsaco" }

// aiterChoices reads one subfolder for each GPU.
func aiterChoices(sh *shelf) (choices []inventory.Choice) {
	for _, dir := range sh.dirs {
		id, before, after, ok := filescan.TargetInName(dir)
		code := slices.DeleteFunc(slices.Clone(sh.under(dir+"/")), func(name string) bool { return !isCodeName(name) })
		if !ok || before+after != "" || len(code) == 0 {
			continue
		}
		choice := sh.choice(dir, id)
		if choice.Unread = !sh.wanted(id.Processor); !choice.Unread {
			sh.fill(&choice, code)
		}
		choices = append(choices, choice)
	}
	return choices
}

// aotritonChoices goes by the names of the packs: a processor, or a family such as "gfx11xx".
func aotritonChoices(sh *shelf) (choices []inventory.Choice) {
	for _, dir := range sh.dirs {
		pack, ok := strings.CutPrefix(dir, "amd-")
		if !ok || len(sh.under(dir+"/")) == 0 {
			continue
		}
		pattern := "gfx" + strings.ReplaceAll(strings.TrimPrefix(pack, "gfx"), "x", "?")
		choice, built := sh.choice(dir), sh.builtMembers(dir)
		choice.Family = strings.Contains(pattern, "?") && len(built) == 0
		for _, p := range target.Processors() {
			if ok, _ := path.Match(pattern, string(p)); ok && (len(built) == 0 || slices.Contains(built, p)) {
				choice.Targets = append(choice.Targets, target.ID{Processor: p})
			}
		}
		if len(choice.Targets) > 0 {
			choices = append(choices, choice)
		}
	}
	return choices
}

// builtMembers returns the processors that a family's pack has images for, or none if it does not
// tell. It reads several archives, because a build can leave a member out of one variant.
func (sh *shelf) builtMembers(pack string) (members []target.Processor) {
	const samples = 8
	names := slices.DeleteFunc(slices.Clone(sh.under(pack+"/")), func(name string) bool { return !filescan.IsFamilySample(name) })
	for i := 0; i < len(names); i += max(1, len(names)/samples) {
		sh.readAll(names[i : i+1])
		members = append(members, sh.facts[names[i]].FamilyMembers...)
	}
	return members
}

// cacheChoices lists the processors that a library has ready-made kernels or tuning data for.
func cacheChoices(sh *shelf) (choices []inventory.Choice) {
	for _, name := range sh.names {
		id, _, _, ok := filescan.TargetInName(path.Base(name))
		id = target.ID{Processor: id.Processor}
		if ok && !slices.ContainsFunc(choices, func(c inventory.Choice) bool { return c.Targets[0] == id }) {
			choices = append(choices, sh.choice(name, id))
		}
	}
	return choices
}
