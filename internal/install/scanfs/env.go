package scanfs

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// EnvPath is the environment variable in which Windows looks for libraries, as Linux does in [rocm.EnvLibraryPath].
const EnvPath = "PATH"

// Env is the environment that the scanned software would run in.
type Env struct {
	// Root is the outermost root of the scan. The variables are those of its processes.
	Root *sysroot.Root
	// Variables has the form of [os.Environ].
	Variables []string
}

// in returns the environment that applies inside a root. A sandbox has one of its own.
func (e Env) in(root *sysroot.Root) Env {
	if root.Sandbox == nil {
		return e
	}
	return Env{Root: root.Sandbox.Root, Variables: root.Sandbox.Variables}
}

// Shipped returns the variables that come with the software in a root, as an image's do.
func (e Env) Shipped(root *sysroot.Root) []string {
	e = e.in(root)
	if e.Root.Host {
		return nil
	}
	return e.Variables
}

// Lookup returns an environment variable of software inside a root, and whether it is set.
func (e Env) Lookup(root *sysroot.Root, variable string) (string, bool) {
	e = e.in(root)
	if root != e.Root {
		return "", false
	}
	return environ.LookupFunc(e.Variables, func(name string) bool {
		isWindowsPath := name == "Path" && variable == EnvPath
		return name == variable || isWindowsPath
	})
}

// Paths returns the files or directories that an environment variable lists for software inside a root.
// The variable "" lists none, although Windows has entries such as "=C:=C:\dir".
func (e Env) Paths(root *sysroot.Root, variable string) []string {
	if variable == "" {
		return nil
	}
	for root.Fallback != nil {
		root = root.Fallback
	}
	e = e.in(root)
	names := e.outermostPaths(variable)
	if root == e.Root {
		return names
	}
	// The user's libraries are not those of another system. But they can name a file
	// of that system, and point it to kernels outside.
	mayLeadOut := root.Parent != nil && variable != rocm.EnvLibraryPath && variable != EnvPath
	if mayLeadOut {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return !sysroot.Within(name, root.Dir) })
}

func (e Env) outermostPaths(variable string) []string {
	value, _ := e.Lookup(e.Root, variable)
	if value == "" {
		return nil
	}
	var list []string
	switch {
	case e.Root.Host && runtime.GOOS == "windows":
		list = filepath.SplitList(value)
	case variable != EnvPath: // only Windows looks for libraries in PATH
		list = splitList(value)
	}
	var names []string
	for _, element := range list {
		names = append(names, Names(e.Root, element)...)
	}
	return names
}

// splitList splits at colons and semicolons, but not at the colons of a target ID,
// which the name of a kpack archive can hold.
func splitList(value string) []string {
	var list []string
	start := 0
	for i := range len(value) {
		isFeature := strings.HasPrefix(value[i:], ":xnack") || strings.HasPrefix(value[i:], ":sramecc")
		isSeparator := value[i] == ':' || value[i] == ';'
		if isSeparator && !isFeature {
			list = append(list, value[start:i])
			start = i + 1
		}
	}
	return append(list, value[start:])
}

// Names returns the names that a path from a binary or an environment variable can stand for inside a root.
// An unpacked package gives two or more: its own, and then those of the system around it.
func Names(root *sysroot.Root, given string) []string {
	if !path.IsAbs(given) {
		if !root.Host {
			return nil
		}
		// As for the dynamic linker, it starts at the working directory, which an empty path stands for.
		name, err := vfs.DiskName(filepath.Clean(given))
		if err != nil {
			return nil
		}
		return []string{name}
	}
	var names []string
	for ; root != nil; root = root.Fallback {
		names = append(names, root.Abs(given))
	}
	return names
}
