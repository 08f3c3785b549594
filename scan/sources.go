package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/internal/redact"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// source is one tree to scan, and where to start in it.
type source struct {
	tree vfs.FS
	// paths are the names in the tree that are read or walked.
	paths []string
	// host is set for this machine's disk. Any other tree is its own root file system.
	host bool
	// environ is the environment that the software would run in: the options' on this
	// machine, an image's own, and none in an archive.
	environ []string
}

// visitor scans one source. It returns the containers that it met, and whether it found GPU code.
type visitor func(source) (containers []string, hasCode bool)

// opener turns paths into sources.
type opener struct {
	ctx   context.Context
	opts  Options
	disk  *vfs.Disk
	cache *Cache
	visit visitor
	// asked holds the arguments' paths inside containers.
	asked    []string
	problems []inventory.Problem
}

// eachSource turns arguments into trees and visits each. It returns what could not be opened.
func eachSource(ctx context.Context, args []string, opts Options, visit visitor) []inventory.Problem {
	o := &opener{ctx: ctx, opts: opts, disk: newDisk(opts.facts()), cache: cmp.Or(opts.Cache, &Cache{}), visit: visit}
	outers := make([]string, len(args))
	o.asked = make([]string, len(args))
	for i, arg := range args {
		outers[i], o.asked[i] = splitArgument(arg)
	}
	var containers []*archive.Tree
	var names []string
	for i, arg := range args {
		shown := outers[i]
		trees, err := o.argument(outers[i])
		if errors.Is(err, errNoContainer) {
			var name string
			if name, err = o.disk.Name(arg); err == nil {
				names = append(names, name)
			}
		} else if err == nil {
			shown = arg
			trees, err = archive.ResolveMember(trees, o.asked[i])
		}
		containers = append(containers, o.keep(redact.URL(shown), trees, err)...)
	}
	if len(args) > 1 {
		containers, names = o.joinUnpacked(containers, names)
	}
	if len(names) > 0 {
		for _, name := range o.scan(source{tree: o.disk, paths: names, host: true, environ: opts.Environ}, archive.Plain) {
			trees, err := o.found(name)
			containers = append(containers, o.keep(o.disk.Display(name), trees, err)...)
		}
	}
	o.install(containers)
	return o.problems
}

func newDisk(facts filescan.Options) *vfs.Disk {
	disk := vfs.NewDisk(facts)
	disk.IsContainer = archive.Sniff
	return disk
}

// splitArgument parts a path as reports show it into the outermost container and the rest, such
// as "!inner/path" or ":tag". A file that has the whole for its name is not split.
func splitArgument(arg string) (outer, rest string) {
	if redact.IsURL(arg) {
		shown := redact.URL(arg) // a password may hold a "!", and so may a wheel's version
		for i, c := range shown {
			if c == '!' && strings.HasSuffix(arg, shown[i:]) && (archive.HasArchiveExt(shown[:i]) || strings.HasPrefix(shown, "docker://")) {
				return strings.TrimSuffix(arg, shown[i:]), shown[i:]
			}
		}
		return arg, ""
	}
	for end := len(arg); end > 0 && strings.ContainsAny(arg, "!:"); end = strings.LastIndexAny(arg[:end], "!:") {
		if _, err := os.Lstat(arg[:end]); err == nil {
			return arg[:end], arg[end:]
		}
	}
	return arg, ""
}

// errNoContainer is for a path that the scan of the disk deals with.
var errNoContainer = errors.New("not a container")

func (o *opener) argument(arg string) ([]*archive.Tree, error) {
	if redact.IsURL(arg) {
		return o.remote(arg)
	}
	info, err := os.Stat(arg)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(filepath.Base(arg), ":"):
		return nil, fmt.Errorf("%w; an image is given by its path, or as docker://NAME", pathutil.UnwrapPathError(err))
	case err != nil:
		return nil, errNoContainer
	case info.Mode()&fs.ModeNamedPipe != 0 && isDescriptor(arg):
		return o.cache.once(o.ctx, arg, nil, func() ([]*archive.Tree, error) { return o.pipe(arg) })
	case info.IsDir():
		marker := filepath.Join(arg, archive.LayoutMarker)
		if _, err := os.Lstat(marker); err != nil {
			return nil, errNoContainer
		}
		return o.local(marker, marker)
	case !info.Mode().IsRegular():
		return nil, errNoContainer
	}
	trees, err := o.local(arg, arg)
	if errors.Is(err, archive.ErrNotContainer) && !archive.HasArchiveExt(arg) || errors.Is(err, errMisnamed) {
		return nil, errNoContainer
	}
	return trees, err
}

// found opens a container that a walk of the disk has met. A compressed file may turn out to be none.
func (o *opener) found(name string) ([]*archive.Tree, error) {
	trees, err := o.local(vfs.DiskPath(name), o.disk.Display(name))
	if errors.Is(err, archive.ErrNotContainer) && !archive.HasArchiveExt(name) {
		return nil, nil
	}
	return trees, err
}

var errMisnamed = errors.New("a binary with the name of an archive; name it on its own to have it read")

// local opens a container on the disk, or the layout that a marker stands in.
func (o *opener) local(osPath, label string) ([]*archive.Tree, error) {
	// Should a pipe have taken the file's place, opening must not wait.
	file, err := os.OpenFile(osPath, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // opened for reading
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	trees, err := o.cache.once(o.ctx, "", info, func() ([]*archive.Tree, error) {
		if filepath.Base(osPath) == archive.LayoutMarker {
			label = filepath.Dir(label)
			return archive.OpenImages(o.ctx, label, archive.Layout(filepath.Dir(osPath)), o.archiveOptions(label))
		}
		return archive.Open(o.ctx, label, file, info.Size(), o.archiveOptions(label))
	})
	if errors.Is(err, archive.ErrNotContainer) {
		head := make([]byte, filescan.HeadSize)
		if n, _ := file.ReadAt(head, 0); filescan.IsRelevant("", head[:n]) {
			return nil, errMisnamed
		}
	}
	return trees, err
}

func (o *opener) archiveOptions(label string) archive.Options {
	options := archive.Options{Content: o.opts.packedFacts(), Nameless: !o.opts.Kernels, Asked: o.asked}
	if o.opts.Progress != nil {
		options.Progress = func(done, total int64) { o.opts.Progress(Progress{Path: label, Done: done, Total: total}) }
	}
	return options
}

// keep notes what went wrong with a container, and returns what can be scanned of it.
// One that is cut off is not scanned at all: what it lacks would pass for a verdict.
func (o *opener) keep(label string, trees []*archive.Tree, err error) []*archive.Tree {
	if err != nil {
		if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has lost no context
			err = pathErr.Err
		}
		if filepath.Base(label) == archive.LayoutMarker {
			label = filepath.Dir(label)
		}
		o.problems = append(o.problems, inventory.Problem{Path: label, Message: err.Error()})
		return nil
	}
	for _, t := range trees {
		o.problems = append(o.problems, t.Problems()...)
	}
	return trees
}

// install scans containers that were given or found together, and then those inside them.
func (o *opener) install(containers []*archive.Tree) {
	for _, set := range archive.Together(containers) {
		t, err := archive.Install(set)
		if err != nil {
			o.keep(set[0].Display("/"), nil, err)
			continue
		}
		var nested []*archive.Tree
		for _, name := range o.scan(source{tree: t, paths: t.Starts, environ: t.Env}, t.Kind) {
			trees, err := t.Nested(name)
			nested = append(nested, o.keep(t.Display(name), trees, err)...)
		}
		o.install(nested)
	}
}
