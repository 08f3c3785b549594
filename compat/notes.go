package compat

import (
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// note is a warning that has not been worded yet. Notes are comparable, so that each is given once.
type note struct {
	kind noteKind
	// gpu is a GPU's processor, and as the one that it is treated as.
	gpu, as  target.Processor
	variable loader.Variable
	// release is the one that is judged for, and needs the one that something needs.
	release, needs rocm.Release
	// linkedHIP and foundHIP are major versions.
	linkedHIP, foundHIP int
	path                string
	library             string
	build               *inventory.Build
	caveats             loader.Caveats
	override            overrideRisk
	refusal             refusalNote
	application         applicationNote
}

type noteKind uint8

// The notes on an install. Each comment names the fields of [note] that are set.
const (
	noteRuntimeTooNew noteKind = iota + 1 // release
	noteOtherHIPMajor                     // linkedHIP, foundHIP, release
	noteUnusableHIP                       // linkedHIP, path
	noteOtherBuild                        // build
	noteRefusal                           // refusal

	// The notes on a GPU.

	noteOverrideOnWindows   // no fields
	noteNodeOverrideIgnored // variable, needs
	noteOverrideIsOwn       // variable
	noteOverrideInEffect    // variable, override
	noteXNACKRefused        // no fields
	noteCaveats             // caveats, gpu
	noteNotNeeded           // library, gpu
	noteSpoilsOtherGPUs     // no fields
	noteRegisterMiscount    // gpu, release, needs
	noteApplication         // application

	// The notes on a plan.

	noteNoGenericTargets // release, needs
	noteHiddenNotPlanned // gpu, variable
	notePlannedOverride  // gpu, as, variable
	noteSRAMECCVariants  // gpu
	noteRetiredProcessor // gpu

	endOfNotes
)

// notes returns the warnings that hold for an install on any machine.
func (p *preparedInstall) notes() []note {
	notes := append(runtimeNotes(&p.runtime), p.refusalNotes...)
	for i := range p.Builds {
		// Without parts, the advice is a fix instead.
		if p.Builds[i].Advice != "" && len(p.Parts) > 0 {
			notes = append(notes, note{kind: noteOtherBuild, build: &p.Builds[i]})
		}
	}
	return notes
}

// runtimeNotes says where a runtime is beyond what gfxkit knows, or is not the one that the software links.
func runtimeNotes(rt *loader.Runtime) []note {
	var notes []note
	if rt.Newest() > rocm.Newest() || rocm.ReleaseOf(rt.HIP) > rocm.Newest().HIP() {
		notes = append(notes, note{kind: noteRuntimeTooNew, release: rocm.Newest()})
	}
	if rt.LinkedMajor != 0 && !rt.HIP.IsZero() && rt.HIP.Major != rt.LinkedMajor {
		notes = append(notes, note{
			kind: noteOtherHIPMajor, linkedHIP: rt.LinkedMajor, foundHIP: rt.HIP.Major, release: rt.Newest(),
		})
	}
	if rt.OtherMajor != "" {
		notes = append(notes, note{kind: noteUnusableHIP, linkedHIP: rt.LinkedMajor, path: rt.OtherMajor})
	}
	return notes
}

// gpuNotes returns what the user should know about a GPU besides its verdict.
func gpuNotes(s scenario, result loader.Result, i int) []note {
	gpu := &result.GPUs[i]
	notes := sliceutil.AppendUnique(nil, overrideNote(s, gpu, s.GPUs[i].Target.Processor))
	if s.Env[rocm.EnvXNACK] == "1" && gpu.Seen.Target.XNACK == target.Off && s.OS != target.Windows {
		notes = append(notes, note{kind: noteXNACKRefused})
	}
	runsOnROCm := gpu.Verdict.Runs() && gpu.Fallback == 0
	for p := range gpu.Parts {
		library := s.Parts()[p].Library
		if library != nil && gpu.Parts[p].Reason == loader.NotNeeded && runsOnROCm {
			notNeeded := note{kind: noteNotNeeded, library: library.Name, gpu: gpu.Seen.Target.Processor}
			notes = sliceutil.AppendUnique(notes, notNeeded)
		}
		if caveats := gpu.Parts[p].Caveats; caveats != (loader.Caveats{}) {
			caveatNote := note{kind: noteCaveats, caveats: caveats, gpu: gpu.Seen.Target.Processor}
			notes = sliceutil.AppendUnique(notes, caveatNote)
		}
	}
	hardware, release := s.GPUs[i].Target.Processor, s.Runtime.Newest()
	if fixed := rocm.RegisterMiscountFix(release, hardware); fixed != 0 && runsOnROCm && s.OS != target.Windows {
		notes = append(notes, note{kind: noteRegisterMiscount, gpu: hardware, release: release, needs: fixed})
	}
	if gpu.Verdict == loader.Fails && gpu.IsVisible() && gpu.Fallback == 0 && len(runningGPUs(result)) > 0 {
		notes = append(notes, note{kind: noteSpoilsOtherGPUs})
	}
	return append(notes, applicationNotes(s, result, i)...)
}

// overrideNote says what an override that is set does to a GPU. It returns the zero note if there is nothing to say.
func overrideNote(s scenario, gpu *loader.GPUResult, hardware target.Processor) note {
	name, seenAs := gpu.Seen.OverriddenBy, gpu.Seen.Target.Processor
	nodeVariable := rocm.EnvNodeOverride(gpu.Seen.Node)
	_, hasGlobal := s.Env[rocm.EnvOverride]
	_, hasPerNode := s.Env[nodeVariable]
	switch {
	case s.OS == target.Windows && (hasGlobal || hasPerNode):
		return note{kind: noteOverrideOnWindows}
	case gpu.Seen.State == device.Blocked:
	case hasPerNode && name != nodeVariable:
		needs := rocm.ReadsNodeOverride.History.FirstAfter(0)
		return note{kind: noteNodeOverrideIgnored, variable: loader.Variable{Name: nodeVariable}, needs: needs}
	case name == "":
	case seenAs == hardware && !gpu.Verdict.Runs():
		return note{kind: noteOverrideIsOwn, variable: s.Variable(name)}
	case seenAs != hardware && rocm.SameFamily(hardware, seenAs):
		risk := assessOverride(s, hardware, seenAs)
		return note{kind: noteOverrideInEffect, variable: s.Variable(name), override: risk}
	}
	return note{}
}
