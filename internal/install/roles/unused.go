package roles

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/walk"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// Unused has the files that nothing is expected to load, and why not.
// Such a file is still judged if another one depends on it.
type Unused map[*scope.File]scanfs.SkipReason

// Has reports whether a file is among the unused.
func (u Unused) Has(file *scope.File) bool {
	_, ok := u[file]
	return ok
}

// FindUnused returns the unused files of a walk.
// With listAll, those are only debug files and the files that the user's rules ignore.
func (a *Assigner) FindUnused(found *walk.Result, listAll bool) Unused {
	unused := Unused{}
	anyCodeInUse := len(found.KernelDirs) > 0 || slices.ContainsFunc(found.Slimmed, walk.SlimmedSet.IsEmptied)
	var lastResort []*scope.File
	for _, file := range found.Files {
		reason := a.whyUnused(file, listAll)
		if reason.Cause == scanfs.NotSkipped {
			anyCodeInUse = anyCodeInUse || file.HasCode()
			continue
		}
		unused[file] = reason
		if isLastResort(file, reason.Cause) {
			lastResort = append(lastResort, file)
		}
	}
	// Whoever names a directory with nothing but tests or object files asks about those.
	if !anyCodeInUse {
		for _, file := range lastResort {
			delete(unused, file)
		}
	}
	return unused
}

func (a *Assigner) whyUnused(file *scope.File, listAll bool) scanfs.SkipReason {
	switch role := a.ByRule(file.Name, file.RealName); {
	case role == inventory.Ignored:
		return scanfs.SkipReason{Cause: scanfs.IgnoredByRule}
	case file.IsArg():
		return scanfs.SkipReason{}
	case file.IsDebugFile():
		return scanfs.SkipReason{Cause: scanfs.AuxiliaryFile, Auxiliary: rocm.DebugFile}
	case role != "" || listAll:
		return scanfs.SkipReason{}
	}
	if isGfxkit(file) {
		return scanfs.SkipReason{Cause: scanfs.Gfxkit}
	}
	if framework := absentFramework(file); framework != nil {
		return scanfs.SkipReason{Cause: scanfs.ROCmBuildAbsent, Framework: framework}
	}
	if file.Content.Loading == inventory.LinkInput {
		return scanfs.SkipReason{Cause: scanfs.LinkInput}
	}
	if kind := auxiliaryKind(file); kind != 0 {
		return scanfs.SkipReason{Cause: scanfs.AuxiliaryFile, Auxiliary: kind}
	}
	return scanfs.SkipReason{}
}

// isGfxkit reports whether a file is this program, which pip installs among the software to be checked.
// It opens HIP to list the GPUs, and so would pass for software that compiles its kernels when it runs.
func isGfxkit(file *scope.File) bool {
	if !file.IsBinary() || file.HasCode() {
		return false
	}
	return strings.TrimSuffix(file.Key(), ".exe") == "gfxkit" && file.Host().Program
}

// isLastResort reports whether an unused file is to be judged after all if there is no other GPU code.
func isLastResort(file *scope.File, cause scanfs.SkipCause) bool {
	if !file.HasCode() || file.IsDebugFile() {
		return false
	}
	switch cause {
	case scanfs.LinkInput:
		return true
	case scanfs.AuxiliaryFile:
		// A framework that was built for other hardware is the answer, whatever tests lie beside it.
		return !file.Scope.Packages.Framework().IsForOtherHardware()
	}
	return false
}

// absentFramework returns the framework whose ROCm build alone would load a file,
// if the file's environment has another build of it. Otherwise it returns nil.
func absentFramework(file *scope.File) *rocm.Framework {
	build := file.Scope.Packages.Framework()
	if !build.IsForOtherHardware() {
		return nil
	}
	_, pkg := file.Scope.Packages.Locate(file.Name)
	if build.Framework.IsServedBy(pkg) || file.Needs(build.Framework.ROCmKeys) {
		return build.Framework
	}
	return nil
}

// auxiliaryKind is file.Auxiliary, except that the name of the file's Python package does not count:
// a package that is installed as "sample" or "benchmark" is there to be imported. One named "tests" is not.
func auxiliaryKind(file *scope.File) rocm.Auxiliary {
	site, pkg := file.Scope.Packages.Locate(file.Name)
	if file.Auxiliary == 0 || pkg == "" || strings.HasPrefix(pkg, "test") {
		return file.Auxiliary
	}
	inPackage := strings.TrimPrefix(file.Name, path.Join(site, pkg))
	abovePackage, ok := strings.CutSuffix(file.RelPath, pkg+inPackage)
	if !ok || inPackage == "" {
		return file.Auxiliary
	}
	const neutralName = "package"
	return rocm.AuxiliaryKind(abovePackage + neutralName + inPackage)
}
