package install

import (
	"cmp"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// This file is about sets with one file for each release of ROCm.

// annotateSet adds to the part of a set what decides which of its files is picked.
func (d describer) annotateSet(part *inventory.Part, set *fileset.Set, g *group) {
	if set.Kind != inventory.PerROCm {
		return
	}
	addPickerFacts(part.Side, set, d.env, g.runtime(d.scopes))
	if part.Side.Sought != "" {
		part.Side.Sought = d.fsys.Display(part.Side.Sought)
	}
}

// addPickerFacts fills in what a known package goes by when it picks from its set, besides the runtime.
func addPickerFacts(side *inventory.SideFiles, set *fileset.Set, env scanfs.Env, runtime hipruntime.Info) {
	library := rocm.PickerOf(set.Pattern)
	if library == nil {
		return
	}
	packages, picker := set.Scope.Packages, library.Picker
	side.Version = packages.Version(library.Name)
	if built := packages.Framework().HIP; rocm.ReleaseOf(built) != releaseOf(runtime).HIP() {
		side.Chosen = built
	}
	number, isSet := env.Lookup(set.Scope.Root, picker.Variable)
	if isSet && picker.ReadsVariable(rocm.ParseSoftwareVersion(side.Version)) {
		dir, pattern := path.Split(set.Pattern)
		side.Variable = picker.Variable
		side.Sought = dir + strings.Replace(pattern, "*", number, 1)
	}
}

// releaseOf returns the release that a runtime belongs to, or 0.
func releaseOf(runtime hipruntime.Info) rocm.Release {
	if runtime.HIP.IsZero() {
		return rocm.ReleaseOf(runtime.ROCm)
	}
	return cmp.Or(rocm.ReleaseOf(runtime.ROCm), rocm.WithHIP(rocm.ReleaseOf(runtime.HIP)))
}

// isPicked reports whether software with a runtime would load a member of a set, as far as the release decides.
func isPicked(member fileset.Member, set *fileset.Set, env scanfs.Env, runtime hipruntime.Info) bool {
	if set.Kind != inventory.PerROCm {
		return true
	}
	side := &inventory.SideFiles{}
	for _, other := range set.Members {
		side.Choices = append(side.Choices, inventory.Choice{Path: other.ChoiceName, ROCm: other.ROCm})
	}
	addPickerFacts(side, set, env, runtime)
	choice := rocm.PickForRelease(side, releaseOf(runtime)).Choice
	return choice != nil && choice.Path == member.ChoiceName
}
