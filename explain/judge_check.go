package explain

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// check has package compat judge software with some targets. isShown is set if those are the text's own.
// It returns nothing if the software would run.
func (q *inquiry) check(held []target.ID, isShown bool) []judgement {
	machine := q.machine()
	if len(machine.Devices) == 0 {
		return nil
	}
	judged := q.judgeOn(machine, held)

	lacks := func(gpu compat.GPU) bool {
		isHeld := slices.ContainsFunc(held, func(id target.ID) bool { return id.Matches(gpu.SeenAs) })
		failsAlone := !gpu.Verdict.Runs() && gpu.Reason != compat.ReasonOtherGPU && gpu.SeenAs.Processor != ""
		return failsAlone && !isHeld || gpu.Verdict == compat.Limited
	}
	failing := sliceutil.Filter(judged.GPUs, lacks)
	if len(failing) == 0 {
		return q.judgeRest(&judged)
	}
	// The card matters more than an iGPU beside it.
	slices.SortStableFunc(failing, func(a, b compat.GPU) int {
		return sliceutil.FalseFirst(machine.Devices[a.Index].Integrated, machine.Devices[b.Index].Integrated)
	})
	gpu := &failing[0]
	isShown = isShown && q.list.By != logfacts.BuildCommand
	found := judgement{kind: fault.MissingCode, fixes: q.fixes(&judged, gpu, isShown)}
	found.cause = lackText(q, gpu, isShown)
	found.sure = isShown && !q.OverrideInferred && (len(q.named) > 0 || q.Listed > 0)

	isUsable := func(other compat.GPU) bool {
		return !lacks(other) && other.Target.Processor != "" && !machine.Devices[other.Index].Integrated
	}
	stopsProgram := q.by != logfacts.Ollama && q.by != logfacts.HipBLASLt
	isSecond := machine.Devices[gpu.Index].Integrated || gpu.Index != judged.GPUs[0].Index
	switch {
	case gpu.SeenAs.Processor != gpu.Target.Processor:
		found.kind, found.cause = fault.BadOverride, overrideLackText(q, gpu, isShown)
		if !slices.ContainsFunc(found.fixes, isSetting) { // the hardware has no code either
			return []judgement{found, {kind: fault.MissingCode, cause: hardwareLackText(q, gpu), fixes: found.fixes}}
		}
	case q.by == logfacts.TensorFlow:
		found.kind = fault.AllowList
	case isSecond && stopsProgram && slices.ContainsFunc(judged.GPUs, isUsable):
		found.kind = fault.OtherGPU
		found.cause += " " + otherGPUText(judged.GPUs[slices.IndexFunc(judged.GPUs, isUsable)])
	}
	return []judgement{found}
}

func (q *inquiry) judgeOn(machine device.Machine, held []target.ID) compat.Machine {
	inv := &inventory.Inventory{Installs: []inventory.Install{q.install(held, q.runtime(machine))}}
	return compat.Check(inv, []device.Machine{machine}, compat.Options{}).Machines[0]
}

func isSetting(fix compat.Fix) bool { return len(fix.Env)+len(fix.Unset) > 0 }

// judgeRest returns the judgement on a machine whose GPUs in use all have a target that the software holds.
func (q *inquiry) judgeRest(judged *compat.Machine) []judgement {
	if q.by == logfacts.Ollama && judged.Verdict == compat.OK && len(judged.Hidden) > 0 {
		return []judgement{{kind: fault.Harmless, cause: skippedIGPUText(q, judged.GPUs[0]), sure: true}}
	}
	for i := range judged.GPUs {
		gpu := &judged.GPUs[i]
		if kind := advice.KindOf(gpu.Reason); gpu.Verdict == compat.Fails && kind != "" && q.list != nil {
			return []judgement{{kind: kind, cause: checkText(gpu), fixes: q.fixes(judged, gpu, true)}}
		}
	}
	return nil
}

