package doctor

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// The causes of a verdict that do not lie in the software.
const (
	noGPUToJudge     = "there is no GPU to judge it for"
	runtimeAlone     = "only the HIP runtime, which has no GPU code to judge"
	stoppedByMachine = "the machine's set-up stops it"
)

func quote(word string) string { return shell.Quote(target.Linux, word) }

func verdictText(name string, gpu compat.GPU) string {
	verb := " fails on "
	switch gpu.Verdict {
	case compat.Limited:
		verb = " is limited on "
	case compat.Unknown:
		verb = " may fail on "
	}
	where := judgedGPUText(gpu)
	if seenAs := gpu.SeenAs.Processor; seenAs != gpu.Target.Processor && gpu.Reason == compat.ReasonMissingCode {
		where += ", which an override makes " + string(seenAs)
	}
	text := name + verb + where + ": " + gpu.Cause
	// For these reasons only the part's own cause names the files or the variable.
	if gpu.Reason == compat.ReasonBrokenInstall || gpu.Reason == compat.ReasonBadVariable {
		if i := slices.IndexFunc(gpu.Parts, func(p compat.Part) bool { return p.Reason == gpu.Reason }); i >= 0 {
			text += " (" + gpu.Parts[i].Path + " " + gpu.Parts[i].Cause + ")"
		}
	}
	return text
}

// inService makes a finding one about a service. The overrides are those of the user's shell.
func inService(finding Finding, service string, overrides []variable) Finding {
	finding.Service = service
	if len(overrides) > 0 {
		finding.Message += "; its service does not see this shell's " + english.List(overrides, 0)
	}
	finding.Fixes = slices.Clone(finding.Fixes)
	for i, fix := range finding.Fixes {
		if len(fix.Env)+len(fix.Unset) > 0 {
			advice.Qualify(&finding.Fixes[i], "in the "+service+" service, ")
		}
	}
	return finding
}

func misledToKernels(name string, gpu compat.GPU, variables []variable) Finding {
	const format = "%s fails on %s: with %s, it takes kernels from a directory that lacks them; its own has them"
	where := judgedGPUText(gpu)
	return newFinding(fault.BadVariable, Fault, fmt.Sprintf(format, name, where, english.List(variables, 0)),
		unsetting(namesOf(variables)...)...)
}

func softwareSeesNoGPU(name, cause string, fixes []compat.Fix) Finding {
	return newFinding(fault.BadVariable, Fault, name+" finds no GPU: "+cause, fixes...)
}

func installROCmBuild(request channel.Request) compat.Fix {
	const instruction = "install a build of it for ROCm"
	if request.Software == "" {
		return advice.Fix(compat.FixReplaceBuild, instruction)
	}
	return advice.Build(compat.FixReplaceBuild, instruction, request)
}

func builtForOtherHardware(name string, build inventory.Build, request channel.Request) Finding {
	fix := installROCmBuild(request)
	if build.Advice != "" {
		fix = advice.Fix(compat.FixReplaceBuild, build.Advice)
	}
	return newFinding(fault.WrongBuild, Fault, name+" cannot use an AMD GPU: "+build.Reason, fix)
}

func lacksBackEnd(name string, request channel.Request) Finding {
	return newFinding(fault.WrongBuild, Warning,
		name+" has no ROCm back end here, so it uses Vulkan or the CPU", installROCmBuild(request))
}

// environmentName adds the frameworks to the name of a Python environment: "python (torch)".
func environmentName(name string, frameworks []string) string {
	if len(frameworks) == 0 {
		return name
	}
	return name + " (" + english.Join(frameworks, ", ") + ")"
}
