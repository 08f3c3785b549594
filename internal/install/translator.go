package install

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// A translator is a layer that runs CUDA software on HIP. Beside one, a build for NVIDIA GPUs is the right build.

// findTranslator returns the first of the files that belongs to a translator, and that translator.
func findTranslator(files []*scope.File) (*rocm.Library, *scope.File) {
	for _, library := range rocm.Applications() {
		if !library.Application.Translates {
			continue
		}
		if i := slices.IndexFunc(files, func(file *scope.File) bool { return standsIn(library, file) }); i >= 0 {
			return library, files[i]
		}
	}
	return nil, nil
}

// standsIn reports whether a file is named like one of NVIDIA's libraries that a translator replaces, and loads ROCm.
func standsIn(translator *rocm.Library, file *scope.File) bool {
	if !file.IsBinary() || file.HasCode() || isProgram(file) || !translator.Application.Markers.Match(file.Key()) {
		return false
	}
	return file.Needs(rocm.HIPKey) || needsGPULibrary(file)
}

// keepTranslators puts back in use a translator's libraries that were copied into a CUDA build of a framework.
func keepTranslators(unused roles.Unused) {
	for file, reason := range unused {
		if reason.Cause != scanfs.ROCmBuildAbsent {
			continue
		}
		if library, _ := findTranslator([]*scope.File{file}); library != nil {
			delete(unused, file)
		}
	}
}
