package install

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file names the software that holds no AMD GPU code.

const interpreters patterns = "python python[23]* pythonw.exe python.exe pypy*"

// opaque says why a named file in which nothing was found may yet lead to GPU code, or returns "".
func opaque(it *item) string {
	switch ext := strings.ToLower(path.Ext(it.name)); {
	case it.file.Script || patterns(".py .ipynb .sh .bat .cmd .ps1").match(ext):
		return " is a script, and what it loads is out of sight: name the program that it starts, or the folder of its environment"
	case patterns(".gz .zst .xz .bz2").match(ext):
		return " is compressed, and is not named like GPU code: unpack it first"
	}
	return ""
}

// buildOf says what a binary without AMD GPU code is built for. The kind is "" for an ordinary one.
func buildOf(it *item) inventory.Build {
	host := it.file.Host
	if host == nil || host.DebugOnly || it.hasCode() || it.file.Err != nil || it.key() == hipKey {
		return inventory.Build{}
	}
	runTime := func(reason string) inventory.Build {
		return inventory.Build{Kind: inventory.RunTimeBuild, Reason: path.Base(it.name) + reason}
	}
	switch key := it.key(); {
	case it.named && host.Program && interpreters.match(key):
		return runTime(" is an interpreter, which loads GPU code from its packages: name the folder of its environment")
	case key == "miopen" || key == "rocfft" || it.needs("hiprtc"):
		return runTime(" compiles its kernels for the GPU when it runs")
	case it.needs(hipKey) && !it.needs(gpuLibraries) && !hostLibraries.match(key):
		return runTime(" calls HIP but holds no GPU code: it compiles or loads its kernels when it runs")
	case host.NVIDIA || it.needs("cuda cudart* cublas* nvcuda") && !it.needs(hipKey):
		return inventory.Build{Kind: inventory.NVIDIABuild, Reason: path.Base(it.name) + " is built for NVIDIA GPUs (CUDA)"}
	case (it.named || strings.HasPrefix(key, "ggml-")) && it.needs("vulkan*"):
		return runTime(" uses Vulkan, whose driver compiles its kernels when it runs")
	case (it.named || strings.HasPrefix(key, "ggml-")) && it.needs("opencl"):
		return runTime(" uses OpenCL, whose driver compiles its kernels when it runs")
	}
	return inventory.Build{}
}

// buildsOf returns one example of each kind of build in a group, packages before binaries.
func (g *grouping) buildsOf(gr *group, hasParts bool) []inventory.Build {
	builds := g.packageBuilds(gr.scope)
	foreign := len(builds) > 0 && builds[0].Kind != inventory.RunTimeBuild
	for _, m := range gr.members {
		build := buildOf(m.item)
		if build.Kind == "" || foreign || m.role == inventory.Ignored ||
			slices.ContainsFunc(builds, func(b inventory.Build) bool { return b.Kind == build.Kind }) {
			continue
		}
		build.Path = g.pathOf(m.item)
		builds = append(builds, build)
	}
	if !hasParts && !foreign && len(g.opaque) > 0 {
		it := slices.MinFunc(g.opaque, func(a, b *item) int { return strings.Compare(a.name, b.name) })
		builds = append(builds, inventory.Build{Path: g.pathOf(it), Kind: inventory.RunTimeBuild, Reason: path.Base(it.name) + opaque(it)})
	}
	if hasParts || len(builds) > 0 || len(gr.missing) > 0 {
		return builds
	}
	var sound []*item
	for _, it := range g.items {
		if host := it.file.Host; host != nil && !host.DebugOnly && it.file.Err == nil && it.unused == "" {
			sound = append(sound, it)
		}
	}
	if len(sound) == 0 {
		return nil
	}
	build := inventory.Build{Path: g.pathOf(sound[0]), Kind: inventory.CPUBuild, Reason: path.Base(sound[0].name) + " is a CPU-only build"}
	switch {
	case sound[0].file.Host.OS == target.MacOS:
		build.Reason = path.Base(sound[0].name) + " is built for macOS, where there is no ROCm"
	case slices.ContainsFunc(sound, func(it *item) bool { return it.key() == hipKey }):
		build.Path, build.Reason = g.display(g.rootOf(gr)), "it has the HIP runtime, and no library or program with GPU code"
	case len(sound) > 1:
		build.Path, build.Reason = g.display(g.rootOf(gr)), "its programs and libraries are CPU-only builds"
	}
	return []inventory.Build{build}
}

