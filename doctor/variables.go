package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// checkRuntimeVariables reports each variable that makes the runtime fail whatever the software,
// and fixes it in e.repaired. One such variable can hide another, so it goes on until none is left.
func (e *exam) checkRuntimeVariables() {
	if len(e.repaired.GPUs()) == 0 {
		e.checkVariablesAlone()
		return
	}
	for range len(e.repaired.Env) {
		finding, ok := variableFault(e.repaired)
		if !ok {
			break
		}
		if finding.Severity == Warning {
			e.spoilSpareIGPUs = append(e.spoilSpareIGPUs, len(e.report.Findings))
		}
		e.add(finding)
		e.repaired = advice.AfterFix(e.repaired, finding.Fixes[0])
	}
	e.checkOverrides()
	e.checkDeviceLists()
}

// checkVariablesAlone reports an override that would keep the runtime from starting once there is a GPU.
func (e *exam) checkVariablesAlone() {
	value, isSet := e.repaired.Env[device.EnvOverride]
	m := device.Machine{
		OS:      e.repaired.OS,
		Devices: []device.Device{{AMD: true}},
		Env:     device.Env{device.EnvOverride: value},
	}
	if !isSet || m.View().BadVariable == "" {
		return
	}
	if finding, ok := variableFault(m); ok {
		e.add(finding)
	}
}

// variableFault returns the first finding about a variable that keeps the runtime from using a GPU. It has a fix.
func variableFault(m device.Machine) (Finding, bool) {
	report := compat.CheckMachines([]device.Machine{m}, compat.Options{})
	if judged := report.Machines[0]; judged.Reason == compat.ReasonNoDevice && len(judged.Fixes) > 0 {
		return harmfulVariable(compat.ReasonBadVariable, judged.Cause, judged.Fixes), true
	}
	isHarmed := func(gpu compat.GPU) bool {
		return gpu.Reason == compat.ReasonBadOverride || gpu.Reason == compat.ReasonBadVariable
	}
	harmed := sliceutil.Filter(report.GPUs, isHarmed)
	if len(harmed) == 0 {
		return Finding{}, false
	}
	view, first := m.View(), harmed[0]
	if view.BadVariable != "" { // the runtime does not start, so no one GPU is at fault
		return harmfulVariable(first.Reason, first.Cause, unsetting(view.BadVariable)), true
	}
	cause := onGPUText(first, first.Cause)
	fixes := unsetting(view.GPUs[first.Index].OverriddenBy)
	suitsAnother := func(gpu compat.GPU) bool {
		return !isHarmed(gpu) && view.GPUs[gpu.Index].OverriddenBy == view.GPUs[first.Index].OverriddenBy
	}
	if !slices.ContainsFunc(report.GPUs, suitsAnother) {
		return harmfulVariable(first.Reason, cause, fixes), true
	}
	// The override is meant for another GPU, which may need it. An iGPU is worth giving up for that, and a card is not.
	if slices.ContainsFunc(harmed, func(gpu compat.GPU) bool { return !m.GPUs()[gpu.Index].Integrated }) {
		return harmfulVariable(first.Reason, cause, append(fixes, hiding(view, harmed))), true
	}
	finding := harmfulVariable(first.Reason, cause, append([]compat.Fix{hiding(view, harmed)}, fixes...))
	if areSpareIGPUs(m, harmed) {
		finding.Severity = Warning
	}
	return finding, true
}

// areSpareIGPUs reports whether these GPUs are iGPUs that come after a program's default GPU.
func areSpareIGPUs(m device.Machine, gpus []compat.GPU) bool {
	order := m.View().Order
	return len(order) > 0 && !slices.ContainsFunc(gpus, func(gpu compat.GPU) bool {
		return gpu.Index == order[0] || !m.GPUs()[gpu.Index].Integrated
	})
}

