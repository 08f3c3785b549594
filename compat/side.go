package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// placeholder stands for the processor in the names of packages and archives.
const placeholder = "@GFXARCH@"

// judgeSide judges a part whose files the software picks by name.
func (t *trial) judgeSide(part *inventory.Part, gpu target.ID) finding {
	var found finding
	switch side := part.Side; {
	case isCache(side):
		return t.judgeCache(side, gpu)
	case side.Kind == inventory.Kpack:
		found = t.judgeKpack(part, gpu)
	case side.Kind == inventory.PerROCm:
		return t.judgePerRelease(side, gpu)
	case side.Kind == inventory.PerGPU:
		return t.judgePerGPU(part, gpu)
	case side.Absent:
		found = judgeAbsent(side, gpu)
	default:
		found = t.judgeFolder(part, gpu)
	}
	// The fix names it too, but only where nothing else is wrong.
	if name, _, _ := strings.Cut(found.repair.devicePackage, "=="); name != "" {
		found.cause += " (the GPU's files come with " + name + ")"
	}
	for _, library := range sideLibraries {
		if library.kind != part.Side.Kind || found.verdict != Fails {
			continue
		}
		if found.symptom == "" && (found.fault == faultNoCode || part.Side.Absent) {
			found.symptom = forGPU(library.symptom, gpu)
		}
		if part.Role == inventory.Optional && library.feature != "" {
			found.cause += ", so " + library.feature
		}
	}
	return found
}

func forGPU(text string, gpu target.ID) string {
	return strings.ReplaceAll(text, placeholder, string(gpu.Processor))
}

func judgeAbsent(side *inventory.SideFiles, gpu target.ID) finding {
	if side.Variable != "" {
		return finding{verdict: Fails, cause: "is not there, though " + side.Variable + " names it", repair: repair{variable: side.Variable}}
	}
	return finding{verdict: Fails, cause: "is not there, and " + string(side.Kind) + " keeps its kernels in it", repair: restoring(side, gpu)}
}

// specificity ranks a name that suits a GPU: its own processor before its generic target,
// then sramecc, then xnack. It is 0 for a name that does not suit.
func specificity(id, gpu target.ID) (rank int) {
	if !id.Matches(gpu) {
		return 0
	}
	for _, states := range []bool{id.Processor == gpu.Processor, id.SRAMECC != target.Any, id.XNACK != target.Any} {
		if rank *= 2; states {
			rank++
		}
	}
	return rank + 1
}

// choicesFor returns the choices that suit a GPU, the most specific first.
func choicesFor(side *inventory.SideFiles, gpu target.ID) []*inventory.Choice {
	rank := func(choice *inventory.Choice) (best int) {
		for _, id := range choice.Targets {
			best = max(best, specificity(id, gpu))
		}
		return best
	}
	var suited []*inventory.Choice
	for i := range side.Choices {
		if rank(&side.Choices[i]) > 0 {
			suited = append(suited, &side.Choices[i])
		}
	}
	slices.SortStableFunc(suited, func(a, b *inventory.Choice) int { return rank(b) - rank(a) })
	return suited
}

func noChoice(part *inventory.Part, gpu target.ID) finding {
	var held, sameProcessor []target.ID
	for _, choice := range part.Side.Choices {
		for _, id := range choice.Targets {
			if held = addNew(held, target.ID{Processor: id.Processor}); id.Processor == gpu.Processor {
				sameProcessor = addNew(sameProcessor, id)
			}
		}
	}
	found := finding{verdict: Fails, fault: faultNoCode, cause: has(held, gpu.Processor), repair: repair{devicePackage: forGPU(part.Side.Package, gpu)}}
	if len(sameProcessor) > 0 {
		found.cause, found.repair = fmt.Sprintf("has %s, and the GPU is %s", english.List(sameProcessor, 0), gpu), repair{}
	}
	if part.Damage != "" { // what could not be listed may be this GPU's
		return finding{verdict: Unknown}
	}
	return found
}

// judgeFolder judges the folder of a library that looks for its GPU's files by the processor's exact name.
func (t *trial) judgeFolder(part *inventory.Part, gpu target.ID) finding {
	side := part.Side
	isGeneric := func(choice *inventory.Choice) bool { return choice.Targets[0].Processor.IsGeneric() }
	suited := slices.DeleteFunc(choicesFor(side, gpu), isGeneric)
	// Debian's rocBLAS has a patch to match that of its runtime.
	for i := range side.Choices {
		if len(suited) == 0 && side.Kind == inventory.RocBLAS && t.fallsBack(side.Choices[i].Targets[0], gpu) {
			suited = append(suited, &side.Choices[i])
		}
	}
	switch {
	case len(suited) == 0:
		found := noChoice(part, gpu)
		if side.Kind == inventory.RocBLAS && hasOneIndex(side) {
			found.symptom = forGPU("rocBLAS warning: No paths matched *"+placeholder+"*co", gpu)
		}
		return found
	case side.Kind == inventory.AOTriton:
		return finding{verdict: OK, warning: aotritonWarning(suited[0], gpu)}
	}
	found := t.judgeChoice(suited[0], gpu)
	isOtherKind := func(label target.ID) bool { return label.Processor != gpu.Processor }
	if found.verdict == OK && side.Kind == inventory.RocBLAS && !hasOneIndex(side) &&
		rocBLASIndexIsPerGPU.at(t.release) != yes && slices.ContainsFunc(t.visibleLabels(), isOtherKind) {
		found.warning = strings.TrimSpace(found.warning + " " + oneIndexCaveat)
	}
	return found
}

