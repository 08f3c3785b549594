package ldso

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
)

// defaultDirs are searched after those of ld.so.conf, each below / and below /usr.
var defaultDirs = [...]string{
	"lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib/powerpc64le-linux-gnu", "lib64", "lib",
}

func defaultDirsOf(root *sysroot.Root) []string {
	var dirs []string
	for _, dir := range defaultDirs {
		dirs = append(dirs, root.Abs(dir), root.Abs("usr/"+dir))
	}
	return dirs
}

// Prefetch reads a root's configuration on another core, so that a [Linker] later finds it in the
// caches of the root and its file system. The caller must call wait.
func Prefetch(root *sysroot.Root) (wait func()) {
	var reading sync.WaitGroup
	reading.Go(func() { readSystemDirs(root) })
	return reading.Wait
}

// readSystemDirs returns the real names of the library directories that a root has, in the linker's order.
func readSystemDirs(root *sysroot.Root) []string {
	conf := config{root: root, seen: map[*filescan.File]bool{}}
	conf.read(root.Abs("etc/ld.so.conf"))
	if len(conf.dirs) == 0 { // an unpacked tree can lack the file that includes the others
		conf.include(root.Dir, "etc/ld.so.conf.d/*.conf")
	}

	var realDirs []string
	for _, dir := range slices.Concat(conf.dirs, defaultDirsOf(root)) {
		realDir, err := root.ResolveDir(dir)
		if err == nil && !slices.Contains(realDirs, realDir) {
			realDirs = append(realDirs, realDir)
		}
	}
	return realDirs
}

// config collects the directories in ld.so.conf and in the files that it includes.
type config struct {
	root *sysroot.Root
	dirs []string
	// seen ends a cycle of includes.
	seen map[*filescan.File]bool
}

func (c *config) read(name string) {
	file := c.root.Content(name)
	if c.seen[file] {
		return
	}
	c.seen[file] = true
	for line := range strings.Lines(file.Text) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "include":
			for _, pattern := range words[1:] {
				c.include(path.Dir(name), pattern)
			}
		case path.IsAbs(words[0]):
			c.dirs = append(c.dirs, c.root.Abs(path.Clean(strings.TrimSpace(line))))
		}
	}
}

// include reads the files that match a pattern, which starts at dir unless it is absolute.
func (c *config) include(dir, pattern string) {
	if path.IsAbs(pattern) {
		dir = c.root.Dir
	}
	for _, name := range c.root.Glob(dir, pattern) {
		c.read(name)
	}
}
