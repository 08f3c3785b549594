package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// releaseName is the Name of a release of ROCm.
const releaseName = "ROCm"

// Installed returns what lies in the usual places of GPU software, each once: the active Python environment,
// known applications, and releases of ROCm. Only a check tells whether one has GPU code.
func (s System) Installed() []Software {
	f := s.finder()
	f.activate()
	var found []Software
	if python := f.activePython(); python != nil {
		found = append(found, python.whole(pythonNames()[0]))
	}
	for _, library := range librariesWithPlaces() {
		found = append(found, f.installationsOf(library)...)
	}
	return append(found, f.releases()...)
}

func librariesWithPlaces() []*rocm.Library {
	libraries := sliceutil.Filter(rocm.Libraries(), func(l *rocm.Library) bool { return l.Places != nil })
	slices.SortFunc(libraries, func(a, b *rocm.Library) int { return cmp.Compare(a.Name, b.Name) })
	return libraries
}

// findInstalled returns the first installation of the application, or of ROCm, that has a name in any spelling.
func (f *finder) findInstalled(name string) (Software, bool) {
	isNamed := func(known string) bool {
		letters := strings.NewReplacer(" ", "", "-", "", "_", "", ".", "")
		return strings.EqualFold(letters.Replace(known), letters.Replace(name))
	}
	var found []Software
	if isNamed(releaseName) {
		found = f.releases()
	}
	for _, library := range librariesWithPlaces() {
		if isNamed(library.Name) && library.Application != nil {
			found = f.installationsOf(library)
		}
	}
	if len(found) == 0 {
		return Software{}, false
	}
	found[0].Name = name
	return found[0], true
}

// glob returns what matches patterns like those of [rocm.Places].
func (f *finder) glob(patterns []string) []string {
	var names []string
	for _, pattern := range patterns {
		start, rest, _ := strings.Cut(pattern, "/")
		dir := f.root.Dir
		if start == "~" {
			dir = f.home()
		} else if variable, ok := strings.CutPrefix(start, "$"); ok {
			dir = f.name(f.getenv(variable))
		}
		if dir == "" {
			continue
		}
		for _, name := range f.root.Glob(dir, rest) {
			names = append(names, path.Clean(name))
		}
	}
	return names
}

func (f *finder) installationsOf(library *rocm.Library) []Software {
	if library.Places.Programs == "" {
		return f.backEndsOf(library)
	}
	var programs []string
	for name := range strings.FieldsSeq(library.Places.Programs) {
		programs = sliceutil.AppendUnique(programs, f.behindSnap(f.lookPath(name)))
	}
	var service *Service
	if app := library.Application; app != nil && app.Service != "" {
		service = install.ReadService(f.root, app.Service)
	}
	if service != nil && library.Keys.Match(rocm.LibraryKey(service.Program)) {
		programs = append(programs, service.Program)
	}

	// The programs of one directory are one installation.
	var found []Software
	byDir, seen := map[string]int{}, map[string]bool{}
	for _, program := range append(programs, f.glob(library.Places.Files)...) {
		realName := f.root.Find(program, vfs.Regular)
		if realName == "" || seen[realName] {
			continue
		}
		seen[realName] = true
		if i, ok := byDir[path.Dir(realName)]; ok {
			found[i].Paths = append(found[i].Paths, vfs.DiskPath(program))
			continue
		}
		software := single(Program, program)
		software.Name = strings.TrimSuffix(software.Name, ".exe")
		if service != nil && service.Program == realName {
			software.Service = service
		}
		byDir[path.Dir(realName)] = len(found)
		found = append(found, software)
	}
	return found
}

// backEndsOf returns the directories that hold an application's back ends. A check knows which versions are in use.
func (f *finder) backEndsOf(library *rocm.Library) []Software {
	var dirs []string
	for _, home := range f.glob(library.Places.Files) {
		dirs = append(dirs, path.Dir(home))
	}
	return f.distinctDirs(library.Name, dirs)
}

// distinctDirs returns the directories as software of one name, but for those that are or lie in an earlier one.
func (f *finder) distinctDirs(name string, dirs []string) []Software {
	var found []Software
	var realNames []string
	for _, dir := range dirs {
		realName := f.root.Find(dir, vfs.Dir)
		holdsIt := func(other string) bool { return sysroot.Within(realName, other) }
		if realName == "" || slices.ContainsFunc(realNames, holdsIt) {
			continue
		}
		realNames = append(realNames, realName)
		software := single(Libraries, dir)
		software.Name = name
		found = append(found, software)
	}
	return found
}

// releases returns the releases of ROCm, with the distribution's own last.
func (f *finder) releases() []Software {
	// ROCM_PATH can be /usr, which is the distribution's, or left over from a release that is gone.
	isRelease := func(dir string) bool {
		hasHIP := func(pattern string) bool { return len(f.root.Glob(dir, pattern)) > 0 }
		isSystem := f.root.Find(dir, vfs.Dir) == f.root.Abs("usr") || f.root.Find(dir, vfs.Dir) == f.root.Dir
		return !isSystem && slices.ContainsFunc(rocm.ReleaseSigns(), hasHIP)
	}
	found := f.distinctDirs(releaseName, sliceutil.Filter(f.glob(rocm.ReleasePlaces()), isRelease))
	for _, dir := range f.glob(rocm.DistributionPlaces()) {
		if hip := hipruntime.FindIn(f.root, dir); hip != "" {
			return append(found, f.distributionRelease(dir, hip))
		}
	}
	return found
}

// distributionRelease returns ROCm's libraries among all others of a system's directory. It leaves out those that
// software can do without, since a file that is named counts as required.
func (f *finder) distributionRelease(dir, hip string) Software {
	var names []string
	for _, entry := range f.root.List(dir) {
		if entry.Type != vfs.Regular || !rocm.IsLibraryName(entry.Name) {
			continue
		}
		key := rocm.LibraryKey(entry.Name)
		isOptional := func() bool { return rocm.IsOptionalPath(entry.Name) || rocm.IsStandalonePath(entry.Name) }
		if rocm.IsROCmLibrary(key) && rocm.IsGPULibrary(key) && !isOptional() {
			names = append(names, path.Join(dir, entry.Name))
		}
	}
	if len(names) == 0 {
		names = []string{path.Join(dir, hip)}
	}
	return Software{Name: releaseName, Kind: Libraries, Path: vfs.DiskPath(dir), Paths: diskPaths(names)}
}
