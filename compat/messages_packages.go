package compat

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/english"
)

// commandsText returns the end of a step's sentence that has its commands, or "".
func commandsText(s *step) string {
	if len(s.Commands) == 0 {
		return ""
	}
	return ": " + strings.Join(s.Commands, "; ")
}

func reinstallText(s *step) string {
	const belong = "that the missing files belong to"
	switch {
	case s.slimmed != nil:
		return unslimText(s)
	case len(s.Packages) == 0:
		return "reinstall the " + english.Plural(len(s.Paths), "package ", "packages ") + belong
	case len(s.Commands) == 0:
		return "reinstall " + english.List(s.Packages, 0)
	case len(s.unsupplied) > 0:
		return fmt.Sprintf("reinstall what the missing files belong to (no package is known for %s)%s",
			english.List(s.unsupplied, 0), commandsText(s))
	}
	return "reinstall the " + english.Plural(len(s.Packages), "package ", "packages ") + belong + commandsText(s)
}

func installLibrariesText(s *step) string {
	text := fmt.Sprintf("install the missing %s %s",
		english.Plural(len(s.Paths), "library", "libraries"), english.List(s.Paths, 0))
	if len(s.Commands) > 0 && len(s.unsupplied) > 0 {
		text += fmt.Sprintf(" (no package is known for %s)", english.List(s.unsupplied, 0))
	}
	return text + commandsText(s)
}

// packageRisks returns what can go wrong with the commands that restore files.
func packageRisks(s *step) []string {
	var risks []string
	if s.usesIndex {
		risks = append(risks, "Use the package index that it came from: another may have a build for other GPUs.")
	}
	if s.slimmed != nil && s.slimmed.staysUnknown {
		risks = append(risks, "The verdict is then unknown, as it was before slimming.")
	}
	if s.Kind == FixInstallLibraries && len(s.Commands) > 0 {
		risks = append(risks, "The package on offer may be of another ROCm release, or lack this GPU: check again.")
	}
	return risks
}

func vulkanText(s *step) string {
	v := &s.vulkan
	if v.facts == nil {
		return "use the program's Vulkan back end, if it has one; overrides do not work on Windows"
	}
	text := fmt.Sprintf("use %s's Vulkan back end: ", v.software)
	switch {
	case v.isInstalled:
		return text + v.facts.Select
	case len(s.Commands) > 0 && s.Build == nil:
		return text + fmt.Sprintf("install it (%s), and %s", s.Commands[0], v.facts.Select)
	}
	return text + v.facts.Get + "; then " + v.facts.Select
}
