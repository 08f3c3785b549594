package report

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Use says how to get software to run on a GPU.
type Use struct {
	ROCm Support `json:"rocm"`
	// Builds are those for Linux, and then those for Windows.
	Builds []channel.Build `json:"builds"`
	// Overrides are for software on Linux that lacks the processor, the safest first.
	Overrides []compat.Fix `json:"overrides"`
}

// Support says which releases of ROCm know a processor, and which AMD supports it in.
type Support struct {
	// Official has an element for each operating system on which AMD ever supported it.
	Official []rocm.Support `json:"official"`
	// Release is the newest whose lists were read, and AsOf its date.
	Release inventory.Version `json:"release"`
	AsOf    string            `json:"as_of"`
	// KnownSince is the first release whose runtime knows it, and DroppedIn the first that no longer does.
	KnownSince inventory.Version `json:"known_since,omitzero"`
	DroppedIn  inventory.Version `json:"dropped_in,omitzero"`
	// MayBeKnown is set if there is no KnownSince, and the newest runtimes were not checked for it.
	MayBeKnown bool `json:"may_be_known,omitzero"`
}

// useOf returns the answer for a processor, which Linux may treat as another.
func useOf(p *Processor) *Use {
	use := &Use{ROCm: Support{
		Official: []rocm.Support{}, Release: rocm.SupportRelease.Version(), AsOf: rocm.SupportAsOf,
	}}
	for _, system := range []target.OS{target.Linux, target.Windows} {
		use.Builds = append(use.Builds, channel.For(p.On(system), system)...)
		if official, ok := rocm.OfficialSupport(p.On(system), system); ok {
			use.ROCm.Official = append(use.ROCm.Official, official)
		}
	}
	use.Builds, use.Overrides = sliceutil.NonNil(use.Builds), overridesFor(p.On(target.Linux))

	hip, rocr := rocm.ProcessorHistory(p.Name)
	for _, row := range rocm.Releases {
		switch known := min(hip.At(row.ROCm), rocr.At(row.ROCm)); {
		case use.ROCm.KnownSince.IsZero() && known == rocm.Yes:
			use.ROCm.KnownSince = row.ROCm.Version()
		case !use.ROCm.KnownSince.IsZero() && known == rocm.No:
			use.ROCm.DroppedIn = cmp.Or(use.ROCm.DroppedIn, row.ROCm.Version())
		}
	}
	use.ROCm.MayBeKnown = use.ROCm.KnownSince.IsZero() && hip.At(rocm.Newest()) == rocm.Unsure
	return use
}

// On returns the processor that ROCm takes the GPU for on an operating system.
func (p *Processor) On(system target.OS) target.Processor {
	if system == target.Linux {
		return cmp.Or(p.OnLinux, p.Name)
	}
	return p.Name
}

// overridesFor judges a library that has only the processors of [rocm.OverrideTargets],
// so that the answer is the one that the check command gives.
func overridesFor(gpu target.Processor) []compat.Fix {
	const codeObjectVersion = 5
	bundle := inventory.Bundle{Container: inventory.Plain}
	for _, p := range rocm.OverrideTargets(gpu) {
		id := target.ID{Processor: p}
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: codeObjectVersion, HSA: true}
		bundle.Entries = append(bundle.Entries, inventory.Entry{
			Target: id, Size: 1, Header: header, Kernels: []codeobject.Kernel{},
		})
	}
	library := inventory.Part{Role: inventory.Required, Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle}}
	software := &inventory.Inventory{Installs: []inventory.Install{{Parts: []inventory.Part{library}}}}
	machine := device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: gpu}}}}

	overrides := []compat.Fix{}
	for _, judged := range compat.Check(software, []device.Machine{machine}, compat.Options{}).GPUs {
		overrides = append(overrides, judged.Fixes...)
	}
	return slices.DeleteFunc(overrides, func(fix compat.Fix) bool { return fix.Kind != compat.FixOverride })
}
