package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/phrase"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// tablePage is how much of a plain bundle's table some runtimes read.
const tablePage = 4096

// judgeBundle follows the runtime through one bundle, for GPUs with the given distinct
// labels: the container, the choice of an entry, and the check of the code itself.
// It also reports, for each, whether an entry was found at all.
func (t *trial) judgeBundle(b *inventory.Bundle, labels []target.ID) (findings []finding, found []bool) {
	findings, found = make([]finding, len(labels)), make([]bool, len(labels))
	if refusal, refused := t.refusesContainer(b); refused {
		for i := range findings {
			findings[i] = refusal
		}
		return findings, found
	}
	// Where an entry serves one label only, the label that came last gets it.
	var taken []*inventory.Entry
	for i, label := range slices.Backward(labels) {
		entry := t.choose(b, label, taken)
		if entry == nil {
			findings[i] = t.explainGap(b, label)
			continue
		}
		findings[i], found[i] = t.judgeEntry(entry, label), true
		if entry.Target.Processor == label.Processor && t.follows(&entryServesOneID) && !t.takesGenericPath(b) {
			taken = append(taken, entry)
		}
	}
	return findings, found
}

func (t *trial) refusesContainer(b *inventory.Bundle) (finding, bool) {
	noEntry, _ := t.launchError()
	switch b.Container {
	case inventory.Compressed:
		version := b.CompressionVersion
		if version < 1 || version >= len(readsCompression) {
			return finding{verdict: Unknown, cause: fmt.Sprintf("is compressed in format %d, which gfxkit does not know", version)}, true
		}
		if r := &readsCompression[version]; !t.follows(r) {
			if version == 2 {
				noEntry = errorCrash
			}
			return finding{verdict: Fails, fault: faultRuntime, symptom: noEntry,
				cause: fmt.Sprintf("has compressed bundles of version %d (CCOB v%[1]d), %s", version, t.needs(r))}, true
		}
	case inventory.Plain:
		if t.flag(envOwnUnbundler, false) && t.follows(&ownUnbundlerIsBroken) {
			return finding{verdict: Fails, symptom: noEntry, cause: "cannot be unpacked while " + envOwnUnbundler + " is set"}, true
		}
		if n := len(b.Entries); n > 0 && b.Entries[n-1].TableEnd > tablePage && t.follows(&failsOnLongTable) {
			return finding{verdict: Fails, symptom: noEntry, cause: "has more targets than the runtime reads"}, true
		}
	}
	return finding{}, false
}

// choose returns the entry that the runtime takes: the first for the processor itself,
// else for a relative under Debian's patch, else for its generic target, else SPIR-V.
// There is no second try if that one is refused.
func (t *trial) choose(b *inventory.Bundle, gpu target.ID, taken []*inventory.Entry) *inventory.Entry {
	first := func(suits func(code target.ID) bool) *inventory.Entry {
		for i := range b.Entries {
			if e := &b.Entries[i]; suits(e.Target) && !slices.Contains(taken, e) && t.reaches(b, e) {
				return e
			}
		}
		return nil
	}
	if !t.flag(envForceSPIRV, false) || takesSPIRV.history.at(t.release) == no {
		for _, suits := range []func(target.ID) bool{
			func(code target.ID) bool { return code.Processor == gpu.Processor && code.Matches(gpu) },
			func(code target.ID) bool { return t.fallsBack(code, gpu) },
			func(code target.ID) bool {
				return code.Processor.IsGeneric() && code.Matches(gpu) && t.follows(genericRule(gpu.Processor))
			},
		} {
			if e := first(suits); e != nil {
				return e
			}
		}
	}
	return first(func(code target.ID) bool { return code.Processor == target.SPIRV && t.follows(&takesSPIRV) })
}

func genericRule(p target.Processor) *rule {
	for i := range genericExceptions {
		if genericExceptions[i].processor == p {
			return &genericExceptions[i].rule
		}
	}
	return &loadsGeneric
}

// fallsBack reports whether Debian's patch lets the GPU load a relative's code.
func (t *trial) fallsBack(code, gpu target.ID) bool {
	if !t.runtime.Patched {
		return false
	}
	for _, row := range debianFallbacks {
		if slices.Contains(row.code, code.Processor) && slices.Contains(row.gpus, gpu.Processor) {
			code.Processor = gpu.Processor
			return code.Matches(gpu)
		}
	}
	return false
}

// reaches reports whether the runtime reads an entry's row of the table, and takes its spelling.
func (t *trial) reaches(b *inventory.Bundle, e *inventory.Entry) bool {
	if b.Container == inventory.Plain && e.TableEnd > tablePage && t.follows(&readsOnePageOfTable) {
		return false
	}
	if e.Label == "" {
		return true
	}
	kind, rest, _ := strings.Cut(e.Label, "-")
	if kind != "hip" && kind != "hipv4" && kind != "hcc" {
		return false
	}
	environment, isAMDHSA := strings.CutPrefix(rest, "amdgcn-amd-amdhsa-")
	switch {
	case !isAMDHSA:
		return e.Target.Processor == target.SPIRV
	case strings.HasPrefix(environment, "-"):
		return true
	case !strings.HasPrefix(environment, "unknown-"):
		return t.follows(&takesOneHyphenLabel)
	case b.Container == inventory.Compressed:
		return t.follows(&takesUnknownLabelCCOB)
	}
	return t.follows(&takesUnknownLabel)
}

