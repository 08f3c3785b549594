package compat

import (
	"sync"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func judgeMachine(installs []*preparedInstall, machine device.Machine) Machine {
	judged := Machine{
		Fixes:  []Fix{},
		Hidden: []HiddenGPU{},
		Notes:  sliceutil.NonNil(machine.Notes),
		ByName: machine.Device(0).Backend == device.Named,
	}
	outcomes := make([]*outcome, len(installs))
	for i, install := range installs {
		outcomes[i] = newOutcome(install.on(machine))
		judged.addInstall(outcomes[i])
	}
	if judged.Verdict != OK {
		judged.Recommendation = recommend(outcomes)
	}
	if judged.Verdict == Fails && judged.Recommendation == nil && installs[0].wantsOnlySettings() {
		judged.Recommendation = removeKnownFault(outcomes)
	}
	return judged
}

// outcome is the judgement of one install on a machine. It finds each GPU's remedies once, when they are needed.
type outcome struct {
	scenario
	result loader.Result
	// searches and lostOverrides hold the answers of [searchOnce].
	searches      map[int]*finishedSearch
	lostOverrides map[int]target.Processor
}

// finishedSearch has the remedies of some GPUs, which all share one pointer to it.
type finishedSearch struct {
	remedies []remedy
	fixes    func() []Fix
}

func newOutcome(s scenario) *outcome {
	return &outcome{
		scenario:      s,
		result:        s.judge(),
		searches:      map[int]*finishedSearch{},
		lostOverrides: map[int]target.Processor{},
	}
}

func (o *outcome) searchFor(gpu int) *finishedSearch {
	return searchOnce(o.searches, o, gpu, func(gpu *searchedGPU) *finishedSearch {
		remedies := findRemedies(o.scenario, o.result, gpu)
		return &finishedSearch{remedies: remedies, fixes: sync.OnceValue(func() []Fix { return fixesOf(remedies) })}
	})
}

func (o *outcome) remediesFor(gpu int) []remedy { return o.searchFor(gpu).remedies }

func (m *Machine) addInstall(o *outcome) {
	s, result := o.scenario, o.result
	components := judgeComponents(s, result)
	for i := range result.GPUs {
		if gpu := &result.GPUs[i]; gpu.Verdict == loader.NotJudged {
			hidden := HiddenGPU{Index: i, Name: s.GPUs[i].Name, Target: s.GPUs[i].Target, By: gpu.Seen.HiddenBy}
			m.Hidden = sliceutil.AppendUnique(m.Hidden, hidden)
			continue
		}
		gpu := describeGPU(s, result, i, components[i])
		gpu.Fixes = o.searchFor(i).fixes()
		if as := o.lostOverride(i); as != "" {
			gpu.Slimmed, gpu.Cause = true, gpu.Cause+lostOverrideClause(s.install.slimmed, as)
		}
		m.GPUs = append(m.GPUs, gpu)
		m.Verdict = worse(m.Verdict, gpu.Verdict)
	}

	if found, noGPU := s.NoGPU(result); noGPU {
		m.Verdict = worse(m.Verdict, verdictOf(found.Verdict))
		m.Reason, m.Cause = reasonOf(&found), causeText(&found)
		if gpu, ok := o.gpuToShow(); ok {
			m.Fixes = o.searchFor(gpu).fixes()
		}
	}
}

func describeGPU(s scenario, result loader.Result, i int, components []judgedComponent) GPU {
	judged := &result.GPUs[i]
	gpu := GPU{
		Install:    s.install.Root,
		Index:      i,
		Name:       gpuNameText(&s.GPUs[i]),
		Target:     s.GPUs[i].Target,
		SeenAs:     judged.Seen.Target,
		Verdict:    verdictOf(judged.Verdict),
		Reason:     reasonOf(&judged.Finding),
		Cause:      gpuCauseText(&judged.Finding, components) + slimmedClause(&judged.Cause),
		Slimmed:    judged.Slimmed != nil,
		Fallback:   fallbacks[judged.Fallback],
		Components: describeComponents(components),
		Parts:      make([]Part, len(judged.Parts)),
		Warnings:   noteTexts(gpuNotes(s, result, i)),
	}
	if judged.Error != nil {
		gpu.Error = rocm.ForProcessor(judged.Error.Text, judged.Seen.Target.Processor)
	}
	isAssumed := gpu.Target.SRAMECC == target.Any && gpu.Target.Processor.Has(target.SRAMECC)
	if isAssumed && s.Env[rocm.EnvSRAMECC] == "" {
		gpu.SeenAs.SRAMECC = target.Any
	}
	for p := range s.Parts() {
		gpu.Parts[p] = describePart(s, &s.Parts()[p], judged.Parts[p], judged.Seen.Target)
	}
	return gpu
}

func describePart(s scenario, part *loader.Part, found loader.Finding, gpu target.ID) Part {
	described := Part{
		Path:    part.Path,
		Role:    part.Role,
		Verdict: verdictOf(found.Verdict),
		Reason:  reasonOf(&found),
		Slimmed: found.Slimmed != nil,
		Targets: part.Targets,
	}
	if found.Verdict == loader.OK {
		described.Note = partNoteText(&found, part, gpu.Processor)
		return described
	}
	mayLoseKernels := found.FailedBundles > 0 && found.Category == loader.CategoryBuild && part.Side == nil
	if mayLoseKernels && !s.install.wantsOnlySettings() {
		var unread []target.Processor
		found.Kernels, unread = s.LostKernels(part, gpu)
		s.install.wanted.Kernels = sliceutil.AppendUnique(s.install.wanted.Kernels, unread...)
	}
	for _, name := range found.Kernels {
		described.LostKernels = append(described.LostKernels, kernelname.Full(name))
	}
	hasFeature := part.Library != nil && part.Library.Gap.Feature != ""
	if found.Verdict == loader.Fails && part.Role == inventory.Optional && hasFeature {
		found.Degrades = part.Library
	}
	described.Cause = partText(&found, part.Targets, part.Slimmed != nil)
	return described
}
