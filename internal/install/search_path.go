package install

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/target"
)

// searchPath is the folders in which one binary's needs are looked for.
type searchPath struct {
	// own come from the binaries and from the variables; the system's follow them.
	own []string
	// inherited is the part that the binary passes on to what it loads.
	inherited []string
}

func (s *scanner) searchPathOf(it *item, inherited []string) searchPath {
	host, r := it.file.Host, it.scope.root
	// The kernel resolves a program's links before the linker sees its path; a library's stay.
	origin := path.Dir(it.name)
	if host.Program {
		origin = path.Dir(it.real)
	}
	if host.OS == target.Windows {
		inherited = append(slices.Clip(inherited), origin)
		return searchPath{slices.Concat(inherited, s.pathVariable(r, "PATH")), inherited}
	}
	variable := s.pathVariable(r, "LD_LIBRARY_PATH")
	if len(host.RunPath) > 0 {
		return searchPath{slices.Concat(variable, s.expand(r, host.RunPath, origin)), inherited}
	}
	inherited = slices.Concat(s.expand(r, host.RPath, origin), inherited)
	return searchPath{slices.Concat(inherited, variable), inherited}
}

// expand turns the folders of an RPATH or RUNPATH into names of the tree.
func (s *scanner) expand(r *sysroot.Root, list []string, origin string) []string {
	var dirs []string
	for _, dir := range list {
		dir = strings.ReplaceAll(dir, "${ORIGIN}", "$ORIGIN")
		variants := []string{dir}
		if dir = strings.ReplaceAll(dir, "${LIB}", "$LIB"); strings.Contains(dir, "$LIB") {
			variants = nil
			for _, lib := range []string{"lib/x86_64-linux-gnu", "lib64", "lib"} {
				variants = append(variants, strings.ReplaceAll(dir, "$LIB", lib))
			}
		}
		for _, dir := range variants {
			if rest, ok := strings.CutPrefix(dir, "$ORIGIN"); ok {
				dirs = append(dirs, origin+rest)
			} else {
				dirs = append(dirs, s.nameIn(r, dir)...)
			}
		}
	}
	return dirs
}

// nameIn returns the tree's names for a path that a binary or a variable gives.
func (s *scanner) nameIn(r *sysroot.Root, given string) []string {
	switch {
	case r.Host && !path.IsAbs(given):
		// As for the linker, it starts at the working folder, which an empty one stands for.
		if name, err := vfs.DiskName(filepath.Clean(given)); err == nil {
			return []string{name}
		}
		return nil
	case !path.IsAbs(given):
		return nil
	case r.Fallback != nil:
		return append([]string{r.Abs(given)}, s.nameIn(r.Fallback, given)...)
	}
	return []string{r.Abs(given)}
}

// pathVariable returns the names in a variable that lists files or folders.
func (s *scanner) pathVariable(r *sysroot.Root, variable string) []string {
	if r.Fallback != nil {
		return s.pathVariable(r.Fallback, variable)
	}
	if r != s.top {
		// The user's libraries are not those of another system, but they can point one of its files to kernels.
		return slices.DeleteFunc(s.pathVariable(s.top, variable), func(name string) bool {
			return !sysroot.Within(name, r.Dir) && (r.Parent == nil || variable == "LD_LIBRARY_PATH" || variable == "PATH")
		})
	}
	value, _ := s.getenv(r, variable)
	onWindows := r.Host && runtime.GOOS == "windows"
	if value == "" || variable == "PATH" && !onWindows {
		return nil
	}
	// A target ID in a kpack archive's name has colons of its own.
	list := strings.Split(strings.NewReplacer(":xnack", "\x00xnack", ":sramecc", "\x00sramecc", ";", ":").Replace(value), ":")
	if onWindows {
		list = filepath.SplitList(value)
	}
	var names []string
	for _, element := range list {
		names = append(names, s.nameIn(r, strings.ReplaceAll(element, "\x00", ":"))...)
	}
	return names
}

// systemDirs returns the folders that the linker's configuration and its defaults name.
func (s *scanner) systemDirs(r *sysroot.Root) []string {
	if _, ok := s.system[r]; !ok {
		s.system[r] = nil
		read := map[*filescan.File]bool{}
		dirs := configuredDirs(r, r.Abs("etc/ld.so.conf"), read)
		if len(dirs) == 0 { // an unpacked tree can lack the file that includes the others
			for _, name := range r.Glob(r.Dir, "etc/ld.so.conf.d/*.conf") {
				dirs = append(dirs, configuredDirs(r, name, read)...)
			}
		}
		for _, lib := range []string{"lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib/powerpc64le-linux-gnu", "lib64", "lib"} {
			dirs = append(dirs, r.Abs(lib), r.Abs("usr/"+lib))
		}
		for _, dir := range dirs {
			if found, err := r.ResolveDir(dir); err == nil && !slices.Contains(s.system[r], found) {
				s.system[r] = append(s.system[r], found)
			}
		}
	}
	return s.system[r]
}

// configuredDirs reads one file of the linker's configuration, unless it is among those already read.
func configuredDirs(r *sysroot.Root, conf string, read map[*filescan.File]bool) (dirs []string) {
	file := r.Content(conf)
	if read[file] {
		return nil
	}
	read[file] = true
	for line := range strings.Lines(file.Text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		switch {
		case len(words) > 1 && words[0] == "include":
			for _, pattern := range words[1:] {
				from := path.Dir(conf)
				if path.IsAbs(pattern) {
					from = r.Dir
				}
				for _, name := range r.Glob(from, pattern) {
					dirs = append(dirs, configuredDirs(r, name, read)...)
				}
			}
		case len(words) > 0 && path.IsAbs(words[0]):
			dirs = append(dirs, r.Abs(path.Clean(strings.TrimSpace(line))))
		}
	}
	return dirs
}

// systemPath returns the system's folders for a binary, and those of the system around an unpacked package.
func (s *scanner) systemPath(it *item) []string {
	var dirs []string
	for r := it.scope.root; r != nil; r = r.Fallback {
		if it.file.Host.OS != target.Windows {
			dirs = append(dirs, s.systemDirs(r)...)
		} else if windows, ok := s.getenv(r, "SystemRoot"); ok {
			dirs = append(dirs, s.nameIn(r, filepath.Join(windows, "System32"))...)
		}
	}
	return dirs
}
