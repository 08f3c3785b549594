package pyenv

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/target"
)

// Packages is the Python packages of one environment.
// [Packages.AddSite] may be called in parallel with itself. The other methods are for after that.
type Packages struct {
	root *sysroot.Root

	mu    sync.Mutex
	sites []string // sorted

	// preloadedDirs and framework are nil until they are first needed.
	preloadedDirs []string
	framework     *Build
}

// New returns the packages of an environment inside root, with no site directory yet.
func New(root *sysroot.Root) *Packages { return &Packages{root: root} }

// AddSite adds a site directory.
func (p *Packages) AddSite(dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i, found := slices.BinarySearch(p.sites, dir); !found {
		p.sites = slices.Insert(p.sites, i, dir)
	}
}

// Sites returns the site directories, sorted. The caller must not modify the result.
func (p *Packages) Sites() []string { return p.sites }

// Locate returns the site directory that holds a file, and the top-level package that the file
// belongs to. Both are "" for a file outside.
func (p *Packages) Locate(name string) (site, pkg string) {
	for _, site := range p.sites {
		if sysroot.Within(name, site) {
			pkg, _, _ = strings.Cut(strings.TrimPrefix(name[len(site):], "/"), "/")
			return site, pkg
		}
	}
	return "", ""
}

// Version returns the version of an installed distribution, such as "rocm-sdk-core", or "".
func (p *Packages) Version(distribution string) string {
	pattern := strings.ReplaceAll(distribution, "-", "_") + "-*" + rocm.DistInfoSuffix
	for _, site := range p.sites {
		if dirs := p.root.Glob(site, pattern); len(dirs) > 0 {
			_, version, _ := strings.Cut(strings.TrimSuffix(path.Base(dirs[0]), rocm.DistInfoSuffix), "-")
			return version
		}
	}
	return ""
}

// PreloadedDirs returns the directories whose libraries are loaded before any extension that needs them.
// The caller must not modify the result.
func (p *Packages) PreloadedDirs() []string {
	if p.preloadedDirs != nil {
		return p.preloadedDirs
	}
	p.preloadedDirs = []string{}
	for _, site := range p.sites {
		for _, library := range rocm.WithBundledRuntime() {
			for _, pattern := range library.Python.Runtime.PreloadedDirs {
				p.preloadedDirs = append(p.preloadedDirs, p.root.Glob(site, pattern)...)
			}
		}
	}
	return p.preloadedDirs
}

// Compiler returns an installed package that compiles kernels for AMD's GPUs when it runs, and its
// directory, or nil. It considers only the directories that satisfy include.
func (p *Packages) Compiler(include func(dir string) bool) (library *rocm.Library, dir string) {
	for _, site := range p.sites {
		for _, library := range rocm.Libraries() {
			if library.Python == nil || library.Python.AMDBackend == "" {
				continue
			}
			dir := path.Join(site, library.Python.Dir)
			if include(dir) && p.root.Exists(path.Join(dir, library.Python.AMDBackend)) {
				return library, dir
			}
		}
	}
	return nil, ""
}

// DeviceWheelForBinary returns the requirement for the wheel that adds a GPU's kpack archive to a
// split binary, with [rocm.ArchPlaceholder] for the GPU. It is "" if none is known.
func (p *Packages) DeviceWheelForBinary(name string) string {
	return p.deviceWheel(name, func(rocm.DevicePackage, string) bool { return true })
}

// DeviceWheelForKernelDir is [Packages.DeviceWheelForBinary] for the GPU's files in a kernel directory.
func (p *Packages) DeviceWheelForKernelDir(dir string) string {
	return p.deviceWheel(dir, func(wheel rocm.DevicePackage, hostDir string) bool {
		return hostDir == wheel.KernelDirsIn
	})
}

// InstalledDeviceWheels returns the processors for which a device wheel's requirement is met, in any version.
func (p *Packages) InstalledDeviceWheels(requirement string) []target.Processor {
	name, _, _ := strings.Cut(requirement, "==")
	prefix, isDeviceWheel := strings.CutSuffix(strings.ReplaceAll(name, "-", "_"), rocm.ArchPlaceholder)
	if !isDeviceWheel {
		return nil
	}
	var processors []target.Processor
	for _, site := range p.sites {
		for _, dir := range p.root.Glob(site, prefix+"*"+rocm.DistInfoSuffix) {
			processor, _, _ := strings.Cut(strings.TrimPrefix(path.Base(dir), prefix), "-")
			processors = append(processors, target.Processor(processor))
		}
	}
	return processors
}

// deviceWheel goes by the innermost element of name that is the directory of a host wheel.
func (p *Packages) deviceWheel(name string, applies func(wheel rocm.DevicePackage, hostDir string) bool) string {
	for _, element := range slices.Backward(strings.Split(name, "/")) {
		for _, library := range rocm.Libraries() {
			if library.Python == nil {
				continue
			}
			for _, wheel := range library.Python.DevicePackages {
				if rocm.Match(wheel.Dir, element) && applies(wheel, element) {
					return p.requirement(wheel)
				}
			}
		}
	}
	return ""
}

// requirement pins a device wheel to the version of its host, if that is known.
func (p *Packages) requirement(wheel rocm.DevicePackage) string {
	if version := p.Version(wheel.Host); version != "" {
		return wheel.Name + "==" + version
	}
	return wheel.Name
}
