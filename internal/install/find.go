package install

import (
	"cmp"
	"context"
	"slices"

	"github.com/gfxkit/gfxkit/internal/environ"
	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// Input is one file system to search, and where to start in it.
type Input struct {
	FS vfs.FS
	// Paths are the files and directories of FS that the user named. There is at least one.
	Paths []string
	// Host is set for this machine's disk. Any other FS is its own root file system.
	Host bool
	// Environ is the environment that the software would run in, in the form of [os.Environ].
	Environ []string
}

// Result is what one file system holds.
type Result struct {
	Installs []inventory.Install
	// Problems are in no particular order.
	Problems []inventory.Problem
	// Containers are the archives, packages and images that the walk met and did not open.
	Containers []string
}

// Find returns the installs in a file system. If ctx is cancelled, the result is incomplete.
func Find(ctx context.Context, in Input, opts Options) Result {
	var progress func(dir string)
	if in.Host { // any other file system has been read by now, with progress of its own
		progress = opts.Progress
	}
	fsys := scanfs.New(ctx, in.FS, progress)
	env := scanfs.Env{Root: &sysroot.Root{FS: in.FS, Dir: "/", Host: in.Host}, Variables: in.Environ}
	scopes := &scope.Table{}

	found := walkApplications(fsys, env.Root, scopes, in.Paths, opts)

	assigner := roles.NewAssigner(fsys, opts.Roles)
	unused := assigner.FindUnused(found, opts.AllFiles)
	keepTranslators(unused)
	sets := fileset.Find(found, unused, assigner)

	grouper := newGrouper(found, scopes, ldso.New(fsys, env, found.AllNames, opts.forLinker()), assigner)
	grouper.addProcesses(unused, sets)
	grouper.addSets(sets, env)
	grouper.addKernelDirs(fsys, env, opts)
	grouper.addScopesWithoutCode()

	describer := describer{fsys: fsys, env: env, scopes: scopes, assigner: assigner, opts: opts}
	installs := make([]inventory.Install, len(grouper.groups))
	for i, group := range grouper.groups {
		name := nameOf(group, grouper.groups, fsys, scopes, in.Paths[0])
		install := describer.describe(group, name)
		if shipped := in.shippedEnv(); shipped != nil { // otherwise it keeps those of an application's service
			install.Env = shipped
		}
		for _, build := range findBuilds(group, name, len(install.Parts) > 0, found, unused) {
			install.Builds = append(install.Builds, build.describe(fsys))
		}
		installs[i] = install
	}

	skipUnused(fsys, found.Files, unused, grouper.loaded)
	attachSkipped(installs, fsys)
	return Result{Installs: installs, Problems: fsys.Problems(), Containers: found.Containers}
}

// shippedEnv returns the environment variables that come with the software, such as an image's.
func (in Input) shippedEnv() map[string]string {
	if in.Host || len(in.Environ) == 0 {
		return nil
	}
	return environ.Map(in.Environ)
}

// skipUnused records the unused files that hold GPU code, or might if they could be read.
func skipUnused(fsys *scanfs.FS, files []*scope.File, unused roles.Unused, loaded map[*scope.File]bool) {
	for _, file := range files {
		reason, ok := unused[file]
		usedAfterAll := loaded[file] && reason.Cause != scanfs.IgnoredByRule
		if !ok || usedAfterAll {
			continue
		}
		reason.Err = file.Content.Err
		if reason.Err != nil || file.HasCode() {
			fsys.Skip(file.Name, reason)
		}
	}
}

// attachSkipped lists all that was skipped under the first install that has parts, or else under the first.
func attachSkipped(installs []inventory.Install, fsys *scanfs.FS) {
	if len(installs) == 0 {
		return
	}
	var skipped []inventory.Skipped
	for _, skip := range fsys.Skipped() {
		skipped = append(skipped, inventory.Skipped{Path: fsys.Display(skip.Name), Reason: skipMessage(skip.Reason)})
	}
	slices.SortFunc(skipped, func(a, b inventory.Skipped) int { return cmp.Compare(a.Path, b.Path) })

	first := slices.IndexFunc(installs, func(in inventory.Install) bool { return len(in.Parts) > 0 })
	installs[max(first, 0)].Skipped = slices.Compact(skipped)
}
