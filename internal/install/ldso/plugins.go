package ldso

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// pluginsOf returns the libraries that a binary is known to open with dlopen,
// and the directories in which it lets them look for their own dependencies.
func (l *Linker) pluginsOf(opener, main *scope.File) (plugins []*scope.File, dirs []string) {
	library := rocm.LibraryWithKey(opener.Key())
	if library == nil || library.Plugins == nil {
		return nil, nil
	}
	for _, from := range slices.Compact([]string{path.Dir(opener.RealName), path.Dir(main.RealName)}) {
		root := opener.Scope.Root.For(from)
		for _, pattern := range library.Plugins.Files {
			for _, name := range root.Glob(from, pattern) {
				dir, base := path.Split(name)
				file := l.open(opener.Scope, strings.TrimSuffix(dir, "/"), base, isForWindows(opener))
				if file != nil && isLoadableBy(file, opener) {
					plugins = append(plugins, file)
				}
			}
		}
		for _, pattern := range library.Plugins.LibraryDirs {
			dirs = append(dirs, root.Glob(from, pattern)...)
		}
	}
	return plugins, dirs
}
