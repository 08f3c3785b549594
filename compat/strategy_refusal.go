package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// refusalStep holds the operands of a step that lets a binary be loaded.
type refusalStep struct {
	// dirs are added to the library path.
	dirs []string
	// unread is set if the step brings in files that bear on the verdict, and that the scan did not read.
	unread bool
}

// refusalNote holds the operands of a note on binaries that may not load.
type refusalNote struct {
	// first stands for count refusals of its kind.
	first *inventory.Refusal
	count int
	// glibc is zero if it is not known.
	glibc inventory.Version
	// isSure is set for binaries that will not load, in a report that has no GPU to say so for.
	isSure bool
}

// standing is what a refusal means under some options.
type standing uint8

const (
	doesNotApply standing = iota
	mayApply
	applies
)

// addRefusals adds a part to the prepared software for each binary that cannot be loaded under the options,
// and a note for those that may not load. What such a part lacks is taken off the list of missing libraries.
func (p *preparedInstall) addRefusals(opts Options) {
	for i := range p.Refused {
		refusal := &p.Refused[i]
		switch p.standingOf(refusal, opts) {
		case applies:
			part := &inventory.Part{Path: refusal.Path, Role: refusal.Role, Loading: inventory.Linked}
			refused := loader.Part{Part: part, Targets: part.Targets(), Refusal: refusal}
			p.software.Parts = append(p.software.Parts, refused)
			p.software.Missing = sliceutil.Filter(p.software.Missing, func(library inventory.MissingLibrary) bool {
				return !accountsFor(refusal, library)
			})
		case mayApply:
			p.refusalNotes = addRefusalNote(p.refusalNotes, refusalNote{first: refusal, glibc: glibcOf(refusal, opts)})
		case doesNotApply:
		}
	}
}

func (p *preparedInstall) standingOf(refusal *inventory.Refusal, opts Options) standing {
	switch refusal.Kind {
	case inventory.LibraryNotFound:
		// With another runtime, the question is what would happen if that were installed.
		if refusal.Local && !opts.SameHost || opts.Runtime != (inventory.Runtime{}) {
			return doesNotApply
		}
		isReported := func(library inventory.MissingLibrary) bool { return accountsFor(refusal, library) }
		if refusal.Unsure && len(refusal.LibraryDirs) == 0 && slices.ContainsFunc(p.software.Missing, isReported) {
			return doesNotApply
		}
	case inventory.ExecutableStack:
		glibc := glibcOf(refusal, opts)
		isForced := rocm.ForcesExecStack(refusal.Setting) && !slices.Contains(opts.Unset, rocm.EnvTunables)
		switch {
		case glibc.IsZero() && !refusal.Unsure:
			return mayApply
		case glibc.Compare(rocm.FirstGlibcToRefuseExecStack()) < 0, isForced && refusal.HasTunable:
			return doesNotApply
		}
	}
	if refusal.Unsure {
		return mayApply
	}
	return applies
}

func glibcOf(refusal *inventory.Refusal, opts Options) inventory.Version {
	if refusal.Local && !opts.SameHost {
		return inventory.Version{}
	}
	return refusal.Glibc
}

// accountsFor reports whether a refusal says all that there is to say about a missing library.
func accountsFor(refusal *inventory.Refusal, missing inventory.MissingLibrary) bool {
	if refusal.Kind == inventory.WrongFrameworkBuild && missing.NeededBy == refusal.Path {
		return true
	}
	// A library that is optional for this binary may be needed by another, whose lack of it is not sure.
	isAsNeeded := refusal.Role != inventory.Optional || missing.Role == inventory.Optional
	return isAsNeeded && slices.ContainsFunc(refusal.Libraries, func(library inventory.MissingLibrary) bool {
		return library.Name == missing.Name
	})
}

// addRefusalNote keeps one note for each kind of refusal.
func addRefusalNote(notes []note, operands refusalNote) []note {
	i := slices.IndexFunc(notes, func(n note) bool { return n.refusal.first.Kind == operands.first.Kind })
	if i < 0 {
		i, notes = len(notes), append(notes, note{kind: noteRefusal, refusal: operands})
	}
	notes[i].refusal.count++
	return notes
}

// refusedNotes returns the warnings on binaries that will not load, for a report without GPUs.
func refusedNotes(p *preparedInstall) []note {
	var notes []note
	for _, part := range p.software.Parts {
		if part.Refusal != nil {
			notes = addRefusalNote(notes, refusalNote{first: part.Refusal, isSure: true})
		}
	}
	return notes
}

// removeRefusals returns the remedies that let the refused binaries be loaded.
// If that is not enough, its steps become prerequisites of the other strategies.
func removeRefusals(f *fixSearch) []remedy {
	refusals := failingRefusals(f)
	if len(refusals) == 0 {
		return nil
	}
	common := slices.Concat(
		replaceSteps(f.scenario, refusals[inventory.WrongFrameworkBuild]),
		librarySteps(f.scenario, refusals[inventory.LibraryNotFound]),
	)
	ways := [][]step{common}
	if stacks := refusals[inventory.ExecutableStack]; len(stacks) > 0 {
		ways = nil
		for _, stack := range execStackSteps(f.scenario, stacks) {
			ways = append(ways, append(slices.Clip(common), stack))
		}
	}

	var found []remedy
	for _, steps := range ways {
		if f.judged.Verdict == loader.Limited {
			found = append(found, f.tryAlone(steps...)...)
			continue
		}
		passing := f.try(steps...)
		// Software that gets its kernels when it runs never passes, but it does get to start.
		if passing == nil && f.gpu.outlineIn(f.scenario.with(steps...).judge()).Verdict == loader.Unknown {
			passing = remedyOf(steps...)
		}
		found = append(found, passing...)
	}
	if len(found) == 0 {
		f.prerequisites = append(f.prerequisites, ways[0]...)
	}
	return found
}

