package install

import (
	"context"
	"errors"

	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/environ"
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

	if in.Host && !opts.forLinker().NoRuntime {
		wait := ldso.Prefetch(env.Root)
		defer wait()
	}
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
		if !opts.Owners && opts.OwnersIf != nil && opts.OwnersIf(&install) {
			withOwners := describer
			withOwners.opts.Owners = true
			install = withOwners.describe(group, name)
		}
		if shipped := env.Shipped(group.scope.Root); len(shipped) > 0 {
			install.Env = environ.Map(shipped) // otherwise it keeps those of an application's service
		}
		if sandbox := group.scope.Root.Sandbox; sandbox != nil {
			for _, caveat := range sandbox.Caveats {
				fsys.AddProblem(sandbox.Root.Dir, errors.New(caveat))
			}
		}
		for _, build := range findBuilds(group, name, len(install.Parts) > 0, found, unused) {
			if opts.NoDeps {
				build = build.withoutDependencies()
			}
			install.Builds = append(install.Builds, build.describe(fsys))
		}
		installs[i] = install
	}

	skipUnused(fsys, found.Files, unused, grouper.loaded)
	AddSkipped(installs, skippedIn(fsys))
	return Result{Installs: installs, Problems: fsys.Problems(), Containers: found.Containers}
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

// skippedIn returns what the search of a file system has skipped.
func skippedIn(fsys *scanfs.FS) (skipped []inventory.Skipped) {
	for _, skip := range fsys.Skipped() {
		skipped = append(skipped, inventory.Skipped{Path: fsys.Display(skip.Name), Reason: skipMessage(skip.Reason)})
	}
	return skipped
}
