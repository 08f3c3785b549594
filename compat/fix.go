package compat

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

// A fix is a remedy, such as an override or another build, together with the least
// tidying of the variables that it needs. It is offered only if the judgement, run again
// with it applied, passes.

// fixSearch looks for the fixes of one GPU.
type fixSearch struct {
	scenario
	gpu    int
	judged judgedGPU
	// tidying lists the steps that undo what the user set, or that open the device.
	tidying []change
}

func (s scenario) fixes(result outcome, gpu int) []Fix {
	judged := result.gpus[gpu]
	fixes := []Fix{}
	if judged.verdict == OK {
		return fixes
	}
	offer := func(found ...Fix) {
		for _, fix := range found {
			if !slices.ContainsFunc(fixes, func(have Fix) bool { return have.Summary == fix.Summary }) {
				fixes = append(fixes, fix)
			}
		}
	}
	search := fixSearch{s, gpu, judged, s.tidying(result, gpu)}
	if judged.verdict == Limited {
		if steps, _ := search.repairSteps(); len(steps) > 0 {
			offer(search.tryAlone(steps...)...)
		}
		offer(search.avoiding()...)
		return fixes
	}

	settings := search.try()
	if settings != nil {
		offer(settings...)
		if judged.fault == faultNeighbour {
			offer(search.tryAlone(search.rebuild(s.processors()))...)
		}
		return fixes
	}
	if judged.advice != "" {
		offer(Fix{Summary: judged.advice, Risk: riskNone, RiskLevel: NoRisk})
	}
	repairs, onlyLost := search.repairs()
	offer(repairs...)
	offer(search.xnack()...)
	if search.needsOtherCode() && !onlyLost {
		offer(search.otherCode()...)
	}
	offer(search.overrides()...)
	if s.os == target.Windows && judged.verdict == Fails && judged.fault == faultNoCode {
		offer(Fix{Summary: "use the program's Vulkan back end, if it has one; no override works on Windows",
			Risk: "It does not go through ROCm, and was not checked.", RiskLevel: LowRisk})
	}
	return fixes
}

func (s scenario) tidying(result outcome, gpu int) []change {
	names := []string{
		result.view.BadVariable, result.gpus[gpu].seen.OverriddenBy, device.EnvOverride, device.EnvXNACK, device.EnvSRAMECC,
		envDeferredLoading, envForceSPIRV, envOwnUnbundler,
	}
	if result.gpus[gpu].seen.State == device.Hidden {
		names = []string{device.EnvHIPVisible, device.EnvCUDAVisible, device.EnvROCrVisible, result.view.BadVariable, device.EnvOverride}
	}
	var steps []change
	for _, name := range addNew(nil, names...) {
		if _, set := s.env[name]; set {
			steps = append(steps, s.removal(name))
		}
	}
	if slices.ContainsFunc(s.gpus, isDenied) {
		steps = append(steps, accessChange(`join the groups that own the device files ("sudo usermod -aG render,video $USER", then log in again)`, isDenied, device.Usable))
	}
	if slices.ContainsFunc(s.gpus, isPreVega) && !isPreVega(s.gpus[gpu]) {
		steps = append(steps, accessChange("keep the GPU that is older than Vega from the program, as in a container that is given only the other GPUs' /dev/dri/renderD* files", isPreVega, device.NotPassed))
	}
	return steps
}

// try returns the remedy with the least tidying that makes it pass, as a list of one fix or none.
func (f fixSearch) try(remedy ...change) []Fix {
	for size := range len(f.tidying) + 1 {
		for subset := range uint(1) << len(f.tidying) {
			if bits.OnesCount(subset) != size {
				continue
			}
			var steps []change
			for i, step := range f.tidying {
				if subset&(1<<i) != 0 {
					steps = append(steps, step)
				}
			}
			if steps, passes := f.passWithHiding(append(steps, remedy...)); passes && len(steps) > 0 {
				return []Fix{fixOf(steps)}
			}
		}
	}
	return nil
}

// tryAlone is try without any tidying or hiding.
func (f fixSearch) tryAlone(remedy ...change) []Fix {
	if !f.passes(f.with(remedy...).judge()) {
		return nil
	}
	return []Fix{fixOf(remedy)}
}

func (f fixSearch) passes(result outcome) bool { return result.gpus[f.gpu].verdict.Runs() }

