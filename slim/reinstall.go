package slim

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/slimming/record"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// reinstallCommands returns the commands that restore the packages whose files are changed in place.
func (j *job) reinstallCommands(p *plan) []string {
	commands := []string{}
	if j.changedRoot() == "" {
		return commands
	}
	// A part is a file, or a directory of side files.
	isChanged := map[string]bool{}
	for _, file := range p.files {
		for name := file.Name; file.isChanged() && !isChanged[name]; name = path.Dir(name) {
			isChanged[name] = true
		}
	}
	for _, install := range p.before.inventory.Installs {
		var packages []inventory.Package
		for _, part := range install.Parts {
			name, isInside := j.input.nameOf(part.Path)
			if !isInside {
				continue
			}
			if isChanged[name] {
				packages = sliceutil.AppendUnique(packages, part.Owner)
			}
			packages = p.appendDistributions(packages, name, part.Owner)
		}
		commands = sliceutil.AppendUnique(commands,
			rocm.CommandsFor(install.OS, rocm.ReinstallCommand, packages).Lines...)
	}
	return commands
}

// appendDistributions adds the Python distributions that lose files, in the site-packages directory of a part.
// They need not own a part: some hold only one GPU's side files.
func (p *plan) appendDistributions(
	packages []inventory.Package, part string, owner inventory.Package,
) []inventory.Package {
	if !rocm.InstallsWheels(owner.Manager) {
		return packages
	}
	for _, change := range p.changes {
		if !record.IsRecord(change.Name) {
			continue
		}
		site, info := path.Split(path.Dir(change.Name))
		pkg := owner
		pkg.Name, pkg.Version = pkgdb.SplitDistribution(strings.TrimSuffix(info, path.Ext(info)))
		isListed := func(listed inventory.Package) bool {
			return strings.EqualFold(listed.Name, pkg.Name) && listed.Environment == pkg.Environment
		}
		if strings.HasPrefix(part, site) && pkgdb.IsName(pkg.Name) && !slices.ContainsFunc(packages, isListed) {
			packages = append(packages, pkg)
		}
	}
	return packages
}
