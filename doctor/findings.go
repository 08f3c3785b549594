package doctor

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// softwareFindings turns the check of one piece of software into findings.
func (e *exam) softwareFindings(c checked) []Finding {
	if len(c.report.Machines) == 0 {
		return nil
	}
	var findings []Finding
	if finding, ok := e.wrongBuild(c); ok {
		findings = append(findings, finding)
	}
	if finding, ok := c.verdictFinding(); ok && !c.isRuntimeAlone() {
		if c.Service != nil {
			finding = inService(finding, c.Service.Name, e.overrides)
		}
		if finding.Severity == Fault && e.mayRunFromShell(c) {
			finding.Severity = Warning
		}
		findings = append(findings, finding)
	}
	for _, install := range c.report.Installs {
		if finding, ok := e.wslFinding(c.Name, install.Runtime); ok {
			findings = append(findings, finding)
		}
	}
	for i := range findings {
		findings[i].Software = []string{c.Name}
	}
	return findings
}

// mayRunFromShell reports whether a program's service is not enabled, and the program works with this user's variables.
func (e *exam) mayRunFromShell(c checked) bool {
	if c.Service == nil || len(e.glob("/etc/systemd/system", "*.wants/"+c.Service.Name+rocm.ServiceExt)) > 0 {
		return false
	}
	return c.verdictOn(e.repaired).Runs()
}

// wrongBuild is for a framework or a program that was built for other hardware.
func (e *exam) wrongBuild(c checked) (Finding, bool) {
	builds := c.builds()
	i := slices.IndexFunc(builds, func(b inventory.Build) bool { return b.Advice != "" })
	isFramework := i >= 0
	if !isFramework && c.report.Verdict == compat.NoCode {
		i = slices.IndexFunc(builds, func(b inventory.Build) bool { return b.Kind == inventory.NVIDIABuild })
	}
	if i < 0 {
		return c.missingBackEnd()
	}
	finding := builtForOtherHardware(c.Name, builds[i], c.rocmBuild())
	worst, _ := worstGPU(c.report)
	if isFramework && worst.Reason == compat.ReasonWrongBuild && len(worst.Fixes) > 0 {
		finding.Fixes = worst.Fixes
	}
	switch {
	case builds[i].Kind == inventory.NVIDIABuild && e.hasNVIDIACard():
		finding.Severity = Note // it is meant for that card
	case !isFramework && c.Kind == locate.Environment:
		finding.Severity = Warning
	}
	return finding, true
}

// missingBackEnd is for an application whose ROCm back end is a download of its own, and is not there.
func (c checked) missingBackEnd() (Finding, bool) {
	library, _ := rocm.ApplicationOf(c.inventory.Installs[0].Application)
	if library == nil || library.Application.ROCmDownload == "" || c.hasCode() {
		return Finding{}, false
	}
	return lacksBackEnd(c.Name, c.rocmBuild()), true
}

// rocmBuild asks for a public build of the software that suits the machine's cards, or else its iGPUs.
func (c checked) rocmBuild() channel.Request {
	request := channel.Request{Software: channel.Named(c.Name), OS: c.machine.OS}
	if app := c.inventory.Installs[0].Application; app != nil {
		request.Software = channel.Named(app.Name)
	}
	gpus := c.repaired.GPUs()
	if cards := sliceutil.Filter(gpus, func(gpu device.Device) bool { return !gpu.Integrated }); len(cards) > 0 {
		gpus = cards
	}
	for _, gpu := range gpus {
		request.Processors = sliceutil.AppendUnique(request.Processors, gpu.Target.Processor)
	}
	return request
}

// worstGPU returns the first of the GPUs with the worst verdict. One that fails only because of another comes
// before that other, and a card before an iGPU, since that is the GPU which the user wants.
func worstGPU(report *compat.Report) (compat.GPU, bool) {
	if len(report.GPUs) == 0 {
		return compat.GPU{}, false
	}
	return slices.MaxFunc(report.GPUs, func(a, b compat.GPU) int {
		return cmp.Or(
			a.Verdict.Compare(b.Verdict),
			sliceutil.FalseFirst(a.Reason == compat.ReasonOtherGPU, b.Reason == compat.ReasonOtherGPU),
			sliceutil.FalseFirst(!a.Target.Processor.Integrated(), !b.Target.Processor.Integrated()),
		)
	}), true
}

