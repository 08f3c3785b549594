package doctor

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

const (
	hipLibrary = "lib" + rocm.HIPKey + ".so"
	hsaLibrary = "libhsa-runtime64.so"
)

// release is an installed release of ROCm. It is zero for none.
type release struct {
	dir     string
	version inventory.Version
}

// releaseOf returns the release that a path lies in, once its links are followed.
func (e *exam) releaseOf(name string) release {
	dir, exists := e.resolve(name)
	for ; exists && dir != path.Dir(dir); dir = path.Dir(dir) {
		version, err := inventory.ParseVersion(e.system.Text(path.Join(dir, rocm.ReleaseVersionFile)))
		if err != nil {
			version = rocm.ReleaseInDirName(dir)
		}
		if !version.IsZero() {
			return release{dir: dir, version: version}
		}
	}
	return release{}
}

// choice is a release that a variable selects.
type choice struct {
	variable string
	// entry is the directory in the variable's value that selects it.
	entry string
	release
}

// choices returns what each variable selects, those that decide which libraries are loaded first.
func (e *exam) choices() []choice {
	var choices []choice
	// Of a list, the first entry that has the file counts, even if it is in no release.
	add := func(variable, pattern string) {
		for _, entry := range e.entries(variable) {
			files := []string{entry}
			if pattern != "" {
				files = e.glob(entry, pattern)
			}
			if len(files) == 0 {
				continue
			}
			if found := e.releaseOf(files[0]); found.dir != "" {
				choices = append(choices, choice{variable: variable, entry: entry, release: found})
			}
			return
		}
	}
	add(rocm.EnvLibraryPath, hipLibrary+"*")
	add("PATH", "hipcc")
	for _, variable := range pathVariables() {
		add(variable, "")
	}
	return choices
}

// pathVariables returns the variables that name one directory of a release.
func pathVariables() []string {
	return append([]string{rocm.EnvROCmPath, rocm.EnvHIPPath}, rocm.KernelDirVariables()...)
}

// checkInstalls reports paths that lead nowhere, and releases that are mixed.
func (e *exam) checkInstalls() {
	releases := e.installedReleases()
	_, linkLeadsSomewhere := e.resolve(rocm.DefaultReleaseDir)
	link, err := fs.ReadLink(e.system.Root, rocm.DefaultReleaseDir[1:])
	isDangling := err == nil && !linkLeadsSomewhere
	if isDangling {
		e.add(danglingLink(link, releases))
	}
	// What lies behind a dangling link has been explained.
	isLost := func(dir string) bool {
		_, exists := e.resolve(dir)
		return !exists && (!isDangling || !strings.HasPrefix(dir+"/", rocm.DefaultReleaseDir+"/"))
	}
	for _, name := range pathVariables() {
		if value := e.env[name]; value != "" && isLost(value) {
			e.add(pathLeadsNowhere(variable{name, value}))
		}
	}
	isLostROCm := func(dir string) bool { return strings.Contains(strings.ToLower(dir), "rocm") && isLost(dir) }
	if lost := sliceutil.Filter(e.entries(rocm.EnvLibraryPath), isLostROCm); len(lost) > 0 {
		kept := sliceutil.Filter(e.entries(rocm.EnvLibraryPath), func(dir string) bool { return !isLostROCm(dir) })
		e.add(libraryPathLeadsNowhere(lost, kept))
	}

	e.checkChoices()
	if len(releases) > 0 {
		e.checkDistribution(releases[len(releases)-1])
	}
}

// checkChoices reports variables that select different releases, and moves them all to the first one's.
func (e *exam) checkChoices() {
	choices := e.choices()
	others := sliceutil.Filter(choices, func(c choice) bool { return c.version != choices[0].version })
	if len(others) == 0 {
		return
	}
	wanted, corrected := choices[0], map[string]string{}
	for _, other := range others {
		entry, _ := e.resolve(other.entry)
		if below, ok := strings.CutPrefix(entry, other.dir); ok {
			corrected[other.variable] = wanted.dir + below
		} else { // such as /usr/bin, which links to the release's programs
			corrected[other.variable] = wanted.dir + "/bin"
		}
	}
	e.add(mixedReleases(wanted, others, corrected))
}

// installedReleases returns AMD's releases in /opt, the oldest first.
func (e *exam) installedReleases() []release {
	var releases []release
	for _, dir := range e.glob("/opt", "rocm*") {
		if found := e.releaseOf(dir); found.dir != "" && len(e.glob(dir, "lib/"+hipLibrary+"*")) > 0 {
			releases = sliceutil.AppendUnique(releases, found)
		}
	}
	slices.SortStableFunc(releases, func(a, b release) int { return a.version.Compare(b.version) })
	return releases
}

// checkDistribution reports a runtime among the distribution's libraries, beside one of AMD's releases.
func (e *exam) checkDistribution(amd release) {
	var libraries []string
	for _, dir := range append(e.glob("/usr/lib", "*-linux-gnu"), "/usr/lib64") {
		for _, soname := range []string{hipLibrary + ".[0-9]", hsaLibrary + ".1"} {
			libraries = append(libraries, e.glob(dir, soname)...)
		}
	}
	libraries = sliceutil.Filter(libraries, func(library string) bool { return e.releaseOf(library).dir == "" })
	if len(libraries) > 0 {
		e.add(distributionBesideAMD(libraries, amd, e.system.Exists(rocm.DpkgStatusFile)))
	}
}

// isInUse reports whether /opt/rocm or a variable selects the release at a path.
func (e *exam) isInUse(name string) bool {
	dir := e.releaseOf(name).dir
	return dir == e.releaseOf(rocm.DefaultReleaseDir).dir ||
		slices.ContainsFunc(e.choices(), func(c choice) bool { return c.dir == dir })
}

// entries returns the directories that a variable lists.
func (e *exam) entries(variable string) []string {
	return sliceutil.Filter(filepath.SplitList(e.env[variable]), func(dir string) bool { return dir != "" })
}

// resolve follows the links in a path of the examined system, and reports whether it exists.
// A path that the user may not read counts as existing.
func (e *exam) resolve(name string) (string, bool) {
	if name == "" {
		return "", false
	}
	if !path.IsAbs(name) { // it is relative, or one of Windows
		_, err := os.Stat(name)
		return "", err == nil
	}
	resolved, _, err := e.files.Resolve(e.outside(name))
	return e.inside(resolved), err == nil || os.IsPermission(err)
}

// glob returns the paths of the examined system that match a pattern below dir.
func (e *exam) glob(dir, pattern string) []string {
	if !path.IsAbs(dir) {
		return nil
	}
	names := e.files.Glob(e.outside(dir), pattern)
	for i, name := range names {
		names[i] = e.inside(name)
	}
	return names
}

// inside returns a path below the root as the examined system writes it.
func (e *exam) inside(name string) string {
	if !sysroot.Within(name, e.files.Dir) {
		return name
	}
	return path.Join("/", strings.TrimPrefix(name, e.files.Dir))
}

// outside returns a path of the examined system as this machine writes it.
func (e *exam) outside(name string) string { return e.files.Abs(e.inside(name)) }
