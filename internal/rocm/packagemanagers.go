package rocm

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file has the commands of the package managers. Each is a list of words, to be quoted for a shell.
// It is nil where no command does the job: Nix and Spack are told what to install in other ways.
//
// Source: installing and reinstalling were run with pip, uv, micromamba, apt, dnf, zypper and pacman,
// in December 2026.

// InstallCommand installs packages with the manager of one package, and into its environment.
func InstallCommand(like inventory.Package, packages ...string) []string {
	return command(like, packages, verbs{
		pip:    []string{"install"},
		uv:     []string{"install"},
		conda:  []string{"install"},
		apt:    []string{"install"},
		dnf:    []string{"install"},
		zypper: []string{"install"},
		pacman: []string{"-S"},
	})
}

// ReinstallCommand is [InstallCommand] for packages that the manager takes to be installed already.
// It leaves their dependencies alone, which pip and uv would replace with builds for CUDA.
func ReinstallCommand(like inventory.Package, packages ...string) []string {
	return command(like, packages, verbs{
		pip:    []string{"install", "--force-reinstall", "--no-deps"},
		uv:     []string{"install", "--reinstall", "--no-deps"},
		conda:  []string{"install", "--force-reinstall"},
		apt:    []string{"install", "--reinstall"},
		dnf:    []string{"reinstall"},
		zypper: []string{"install", "--force"},
		pacman: []string{"-S"},
	})
}

// UninstallCommand is the reverse of [InstallCommand].
func UninstallCommand(like inventory.Package, packages ...string) []string {
	return command(like, packages, verbs{
		pip:    []string{"uninstall"},
		uv:     []string{"uninstall"},
		conda:  []string{"remove"},
		apt:    []string{"remove"},
		dnf:    []string{"remove"},
		zypper: []string{"remove"},
		pacman: []string{"-R"},
	})
}

// PackageCommands is one action on some packages, which can have different managers.
type PackageCommands struct {
	// Requirements name the packages as their managers take them. A package with no known name is left out.
	Requirements []string
	// Lines has a line for the shell for each manager and environment that has a command.
	Lines []string
	// UsesIndex is set if a line takes packages from Python's indexes.
	UsesIndex bool
}

// CommandsFor applies a command, such as [ReinstallCommand], to packages, for the shell of an operating system.
func CommandsFor(
	system target.OS, command func(inventory.Package, ...string) []string, packages []inventory.Package,
) PackageCommands {
	var places []inventory.Package
	requirements := map[inventory.Package][]string{}
	for _, pkg := range packages {
		place := inventory.Package{Manager: pkg.Manager, Environment: pkg.Environment}
		places = sliceutil.AppendUnique(places, place)
		requirements[place] = sliceutil.AppendUnique(requirements[place], Requirement(pkg))
	}
	var c PackageCommands
	for _, place := range places {
		c.Requirements = append(c.Requirements, requirements[place]...)
		if words := command(place, requirements[place]...); words != nil && len(requirements[place]) > 0 {
			c.Lines = append(c.Lines, shell.Join(system, words...))
			c.UsesIndex = c.UsesIndex || InstallsWheels(place.Manager)
		}
	}
	return c
}

// verbs are the words that tell each manager what to do.
type verbs struct{ pip, uv, conda, apt, dnf, zypper, pacman []string }

func command(like inventory.Package, packages []string, v verbs) []string {
	program := []string{string(like.Manager)}
	asRoot := []string{"sudo", string(like.Manager)}
	environment := func(flag string) []string {
		if like.Environment == "" {
			return nil
		}
		return []string{flag, like.Environment}
	}
	switch like.Manager {
	case inventory.Pip:
		if like.Environment != "" {
			program = []string{like.Environment, "-m", "pip"}
		}
		return slices.Concat(program, v.pip, packages)
	case inventory.UV:
		return slices.Concat(program, []string{"pip"}, v.uv, packages, environment("--python"))
	case inventory.Conda, inventory.Mamba, inventory.Micromamba:
		return slices.Concat(program, v.conda, packages, environment("--prefix"))
	case inventory.APT:
		return slices.Concat(asRoot, v.apt, packages)
	case inventory.DNF:
		return slices.Concat(asRoot, v.dnf, packages)
	case inventory.Zypper:
		return slices.Concat(asRoot, v.zypper, packages)
	case inventory.Pacman:
		return slices.Concat(asRoot, v.pacman, packages)
	}
	return nil
}

// Requirement returns the word with which a manager is asked for a package, or "" if its name is not known.
func Requirement(pkg inventory.Package) string {
	if pkg.Name != "" && pkg.Version != "" {
		return pkg.Name + "==" + pkg.Version
	}
	return cmp.Or(pkg.Name, pkg.Provides)
}

// InstallsWheels reports whether a manager takes packages from Python's indexes.
func InstallsWheels(manager inventory.Manager) bool {
	return manager == inventory.Pip || manager == inventory.UV
}

// IsSystemManager reports whether a manager installs a Linux distribution's packages.
func IsSystemManager(manager inventory.Manager) bool {
	switch manager {
	case inventory.APT, inventory.DNF, inventory.Zypper, inventory.Pacman:
		return true
	}
	return false
}