// checkOverrides reports the overrides that change nothing.
func (e *exam) checkOverrides() {
	m := e.repaired
	gpus, view := m.GPUs(), m.View()
	var nodes []int
	for _, seen := range view.GPUs {
		if seen.State != device.Unreachable {
			nodes = append(nodes, seen.Node)
		}
	}
	for _, name := range sliceutil.Filter(slices.Sorted(maps.Keys(m.Env)), rocm.IsOverride) {
		applies, changes := false, false
		for i, seen := range view.GPUs {
			if seen.OverriddenBy == name {
				applies = true
				changes = changes || seen.Target.Processor != gpus[i].Target.Processor
			}
		}
		switch v := (variable{name, m.Env[name]}); {
		case m.OS == target.Windows:
			e.add(overrideOnWindows(v))
		case !applies && rocm.IsNodeOverride(name):
			e.add(overrideForNoNode(v, nodes))
		case !changes:
			e.add(overrideChangesNothing(v))
		default:
			e.overrides = append(e.overrides, v)
		}
	}
}

// checkDeviceLists reports the lists of visible devices that leave a GPU, but not what they seem to.
func (e *exam) checkDeviceLists() {
	m := e.repaired
	gpus, view := m.GPUs(), m.View()
	lower, hasLower := lookup(m.Env, device.EnvROCrVisible)
	hasLower = hasLower && m.OS != target.Windows
	upper, hasUpper := lookup(m.Env, device.EnvHIPVisible)
	cuda, hasCUDA := lookup(m.Env, device.EnvCUDAVisible)
	if hasUpper && hasCUDA && upper.value != cuda.value {
		e.add(listIgnored(cuda, upper))
	}
	if !hasUpper {
		upper, hasUpper = cuda, hasCUDA
	}

	switch visible := len(view.Order); {
	case hasUpper && hasLower && upper.countItems() > visible:
		e.add(listsStacked(lower, upper, visible))
	case hasUpper && upper.countItems() > visible:
		e.add(listTooLong(upper, visible))
	case !hasUpper && hasLower && lower.countItems() > visible:
		e.add(listTooLong(lower, visible))
	case !hasUpper && !hasLower && len(gpus) > 1 && e.env[rocm.EnvOrdinal] != "":
		e.add(ordinalIgnored(variable{rocm.EnvOrdinal, e.env[rocm.EnvOrdinal]}))
	}

	if slices.ContainsFunc(view.Order, func(i int) bool { return !gpus[i].Integrated }) {
		return
	}
	for i, seen := range view.GPUs {
		if list, isSet := lookup(e.machine.Env, seen.HiddenBy); isSet && !gpus[i].Integrated {
			e.add(onlyIGPUVisible(list, gpuText(i, gpus[i])))
			return
		}
	}
}

// checkOtherVariables reports the variables that slow programs down or break one feature.
func (e *exam) checkOtherVariables() {
	slow := map[rocm.Slowdown][]variable{}
	for _, name := range slices.Sorted(maps.Keys(e.env)) {
		if slowdown := rocm.SlowdownOf(name, e.env[name]); slowdown != 0 {
			slow[slowdown] = append(slow[slowdown], variable{name, e.env[name]})
		}
	}
	for _, slowdown := range slices.Sorted(maps.Keys(slow)) {
		e.add(slowVariables(slowdown, slow[slowdown]))
	}

	hasAMDsDriver := func(gpu device.Device) bool { return gpu.DriverVersion != "" && !gpu.DriverInKernel }
	usesKFD := e.machine.OS != target.Windows && !e.report.System.WSL
	if e.env[rocm.EnvLegacyIPC] == "1" && usesKFD && !slices.ContainsFunc(e.machine.GPUs(), hasAMDsDriver) {
		e.add(legacyIPC())
	}
}

// variable is an environment variable that is set.
type variable struct{ name, value string }

func namesOf(variables []variable) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.name
	}
	return names
}

func lookup(env device.Env, name string) (variable, bool) {
	value, isSet := env[name]
	return variable{name, value}, isSet
}

// countItems counts the distinct items of a list of devices, up to the -1 that people end one with.
func (v variable) countItems() int {
	list, _, _ := strings.Cut(v.value, ",-1")
	items := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	return len(sliceutil.AppendUnique(nil, items...))
}
