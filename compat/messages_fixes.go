package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// remedyText words all the steps of a remedy as one instruction.
func remedyText(r *remedy) string {
	var text strings.Builder
	separator := ""
	for i := range r.steps {
		s := &r.steps[i]
		text.WriteString(separator)
		if s.root != "" {
			text.WriteString("for " + s.root + ", ")
		}
		text.WriteString(stepText(s))
		separator = ", and "
		if offerText(s) != "" { // "and" would continue the clause about public builds
			separator = "; also "
		}
		if r.onlySettings() {
			continue // the variables are printed as commands
		}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			fmt.Fprintf(&text, " (%s=%s)", name, shell.Quote(target.Linux, s.Env[name]))
		}
	}
	return text.String() + applicationRemedyText(r)
}

// remedyCommands returns the commands in the result of [remedyText]. Those of a public build are long, and are listed.
func remedyCommands(r *remedy) SummaryCommands {
	var commands SummaryCommands
	for i := range r.steps {
		s := &r.steps[i]
		commands.Quoted = sliceutil.AppendUnique(commands.Quoted, quotedCommands(s)...)
		if s.Build != nil {
			commands.Listed = append(commands.Listed, s.Commands...)
		}
	}
	if application := applicationToSet(r); application != nil {
		commands.Quoted = append(commands.Quoted, application.SettingsCommands...)
	}
	if len(commands.Listed) > 0 {
		commands.Rest = remedyText(withoutBuildCommands(*r))
	}
	return commands
}

func withoutBuildCommands(r remedy) *remedy {
	r.steps = slices.Clone(r.steps)
	for i := range r.steps {
		if r.steps[i].Build != nil {
			r.steps[i].Commands = nil
		}
	}
	return &r
}

// quotedCommands returns the commands that [stepText] quotes, besides the step's own.
func quotedCommands(s *step) []string {
	var commands []string
	if s.Kind == FixJoinGroups {
		commands = append(commands, rocm.JoinGroupsCommand)
	}
	if s.uninstall != "" {
		commands = append(commands, s.uninstall)
	}
	if s.Build != nil && s.Build.Software == string(rocm.SDK) {
		commands = append(commands, rocm.SDKPathCommand)
	}
	return commands
}

// stepText words a step as an instruction that starts in lower case.
func stepText(s *step) string { return instructionText(s) + offerText(s) }

func instructionText(s *step) string {
	switch s.Kind {
	case FixUnsetVariable:
		names := english.List(s.Unset, 0)
		switch {
		case s.shipped:
			return fmt.Sprintf("unset %s (the image or service sets it)", names)
		case s.unchecked:
			return fmt.Sprintf("unset %s and check again", names)
		}
		return "unset " + names
	case FixHideGPUs:
		const listed = 3
		names := make([]string, len(s.hidden))
		for i, gpu := range s.hidden {
			names[i] = gpuText(gpu)
		}
		return "hide " + english.List(names, listed)
	case FixXNACK:
		if s.Env[rocm.EnvXNACK] == "0" {
			return "turn xnack off"
		}
		return "turn xnack on"
	case FixOverride:
		if s.override.perNode {
			return fmt.Sprintf("make ROCm treat this GPU as %s, with an override for its KFD node", s.Targets[0])
		}
		return fmt.Sprintf("make ROCm treat this GPU as %s, with an override", s.Targets[0])
	case FixBypassLibrary:
		return fmt.Sprintf("keep %s from using %s", s.library.Gap.Bypass.Callers, s.library.Name)
	case FixJoinGroups:
		return `join the groups that own the device files ("` + rocm.JoinGroupsCommand + `", then log in again)`
	case FixIsolateGPUs:
		return "keep the GPU that is older than Vega away from the program, " +
			"for example in a container that gets only the other GPUs' /dev/dri/renderD* files"
	case FixReinstall:
		return reinstallText(s)
	case FixInstallPackages:
		packages := english.Plural(len(s.Packages), "package", "packages")
		return fmt.Sprintf("install the device %s for this GPU%s", packages, commandsText(s))
	case FixInstallLibraries:
		return installLibrariesText(s)
	case FixChangeROCm:
		if s.upgrade {
			return fmt.Sprintf("use ROCm %s or later", s.ROCm)
		}
		return fmt.Sprintf("use ROCm %s", s.ROCm)
	case FixRebuild:
		return rebuildText(s)
	case FixReplaceBuild:
		return s.advice
	case FixMoveFiles:
		return "move the software to a directory whose path has no space; a symbolic link is not enough"
	case FixClearExecStack, FixAllowExecStack, FixLibraryPath:
		return refusalStepText(s)
	case FixApplicationSetting:
		return applicationStepText(s)
	case FixUseVulkan:
		return vulkanText(s)
	}
	return ""
}

func remedyRiskText(r *remedy) string {
	var sentences []string
	for i := range r.steps {
		sentences = sliceutil.AppendUnique(sentences, stepRisks(&r.steps[i])...)
		sentences = sliceutil.AppendUnique(sentences, numberingTexts(r, &r.steps[i])...)
		sentences = sliceutil.AppendUnique(sentences, offerRisks(&r.steps[i])...)
	}
	if len(sentences) == 0 {
		return "None."
	}
	return strings.Join(sentences, " ")
}

const (
	retrySentence  = "On this GPU the driver allows xnack only if it was loaded with amdgpu.noretry=0."
	vulkanSentence = "Vulkan does not use ROCm, and was not checked."
)

// stepRisks returns the sentences that say what can go wrong with a step.
func stepRisks(s *step) []string {
	switch {
	case s.unchecked:
		return []string{"The files that the library would then use were not checked."}
	case s.linkedHIP != 0:
		const format = "The software links HIP %d, so you also need a build of it for that ROCm."
		return []string{fmt.Sprintf(format, s.linkedHIP)}
	}
	switch s.Kind {
	case FixHideGPUs:
		return []string{"The program cannot use a hidden GPU."}
	case FixXNACK:
		if s.Env[rocm.EnvXNACK] == "0" {
			return []string{"Programs that rely on page faults to reach host memory stop working."}
		}
		const slower = "Kernels can run more slowly, and every library in the process must have code for that mode."
		if s.needsRetry {
			return []string{retrySentence, slower}
		}
		return []string{slower}
	case FixOverride:
		risks := []string{overrideRiskText(&s.override.risk)}
		if s.override.assumesNode {
			risks = append(risks, `The KFD node assumes one CPU; run "gfxkit detect" on the host to confirm it.`)
		}
		if s.override.affectsOthers {
			const format = "It applies to every GPU: an override for one KFD node needs ROCm %s or later."
			risks = append(risks, fmt.Sprintf(format, rocm.ReadsNodeOverride.History.FirstAfter(0)))
		}
		return risks
	case FixBypassLibrary:
		return []string{s.library.Gap.Bypass.Cost}
	case FixRebuild:
		return rebuildRisks(s)
	case FixReinstall, FixInstallLibraries:
		return packageRisks(s)
	case FixInstallPackages:
		return []string{"Install it from the same package index as the rest. Not every GPU has a device package."}
	case FixClearExecStack, FixAllowExecStack, FixLibraryPath, FixReplaceBuild:
		return refusalStepRisks(s)
	case FixApplicationSetting:
		return applicationStepRisks(s)
	case FixUseVulkan:
		return []string{vulkanSentence}
	}
	return nil
}
