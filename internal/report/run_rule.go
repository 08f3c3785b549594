package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// This file decides whether run refuses a program. The verdict "fails" is about the use of the GPU,
// and much software has a use without one.

// hasGPUCode reports whether an install holds AMD GPU code, or needs a library that does.
func hasGPUCode(install inventory.Install) bool {
	return len(install.Parts)+len(install.Missing)+len(install.Refused) > 0
}

// isSureToFail reports whether software whose verdict is "fails" is known to load an install that stops it.
func isSureToFail(
	software locate.Software, installs []inventory.Install, report *compat.Report, m device.Machine,
) bool {
	view := m.View()
	offersNoGPU := len(view.Order) == 0
	isHidden := func(gpu device.SeenGPU) bool { return gpu.State == device.Hidden }
	// To hide every GPU is how programs are told to use the CPU.
	wantsCPU := offersNoGPU && view.BadVariable == "" && slices.ContainsFunc(view.GPUs, isHidden)
	if software.Guessed || wantsCPU {
		return false
	}
	for _, install := range installs {
		application, _ := rocm.ApplicationOf(install.Application)
		isPython := software.Environment != ""
		carriesOn := func(gpu compat.GPU) bool {
			// An application opens its back end as a plugin, and does without one that cannot be loaded.
			lacksPlugin := application != nil && gpu.Reason == compat.ReasonMissingLibrary
			return gpu.Verdict != compat.Fails || gpu.Fallback != "" || lacksPlugin
		}
		gpus := sliceutil.Filter(report.GPUs, func(gpu compat.GPU) bool { return gpu.Install == install.Root })
		switch {
		case !hasGPUCode(install):
		case application != nil && application.Application.WorksWithoutGPU:
		case offersNoGPU && (application != nil || isPython): // they ask for a GPU first, and take the CPU
		case slices.ContainsFunc(gpus, carriesOn):
		default:
			return true
		}
	}
	return false
}

// variableSetByPython returns one of the runtime's variables that a Python script or the code of -c assigns, or "".
// Many guides put an override before "import torch". Only running the code would show whether that takes effect.
func variableSetByPython(software locate.Software, argv []string) string {
	if software.Environment == "" {
		return ""
	}
	code := strings.Join(argv, "\n") + "\n" + readScript(software)
	const call, index = `(?:environ\.setdefault|putenv)\(\s*["'](\w+)`, `environ\[\s*["'](\w+)["']\s*\]\s*=[^=]`
	assignment := regexp.MustCompile(call + "|" + index)
	for line := range strings.Lines(code) {
		line, _, _ = strings.Cut(line, "#")
		for _, match := range assignment.FindAllStringSubmatch(line, -1) {
			if name := match[1] + match[2]; rocm.IsRuntimeVariable(name) {
				return name
			}
		}
	}
	return ""
}

// readScript returns the start of a script, or "" for other software.
func readScript(software locate.Software) string {
	const limit = 1 << 20
	if software.Kind != locate.Script {
		return ""
	}
	text, _ := vfs.ReadStart(software.Path, limit) // what was read still counts
	return text
}
