package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// preparedInstall is an install with the options applied, ready to be judged on many machines.
type preparedInstall struct {
	*inventory.Install
	// software is nil if machines are judged alone.
	software *loader.Software
	runtime  loader.Runtime
	// shippedEnv holds the environment variables that come with the software, such as an image's.
	shippedEnv device.Env
	// forcedOS is the user's choice of rules, if any.
	forcedOS target.OS
	// settingsWithin is [Options.SettingsWithin].
	settingsWithin RiskLevel
	// wanted collects the code that the scan skipped and a judgement needed.
	wanted *Wanted
	// components is nil until a GPU does not pass.
	components []component
	// refusalNotes are the warnings on binaries that may not load.
	refusalNotes []note
	// slimmed is set if gfxkit removed code. originals then has each part that was needed as it was before.
	slimmed   *inventory.Slimmed
	originals map[*inventory.Part]loader.Part
}

// prepareInstalls returns at least one install.
func prepareInstalls(inv *inventory.Inventory, opts Options, wanted *Wanted) []*preparedInstall {
	installs := inv.Installs
	if len(installs) == 0 {
		installs = []inventory.Install{{}}
	}
	unreadable := 0
	for _, problem := range inv.Problems {
		if !problem.InPart {
			unreadable++
		}
	}
	prepared := make([]*preparedInstall, len(installs))
	for i := range installs {
		prepared[i] = prepareInstall(&installs[i], opts)
		prepared[i].software.Unreadable = unreadable
		prepared[i].wanted = wanted
	}
	return prepared
}

func prepareInstall(install *inventory.Install, opts Options) *preparedInstall {
	runtime, missing := runtimeToJudge(install, opts)
	p := &preparedInstall{
		Install:    install,
		software:   &loader.Software{Missing: missing, Builds: install.Builds, Application: install.Application},
		runtime:    loader.ResolveRuntime(runtime),
		shippedEnv: device.Env(install.Env).With(nil),
		forcedOS:   opts.OS,

		settingsWithin: opts.SettingsWithin,
	}
	for _, name := range opts.Unset {
		delete(p.shippedEnv, name)
	}
	for i := range install.Parts {
		p.software.Parts = append(p.software.Parts, loader.NewPart(&install.Parts[i]))
	}
	p.slimmed = install.Slimmed()
	if p.slimmed != nil {
		p.originals = map[*inventory.Part]loader.Part{}
	}
	p.addRefusals(opts)
	return p
}

// runtimeToJudge returns the runtime that the options call for, and the libraries that are missing with it.
func runtimeToJudge(install *inventory.Install, opts Options) (inventory.Runtime, []inventory.MissingLibrary) {
	found := install.Runtime
	isRuntime := func(lib inventory.MissingLibrary) bool { return lib.Found != "" && lib.Found == found.OtherMajor }
	if opts.Runtime != (inventory.Runtime{}) {
		opts.Runtime.LinkedMajor = found.LinkedMajor
		return opts.Runtime, slices.DeleteFunc(slices.Clone(install.Missing), isRuntime)
	}
	if opts.SameHost && found.OtherMajor != "" && !slices.ContainsFunc(install.Missing, isRuntime) {
		return found, append(slices.Clone(install.Missing), inventory.MissingLibrary{
			Name:     rocm.HIPSoname(found.LinkedMajor),
			NeededBy: install.Root,
			Role:     inventory.Required,
			Found:    found.OtherMajor,
		})
	}
	return found, install.Missing
}

// scenario is an install on one machine. A fix is tried on a changed copy of it.
type scenario struct {
	loader.Scenario
	install *preparedInstall
}

// on places the install on a machine, whose environment variables win over those that ship with the software.
func (p *preparedInstall) on(machine device.Machine) scenario {
	return scenario{install: p, Scenario: loader.Scenario{
		Software: p.software,
		Runtime:  p.runtime,
		GPUs:     machine.GPUs(),
		Env:      p.shippedEnv.With(machine.Env),
		OS:       p.osOn(machine),
	}}
}

func (p *preparedInstall) osOn(machine device.Machine) target.OS {
	if p.OS == target.Windows || machine.OS == target.Windows {
		return cmp.Or(p.forcedOS, target.Windows)
	}
	return cmp.Or(p.forcedOS, target.Linux)
}

// judge runs the loader, and records the code that it found unread.
func (s scenario) judge() loader.Result {
	result := s.Judge()
	s.blameSlimming(&result)
	wanted := s.install.wanted
	wanted.Targets = sliceutil.AppendUnique(wanted.Targets, result.Unread...)
	wanted.Kernels = sliceutil.AppendUnique(wanted.Kernels, result.UnreadKernels...)
	return result
}

// processors returns the distinct processors of the GPUs that a program could reach.
func (s scenario) processors() []target.Processor {
	var processors []target.Processor
	for i := range s.GPUs {
		if s.GPUs[i].Access != device.NotPassed {
			processors = sliceutil.AppendUnique(processors, s.GPUs[i].Target.Processor)
		}
	}
	return processors
}

func (p *preparedInstall) describe(machines []device.Machine) Install {
	install := Install{
		Root:     p.Root,
		Runtime:  p.describeRuntime(),
		Missing:  []inventory.MissingLibrary{},
		Builds:   sliceutil.NonNil(p.Builds),
		Skipped:  sliceutil.NonNil(p.Skipped),
		Warnings: noteTexts(p.notes()),
		Slimmed:  p.slimmed,
	}
	if p.software != nil {
		install.Missing = sliceutil.NonNil(p.software.Missing)
	}
	if len(machines) == 0 {
		install.OS, install.Covers = p.osOn(device.Machine{}), p.covers()
		if p.software != nil {
			install.Warnings = append(install.Warnings, noteTexts(refusedNotes(p))...)
		}
	} else {
		install.OS = p.osOn(machines[0])
	}
	return install
}

func (p *preparedInstall) describeRuntime() inventory.Runtime {
	described := p.runtime.Runtime
	described.Source = runtimeSourceText(&p.runtime)
	return described
}

// covers returns the processors on which, as the only GPU, no required part is known to fail.
func (p *preparedInstall) covers() []target.Processor {
	covered := []target.Processor{}
	if len(p.Parts) == 0 {
		return covered
	}
	runs := func(s scenario) bool { return s.judge().GPUs[0].Verdict.Runs() }
	hasCode := func(part loader.Part) bool { return part.Refusal == nil }
	partsOnly := &loader.Software{Parts: sliceutil.Filter(p.software.Parts, hasCode)}
	for _, processor := range target.Processors() {
		if processor.IsGeneric() {
			continue
		}
		s := p.on(device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: processor}}}})
		s.Software, s.TrustEntryIDs = partsOnly, true
		switch {
		case runs(s), processor.Has(target.XNACK) && runs(s.with(setVariable(FixXNACK, rocm.EnvXNACK, "1"))):
			covered = append(covered, processor)
		}
	}
	return covered
}