// packageBuilds returns what a Python environment's packages say of themselves. A user who
// names one file in it asks about that file, so only packages that were walked count.
func (s *scanner) packageBuilds(in *scope) []inventory.Build {
	torch := s.torchOf(in)
	if torch.isForeign() && s.wasGiven(in, torch.dir) {
		name := strings.TrimSpace("torch " + torch.version)
		build := inventory.Build{
			Path: s.display(torch.dir), Kind: inventory.CPUBuild, Reason: name + " is a CPU-only build",
			Advice: "uninstall it first (pip uninstall torch torchvision torchaudio), or pip will keep it; then install the ROCm build",
		}
		if torch.cuda {
			build.Kind, build.Reason = inventory.NVIDIABuild, name+" is built for NVIDIA GPUs (CUDA)"
		}
		return []inventory.Build{build}
	}
	for _, site := range in.sites {
		if dir := path.Join(site, "triton"); s.walked[dir] && in.root.Exists(dir+"/backends/amd") {
			return []inventory.Build{{Path: s.display(dir), Kind: inventory.RunTimeBuild, Reason: "Triton compiles its kernels for the GPU when it runs"}}
		}
	}
	return nil
}

func (s *scanner) wasGiven(in *scope, dir string) bool {
	return s.walked[dir] || slices.ContainsFunc(in.sites, func(site string) bool { return s.walked[site] }) ||
		slices.ContainsFunc(s.items, func(it *item) bool { return sysroot.Within(it.name, dir) })
}

// torchBuild is what an installed torch says of itself.
type torchBuild struct {
	dir, version string
	// rocm and hip are the versions that it was built against.
	rocm, hip      inventory.Version
	amd, cuda, cpu bool
}

func (t *torchBuild) isForeign() bool { return !t.amd && (t.cuda || t.cpu) }

func (s *scanner) torchOf(in *scope) *torchBuild {
	if in.torch != nil {
		return in.torch
	}
	t := &torchBuild{version: in.distribution("torch")}
	in.torch = t
	for _, site := range in.sites {
		if dir := path.Join(site, "torch"); t.dir == "" || in.root.Exists(dir) {
			t.dir = dir
		}
	}
	if t.dir == "" {
		return t
	}
	values := assignments(in.root.Content(t.dir + "/version.py").Text)
	if version := values["__version__"]; version != "" {
		t.version = version
	}
	_, local, _ := strings.Cut(t.version, "+")
	t.hip, _ = inventory.ParseVersion(values["hip"])
	if t.rocm, _ = inventory.ParseVersion(values["rocm"]); t.rocm.IsZero() && strings.HasPrefix(local, "rocm") {
		t.rocm, _ = inventory.ParseVersion(local[len("rocm"):])
	}
	has := func(library string) bool { return len(in.root.Glob(t.dir, "lib/*torch_"+library+".*")) > 0 }
	t.amd = !t.hip.IsZero() || !t.rocm.IsZero() || has("hip")
	t.cuda = values["cuda"] != "" && values["cuda"] != "None" || strings.HasPrefix(local, "cu") || has("cuda")
	t.cpu = values["hip"] == "None" || strings.HasPrefix(local, "cpu") || has("cpu")
	return t
}

// assignments reads lines such as "hip: Optional[str] = '6.2.41133'" and "HIP_VERSION_MAJOR=6".
func assignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, "="); ok {
			name, _, _ = strings.Cut(name, ":")
			values[strings.TrimSpace(name)] = strings.Trim(value, " \t\r\n'\"")
		}
	}
	return values
}

const unusedByTorch = "only a ROCm build of torch loads it"

// torchCompanions are the packages whose AMD code lies idle beside a CUDA or CPU build of torch.
const torchCompanions patterns = "torch* _rocm_sdk_* bitsandbytes triton aiter*"

// servesAbsentTorch reports whether a file, or a folder if it is nil, is there for a ROCm build
// of torch, in an environment that has another.
func (s *scanner) servesAbsentTorch(in *scope, name string, it *item) bool {
	if in.kind != python || !s.torchOf(in).isForeign() {
		return false
	}
	_, top := in.site(name)
	return torchCompanions.match(top) || it != nil && it.needs("torch_hip c10_hip")
}
