package locate

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// finder is the state of one search. It works on the names of package vfs, which are absolute and slash-separated.
type finder struct {
	root *sysroot.Root
	// environ and workDir change as launchers are followed.
	environ []string
	workDir string
	// activeDirs hold the programs of the active environment. They are nil for a command line, where only PATH counts.
	activeDirs []string
	// defaultPath stands in for PATH where that is not set.
	defaultPath string
	windows     bool
	launch      launch
}

func (s System) finder() *finder {
	root := sysroot.New(vfs.NewDisk(filescan.Options{}))
	if dir, err := vfs.DiskName(s.Root); err == nil {
		root.Dir = vfs.RealDiskName(dir)
	}
	return &finder{root: root, environ: slices.Clip(s.Environ), windows: runtime.GOOS == "windows"}
}

func (f *finder) lookup(variable string) (string, bool) {
	return environ.LookupFunc(f.environ, func(name string) bool {
		return name == variable || f.windows && strings.EqualFold(name, variable)
	})
}

func (f *finder) getenv(variable string) string {
	value, _ := f.lookup(variable)
	return value
}

// name returns the name of a path of this operating system, or "" for an empty one.
func (f *finder) name(osPath string) string {
	if f.workDir != "" && osPath != "" && !filepath.IsAbs(osPath) {
		osPath = filepath.Join(vfs.DiskPath(f.workDir), osPath)
	}
	name, err := vfs.DiskName(osPath)
	switch {
	case err != nil:
		return ""
	case filepath.IsAbs(osPath) && !sysroot.Within(name, f.root.Dir):
		return path.Clean(f.root.Abs(name))
	}
	return name
}

// dirsIn returns the directories of a list like PATH, in which an empty element is the working directory.
func (f *finder) dirsIn(list string) []string {
	var dirs []string
	for _, dir := range filepath.SplitList(list) {
		dirs = append(dirs, f.name(filepath.Clean(dir)))
	}
	return dirs
}

func (f *finder) home() string {
	if f.windows {
		return f.name(f.getenv("USERPROFILE"))
	}
	return f.name(f.getenv("HOME"))
}

func (f *finder) isFile(name string) bool { return f.root.Find(name, vfs.Regular) != "" }

func (f *finder) isDir(name string) bool { return name != "" && f.root.Find(name, vfs.Dir) != "" }

// maxText is the most that is read of a script, a module or a package's metadata.
const maxText = 16 << 20

// read returns a file's first bytes. One that is missing or cannot be read is empty: the check reports that.
func (f *finder) read(name string, limit int64) string {
	realName := f.root.Find(name, vfs.Regular)
	if realName == "" {
		return ""
	}
	text, _ := vfs.ReadStart(vfs.DiskPath(realName), limit)
	return text
}

// lookPath returns the program that a command's first word names, as execvp finds it, or "".
// The active environment comes before PATH for Python, and after it for any other program.
func (f *finder) lookPath(word string) string {
	if word == "" {
		return ""
	}
	if filepath.Base(word) != word {
		return f.executable(f.name(word))
	}
	list, isSet := f.lookup("PATH")
	if !isSet {
		list = f.defaultPath
	}
	if isInterpreter(word) {
		return f.lookIn(slices.Concat(f.activeDirs, f.dirsIn(list)), word)
	}
	return f.lookIn(slices.Concat(f.dirsIn(list), f.activeDirs), word)
}

func (f *finder) lookIn(dirs []string, base string) string {
	for _, dir := range dirs {
		if program := f.executable(path.Join(dir, base)); program != "" {
			return program
		}
	}
	return ""
}

// executable returns name if it is a file that can be run, on Windows with an ending from PATHEXT, or "".
func (f *finder) executable(name string) string {
	if f.windows {
		return f.windowsExecutable(name)
	}
	if info, err := vfs.StatPath(f.root.Find(name, vfs.Regular)); err != nil || info.Mode()&0o111 == 0 {
		return ""
	}
	return name
}

func (f *finder) windowsExecutable(name string) string {
	list := f.getenv("PATHEXT")
	if list == "" {
		list = ".com;.exe;.bat;.cmd"
	}
	endings := strings.Split(strings.ToLower(list), ";")
	if path.Ext(name) != "" {
		endings = slices.Insert(endings, 0, "")
	}
	for _, ending := range endings {
		if f.isFile(name + ending) {
			return name + ending
		}
	}
	return ""
}
