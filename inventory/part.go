package inventory

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// Role says how much the software depends on a part.
type Role string

// A scan gives each part a role by its path and by what loads it. The user can override that.
const (
	// Required parts must all have code for the GPU.
	Required Role = "required"
	// Optional parts add speed or features; the software works without them.
	Optional Role = "optional"
	// Alternative parts are sets from which the software picks one file, by GPU or by ROCm version.
	Alternative Role = "alternative"
	// Ignored is the role of a file that is never loaded. It is listed as [Skipped], not as a part.
	Ignored Role = "ignored"
)

// Loading is the mechanism by which a part's code is loaded onto a GPU.
type Loading string

// The runtime's rules for picking code differ between these.
const (
	// Linked code is in a fat binary, which registers it with HIP for all visible GPUs at once.
	Linked Loading = "linked"
	// Module code is a file that the program loads for one GPU at a time, as with hipModuleLoad.
	Module Loading = "module"
	// LinkInput is an object file or static library. It has to be linked before anything can run.
	LinkInput Loading = "link_input"
	// OpenMP images are loaded by the OpenMP offload library, not by HIP.
	OpenMP Loading = "openmp"
)

// Part is a unit of software that holds GPU code: a fat binary, a file of GPU code,
// or a set of side files such as a kernel directory.
type Part struct {
	Path    string
	Role    Role
	Loading Loading
	// Spare is set for an optional part without which the software loses nothing,
	// because the libraries that link it have a fallback of their own.
	Spare bool
	// SpaceInPath is set if the real path that the part is loaded from has a space, and what comes
	// before the space names no file or directory. Some releases of HIP open only that much of the path.
	SpaceInPath bool
	// Owner is the package that installed the part, if that is known.
	Owner Package
	// BuildSystem is how the part's source is told its targets. A scan sets it along with Owner.
	BuildSystem BuildSystem
	// Size is the length of the file, or of all the side files, in bytes.
	Size int64
	// Bundles has one element for each source file of a fat binary. A GPU needs code in all of them.
	Bundles []Bundle
	// Damage is the error that kept some or all of the part from being read, as for a corrupt
	// or truncated file. It is "" if there was none.
	Damage string
	// Side is set if the software picks the part's code by file name. Bundles then holds the
	// code that was read, for all GPUs together, and only the choices say what a GPU needs.
	Side *SideFiles
}

// Targets returns the distinct targets that the part holds any code for, in order.
func (p *Part) Targets() []target.ID {
	ids := []target.ID{}
	add := func(id target.ID) {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if p.Side != nil && len(p.Side.Choices) > 0 {
		// Unlike Bundles, the choices cover the files that were not read.
		for _, choice := range p.Side.Choices {
			for _, id := range choice.Targets {
				add(id)
			}
		}
	} else {
		for _, bundle := range p.Bundles {
			for i := range bundle.Entries {
				add(bundle.Entries[i].Target)
			}
		}
	}
	slices.SortFunc(ids, target.ID.Compare)
	return ids
}
