package loader

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Software is one install, prepared for many simulations.
type Software struct {
	Parts   []Part
	Missing []inventory.MissingLibrary
	// Builds describes the software that holds no AMD GPU code.
	Builds []inventory.Build
	// Application is set if the software is one whose own rules are known.
	Application *inventory.Application
	// Unreadable counts the paths that could not be read and belong to no part.
	Unreadable int
}

// summarize sums up the findings on the parts for one GPU, and what could not be read or found.
func (s *Software) summarize(parts []Finding, gpu target.ID) Finding {
	required, optional := tally{role: inventory.Required}, tally{role: inventory.Optional}
	for p := range parts {
		if s.Parts[p].Role == inventory.Optional {
			optional.add(s.Parts[p].Part, &parts[p])
		} else {
			required.add(s.Parts[p].Part, &parts[p])
		}
	}
	var missingRequired, missingOptional []string
	for _, library := range s.Missing {
		if library.Role == inventory.Optional {
			missingOptional = append(missingOptional, library.Name)
		} else {
			missingRequired = append(missingRequired, library.Name)
		}
	}

	switch {
	case required.worst.Verdict == Fails:
		return required.finding(Fails, gpu)
	case s.Unreadable > 0:
		return unknown(Cause{Reason: PathsUnreadable, Count: s.Unreadable})
	case required.worst.Verdict == Unknown:
		return required.finding(Unknown, gpu)
	case len(missingRequired) > 0:
		return unknown(Cause{Reason: LibrariesMissing, Names: missingRequired, Total: required.total})
	case len(parts) == 0:
		return s.withoutCode()
	case required.worst.Verdict == Limited:
		return required.finding(Limited, gpu)
	case len(optional.bad) > 0:
		return optional.finding(Limited, gpu)
	case len(missingOptional) > 0:
		return Finding{Verdict: Limited, Cause: Cause{Reason: OptionalLibraryMissing, Names: missingOptional}}
	}
	return Finding{Verdict: OK, Cause: Cause{Reason: AllPartsLoad, Total: len(parts)}}
}

// withoutCode returns the finding on software that holds no AMD GPU code.
func (s *Software) withoutCode() Finding {
	if len(s.Builds) == 0 {
		return Finding{Verdict: NoCode, Cause: Cause{Reason: NoGPUCode}}
	}
	i := slices.IndexFunc(s.Builds, func(b inventory.Build) bool { return b.Kind == inventory.RunTimeBuild })
	if i >= 0 {
		return unknown(Cause{Reason: CompiledAtRunTime, Build: &s.Builds[i]})
	}
	return Finding{Verdict: NoCode, Cause: Cause{Reason: OtherBuild, Build: &s.Builds[0]}}
}

// tally counts the parts of one role, and those among them that have the worst verdict.
type tally struct {
	role  inventory.Role
	worst Finding
	bad   []*inventory.Part
	total int
	// onlyNotBuilt is set if none of the worst parts has any code for the processor.
	onlyNotBuilt bool
	// onlyRefused is set if all of them are binaries that cannot be loaded.
	onlyRefused bool
}

func (t *tally) add(part *inventory.Part, found *Finding) {
	t.total++
	switch {
	case found.Verdict == OK:
	case found.Verdict > t.worst.Verdict:
		t.worst, t.bad = *found, []*inventory.Part{part}
		t.onlyNotBuilt, t.onlyRefused = found.IsNotBuilt(), found.Refusal != nil
	case found.Verdict == t.worst.Verdict:
		// A binary that is refused has a second part, beside that of its code.
		isListed := func(other *inventory.Part) bool { return other.Path == part.Path }
		if found.Refusal == nil || !slices.ContainsFunc(t.bad, isListed) {
			t.bad = append(t.bad, part)
		}
		t.onlyNotBuilt = t.onlyNotBuilt && found.IsNotBuilt()
		t.onlyRefused = t.onlyRefused && found.Refusal != nil
		if found.Refusal != nil && t.worst.Refusal == nil {
			t.worst.Error = found.Error // the dynamic linker's error comes before any of HIP's
		}
		// A failure of the GPU's own matters more than another's, and HIP never sees the path of a refused binary.
		if t.worst.Category == CategoryOtherGPU || (t.worst.Reason == SpaceInPath && found.Refusal != nil) {
			t.worst = *found
		}
		t.worst.Error = cmp.Or(t.worst.Error, found.Error)
	}
}

func (t *tally) finding(verdict Verdict, gpu target.ID) Finding {
	processor := target.ID{Processor: gpu.Processor}
	cause := Cause{Reason: PartsFail, GPU: processor, Role: t.role, Parts: t.bad, Total: t.total}
	switch {
	case t.worst.Verdict == Unknown:
		cause.Reason = PartsUnknown
	case t.worst.Verdict == Limited:
		cause.Reason = PartsLimited
	case t.onlyNotBuilt:
		cause.Reason = PartsNotBuilt
	case t.worst.Category == CategoryOtherGPU:
		cause.Reason = PartsFailByOtherGPU
	}
	worst := &t.worst
	if t.onlyRefused {
		cause.Refusal = worst.Refusal
	}
	return Finding{Verdict: verdict, Category: worst.Category, Cause: cause, Error: worst.Error, Worst: worst.Reason}
}
