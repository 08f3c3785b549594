package roles

import (
	"cmp"

	"github.com/gfxkit/gfxkit/internal/install/kerneldir"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// OfKernelDir returns the role of a kernel directory, given that of the library that reads it.
func (a *Assigner) OfKernelDir(dir *kerneldir.Dir, libraryRole inventory.Role) inventory.Role {
	if role := a.ByRule(dir.Name); role != "" {
		return role
	}
	if dir.Library.HasLayout(rocm.LayoutCache) && libraryRole != inventory.Ignored {
		return inventory.Optional
	}
	return libraryRole
}

// OfLoneKernelDir returns the role of a kernel directory that was found without its library.
func (a *Assigner) OfLoneKernelDir(dir *kerneldir.Dir) inventory.Role {
	usual := inventory.Required
	if dir.Library.KernelDir.Supplementary {
		usual = inventory.Alternative
	}
	return a.OfKernelDir(dir, cmp.Or(ByPath(dir.RelPath), usual))
}

// WhyUnused says why nothing would read a kernel directory that was found without its library.
// The cause is [scanfs.NotSkipped] if something might.
func WhyUnused(dir *kerneldir.Dir) scanfs.SkipReason {
	if build := dir.Scope.Packages.Framework(); build.IsForOtherHardware() {
		if _, pkg := dir.Scope.Packages.Locate(dir.Name); build.Framework.IsServedBy(pkg) {
			return scanfs.SkipReason{Cause: scanfs.ROCmBuildAbsent, Framework: build.Framework}
		}
	}
	if kind := rocm.AuxiliaryKind(dir.RelPath); kind != 0 {
		return scanfs.SkipReason{Cause: scanfs.AuxiliaryFile, Auxiliary: kind}
	}
	return scanfs.SkipReason{}
}