// fixes returns the machine's recommendation, and then the other fixes of a GPU.
func (q *inquiry) fixes(judged *compat.Machine, gpu *compat.GPU, isShown bool) []compat.Fix {
	fixes := slices.Clone(gpu.Fixes)
	if best := judged.Recommendation; best != nil {
		isPartOfBest := func(fix compat.Fix) bool {
			return reflect.DeepEqual(fix.Steps, best.Steps[:min(len(fix.Steps), len(best.Steps))])
		}
		fixes = slices.Insert(slices.DeleteFunc(fixes, isPartOfBest), 0, best.Fix)
	}
	for i := range fixes {
		fix := &fixes[i]
		fix.Steps = slices.Clone(fix.Steps)
		for s := range fix.Steps {
			step := &fix.Steps[s]
			if len(step.Paths) > 0 { // compat was given stand-ins
				step.Paths = sliceutil.AppendUnique(nil, cmp.Or(q.path, q.Library))
			}
			if step.Kind == compat.FixOverride && !isShown {
				fix.Risk = overrideConditionText(step.Targets[0]) + " " + fix.Risk
			}
			if step.Kind == compat.FixHideGPUs && !q.IsOrdered {
				fix.Risk += " " + unknownOrderText
			}
		}
	}
	return fixes
}

// judgeOverride says whether an override may be the cause of a crash. It reports false if the text shows none,
// or only one that is widely known to work.
func judgeOverride(f *logfacts.Facts) (judgement, bool) {
	if found, ok := judgeImpossibleOverride(f); ok {
		return found, true
	}
	for i, gpu := range f.Machine.GPUs() {
		hardware, seenAs := gpu.Target.Processor, f.SeenAs(i)
		if hardware == "" || hardware == seenAs || rocm.OverrideExperience(hardware, seenAs) == rocm.WidelyWorks {
			continue
		}
		// The alternatives are those of software that has no code for the GPU, as it needed an override.
		q := newInquiry(f, "")
		found := judgement{kind: fault.BadOverride, cause: riskyOverrideText(f, &gpu, seenAs)}
		for _, lacking := range q.check(q.assumeHeld([]target.Processor{hardware, seenAs}), false) {
			found.fixes = lacking.fixes
		}
		return found, true
	}
	return judgement{}, false
}

// judgeImpossibleOverride finds an override under which no software works: malformed, or of another family.
func judgeImpossibleOverride(f *logfacts.Facts) (judgement, bool) {
	q := newInquiry(f, culprit(f))
	machine := q.machine()
	if _, isSet := machine.Env[rocm.EnvOverride]; !isSet || f.OverrideInferred && len(f.Lacks) > 0 {
		return judgement{}, false
	}
	var hardware []target.Processor
	for _, gpu := range machine.Devices {
		if !isUsuallyBuilt(gpu.Target.Processor) {
			hardware = append(hardware, gpu.Target.Processor)
		}
	}
	held := q.assumeHeld(hardware)
	for _, gpu := range machine.Devices {
		for _, p := range usualOverrides(gpu.Target.Processor) {
			held = sliceutil.AppendUnique(held, target.ID{Processor: p})
		}
	}
	if q.list != nil {
		held = q.list.Targets
	}
	judged := q.judgeOn(machine, held)
	for i := range judged.GPUs {
		gpu := &judged.GPUs[i]
		// An iGPU that is overridden along with the card does no harm until the program uses it.
		isIdle := len(judged.GPUs) > 1 && machine.Devices[gpu.Index].Integrated && f.Failed != gpu.Index
		if gpu.Reason == compat.ReasonBadOverride && !isIdle {
			fixes := q.fixes(&judged, gpu, q.list != nil)
			if len(fixes) == 0 {
				fixes = []compat.Fix{advice.Unset(rocm.EnvOverride)}
			}
			return judgement{kind: fault.BadOverride, cause: checkText(gpu), fixes: fixes}, true
		}
	}
	return judgement{}, false
}
