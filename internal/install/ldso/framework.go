package ldso

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/pyenv"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// otherBuildOf returns the framework whose CUDA build has the library with this key, if a binary of a Python
// package needs it beside the framework's ROCm build. Otherwise it returns nil.
func (l *Linker) otherBuildOf(by *scope.File, key string) *rocm.Framework {
	if by.Scope.Kind != scope.Python {
		return nil
	}
	build := by.Scope.Packages.Framework()
	if build.Backend != pyenv.ROCm || !build.Framework.CUDAKeys.Match(key) {
		return nil
	}
	if !by.IsArg() && l.hasROCmSibling(by, build.Framework) {
		return nil
	}
	return build.Framework
}

// hasROCmSibling reports whether a binary's package has another that is built for ROCm, and so picks one of them.
func (l *Linker) hasROCmSibling(binary *scope.File, framework *rocm.Framework) bool {
	_, own := binary.Scope.Packages.Locate(binary.Name)
	isSibling := func(file *scope.File) bool {
		_, pkg := file.Scope.Packages.Locate(file.Name)
		return pkg == own && file != binary && (file.HasCode() || file.Needs(framework.ROCmKeys))
	}
	for _, files := range l.known[binary.Scope] {
		if slices.ContainsFunc(files, isSibling) {
			return true
		}
	}
	return false
}