// failingRefusals returns the refusals that decide a GPU's verdict, by kind.
func failingRefusals(f *fixSearch) map[inventory.RefusalKind][]*inventory.Refusal {
	var refusals map[inventory.RefusalKind][]*inventory.Refusal
	for p := range f.judged.Parts {
		refusal := f.judged.Parts[p].Refusal
		if refusal == nil || refusal.Role == inventory.Optional && f.judged.Verdict != loader.Limited {
			continue
		}
		if refusals == nil {
			refusals = map[inventory.RefusalKind][]*inventory.Refusal{}
		}
		refusals[refusal.Kind] = append(refusals[refusal.Kind], refusal)
	}
	return refusals
}

// withoutRefusals returns the effect of a step that removes the cause of every refusal of a kind.
func withoutRefusals(kind inventory.RefusalKind) func(*loader.Scenario) {
	return editRefusals(kind, func(*inventory.Refusal) *inventory.Refusal { return nil })
}

// editRefusals returns the effect of a step that replaces the refusals of a kind. Where edit returns nil,
// the part goes.
func editRefusals(kind inventory.RefusalKind, edit func(*inventory.Refusal) *inventory.Refusal) func(*loader.Scenario) {
	return editSoftware(func(s *loader.Software) {
		var parts []loader.Part
		for _, part := range s.Parts {
			if part.Refusal != nil && part.Refusal.Kind == kind {
				part.Refusal = edit(part.Refusal)
				if part.Refusal == nil {
					continue
				}
			}
			parts = append(parts, part)
		}
		s.Parts = parts
	})
}

// replaceSteps judges the rest of the software. The files of the packages' ROCm builds are not known.
func replaceSteps(s scenario, refusals []*inventory.Refusal) []step {
	if len(refusals) == 0 {
		return nil
	}
	replace := step{Step: Step{Kind: FixReplaceBuild}, refusal: refusalStep{unread: true}, risk: LowRisk}
	var packages []inventory.Package
	for _, refusal := range refusals {
		replace.Paths = append(replace.Paths, refusal.Path)
		packages = sliceutil.AppendUnique(packages, refusal.Package)
	}
	replace.advice = replacePackagesText(s.OS, packages, refusals[0].Framework)
	replace.apply = withoutRefusals(inventory.WrongFrameworkBuild)
	return []step{replace}
}

// librarySteps installs the libraries that are nowhere, and points the dynamic linker to the others.
func librarySteps(s scenario, refusals []*inventory.Refusal) []step {
	var absent []inventory.MissingLibrary
	var names, dirs []string
	unread := false
	for _, refusal := range refusals {
		dirs = sliceutil.AppendUnique(dirs, refusal.LibraryDirs...)
		for _, library := range refusal.Libraries {
			switch {
			case !slices.Contains(refusal.Absent, library.Name):
				unread = unread || s.install.wasNotRead(library.Name)
			case !slices.Contains(names, library.Name):
				absent, names = append(absent, library), append(names, library.Name)
			}
		}
	}

	var steps []step
	if len(absent) > 0 {
		install := installLibrariesStep(s, absent)
		install.apply = editRefusals(inventory.LibraryNotFound, func(refusal *inventory.Refusal) *inventory.Refusal {
			installed := *refusal
			installed.Absent = nil
			return &installed
		})
		steps = append(steps, install)
	}
	if len(dirs) > 0 {
		path := addToVariable(s, FixLibraryPath, rocm.EnvLibraryPath, refusals[0].Setting, dirs...)
		path.refusal = refusalStep{dirs: dirs, unread: unread}
		if unread {
			path.risk = LowRisk
		}
		steps = append(steps, path)
	}
	return steps
}

// wasNotRead reports whether the judgement lacks a library that bears on it.
func (p *preparedInstall) wasNotRead(name string) bool {
	if rocm.IsHIPLibrary(name) {
		return p.Runtime.Path == ""
	}
	return slices.ContainsFunc(p.Missing, func(library inventory.MissingLibrary) bool { return library.Name == name })
}

// execStackSteps returns the alternatives: to change the libraries and, where glibc has it, a setting.
func execStackSteps(s scenario, refusals []*inventory.Refusal) []step {
	patch := step{Step: Step{Kind: FixClearExecStack}, risk: LowRisk, apply: withoutRefusals(inventory.ExecutableStack)}
	for _, refusal := range refusals {
		patch.Paths = sliceutil.AppendUnique(patch.Paths, refusal.StackFiles...)
	}
	patch.Commands = []string{patchelfCommand(patch.Paths)}
	if !refusals[0].HasTunable {
		return []step{patch}
	}
	allow := addToVariable(s, FixAllowExecStack, rocm.EnvTunables, refusals[0].Setting, rocm.ExecStackTunable)
	allow.risk = LowRisk
	return []step{patch, allow}
}

// addToVariable returns the step that appends to a list: the scenario's, or else the one that the scan saw.
func addToVariable(s scenario, kind FixKind, name, scanned string, items ...string) step {
	if value := cmp.Or(s.Env[name], scanned); value != "" {
		items = slices.Insert(slices.Clone(items), 0, value)
	}
	return setVariable(kind, name, strings.Join(items, ":"))
}
