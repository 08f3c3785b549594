package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// applicationCause words the reasons that lie in an application's own rules, and returns "" for the others.
func applicationCause(c *loader.Cause) string {
	switch c.Reason {
	case loader.ApplicationSkipsGPU, loader.ApplicationSkipsIGPU, loader.ApplicationRefusesGPU:
		return fallbackText(c) + ": " + whyLeftOut(c)
	case loader.ApplicationCompiles:
		if known := c.Library.Application; known != nil && known.Translates {
			return c.Library.Name + " runs CUDA software on ROCm, and compiles its kernels for the GPU when it runs"
		}
		return fmt.Sprintf("%s has no kernels for %s, and compiles them when it runs if hipcc is installed",
			c.Library.Name, c.Processor)
	}
	return ""
}

// fallbackText says what an application does in place of using ROCm on a GPU.
func fallbackText(c *loader.Cause) string {
	switch c.Fallback {
	case rocm.FallbackVulkan:
		return c.Library.Name + " falls back to Vulkan, which was not checked"
	case rocm.FallbackCPU:
		return c.Library.Name + " falls back to the CPU"
	}
	return c.Library.Name + " does not use this GPU"
}

// whyLeftOut says why an application does not use ROCm on a GPU.
func whyLeftOut(c *loader.Cause) string {
	hasValue := slices.ContainsFunc(c.Variables, func(v loader.Variable) bool { return v.Value != "" })
	switch {
	case c.Reason == loader.ApplicationSkipsIGPU && hasValue:
		return variablesText(c.Variables...) + " makes it leave out iGPUs"
	case c.Reason == loader.ApplicationSkipsIGPU && len(c.Variables) > 0:
		return fmt.Sprintf("it leaves out this iGPU unless %s=1 is set", c.Variables[0].Name)
	case c.Reason == loader.ApplicationRefusesGPU && hasValue:
		return variablesText(c.Variables...) + " turns off its ROCm back end"
	case c.Reason == loader.ApplicationRefusesGPU && len(c.Targets) > 0:
		return fmt.Sprintf("it accepts only %s, and not %s", english.List(c.Targets, 0), c.Processor)
	case c.Reason == loader.ApplicationRefusesGPU:
		return fmt.Sprintf("it does not accept %s", c.Processor)
	case c.Name != "" && c.Underlying == loader.NotBuilt:
		return fmt.Sprintf("%s's kernel directory %s", c.Name, notBuiltText(c, 1, c.Processor))
	case c.Name != "":
		return fmt.Sprintf("%s's kernel directory will not load on %s", c.Name, c.Processor)
	}
	underlying := *c
	underlying.Reason = c.Underlying
	return machineCause(&underlying)
}

// applicationStepText words a step of the kind [FixApplicationSetting].
func applicationStepText(s *step) string {
	if s.application.enablesVulkan {
		return fmt.Sprintf("let %s use this GPU through Vulkan", s.application.name)
	}
	return fmt.Sprintf("let %s use iGPUs", s.application.name)
}

// applicationStepRisks returns what can go wrong with such a step.
func applicationStepRisks(s *step) []string {
	if s.application.enablesVulkan {
		return []string{vulkanSentence}
	}
	return nil
}

// applicationRemedyText says where an application takes the environment variables of a remedy from, or returns "".
func applicationRemedyText(r *remedy) string {
	if application := applicationToSet(r); application != nil {
		return "; variables go " + application.Settings
	}
	return ""
}

// applicationToSet returns the application, if a remedy changes variables that a shell cannot give it.
func applicationToSet(r *remedy) *inventory.Application {
	if r.software == nil || r.software.Application == nil || r.software.Application.Settings == "" {
		return nil
	}
	changesVariables := func(s step) bool { return len(s.Env)+len(s.Unset) > 0 }
	if !slices.ContainsFunc(r.steps, changesVariables) {
		return nil
	}
	return r.software.Application
}

// applicationNoteText words a note of the kind noteApplication.
func applicationNoteText(n *note) string {
	operands := &n.application
	library, rules := rocm.ApplicationOf(operands.installed)
	switch operands.topic {
	case topicLeavesOut:
		cause := &operands.leftOut.Cause
		return fmt.Sprintf("%s does not use %s: %s%s.",
			library.Name, gpuText(operands.gpu), whyLeftOut(cause), slimmedClause(cause))
	case topicService:
		return fmt.Sprintf("%s does not see a shell's variables, such as %s, unless that shell starts it. They go %s.",
			library.Name, operands.variable, operands.installed.Settings)
	case topicIGPUCaveat:
		return rules.IGPUCaveat
	case topicSpareIGPU:
		return rules.SpareIGPUCaveat
	case topicNoROCm:
		return fmt.Sprintf("%s's ROCm back end is not here. It is in %s.",
			library.Name, library.Application.ROCmDownload)
	}
	return "The application has rules of its own."
}
