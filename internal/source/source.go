package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/coinstall"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/redact"
	"github.com/gfxkit/gfxkit/inventory"
)

// Source is one file system to scan, and where to start in it.
type Source struct {
	FS vfs.FS
	// Paths are the names in FS that are read or walked.
	Paths []string
	// Host is set for this machine's disk. Any other FS is its own root file system.
	Host bool
	// Environ is the environment that the software would run in: that of the options on this
	// machine, an image's own, and none in an archive.
	Environ []string
}

// Visitor scans one source. It returns the names of the containers that it met, and whether it found GPU code.
type Visitor func(Source) (containers []string, hasCode bool)

// Unopened is what [Each] did not visit.
type Unopened struct {
	// Problems are the paths that could not be opened.
	Problems []inventory.Problem
	// Skipped are the containers that were taken for data, and the images that nothing would run.
	Skipped []inventory.Skipped
}

// Each turns arguments into sources, and visits each.
func Each(ctx context.Context, args []string, opts Options, visit Visitor) Unopened {
	t := &traversal{
		ctx:    ctx,
		opener: &opener{opts: opts, disk: diskFor(ctx, opts), cache: cmp.Or(opts.Cache, &Cache{})},
		visit:  visit,
	}
	containers, names := t.openArguments(args)
	if len(args) > 1 {
		containers, names = joinUnpacked(ctx, t.opener, containers, names)
	}
	if len(names) > 0 {
		containers = append(containers, t.visitDisk(names)...)
	}
	t.visitContainers(containers)
	return Unopened{Problems: t.problems, Skipped: t.skipped}
}

// traversal is the state of one call of [Each].
type traversal struct {
	ctx      context.Context
	opener   *opener
	visit    Visitor
	problems []inventory.Problem
	skipped  []inventory.Skipped
}

// openArguments returns the arguments that are containers, and the names on the disk of all others.
func (t *traversal) openArguments(args []string) (containers []*memfs.FS, names []string) {
	outers, members := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		outers[i], members[i] = splitArgument(arg)
	}
	t.opener.requested = members // a container is read once, for all arguments that lead into it
	for i, arg := range args {
		contents, err := t.opener.openArgument(t.ctx, outers[i])
		isPlain := errors.Is(err, errPlainPath)
		if !isPlain && members[i] == "" {
			t.opener.markReported(arg)
		}
		switch {
		case err == nil:
			contents, err = archive.ResolveMember(contents, members[i])
			containers = append(containers, t.accept(redact.URL(arg), contents, err)...)
		case errors.Is(err, oci.ErrOnlyArtifacts) && isDir(arg): // its files are judged as any others
		case !isPlain:
			t.addProblem(redact.URL(outers[i]), err)
		}
		// Other files may lie beside a directory's images, and what comes before a payload is judged too.
		if isPlain || members[i] == "" && (isDir(arg) || hasPrefix(arg)) {
			if name, err := t.opener.disk.Name(arg); err != nil {
				t.addProblem(outers[i], err)
			} else {
				names = append(names, name)
			}
		}
	}
	return containers, names
}

// visitDisk visits paths on this machine, and returns the containers in them.
func (t *traversal) visitDisk(names []string) (containers []*memfs.FS) {
	disk := t.opener.disk
	src := Source{FS: changedDisk(t.ctx, disk), Paths: names, Host: true, Environ: t.opener.opts.Environ}
	met := t.visitSource(src, memfs.Plain)
	t.opener.readImageDirs(t.ctx, met)
	for _, name := range met {
		for _, found := range t.opener.openInTree(t.ctx, name) {
			containers = append(containers, t.accept(found.display, found.contents, found.err)...)
		}
	}
	return containers
}

// visitContainers visits containers that were given or found together, and then those inside them.
func (t *traversal) visitContainers(containers []*memfs.FS) {
	for _, set := range coinstall.GroupCoinstallable(containers) {
		fsys, err := coinstall.Install(set)
		if err != nil {
			t.addProblem(set[0].Display("/"), err)
			continue
		}
		var nested []*memfs.FS
		for _, name := range t.visitSource(Source{FS: fsys, Paths: fsys.Starts, Environ: fsys.Env}, fsys.Kind) {
			contents, err := archive.Nested(fsys, name)
			switch {
			case errors.Is(err, archive.ErrClosed):
				t.addClosed(fsys.Display(name))
			case !errors.Is(err, oci.ErrOnlyArtifacts):
				nested = append(nested, t.accept(archive.DisplayNested(fsys, name), contents, err)...)
			}
		}
		t.visitContainers(nested)
	}
}

// visitSource visits one source, and returns the names of the containers in it that are to be judged too.
func (t *traversal) visitSource(src Source, kind memfs.Kind) []string {
	if t.ctx.Err() != nil {
		return nil
	}
	containers, hasCode := t.visit(src)
	judged, closed := selectNested(src, kind, containers, hasCode)
	for _, name := range closed {
		t.addClosed(src.FS.Display(name))
	}
	return judged
}

// accept records what went wrong with a container, and returns what can be scanned of it.
// One that is truncated is not scanned at all: what it lacks would pass for a verdict.
func (t *traversal) accept(display string, contents []*memfs.FS, err error) []*memfs.FS {
	if err != nil {
		t.addProblem(display, err)
		return nil
	}
	for _, fsys := range contents {
		t.problems = append(t.problems, fsys.Problems()...)
		for _, reason := range fsys.Omitted {
			t.skipped = append(t.skipped, inventory.Skipped{Path: display, Reason: reason})
		}
	}
	return contents
}

func (t *traversal) addClosed(display string) {
	const reason = "an archive that was taken for data; give its own path to judge it"
	t.skipped = append(t.skipped, inventory.Skipped{Path: display, Reason: reason, Archive: true})
}

func (t *traversal) addProblem(display string, err error) {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // unwrapping a wrapped one would lose its context
		err = pathErr.Err
	}
	err = archive.ExplainByName(display, err)
	t.problems = append(t.problems, inventory.Problem{Path: display, Message: err.Error()})
}
