package install

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// application is a known program, and where it is installed.
type application struct {
	*rocm.Application
	name string
	root *sysroot.Root
	home string
}

// applicationOf returns the installation of a library's application that a file is a marker of, if it is one.
func applicationOf(library *rocm.Library, file *scope.File) (application, bool) {
	known := library.Application
	if known.Translates || !known.Markers.Match(file.Key()) {
		return application{}, false
	}
	if known.Home == "" && !isProgram(file) {
		return application{}, false
	}
	home := known.HomeOf(path.Clean(file.Name))
	return application{Application: known, name: library.Name, root: file.Scope.Root.For(home), home: home}, home != ""
}

func isProgram(file *scope.File) bool { return file.Host() != nil && file.Host().Program }

// has reports whether any of the glob patterns matches, from the home directory.
func (a application) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern != "" && len(a.root.Glob(a.home, pattern)) > 0
	})
}

// had is [application.has] for the files that slimming deleted from a group's sets.
func (a application) had(g *group, patterns []string) bool {
	for _, set := range g.sets {
		for _, name := range set.Deleted() {
			inHome := strings.TrimPrefix(name, a.home+"/")
			if slices.ContainsFunc(patterns, func(pattern string) bool { return rocm.Match(pattern, inHome) }) {
				return true
			}
		}
	}
	return false
}

// addApplication sets the install's Application, if its group is one.
func (d describer) addApplication(install *inventory.Install, g *group) {
	files := g.files()
	if library, _ := findTranslator(files); library != nil {
		install.Application = &inventory.Application{Name: library.Name}
		return
	}
	// Whoever names a library asks about that library.
	if slices.ContainsFunc(files, func(file *scope.File) bool { return file.IsArg() && isNamedCode(file) }) {
		return
	}
	for _, library := range rocm.Applications() {
		for _, file := range files {
			app, ok := applicationOf(library, file)
			if !ok {
				continue
			}
			if listed := app.readManifest(); app.owns(g, listed) {
				install.Application = d.describeApplication(app, listed, g, install)
				if app.Service != "" {
					install.Env = d.serviceEnv(app)
				}
				if len(app.ProgramDirs) > 0 {
					install.Components = nil // the program does not link its kernels, and still needs them
				}
				return
			}
			break
		}
	}
}

func isNamedCode(file *scope.File) bool { return file.HasCode() && !isProgram(file) }

// files returns the group's binaries and the members of its sets.
func (g *group) files() []*scope.File {
	files := make([]*scope.File, 0, len(g.objects))
	for _, object := range g.objects {
		files = append(files, object.File)
	}
	for _, set := range g.sets {
		for _, member := range set.Members {
			files = append(files, member.File)
		}
	}
	return files
}

// owns reports whether all the GPU code that a group depends on is the application's: it lies in
// the application's directories, or something that does loads it. Its rules say nothing of other software.
func (a application) owns(g *group, listed manifest) bool {
	isOwn := func(file *scope.File) bool {
		if a.Home == "" {
			return isProgram(file) && a.Markers.Match(file.Key())
		}
		holdsFile := func(dir string) bool { return sysroot.Within(path.Clean(file.Name), dir) }
		return holdsFile(a.home) || slices.ContainsFunc(listed.libraryDirs, holdsFile)
	}
	own := sliceutil.Filter(g.objects, func(object *ldso.Object) bool { return isOwn(object.File) })
	loaded := loadedBy(own, func(_, _ *scope.File) bool { return true })
	isForeign := func(object *ldso.Object) bool {
		return object.Role == inventory.Required && object.File.HasCode() && !loaded[object.File.Content]
	}
	isForeignSet := func(set *fileset.Set) bool { return set.Role != inventory.Optional && !isOwn(set.Members[0].File) }
	return !slices.ContainsFunc(g.objects, isForeign) && !slices.ContainsFunc(g.sets, isForeignSet)
}

func (d describer) describeApplication(
	app application, listed manifest, g *group, install *inventory.Install,
) *inventory.Application {
	applies := func(rules rocm.Rules) bool {
		return len(rules.Signs) == 0 || app.has(rules.Signs...) || app.had(g, rules.Signs)
	}
	rules := &app.Rules[slices.IndexFunc(app.Rules, applies)]
	described := &inventory.Application{
		Name:      app.name,
		Versions:  rules.Versions,
		HasSource: app.has(app.KernelSource),
		Targets:   listed.targets,
	}
	for _, object := range g.objects {
		file := object.File
		if app.Vulkan != nil && app.Vulkan.Keys.Match(file.Key()) {
			described.HasVulkan = true
		}
		if dir := path.Dir(path.Clean(file.Name)); file.HasCode() && app.Markers.Match(file.Key()) && dir != app.home {
			described.Backend = path.Base(dir)
		}
	}
	if app.Vulkan != nil && app.has(app.Vulkan.Files...) {
		described.HasVulkan = true
	}
	for _, k := range g.kernelDirs {
		isShipped := sysroot.Within(path.Clean(k.dir.Name), app.home)
		if k.dir.Library.Kind() == rules.Checks && (isShipped || !rules.ChecksNamesOnly) {
			described.Checks = d.fsys.Display(k.dir.Name)
		}
	}
	if app.Service != "" {
		isImage := len(d.env.Shipped(g.scope.Root)) > 0
		described.Settings, described.SettingsCommands = settingsMessage(app, install.OS, isImage)
	}
	return described
}
