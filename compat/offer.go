package compat

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file finds the public build that a step offers.

// offerOperands holds what a step says about public builds.
type offerOperands struct {
	// request is nil if no build was looked for.
	request *channel.Request
	// isBundle is set if the build is not of what the step names, but brings or replaces it, as torch does rocBLAS.
	isBundle bool
	// only names the things that the build replaces, if the step has others too.
	only []string
	// dependents names the packages that are compiled against the software, and that the build does not replace.
	dependents []string
}

// offerBuild adds the best public build to a step, if there is one.
func (s *step) offerBuild(in scenario, request channel.Request) {
	request.OS = in.OS
	if in.install.Runtime.Debian {
		request.DebianHIP = in.install.runtime.Oldest()
	}
	s.offer.request = &request
	build := channel.Best(request)
	if build == nil {
		return
	}
	s.Build, s.Commands = (*PublicBuild)(build), build.Commands
	for p := range in.Parts() {
		part := &in.Parts()[p]
		if part.BuildSystem == inventory.TorchExtensionBuild && request.Software == rocm.PyTorch {
			if name := replacementOf(in, part).name; !channel.Installs(request, name) {
				s.offer.dependents = sliceutil.AppendUnique(s.offer.dependents, name)
			}
		}
	}
	if build.Nightly || len(s.offer.dependents) > 0 {
		s.risk = higherRisk(s.risk, LowRisk)
	}
}

// offerReplacement offers a build in a step of the kind [FixRebuild], unless users compile all that it replaces.
func (s *step) offerReplacement(in scenario) {
	replaced := s.rebuild.replaced
	var request channel.Request
	for _, r := range replaced {
		request.Processors = sliceutil.AppendUnique(request.Processors, r.targets...)
	}
	request.Software, request.Installed = softwareToReplace(in, replaced)
	if request.Software == rocm.SDK && sdkLacksAny(replaced) {
		request.Software = ""
	}
	isPrebuilt := func(r replacement) bool { return r.build == inventory.Prebuilt }
	if len(s.Targets) == 0 || (request.Software == "" && !slices.ContainsFunc(replaced, isPrebuilt)) {
		return
	}
	s.offerBuild(in, request)
	if s.Build == nil {
		return
	}

	isOffered := func(r replacement) bool { return channel.Named(r.name) == rocm.Software(s.Build.Software) }
	s.offer.isBundle = !slices.ContainsFunc(replaced, isOffered)
	covered := sliceutil.Filter(replaced, func(r replacement) bool { return r.isROCms || isOffered(r) })
	if len(covered) < len(replaced) {
		for _, r := range covered {
			s.offer.only = append(s.offer.only, r.name)
		}
	}
	// A program's build brings its own ROCm, while a library must suit the software that links it.
	isLibrary := request.Software == rocm.RocBLAS || request.Software == rocm.SDK
	hip := rocm.ReleaseOf(s.Build.ROCm).HIP().Version()
	if linked := in.install.Runtime.LinkedMajor; isLibrary && linked != 0 && linked != hip.Major {
		s.linkedHIP, s.risk = linked, higherRisk(s.risk, LowRisk)
	}
}

// sdkLacksAny reports whether AMD's wheels of ROCm lack one of the libraries for one of its processors.
func sdkLacksAny(replaced []replacement) bool {
	return slices.ContainsFunc(replaced, func(r replacement) bool {
		return slices.ContainsFunc(r.targets, func(p target.Processor) bool { return rocm.SDKLacks(r.name, p) })
	})
}

// softwareToReplace returns the software whose public build would replace some of the things, or "".
func softwareToReplace(s scenario, replaced []replacement) (rocm.Software, inventory.Package) {
	libraries := sliceutil.Filter(replaced, func(r replacement) bool { return r.isROCms })
	bundle, home := bundleIn(s)
	for _, r := range replaced {
		if software := channel.Named(r.name); software != "" && !r.isROCms {
			return software, r.owner
		}
	}
	switch {
	case len(libraries) == 0:
		return "", inventory.Package{}
	case bundle != "" && slices.ContainsFunc(libraries, func(r replacement) bool { return comesWith(home, r.path) }):
		return bundle, home.Owner
	case len(libraries) == 1 && channel.Named(libraries[0].name) == rocm.RocBLAS:
		return rocm.RocBLAS, libraries[0].owner
	}
	return rocm.SDK, libraries[0].owner
}

