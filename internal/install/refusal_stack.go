package install

import (
	"context"
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// executableStacks returns the libraries that ask for an executable stack and are not linked at start-up.
func (d describer) executableStacks(loads []*load) []inventory.Refusal {
	var refusals []inventory.Refusal
	for _, l := range loads {
		isOpened := l.isOpened()
		// Any other library may as well be linked, which is worth a note only where glibc's version is known.
		if l.isProgram() || (!isOpened && !d.opts.SameHost && !l.hasOwnGlibc()) {
			continue
		}
		nodes := askingForExecStack(l.trace())
		if len(nodes) == 0 || startsWithExecStack(l) {
			continue
		}
		libc := d.glibcOf(l)
		tunables, _ := d.env.Lookup(l.file().Scope.Root, rocm.EnvTunables)
		first := len(refusals)
		for _, node := range nodes {
			refusal := d.refuse(inventory.ExecutableStack, l, node)
			samePath := func(other inventory.Refusal) bool { return other.Path == refusal.Path }
			i := slices.IndexFunc(refusals[first:], samePath)
			if i < 0 {
				refusal.Unsure, refusal.Setting = !isOpened, tunables
				refusal.Glibc, refusal.HasTunable, refusal.Local = libc.version, libc.hasTunable, libc.local
				i, refusals = len(refusals)-first, append(refusals, refusal)
			}
			own := &refusals[first+i]
			own.StackFiles = append(own.StackFiles, d.pathForCommands(node.File))
		}
	}
	return refusals
}

// isOpened reports whether a load is sure to come through dlopen.
func (l *load) isOpened() bool {
	return l.opener != nil || l.isImported() || rocm.IsPythonExtension(l.file().Name) || rocm.IsPlugin(l.file().Key())
}

// pathForCommands returns a file's path as a command would take it: on disk, or inside its image.
func (d describer) pathForCommands(file *scope.File) string {
	if d.env.Root.Host {
		return d.fsys.Display(file.RealName)
	}
	if file.Scope.Root.IsWholeSystem() {
		return file.RealName
	}
	return file.RealName[len("/"):]
}

func askingForExecStack(trace *ldso.Trace) []*ldso.Node {
	var nodes []*ldso.Node
	for _, node := range trace.Nodes {
		if host := node.File.Host(); host != nil && host.ExecStack {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// startsWithExecStack reports whether the program that opens a library is known to have an executable stack.
// It has one if it asks for it, or if a library that it links does.
func startsWithExecStack(l *load) bool {
	if l.opener != nil { // an opener that is a library may be linked or opened; opened, it would be refused itself
		return len(askingForExecStack(l.opener.trace())) > 0
	}
	in := l.file().Scope
	if in.Kind != scope.Python {
		return false
	}
	interpreter := l.linker().Open(in, path.Join(in.Dir, "bin"), "python3")
	if interpreter == nil || !interpreter.IsBinary() {
		return false
	}
	startUp := l.linker().Trace(&ldso.Object{File: interpreter}, ldso.TraceOptions{Alone: true})
	return len(askingForExecStack(startUp)) > 0
}

// glibc is what matters of the C library that software would run with. The zero value is for one that is not known.
type glibc struct {
	version    inventory.Version
	hasTunable bool
	// local is set if it is this machine's.
	local bool
}

// hasOwnGlibc reports whether a load lies in an image or an unpacked system.
func (l *load) hasOwnGlibc() bool {
	root := l.file().Scope.Root
	return !root.Host && root.IsWholeSystem()
}

// glibcOf returns the C library of the system that holds a binary. A package or an archive has none,
// and would run with this machine's.
func (d describer) glibcOf(l *load) glibc {
	binary := *l.file()
	if l.hasOwnGlibc() {
		return readGlibc(l.linker(), &binary)
	}
	if !d.opts.SameHost {
		return glibc{}
	}
	disk := vfs.NewDisk(filescan.Options{})
	host := &sysroot.Root{FS: disk, Dir: "/", Host: true}
	binary.Scope = new(scope.Table).Default(host)
	linker := ldso.New(scanfs.New(context.Background(), disk, nil), scanfs.Env{Root: host}, nil, ldso.Options{})
	found := readGlibc(linker, &binary)
	found.local = true
	return found
}

func readGlibc(linker *ldso.Linker, binary *scope.File) glibc {
	library := linker.SystemLibrary(binary, rocm.GlibcSoname)
	if library == nil || library.Host() == nil {
		return glibc{}
	}
	found := glibc{version: library.Host().Glibc}
	for _, name := range library.Needed() { // it needs only the dynamic linker
		if needed := linker.SystemLibrary(binary, name); needed != nil && needed.Host() != nil {
			found.hasTunable = found.hasTunable || needed.Host().HasExecStackTunable
		}
	}
	return found
}
