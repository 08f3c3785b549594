package ldso

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
)

// searchPath is where one binary's dependencies are looked for, before the system's directories.
type searchPath struct {
	// dirs come from the binaries and from the environment.
	dirs []string
	// inherited is the part of them that the binary passes on to what it loads.
	inherited []string
}

// searchPathOf returns the search path of a binary, given the directories that it inherits.
func (l *Linker) searchPathOf(binary *scope.File, inherited []string) searchPath {
	host, root := binary.Host(), binary.Scope.Root
	// The kernel resolves a program's symbolic links before the linker sees its path. A library's stay.
	origin := path.Dir(binary.Name)
	if host.Program {
		origin = path.Dir(binary.RealName)
	}
	if isForWindows(binary) {
		inherited = append(slices.Clip(inherited), origin)
		return searchPath{dirs: slices.Concat(inherited, l.env.Paths(root, scanfs.EnvPath)), inherited: inherited}
	}
	libraryPath := l.env.Paths(root, rocm.EnvLibraryPath)
	if len(host.RunPath) > 0 { // RUNPATH turns off every RPATH, for this binary alone
		return searchPath{dirs: slices.Concat(libraryPath, expand(root, host.RunPath, origin)), inherited: inherited}
	}
	inherited = slices.Concat(expand(root, host.RPath, origin), inherited)
	return searchPath{dirs: slices.Concat(inherited, libraryPath), inherited: inherited}
}

// expand turns the elements of an RPATH or RUNPATH into names, with origin for $ORIGIN.
func expand(root *sysroot.Root, elements []string, origin string) []string {
	var dirs []string
	for _, element := range elements {
		element = strings.ReplaceAll(element, "${ORIGIN}", "$ORIGIN")
		for _, dir := range expandLib(element) {
			if rest, ok := strings.CutPrefix(dir, "$ORIGIN"); ok {
				dirs = append(dirs, origin+rest)
			} else {
				dirs = append(dirs, scanfs.Names(root, dir)...)
			}
		}
	}
	return dirs
}

// libValues are what distributions build the linker to use for $LIB.
var libValues = [...]string{"lib/x86_64-linux-gnu", "lib64", "lib"}

// expandLib returns dir with each of the values that $LIB can have.
func expandLib(dir string) []string {
	dir = strings.ReplaceAll(dir, "${LIB}", "$LIB")
	if !strings.Contains(dir, "$LIB") {
		return []string{dir}
	}
	var dirs []string
	for _, lib := range libValues {
		dirs = append(dirs, strings.ReplaceAll(dir, "$LIB", lib))
	}
	return dirs
}

// systemPath returns the system's library directories for a binary.
// For an unpacked package, those of the system around it follow.
func (l *Linker) systemPath(binary *scope.File) []string {
	var dirs []string
	for root := binary.Scope.Root; root != nil; root = root.Fallback {
		if isForWindows(binary) {
			dirs = append(dirs, l.system32(root)...)
			continue
		}
		if _, cached := l.systemDirs[root]; !cached {
			l.systemDirs[root] = readSystemDirs(root)
		}
		dirs = append(dirs, l.systemDirs[root]...)
	}
	return dirs
}

func (l *Linker) system32(root *sysroot.Root) []string {
	windowsDir, ok := l.env.Lookup(root, "SystemRoot")
	if !ok {
		return nil
	}
	return scanfs.Names(root, filepath.Join(windowsDir, "System32"))
}