func hasOneIndex(side *inventory.SideFiles) bool {
	return len(side.Choices) > 0 && strings.HasPrefix(pathutil.BaseName(side.Choices[0].Path), "TensileLibrary.")
}

func aotritonWarning(pack *inventory.Choice, gpu target.ID) string {
	var caveats []string
	if pack.Family {
		caveats = append(caveats, fmt.Sprintf("AOTriton's folder is for a family, and does not tell whether %s was built.", gpu.Processor))
	}
	if slices.Contains(aotritonExperimental, gpu.Processor) {
		caveats = append(caveats, fmt.Sprintf("PyTorch uses AOTriton on %s only with %s=1.", gpu.Processor, envAOTritonExperimental))
	}
	return strings.Join(caveats, " ")
}

func (t *trial) judgeChoice(choice *inventory.Choice, gpu target.ID) finding {
	const listed = 8
	switch n := len(choice.Missing); {
	case n > 0:
		return finding{verdict: Fails, repair: repair{reinstall: true}, cause: fmt.Sprintf("is a broken install: %s that %s needs %s missing: %s",
			english.Count(n, "file"), gpu.Processor, english.Plural(n, "is", "are"), english.List(choice.Missing, listed))}
	case choice.Unread:
		return t.unread(choice.Targets[0].Processor)
	}
	found := t.judgeBundles(choice.Bundles, gpu)
	if found.verdict != Fails && choice.Damage != "" {
		return finding{verdict: Unknown, cause: "cannot be read: " + choice.Damage}
	}
	return found
}

// judgeCache judges files that only save a library from compiling or tuning when it runs.
func (t *trial) judgeCache(side *inventory.SideFiles, gpu target.ID) finding {
	if !slices.ContainsFunc(t.parts, func(p part) bool { return !isCache(p.Side) }) {
		return finding{verdict: Unknown, cause: "is only a cache: " + string(side.Kind) + " compiles its kernels when it runs"}
	}
	if len(choicesFor(side, gpu)) > 0 {
		return loads
	}
	return finding{verdict: OK, warning: fmt.Sprintf("%s has no database for %s. It compiles what it needs, so the first run is slow.", side.Kind, gpu.Processor)}
}

func isCache(side *inventory.SideFiles) bool {
	return side != nil && (side.Kind == inventory.MIOpen || side.Kind == inventory.RocFFT)
}

// picked returns the file of a set that the software would load for a GPU, or nil.
func (t *trial) picked(side *inventory.SideFiles, gpu target.ID) *inventory.Choice {
	switch side.Kind {
	case inventory.PerGPU:
		if suited := choicesFor(side, gpu); len(suited) > 0 {
			return suited[0]
		}
	case inventory.PerROCm:
		for i, choice := range side.Choices {
			// Software that asks torch for the version gets HIP's.
			if r := releaseOf(choice.ROCm); r == t.release || r == hipOf(t.release) {
				return &side.Choices[i]
			}
		}
	}
	return nil
}

func (t *trial) judgePerGPU(part *inventory.Part, gpu target.ID) finding {
	if choice := t.picked(part.Side, gpu); choice != nil {
		return t.judgeChoice(choice, gpu)
	}
	// A file that could not be read, and whose name says nothing, may be this GPU's.
	for _, choice := range part.Side.Choices {
		if len(choice.Targets) == 0 && choice.Damage != "" {
			return finding{verdict: Unknown, cause: "cannot be read: " + choice.Damage}
		}
	}
	return noChoice(part, gpu)
}

func (t *trial) judgePerRelease(side *inventory.SideFiles, gpu target.ID) finding {
	if choice := t.picked(side, gpu); choice != nil {
		found := t.judgeChoice(choice, gpu)
		if found.verdict != OK {
			found.cause = "gives " + pathutil.BaseName(choice.Path) + ", which " + found.cause
		}
		return found
	}
	var releases []inventory.Version
	for _, choice := range side.Choices {
		releases = append(releases, choice.ROCm)
	}
	slices.SortFunc(releases, inventory.Version.Compare)
	if t.runtime.assumed {
		return finding{verdict: Unknown, cause: fmt.Sprintf("has files for ROCm %s; say which you have with --rocm", english.List(releases, 0))}
	}
	return finding{verdict: Fails, fault: faultRuntime, cause: fmt.Sprintf("has files for ROCm %s, and none for %s", english.List(releases, 0), t.release)}
}