// passWithHiding adds the hiding of other GPUs where the steps need it. A fix that sets
// variables anyway also hides the GPUs that would still fail, so that a program that uses
// every GPU runs too.
func (f fixSearch) passWithHiding(steps []change) (complete []change, passes bool) {
	changed := f.with(steps...)
	result := changed.judge()
	passes = f.passes(result)
	own := result.gpus[f.gpu]
	if passes && !slices.ContainsFunc(steps, func(c change) bool { return len(c.env) > 0 }) || !isVisible(own) {
		return steps, passes
	}
	complete = steps
	for _, keeps := range []func(judgedGPU) bool{
		func(other judgedGPU) bool {
			return isVisible(other) && (other.verdict.Runs() || other.fault == faultNeighbour)
		},
		func(other judgedGPU) bool {
			return other.seen.Target == own.seen.Target && other.verdict == own.verdict
		},
	} {
		hide, hides := f.hiding(result, keeps)
		if !hides && passes {
			break
		}
		if after := changed.with(hide).judge(); hides && f.passes(after) {
			complete, passes = append(slices.Clip(steps), hide), true
			// Once the culprit is hidden, its victims can turn out to have faults of their own.
			if !slices.ContainsFunc(after.gpus, func(other judgedGPU) bool { return isVisible(other) && other.verdict == Fails }) {
				break
			}
		}
	}
	return complete, passes
}

func (f fixSearch) hiding(result outcome, keeps func(judgedGPU) bool) (hide change, hides bool) {
	var kept, hidden []string
	for i, other := range result.gpus {
		switch {
		case other.verdict == "" || other.seen.HIPIndex < 0:
		case i == f.gpu || keeps(other):
			kept = append(kept, strconv.Itoa(other.seen.HIPIndex))
		default:
			hidden = append(hidden, f.nameGPU(i))
		}
	}
	hide = setting(device.EnvHIPVisible, strings.Join(kept, ","))
	hide.summary = "hide " + english.List(hidden, 3)
	hide.risk, hide.level = "The program cannot use what is hidden.", NoRisk
	return hide, len(hidden) > 0
}

func (f fixSearch) xnack() []Fix {
	gpu := f.gpus[f.gpu].Target
	if !gpu.Processor.Has(target.XNACK) || f.os == target.Windows {
		return nil
	}
	remedy := setting(device.EnvXNACK, "1")
	remedy.summary, remedy.level = "turn xnack on", LowRisk
	remedy.risk = "Kernels can run more slowly, and every library in the process must have code for that mode."
	if slices.Contains(xnackNeedsRetry, gpu.Processor) {
		remedy.risk, remedy.level = retryCaveat+" "+remedy.risk, MediumRisk
	}
	if gpu.XNACK == target.On {
		remedy = setting(device.EnvXNACK, "0")
		remedy.summary, remedy.level = "turn xnack off", LowRisk
		remedy.risk = "Programs that rely on page faults to reach host memory stop working."
	}
	return f.try(remedy)
}

// overrides returns the two safest overrides that pass.
func (f fixSearch) overrides() []Fix {
	var fixes []Fix
	hardware := f.gpus[f.gpu].Target.Processor
	for _, as := range f.overrideChoices(hardware) {
		for _, remedy := range f.overrideForms(as) {
			// The risk can ask for kernels to be read, so it is worked out only for a fix that passes.
			if f.try(remedy) == nil {
				if slices.Contains(f.wanted.Targets, as) && hasMoreRegisters(as, hardware) {
					f.wanted.Kernels = addNew(f.wanted.Kernels, as) // spares a third scan
				}
				continue
			}
			level, risk := f.overrideRisk(hardware, as)
			remedy.level, remedy.risk = level, strings.TrimSpace(risk+" "+remedy.risk)
			fixes = append(fixes, f.try(remedy)...)
			break
		}
		if len(fixes) == 2 || len(fixes) == 1 && fixes[0].RiskLevel == LowRisk {
			break
		}
	}
	return fixes
}

// overrideForms returns the ways to relabel the GPU. On a mixed machine the global variable
// would relabel the other GPUs too, so it serves only where the runtime has no other.
func (f fixSearch) overrideForms(as target.Processor) []change {
	hardware := f.gpus[f.gpu].Target.Processor
	global := setting(device.EnvOverride, as.ISA().String())
	global.summary = fmt.Sprintf("run %s code on it with an override", as)
	var forms []change
	if f.judged.seen.OverriddenBy != device.EnvNodeOverride(f.judged.seen.Node) && len(f.processors()) == 1 {
		return append(forms, global)
	}
	perNode := change{env: device.Env{}, summary: fmt.Sprintf("run %s code on it with an override for its node", as)}
	for i, seen := range (device.Machine{Devices: f.gpus}).View().GPUs {
		if f.gpus[i].Target.Processor == hardware && seen.State != device.Unreachable {
			perNode.env[device.EnvNodeOverride(seen.Node)] = as.ISA().String()
		}
	}
	if f.gpus[f.gpu].Node == nil {
		perNode.risk = `The node number assumes one CPU; "gfxkit detect" on the machine shows the true one.`
	}
	forms = append(forms, perNode)
	if oldest := f.runtime.candidates[len(f.runtime.candidates)-1]; takesNodeOverride.history.at(oldest) != yes {
		global.risk = fmt.Sprintf("It relabels every GPU: one for a single node needs ROCm %s.", takesNodeOverride.history.since(0))
		forms = append(forms, global)
	}
	return forms
}
