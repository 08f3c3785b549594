package explain

import (
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// judgement is a cause that follows from the facts of a text.
type judgement struct {
	kind  fault.Kind
	cause string
	fixes []compat.Fix
	// sure is set if the text leaves no other cause.
	sure bool
	// also has the less likely causes.
	also []judgement
}

// judge says why software had no code for a GPU. It reports false if the facts do not tell.
func judge(f *logfacts.Facts) (judgement, bool) {
	if found, ok := judgeImpossibleOverride(f); ok {
		return found, true
	}
	return newInquiry(f, culprit(f)).judge()
}

// judgeOptional is [judge] for an error of hipBLASLt, which software can do without.
func judgeOptional(f *logfacts.Facts) (judgement, bool) {
	return newInquiry(f, logfacts.HipBLASLt).judge()
}

// culprit returns the holder whose lack stopped the program, or "" if no line names one.
func culprit(f *logfacts.Facts) logfacts.Holder {
	for _, by := range [...]logfacts.Holder{logfacts.RocBLAS, logfacts.Binary, logfacts.TensorFlow, logfacts.Ollama} {
		ranAnyway := by == logfacts.Ollama && f.Failed >= 0
		if !ranAnyway && slices.ContainsFunc(f.Lacks, func(l logfacts.Lack) bool { return l.By == by }) {
			return by
		}
	}
	return ""
}

// inquiry is the question of which GPUs one holder has no code for.
type inquiry struct {
	*logfacts.Facts
	// by is "" if the text does not say what lacks the code.
	by   logfacts.Holder
	path string
	// named has the processors that a line says it lacks.
	named []target.Processor
	// list is nil if the text does not show what it holds.
	list *logfacts.Holding
}

func newInquiry(f *logfacts.Facts, by logfacts.Holder) *inquiry {
	q := &inquiry{Facts: f, by: by, list: f.Holding(by)}
	for _, lack := range slices.Backward(f.Lacks) {
		if lack.By == by {
			q.named, q.path = sliceutil.AppendUnique(q.named, lack.Target.Processor), lack.Path
		}
	}
	if q.list != nil || by != "" && by != logfacts.Binary {
		return q
	}
	list := f.Holding(logfacts.PyTorch)
	if list == nil && f.Engine != logfacts.Torch {
		list = f.Holding(logfacts.BuildCommand)
	}
	// A list that has what a line says is lacking is another library's.
	if list != nil && !slices.ContainsFunc(q.named, func(p target.Processor) bool { return holds(list, p) }) {
		q.list = list
	}
	return q
}

func holds(list *logfacts.Holding, p target.Processor) bool {
	return slices.ContainsFunc(list.Targets, func(id target.ID) bool { return id.Processor == p })
}

func (q *inquiry) judge() (judgement, bool) {
	var found []judgement
	switch {
	case q.list != nil:
		found = q.judgeList()
	case len(q.named) == 0 || slices.ContainsFunc(q.named, not(isUsuallyBuilt)):
	case q.by == logfacts.RocBLAS:
		found = []judgement{{kind: fault.BrokenInstall, cause: lostFilesText(q), fixes: reinstallFixes(q)}}
	case q.by == logfacts.Binary && rocm.ReleasedLibraryWithKey(rocm.LibraryKey(pathutil.BaseName(q.path))) != nil:
		found = []judgement{{kind: fault.VersionMismatch, cause: unreadBundleText(q), fixes: oneReleaseFixes()}}
	}
	if q.list == nil || len(q.list.Targets) == 0 {
		for _, lacking := range q.hypotheses() {
			found = append(found, q.check(q.assumeHeld(lacking), false)...)
		}
	}
	found = q.addUnseenGPUs(found)
	if len(found) > 0 && q.mayHaveUnseenOverride() {
		unset := []compat.Fix{advice.Unset(rocm.EnvOverride)}
		found = append(found, judgement{kind: fault.BadOverride, cause: unseenOverrideText(q), fixes: unset})
	}
	if len(found) == 0 {
		return judgement{}, false
	}
	first := found[0]
	for _, other := range found[1:] {
		isRepeat := func(j judgement) bool { return j.kind == other.kind }
		if other.sure = false; !isRepeat(first) && !slices.ContainsFunc(first.also, isRepeat) {
			first.also, first.sure = append(first.also, other), false
		}
	}
	if q.IgnoredOverride != "" {
		first.cause += " " + ignoredOverrideText(q.Facts)
	}
	return first, true
}

// judgeList judges software whose targets the text shows.
func (q *inquiry) judgeList() []judgement {
	reinstall := reinstallFixes(q)
	if len(q.list.Targets) == 0 {
		return []judgement{{kind: fault.BrokenInstall, cause: emptyListText(q), fixes: reinstall}}
	}
	found := q.check(q.list.Targets, true)
	isHeld := func(p target.Processor) bool { return holds(q.list, p) }
	switch {
	case len(q.named) > 0 && !slices.ContainsFunc(q.named, not(isHeld)) && q.by != logfacts.Binary:
		return []judgement{{kind: fault.BrokenInstall, cause: heldAnywayText(q, q.named), fixes: reinstall}}
	case len(found) == 0 && len(q.Processors()) > 0 && q.list.By == logfacts.PyTorch:
		return []judgement{{kind: fault.BrokenInstall, cause: heldAnywayText(q, q.Processors()), fixes: reinstall}}
	}
	return found
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }

// addUnseenGPUs adds the causes that lie in a GPU which the text does not show, or does not identify.
func (q *inquiry) addUnseenGPUs(found []judgement) []judgement {
	gpus := q.Machine.GPUs()
	isIdentified := len(q.Processors()) > 0
	switch {
	case q.by == logfacts.HipBLASLt, q.by == logfacts.TensorFlow:
	case !isIdentified && len(found) > 0 && found[0].kind == fault.MissingCode && q.Machine.Env[rocm.EnvOverride] != "":
		unset := []compat.Fix{advice.Unset(rocm.EnvOverride)}
		return slices.Insert(found, 0, judgement{kind: fault.BadOverride, cause: absentOverrideText(q), fixes: unset})
	case q.by == logfacts.Ollama: // it goes on without such a GPU
		if len(found) > 0 && len(gpus) == 1 && onlyDrivesDisplays(gpus[0].Target.Processor) {
			found[0].sure = false
		}
	case len(gpus) == 1 && gpus[0].Integrated && len(found) > 0 && found[0].kind == fault.MissingCode:
		if q.Listed == 1 && q.Engine == logfacts.GGML { // ggml lists every GPU
			break
		}
		card := judgement{kind: fault.OtherGPU, cause: unseenCardText(q), fixes: []compat.Fix{pickCardFix()}}
		if onlyDrivesDisplays(gpus[0].Target.Processor) {
			return slices.Insert(found, 0, card)
		}
		return append(found, card)
	case isIdentified && q.Listed > 1 && len(q.named) == 0:
		if other, ok := q.judgeUnidentified(); ok && q.Failed >= 0 && gpus[q.Failed].Target.Processor == "" {
			return slices.Insert(found, 0, other)
		} else if ok {
			return append(found, other)
		}
	}
	return found
}

// mayHaveUnseenOverride reports whether the lacking target is one that overrides name, nothing but the runtime
// says that it is the GPU's, and the software has a relative of it.
func (q *inquiry) mayHaveUnseenOverride() bool {
	gpus := q.Machine.GPUs()
	if len(gpus) != 1 || gpus[0].Name != "" || q.list == nil || len(q.named) != 1 || q.Machine.OS == target.Windows {
		return false
	}
	isOverridden := func(id target.ID) bool { return slices.Contains(usualOverrides(id.Processor), q.named[0]) }
	return !holds(q.list, q.named[0]) && slices.ContainsFunc(q.list.Targets, isOverridden)
}

// onlyDrivesDisplays reports whether a processor is the small iGPU of desktop CPUs, which mostly sits beside a card.
func onlyDrivesDisplays(p target.Processor) bool {
	const mostUnits = 2
	isLarger := func(product target.Product) bool { return product.ComputeUnits > mostUnits }
	isCounted := func(product target.Product) bool { return product.ComputeUnits > 0 }
	return p.Integrated() && slices.ContainsFunc(p.Products(), isCounted) &&
		!slices.ContainsFunc(p.Products(), isLarger)
}

// judgeUnidentified suspects a GPU without a known processor, which is mostly an iGPU named "AMD Radeon Graphics".
func (q *inquiry) judgeUnidentified() (judgement, bool) {
	machine := q.machine()
	var kept []int
	suspect := -1
	for i, seen := range machine.View().GPUs {
		switch {
		case seen.HIPIndex < 0 || seen.HiddenBy != "":
		case machine.Devices[i].Target.Processor == "":
			suspect = i
		default:
			kept = append(kept, seen.HIPIndex)
		}
	}
	if suspect < 0 || len(kept) == 0 {
		return judgement{}, false
	}
	cause := unidentifiedText(q, suspect, machine.Devices[suspect].Name)
	return judgement{kind: fault.OtherGPU, cause: cause, fixes: []compat.Fix{hideFix(suspect, kept)}}, true
}
