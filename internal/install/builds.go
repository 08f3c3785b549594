package install

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/owners"
	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// build is software that holds no AMD GPU code, and why not.
type build struct {
	cause buildCause
	// name is the file or directory.
	name string
	// displayName is what people call it, such as "libggml-cuda.so" or "torch 2.5.1+cpu".
	displayName string
	// framework is set if it is the wrong build of a framework, and in is then its environment.
	framework *rocm.Framework
	in        *scope.Scope
}

// buildCause says why software holds no AMD GPU code.
type buildCause uint8

const (
	noCause buildCause = iota

	builtForNVIDIA

	builtForCPU
	builtForMacOS
	allBuiltForCPU // every binary of an install is
	noCodeOfItsOwn // and what it loads was not read
	onlyRuntime    // an install has HIP, and nothing that uses it

	compilesAtRunTime
	callsHIP // so it must get its kernels from somewhere
	opensHIP // with dlopen
	translatesCUDA
	usesVulkan
	usesOpenCL
	isInterpreter
	isScript
	isCompressed // and not named like GPU code, so it was not opened
)

func (c buildCause) kind() inventory.BuildKind {
	switch c {
	case builtForNVIDIA:
		return inventory.NVIDIABuild
	case builtForCPU, builtForMacOS, allBuiltForCPU, noCodeOfItsOwn, onlyRuntime:
		return inventory.CPUBuild
	}
	return inventory.RunTimeBuild
}

func buildOfFile(file *scope.File, cause buildCause) build {
	return build{cause: cause, name: file.ReportName(), displayName: path.Base(file.Name)}
}

func (b build) describe(fsys *scanfs.FS) inventory.Build {
	described := inventory.Build{Path: fsys.Display(b.name), Kind: b.cause.kind(), Reason: buildMessage(b)}
	if b.framework != nil {
		command, manager := uninstallCommand(fsys, b.in)
		described.Advice, described.Uninstall = replaceFrameworkMessage(command, manager), command
		described.Package = owners.New(fsys).OfDir(b.in, b.name)
	}
	return described
}

// withoutDependencies returns what can be said of a build if the libraries and plugins that it loads were not read.
func (b build) withoutDependencies() build {
	if b.cause == allBuiltForCPU || b.cause == builtForCPU && b.framework == nil {
		b.cause = noCodeOfItsOwn
	}
	return b
}

// findBuilds returns one example of each kind of build in a group, Python packages before binaries.
// name is the group's name, and hasParts says whether it has any AMD GPU code.
func findBuilds(g *group, name string, hasParts bool, found *walk.Result, unused roles.Unused) []build {
	translator, file := findTranslator(g.files())
	if translator == nil {
		builds := ownBuilds(g, name, hasParts, found, unused)
		if !slices.ContainsFunc(builds, func(b build) bool { return b.cause == builtForNVIDIA }) {
			return builds
		}
		// A launcher puts a translator in the place of NVIDIA's libraries, so it can lie anywhere.
		translator, file = findTranslator(found.Files)
		if translator == nil {
			return builds
		}
	}
	return []build{{cause: translatesCUDA, name: file.ReportName(), displayName: translator.Name}}
}

// ownBuilds is findBuilds where there is no translator.
func ownBuilds(g *group, name string, hasParts bool, found *walk.Result, unused roles.Unused) []build {
	var builds []build
	if pkg := packageBuild(g.scope, found); pkg.cause != noCause {
		builds = append(builds, pkg)
		if pkg.framework != nil { // it explains all the binaries around it
			return builds
		}
	}
	for _, object := range g.objects {
		cause := causeOfBinary(object.File)
		if cause == noCause || object.Role == inventory.Ignored {
			continue
		}
		if !slices.ContainsFunc(builds, func(b build) bool { return b.cause.kind() == cause.kind() }) {
			builds = append(builds, buildOfFile(object.File, cause))
		}
	}
	if hasParts {
		return builds
	}

	if opener := findOpener(g, found, unused, builds); opener != nil {
		builds = slices.Insert(builds, 0, buildOfFile(opener, opensHIP))
	}
	if opaque := opaqueArg(found.OtherArgs); opaque.cause != noCause {
		builds = append(builds, opaque)
	}
	if len(builds) > 0 || len(g.missing) > 0 {
		return builds
	}
	if cpu := cpuBuild(name, found.Files, unused); cpu.cause != noCause {
		return []build{cpu}
	}
	return nil
}

