package compat

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// warnings returns what the user should know about a GPU besides its verdict.
func (s scenario) warnings(result outcome, i int) []string {
	gpu := result.gpus[i]
	warnings := addNew([]string{}, s.overrideWarning(gpu, i))
	if s.env[device.EnvXNACK] == "1" && gpu.seen.Target.XNACK == target.Off && s.os != target.Windows {
		warnings = append(warnings, device.EnvXNACK+"=1 has no effect: the driver refuses it while it can reach an RDNA GPU, hidden or not.")
	}
	for _, part := range gpu.parts {
		warnings = addNew(warnings, part.warning)
	}
	return addNew(warnings, s.avoidance(result, i))
}

// avoidance says how to do without a GPU that fails, where another passes. It is no fix for this GPU.
func (s scenario) avoidance(result outcome, i int) string {
	passing := slices.IndexFunc(result.gpus, func(gpu judgedGPU) bool { return gpu.verdict.Runs() })
	if passing < 0 || result.gpus[i].verdict != Fails || !isVisible(result.gpus[i]) {
		return ""
	}
	hide, _ := fixSearch{scenario: s, gpu: passing}.hiding(result, func(other judgedGPU) bool { return other.verdict.Runs() })
	return fmt.Sprintf("%s=%s keeps the program on what passes.", device.EnvHIPVisible, hide.env[device.EnvHIPVisible])
}

func (s scenario) overrideWarning(gpu judgedGPU, i int) string {
	name, hardware, label := gpu.seen.OverriddenBy, s.gpus[i].Target.Processor, gpu.seen.Target.Processor
	_, global := s.env[device.EnvOverride]
	_, forNode := s.env[device.EnvNodeOverride(gpu.seen.Node)]
	switch {
	case s.os == target.Windows && (global || forNode):
		return device.EnvOverride + " has no effect on Windows."
	case gpu.seen.State == device.Blocked:
		return ""
	case forNode && name != device.EnvNodeOverride(gpu.seen.Node):
		return fmt.Sprintf("%s has no effect: an override for one node needs ROCm %s.", device.EnvNodeOverride(gpu.seen.Node), takesNodeOverride.history.since(0))
	case name == "":
		return ""
	case label == hardware && !gpu.verdict.Runs():
		return s.quote(name) + " changes nothing: it names the GPU's own processor. An override must name one that the software holds."
	case label != hardware && sameFamily(hardware, label):
		_, risk := s.overrideRisk(hardware, label)
		return fmt.Sprintf("%s makes it run %s code. %s", s.quote(name), label, risk)
	}
	return ""
}

// The older discrete GPUs allow xnack only if the driver was loaded with retries on.
var xnackNeedsRetry = []target.Processor{"gfx900", "gfx906", "gfx908"}

const retryCaveat = "On this GPU the driver grants xnack only if it was loaded with amdgpu.noretry=0."

// xnackWarning returns a caveat on code that loads only because of the GPU's xnack mode.
func xnackWarning(code, gpu target.ID, env device.Env) string {
	switch {
	case code.XNACK == target.On && env[device.EnvXNACK] == "1" && slices.Contains(xnackNeedsRetry, gpu.Processor):
		return retryCaveat
	case code.XNACK == target.Off && env[device.EnvXNACK] != "0" && gpu.Processor.Has(target.XNACKMayStartOn):
		return "The code needs xnack off, and some kernels start this APU with it on. " + device.EnvXNACK + "=0 makes sure."
	}
	return ""
}
