package install

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// mayHaveLauncher reports whether there is a sign that something else sets the library path for a binary.
func (d describer) mayHaveLauncher(binary *scope.File) bool {
	root := binary.Scope.Root
	if site, _ := binary.Scope.Packages.Locate(binary.Name); site != "" && !binary.Host().Program {
		if !root.Host {
			return false
		}
		hooks := root.Glob(binary.Scope.Dir, "etc/conda/activate.d/*.sh")
		return slices.ContainsFunc(append(hooks, path.Join(binary.Scope.Dir, "bin/activate")), func(name string) bool {
			return isLauncher(root, name, binary)
		})
	}
	if isHelperProgram(binary) {
		return true
	}
	if !root.Host { // the scripts of an image are not kept
		return false
	}
	candidates := []string{
		root.Abs("usr/bin/" + path.Base(binary.Name)), root.Abs("usr/local/bin/" + path.Base(binary.Name)),
	}
	for _, dir := range d.launcherDirs(binary) {
		for _, entry := range root.List(dir) {
			if rocm.IsApplicationManifest(entry.Name) {
				return true
			}
			if entry.Type != vfs.Dir && !rocm.IsLibraryName(entry.Name) {
				candidates = append(candidates, path.Join(dir, entry.Name))
			}
		}
	}
	return slices.ContainsFunc(candidates, func(name string) bool { return isLauncher(root, name, binary) })
}

// isHelperProgram reports whether a program that a walk met lies where other programs keep those that they start.
func isHelperProgram(binary *scope.File) bool {
	const dirs rocm.Patterns = "lib lib64 libexec " + rocm.SitePackages + " " + rocm.DistPackages
	elements := strings.Split(path.Dir(binary.RelPath), "/")
	return binary.Host().Program && !binary.IsArg() && (dirs.MatchElements(elements) || rocm.InSiteDir(binary.Name))
}

// launcherDirs returns the directories of a binary's own application: from its own up to the one that
// the user named, or else to the one above bin or lib. Those that all software shares are left out.
func (d describer) launcherDirs(binary *scope.File) []string {
	const shared rocm.Patterns = "/ /bin /lib* /lib/*-linux-* /opt /usr /usr/* /usr/lib/*-linux-* /usr/local/*"
	const belowTop rocm.Patterns = "bin lib lib64 libexec"
	dir := path.Dir(binary.RealName)
	top := dir
	if belowTop.Match(path.Base(dir)) {
		top = path.Dir(dir)
	}
	if arg := d.fsys.ArgOf(dir); arg != "" && sysroot.Within(top, arg) {
		top = arg
	}
	dirs := []string{dir}
	for dir != top {
		dir = path.Dir(dir)
		dirs = append(dirs, dir, path.Join(dir, "bin"))
	}
	return slices.DeleteFunc(dirs, shared.Match)
}

// isLauncher reports whether a file of this machine is a script that sets the library path,
// or that reads in other settings and names the binary.
func isLauncher(root *sysroot.Root, name string, binary *scope.File) bool {
	const maxScript = 64 << 10
	realName := root.Find(name, vfs.Regular)
	if realName == "" {
		return false
	}
	const scriptNames rocm.Patterns = "*.sh *.py *.desktop *.service activate .envrc"
	if !scriptNames.Match(path.Base(name)) && !root.Content(realName).Script {
		return false
	}
	file, _, err := vfs.OpenFile(vfs.DiskPath(realName))
	if err != nil {
		return true
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, maxScript))
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	readsSettings := has("source ") || has("\n. ") || has("module load") || has("spack load")
	return has(rocm.EnvLibraryPath) || has("--library-path") || readsSettings && has(path.Base(binary.Name))
}
