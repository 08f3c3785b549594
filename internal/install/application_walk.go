package install

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// walkApplications is [walk.Walk] with what is known of applications. It adds the directories
// from which one reads GPU code, and leaves out the old versions that one keeps.
func walkApplications(
	fsys *scanfs.FS, root *sysroot.Root, scopes *scope.Table, args []string, opts Options,
) *walk.Result {
	found := walk.Walk(fsys, root, scopes, args)
	current, old := splitByVersion(fsys, versionedApplications(found.Files))

	wanted := dirsOfPrograms(found.Files)
	for _, app := range current {
		for _, dir := range app.readManifest().libraryDirs {
			if realDir, err := app.root.ResolveDir(dir); err == nil {
				wanted = sliceutil.AppendUnique(wanted, realDir)
			}
		}
	}
	if more := slices.DeleteFunc(slices.Clone(wanted), found.Visited); len(more) > 0 && !opts.NoDeps {
		found = walk.Walk(fsys, root, scopes, slices.Concat(args, more))
	}

	if opts.AllFiles {
		return found
	}
	for _, app := range old {
		leaveOut(fsys, found, app.home, app.name)
	}
	for _, app := range current {
		for _, dir := range app.unlistedLibraryDirs() {
			if !slices.Contains(wanted, dir) && fsys.ArgOf(dir) != dir {
				leaveOut(fsys, found, dir, app.name)
			}
		}
	}
	return found
}

// dirsOfPrograms returns the real names of the directories that belong to the programs that the user named.
func dirsOfPrograms(files []*scope.File) []string {
	var dirs []string
	for _, file := range files {
		if !file.IsArg() {
			continue
		}
		library := rocm.LibraryWithKey(file.Key())
		if library == nil || library.Application == nil {
			continue
		}
		dir := path.Dir(file.RealName)
		root := file.Scope.Root.For(dir)
		for _, pattern := range library.Application.ProgramDirs {
			for _, name := range root.Glob(dir, pattern) {
				if realDir, err := root.ResolveDir(name); err == nil {
					dirs = sliceutil.AppendUnique(dirs, realDir)
				}
			}
		}
	}
	return dirs
}

// versionedApplications returns the installations that a walk met of the applications that keep old versions.
func versionedApplications(files []*scope.File) []application {
	var apps []application
	for _, library := range rocm.Applications() {
		if !library.Application.KeepsOldVersions {
			continue
		}
		for _, file := range files {
			if app, ok := applicationOf(library, file); ok {
				apps = sliceutil.AppendUnique(apps, app)
			}
		}
	}
	return apps
}

// splitByVersion sets apart the installations that have a newer one beside them, and that the user did not name.
func splitByVersion(fsys *scanfs.FS, apps []application) (current, old []application) {
	for _, app := range apps {
		stem, version := splitVersion(app.home)
		isNewer := func(other application) bool {
			otherStem, otherVersion := splitVersion(other.home)
			return otherStem == stem && slices.Compare(otherVersion, version) > 0
		}
		if slices.ContainsFunc(apps, isNewer) && fsys.ArgOf(app.home) != app.home {
			old = append(old, app)
		} else {
			current = append(current, app)
		}
	}
	return current, old
}

// splitVersion splits a name such as "engine-1.67.0" at its last hyphen.
func splitVersion(name string) (stem string, version []int) {
	hyphen := strings.LastIndexByte(name, '-')
	for field := range strings.SplitSeq(name[hyphen+1:], ".") {
		number, _ := strconv.Atoi(field)
		version = append(version, number)
	}
	return name[:hyphen+1], version
}

// unlistedLibraryDirs returns the directories that lie beside those which the application's manifest names.
func (a application) unlistedLibraryDirs() []string {
	listed := a.readManifest().libraryDirs
	if len(listed) == 0 {
		return nil
	}
	all := a.root.Glob(path.Dir(listed[0]), "*")
	return slices.DeleteFunc(all, func(dir string) bool { return slices.Contains(listed, dir) })
}

// leaveOut removes all that lies in a directory from a walk's result, because an application no longer uses it.
func leaveOut(fsys *scanfs.FS, found *walk.Result, dir, application string) {
	isInside := func(file *scope.File) bool { return sysroot.Within(file.Name, dir) && !file.IsArg() }
	isKernelDirInside := func(k *kerneldir.Dir) bool { return sysroot.Within(k.Name, dir) }
	holdsCode := func(file *scope.File) bool { return isInside(file) && file.HasCode() }
	if slices.ContainsFunc(found.Files, holdsCode) || slices.ContainsFunc(found.KernelDirs, isKernelDirInside) {
		fsys.Skip(dir, scanfs.SkipReason{Cause: scanfs.OldVersion, Application: application})
	}
	found.Files = slices.DeleteFunc(slices.Clone(found.Files), isInside)
	found.AllNames = slices.DeleteFunc(slices.Clone(found.AllNames), isInside)
	found.KernelDirs = slices.DeleteFunc(found.KernelDirs, isKernelDirInside)
}