// packageBuild returns what the packages of a Python environment say about themselves, if anything.
// A user who names one file of the environment asks about that file, so only packages within the arguments count.
func packageBuild(in *scope.Scope, found *walk.Result) build {
	installed := in.Packages.Framework()
	if installed.IsForOtherHardware() && wasAskedAbout(installed.Dir, in.Packages, found) {
		cause := builtForCPU
		if installed.Backend == pyenv.CUDA {
			cause = builtForNVIDIA
		}
		release := strings.TrimSpace(installed.Framework.Name + " " + installed.Version)
		return build{cause: cause, name: installed.Dir, displayName: release, framework: installed.Framework, in: in}
	}
	if library, dir := in.Packages.Compiler(found.Visited); library != nil {
		return build{cause: compilesAtRunTime, name: dir, displayName: library.Name}
	}
	return build{}
}

// wasAskedAbout reports whether the arguments cover a package's directory, or a binary in it.
func wasAskedAbout(dir string, packages *pyenv.Packages, found *walk.Result) bool {
	return found.Visited(dir) ||
		slices.ContainsFunc(packages.Sites(), found.Visited) ||
		slices.ContainsFunc(found.Files, func(file *scope.File) bool { return sysroot.Within(file.Name, dir) })
}

// causeOfBinary says how a binary without AMD GPU code uses GPUs. It is noCause for any other file,
// and for a binary that does not use them.
func causeOfBinary(file *scope.File) buildCause {
	if !file.IsBinary() || file.HasCode() || file.Content.Err != nil || file.IsHIP() {
		return noCause
	}
	key := file.Key()
	library := rocm.LibraryWithKey(key)
	needsHIP := file.Needs(rocm.HIPKey)
	// Much software draws with Vulkan, or can use OpenCL. That counts only where it is the point.
	anyAPICounts := file.IsArg() || rocm.IsPlugin(key)

	switch {
	case file.IsArg() && file.Host().Program && rocm.InterpreterKeys.Match(key):
		return isInterpreter
	case library != nil && library.CompilesAtRunTime, file.Needs(rocm.HIPRTCKeys):
		return compilesAtRunTime
	case needsHIP && !needsGPULibrary(file) && !rocm.IsHostLibrary(key):
		return callsHIP
	case file.Host().NVIDIA, !needsHIP && file.Needs(rocm.CUDAKeys):
		return builtForNVIDIA
	case anyAPICounts && file.Needs(rocm.VulkanKeys):
		return usesVulkan
	case anyAPICounts && file.Needs(rocm.OpenCLKeys):
		return usesOpenCL
	}
	return noCause
}

// findOpener returns a binary of a group without parts that opens HIP when it runs, or nil.
// That takes reading the binaries' strings, so it is not done where the answer would change nothing.
func findOpener(g *group, found *walk.Result, unused roles.Unused, builds []build) *scope.File {
	usesHIP := func(b build) bool { return b.cause == compilesAtRunTime || b.cause == callsHIP }
	isCodeInUse := func(file *scope.File) bool { return file.HasCode() && !unused.Has(file) }
	if slices.ContainsFunc(builds, usesHIP) || slices.ContainsFunc(found.Files, isCodeInUse) {
		return nil
	}
	for _, file := range slices.Concat(loadersFirst(found.Files), g.files()) {
		if file.IsBinary() && !unused.Has(file) && !rocm.IsHostLibrary(file.Key()) && file.Host().OpensHIP() {
			return file
		}
	}
	return nil
}

func needsGPULibrary(file *scope.File) bool {
	return slices.ContainsFunc(file.Needed(), func(name string) bool {
		return rocm.IsGPULibrary(rocm.LibraryKey(name))
	})
}

// opaqueArg returns the first argument, by name, that may lead to GPU code which a scan cannot see.
func opaqueArg(args []*scope.File) build {
	sorted := slices.SortedFunc(slices.Values(args), func(a, b *scope.File) int { return cmp.Compare(a.Name, b.Name) })
	for _, file := range sorted {
		if file.Content.Script {
			return buildOfFile(file, isScript)
		}
		switch strings.ToLower(path.Ext(file.Name)) {
		case ".py", ".ipynb", ".sh", ".bat", ".cmd", ".ps1":
			return buildOfFile(file, isScript)
		case ".gz", ".zst", ".xz", ".bz2":
			return buildOfFile(file, isCompressed)
		}
	}
	return build{}
}

// cpuBuild sums up the binaries of a walk in which none uses a GPU. name is that of their group.
func cpuBuild(name string, files []*scope.File, unused roles.Unused) build {
	var binaries []*scope.File
	for _, file := range files {
		if file.IsBinary() && file.Content.Err == nil && !unused.Has(file) {
			binaries = append(binaries, file)
		}
	}
	switch {
	case len(binaries) == 0:
		return build{}
	case binaries[0].Host().OS == target.MacOS:
		return buildOfFile(binaries[0], builtForMacOS)
	case slices.ContainsFunc(binaries, (*scope.File).IsHIP):
		return build{cause: onlyRuntime, name: name}
	case len(binaries) > 1:
		return build{cause: allBuiltForCPU, name: name}
	}
	return buildOfFile(binaries[0], builtForCPU)
}