// verdictFinding is for software that has AMD GPU code, and does not simply run.
func (c checked) verdictFinding() (Finding, bool) {
	judged := c.report.Machines[0]
	gpu, hasGPU := worstGPU(c.report)
	if !hasGPU { // a service's own variables hide them all
		return softwareSeesNoGPU(c.Name, judged.Cause, judged.Fixes), len(judged.Fixes) > 0
	}
	if len(c.misleading) > 0 {
		return misledToKernels(c.Name, gpu, c.misleading), true
	}
	kind := advice.KindOf(gpu.Reason)
	if kind == fault.NoDevice && len(c.repaired.View().Order) == 0 { // a service's own variables hide them all
		kind = fault.BadVariable
	}
	if kind == "" || kind == fault.WrongBuild || gpu.Verdict == compat.OK {
		return Finding{}, false
	}
	finding := Finding{Kind: kind, Severity: Fault, Message: verdictText(c.Name, gpu), Fixes: fixesFor(judged, gpu)}
	if len(finding.Fixes) > 0 && finding.Fixes[0].Kind == compat.FixUnsetVariable && kind == fault.MissingCode {
		finding.Kind = kindOfVariables(unsetBy(finding))
	}

	affected := sliceutil.Filter(c.report.GPUs, func(g compat.GPU) bool { return g.Verdict == gpu.Verdict })
	isLeftOut := func(g compat.GPU) bool { return g.Fallback != "" && c.repaired.GPUs()[g.Index].Integrated }
	usesROCm := func(g compat.GPU) bool { return g.Verdict.Runs() && g.Fallback == "" }
	othersRun := slices.ContainsFunc(c.report.GPUs, usesROCm)
	switch {
	case othersRun && !slices.ContainsFunc(affected, func(g compat.GPU) bool { return !isLeftOut(g) }):
		return Finding{}, false // the application does without an iGPU, as it should
	case gpu.Verdict == compat.Unknown:
		finding.Severity = Unknown
	case gpu.Verdict == compat.Limited && gpu.Fallback == "":
		finding.Severity = Note
	case !othersRun && (kind == fault.BadOverride || kind == fault.BadVariable):
		// It stays a fault even if the application falls back to Vulkan, as the same variable in the shell would be.
	case gpu.Verdict == compat.Limited, gpu.Fallback == compat.FallbackOtherGPUs:
		finding.Severity = Warning
	case othersRun && finding.Kind == fault.MissingCode:
		finding.Kind = fault.OtherGPU
		// A program may use every GPU. Users of a library get the first one unless they ask.
		if c.Kind != locate.Program && areSpareIGPUs(c.repaired, affected) {
			finding.Severity = Warning
		}
	}
	return finding, true
}

func kindOfVariables(names []string) fault.Kind {
	if slices.ContainsFunc(names, rocm.IsOverride) {
		return fault.BadOverride
	}
	return fault.BadVariable
}

// fixesFor returns the recommendation for the machine, and then the GPU's other fixes.
func fixesFor(m compat.Machine, gpu compat.GPU) []compat.Fix {
	if m.Recommendation == nil {
		return sliceutil.NonNil(gpu.Fixes)
	}
	// For several installs, a recommendation that changes the software says so once for each.
	hasSeveral := slices.ContainsFunc(m.GPUs, func(other compat.GPU) bool { return other.Install != gpu.Install })
	if hasSeveral && len(gpu.Fixes) > 0 && len(m.Recommendation.Env)+len(m.Recommendation.Unset) == 0 {
		return gpu.Fixes
	}
	best := m.Recommendation.Fix
	others := sliceutil.Filter(gpu.Fixes, func(fix compat.Fix) bool { return fix.Kind != best.Kind })
	return append([]compat.Fix{best}, others...)
}

// merge adds a finding about software, unless other software has one with the same cause: then it joins that one.
func (e *exam) merge(finding Finding) {
	i := slices.IndexFunc(e.report.Findings, func(other Finding) bool {
		return len(other.Software) > 0 && other.Kind == finding.Kind && haveSameFix(other, finding)
	})
	if i < 0 {
		e.add(finding)
		return
	}
	kept := &e.report.Findings[i]
	if finding.Severity.rank() < kept.Severity.rank() {
		*kept, finding = finding, *kept
	}
	kept.Software = append(kept.Software, finding.Software...)
}

func haveSameFix(a, b Finding) bool {
	if len(a.Fixes) == 0 || len(b.Fixes) == 0 {
		return false
	}
	first, second := a.Fixes[0], b.Fixes[0]
	// A service has variables of its own, so the same settings are another fix there.
	if a.Service != b.Service && len(first.Env)+len(first.Unset) > 0 {
		return false
	}
	return reflect.DeepEqual(first.Steps, second.Steps)
}

// dropExplained removes the warnings about the machine whose cause has turned out to be a fault of some software.
func (e *exam) dropExplained() {
	faults := sliceutil.Filter(e.report.Findings, func(f Finding) bool { return f.Severity == Fault })
	e.report.Findings = slices.DeleteFunc(e.report.Findings, func(lesser Finding) bool {
		if lesser.Severity == Fault || len(lesser.Software) > 0 {
			return false
		}
		return slices.ContainsFunc(faults, func(f Finding) bool {
			if lesser.Kind == fault.PCIeAtomics {
				return f.Kind == lesser.Kind
			}
			return slices.ContainsFunc(unsetBy(lesser), func(name string) bool { return changes(f, name) })
		})
	})
}

// changes reports whether the best fix of a finding sets or unsets one of this user's variables.
func changes(f Finding, name string) bool {
	if len(f.Fixes) == 0 || f.Service != "" {
		return false
	}
	_, sets := f.Fixes[0].Env[name]
	return sets || slices.Contains(f.Fixes[0].Unset, name)
}

// unsetBy returns the variables that the best fix of a finding starts by unsetting.
func unsetBy(f Finding) []string {
	if len(f.Fixes) == 0 {
		return nil
	}
	return f.Fixes[0].Steps[0].Unset
}