// bundleIn returns the program or framework of an install whose public builds bring ROCm with them,
// and its own part. It is "" if there is none.
func bundleIn(s scenario) (rocm.Software, *loader.Part) {
	for p := range s.Parts() {
		part := &s.Parts()[p]
		if r := replacementOf(s, part); !r.isROCms && channel.Named(r.name) != "" {
			return channel.Named(r.name), part
		}
	}
	return "", nil
}

// comesWith reports whether a file was installed with a part: below its directory, or by ROCm's wheels beside it.
func comesWith(part *loader.Part, name string) bool {
	own, name := filepath.ToSlash(part.Path), filepath.ToSlash(name)
	isBelow := !rocm.IsSystemManager(part.Owner.Manager) && strings.HasPrefix(name, path.Dir(own)+"/")
	isWheel := rocm.InSiteDir(own) || rocm.InstallsWheels(part.Owner.Manager)
	return isBelow || (isWheel && rocm.InSDKWheel(name))
}

// offerRuntime offers a build in a step of the kind [FixChangeROCm], if the software brings its own runtime.
func (s *step) offerRuntime(f *fixSearch) {
	in := f.scenario
	bundle, home := bundleIn(in)
	if bundle == "" || !comesWith(home, in.install.Runtime.Path) {
		return
	}
	request := channel.Request{Software: bundle, Installed: home.Owner, Processors: f.processorsToKeep()}
	request.Oldest = rocm.ReleaseOf(s.ROCm)
	if !s.upgrade {
		request.Oldest, request.Newest = 0, request.Oldest
	}
	offered := step{Step: s.Step, apply: s.apply, upgrade: s.upgrade, offer: offerOperands{isBundle: true}}
	offered.offerBuild(in, request)
	if offered.Build != nil {
		*s = offered // with no warning about linking another HIP, since the build replaces what links it
	}
}

// offerROCmBuild offers a build in a step that replaces the NVIDIA or CPU build of a framework.
// The step is for every card, or else for this GPU alone.
func (s *step) offerROCmBuild(f *fixSearch) {
	in, old := f.scenario, f.judged.Build
	request := channel.Request{Software: channel.Named(pathutil.BaseName(old.Path)), Installed: old.Package}
	own := in.GPUs[f.gpu.index].Target.Processor
	cards := sliceutil.Filter(in.processors(), func(p target.Processor) bool { return p == own || !p.Integrated() })
	for _, processors := range [][]target.Processor{cards, {own}} {
		request.Processors = processors
		s.offerBuild(in, request)
		if s.Build != nil {
			break
		}
	}
	s.Targets = request.Processors
}

// processorsToKeep returns the processor of the GPU, and those of the others that the software runs on.
func (f *fixSearch) processorsToKeep() []target.Processor {
	alone := judgeEachAlone(f.scenario)
	own := f.scenario.GPUs[f.gpu.index].Target.Processor
	return sliceutil.Filter(f.scenario.processors(), func(p target.Processor) bool {
		return p == own || alone[p].Verdict.Runs()
	})
}

// isROCmLibrary reports whether a part is one of ROCm's own libraries, or holds the kernels of one.
func isROCmLibrary(part *loader.Part) bool {
	library := rocm.LibraryOf(part.Side)
	key := rocm.LibraryKey(pathutil.BaseName(part.Path))
	if library != nil {
		key = strings.ToLower(library.Name)
	}
	return rocm.ReleasedLibraryWithKey(key) != nil
}

// preferOverrideToNoBuild puts a safe override first, where the best remedy asks for a build that nobody publishes.
func preferOverrideToNoBuild(remedies []remedy) {
	isDeadEnd := func(s step) bool {
		isCovered := s.offer.request != nil && s.offer.request.Software != ""
		return s.Kind == FixRebuild && isCovered && s.Build == nil && len(s.CompilerFlags) == 0
	}
	i := slices.IndexFunc(remedies, func(r remedy) bool { return r.kind == FixOverride && r.isSafeSetting() })
	if i > 0 && slices.ContainsFunc(remedies[0].steps, isDeadEnd) {
		override := remedies[i]
		copy(remedies[1:], remedies[:i])
		remedies[0] = override
	}
}
