package pyenv

import (
	"cmp"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// Backend is the hardware that a framework was built for.
type Backend uint8

// The zero Backend stands for a framework that is not installed, or that does not tell.
const (
	ROCm Backend = iota + 1
	CUDA
	CPU
)

// Build is what an installed framework, such as torch, says about itself.
type Build struct {
	Framework *rocm.Framework
	Backend   Backend
	// Dir is the package's directory.
	Dir string
	// Version is the package's version, such as "2.5.1+rocm6.2". It can be "".
	Version string
	// ROCm and HIP are the versions that it was built against, where it says.
	ROCm, HIP inventory.Version
}

// IsForOtherHardware reports whether the build is known not to use AMD's GPUs.
func (b *Build) IsForOtherHardware() bool { return b.Backend == CUDA || b.Backend == CPU }

// Framework returns the build of the environment's framework. It is the zero Build if there is none.
func (p *Packages) Framework() *Build {
	if p.framework == nil {
		p.framework = p.findFramework()
	}
	return p.framework
}

func (p *Packages) findFramework() *Build {
	if len(p.sites) == 0 {
		return &Build{}
	}
	for _, library := range rocm.WithBundledRuntime() {
		if library.Python.Framework == nil {
			continue
		}
		if build := p.readBuild(library.Python.Framework); build.Backend != 0 {
			return build
		}
	}
	return &Build{}
}

func (p *Packages) readBuild(framework *rocm.Framework) *Build {
	site := p.sites[0]
	for _, other := range p.sites[1:] {
		if p.root.Exists(path.Join(other, framework.Name)) {
			site = other
		}
	}
	values := Assignments(p.root.Content(path.Join(site, framework.VersionFile)).Text)
	build := &Build{
		Framework: framework,
		Dir:       path.Join(site, framework.Name),
		Version:   cmp.Or(values["__version__"], p.Version(framework.Name)),
	}

	// The local part of the version names the build: "rocm6.2", "cu124" or "cpu".
	_, local, _ := strings.Cut(build.Version, "+")
	build.HIP, _ = inventory.ParseVersion(values["hip"])
	build.ROCm, _ = inventory.ParseVersion(values["rocm"])
	if release, ok := strings.CutPrefix(local, "rocm"); ok && build.ROCm.IsZero() {
		build.ROCm, _ = inventory.ParseVersion(release)
	}

	const none = "None"
	namesCUDA := values["cuda"] != "" && values["cuda"] != none
	has := func(pattern string) bool { return len(p.root.Glob(build.Dir, pattern)) > 0 }
	switch {
	case !build.HIP.IsZero(), !build.ROCm.IsZero(), has(framework.ROCmLibrary):
		build.Backend = ROCm
	case namesCUDA, strings.HasPrefix(local, "cu"), has(framework.CUDALibrary):
		build.Backend = CUDA
	case values["hip"] == none, strings.HasPrefix(local, "cpu"), has(framework.CPULibrary):
		build.Backend = CPU
	}
	return build
}

// Assignments reads the lines of a version file, in Python's syntax or the shell's:
// "hip: Optional[str] = '6.2.41133'" or "HIP_VERSION_MAJOR=6".
func Assignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, "="); ok {
			name, _, _ = strings.Cut(name, ":")
			values[strings.TrimSpace(name)] = strings.Trim(value, " \t\r\n'\"")
		}
	}
	return values
}