// judgeEntry checks the chosen code's own header: the entry's label only selects it.
func (t *trial) judgeEntry(e *inventory.Entry, gpu target.ID) finding {
	_, symptom := t.launchError()
	refused := func(fault fault, format string, args ...any) finding {
		return finding{verdict: Fails, fault: fault, symptom: symptom, cause: fmt.Sprintf(format, args...)}
	}
	code := e.Header
	switch {
	case e.Size == 0:
		return refused(faultOther, "has an empty entry for %s", e.Target)
	case e.Target.Processor == target.SPIRV:
		return finding{verdict: Unknown, fault: faultNoCode, cause: "has only SPIR-V for it, which is compiled when it is loaded: that probably works"}
	case e.Unread:
		return t.unread(e.Target.Processor)
	case e.Damage != "":
		return finding{verdict: Unknown, cause: fmt.Sprintf("has code for %s that cannot be read: %s", e.Target, e.Damage)}
	case code.Format != codeobject.ELF:
		return refused(faultOther, "has %s for %s, not machine code", code.Format, e.Target)
	case code.Relocatable:
		return refused(faultOther, "has code for %s that was never linked", e.Target)
	case !code.HSA:
		return refused(faultOther, "has code for %s that was built for a graphics driver, not for ROCm", e.Target)
	}
	if r := codeObjectRule(code.Version); !t.follows(r) {
		return refused(faultRuntime, "has code object v%d, %s", code.Version, t.needs(r))
	}
	switch {
	case code.Target.Processor.IsGeneric() && (code.Version < 6 || code.GenericVersion < 1):
		return refused(faultOther, "has %s code without a generic version", code.Target)
	case code.Target.Matches(gpu) && (!code.Target.Processor.IsGeneric() || t.follows(genericRule(gpu.Processor))):
		return finding{verdict: OK, warning: xnackWarning(code.Target, gpu, t.env)}
	case !gpu.Processor.Known():
		return finding{verdict: Unknown, cause: "has code that is labelled " + e.Target.String()}
	case t.fallsBack(code.Target, gpu):
		return finding{verdict: OK, warning: fmt.Sprintf("It runs %s code through a patch in Debian's runtime. AMD's own would refuse it.", code.Target.Processor)}
	}
	return refused(faultOther, "has code that is labelled %s and was built for %s", e.Target, code.Target)
}

func codeObjectRule(version int) *rule {
	return &loadsCodeObject[min(max(version, 0), len(loadsCodeObject)-1)]
}

// explainGap says why no entry of a bundle was chosen.
func (t *trial) explainGap(b *inventory.Bundle, gpu target.ID) finding {
	gap := finding{verdict: Fails, fault: faultNoCode}
	gap.symptom, _ = t.launchError()
	if b.Container == inventory.Bare {
		gap.symptom = errorNoImage
	}
	var held, sameProcessor []target.ID
	var generic, spirv, unreached *inventory.Entry
	for i := range b.Entries {
		e := &b.Entries[i]
		held = addNew(held, e.Target)
		switch {
		case e.Target.Processor == target.SPIRV:
			spirv = e
		case e.Target.Matches(gpu) && e.Target.Processor.IsGeneric():
			generic = e
		case e.Target.Matches(gpu):
			unreached = e
		case e.Target.Processor == gpu.Processor || e.Target.Processor == gpu.Processor.Generic():
			sameProcessor = append(sameProcessor, e.Target)
		}
	}
	switch {
	case t.flag(envForceSPIRV, false) && takesSPIRV.history.at(t.release) != no:
		gap.fault, gap.cause = faultOther, "has no SPIR-V that this runtime takes, which "+envForceSPIRV+" demands"
	case unreached != nil && t.reaches(b, unreached):
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has one %s entry, which the runtime gives to another GPU whose sramecc differs", unreached.Target)
	case unreached != nil && unreached.TableEnd > tablePage:
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has %s too far down its table of %d targets: the runtime reads %d bytes of it", unreached.Target, len(b.Entries), tablePage)
	case unreached != nil:
		gap.fault, gap.cause = faultOther, fmt.Sprintf("has it under the name %q, which ROCm %s does not take", unreached.Label, t.release)
	case generic != nil:
		gap.fault, gap.cause = faultRuntime, fmt.Sprintf("has only %s for it, %s", generic.Target, t.needs(genericRule(gpu.Processor)))
	case len(sameProcessor) > 0:
		gap.cause = fmt.Sprintf("has %s, and the GPU is %s", phrase.List(sameProcessor, 0), gpu)
	case spirv != nil:
		gap.fault, gap.cause = faultRuntime, "has only SPIR-V for it, "+t.needs(&takesSPIRV)
	default:
		gap.cause = has(held, gpu.Processor)
	}
	return gap
}

// has words what a part holds, starting with the targets that are nearest to the GPU.
func has(held []target.ID, gpu target.Processor) string {
	if len(held) == 0 {
		return "has no code for any GPU"
	}
	distance := func(id target.ID) int {
		switch {
		case gpu.Generic() != "" && id.Processor.Generic() == gpu.Generic():
			return 0
		case id.Processor.Compare(gpu) > 0:
			return 1
		}
		return 2
	}
	nearest := slices.SortedFunc(slices.Values(held), target.ID.Compare)
	const shown = 4
	if len(nearest) > shown {
		slices.SortStableFunc(nearest, func(a, b target.ID) int { return distance(a) - distance(b) })
		return "has " + phrase.List(nearest, shown-1)
	}
	return "has " + phrase.List(nearest, 0)
}
