package doctor

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

func (v variable) String() string { return v.name + "=" + v.value }

func unsetting(names ...string) []compat.Fix { return []compat.Fix{advice.Unset(names...)} }

// unwanted is a finding about a variable, whose fix is to unset it.
func (v variable) unwanted(severity Severity, format string, args ...any) Finding {
	message := v.String() + " " + fmt.Sprintf(format, args...)
	return newFinding(kindOfVariables([]string{v.name}), severity, message, unsetting(v.name)...)
}

func harmfulVariable(reason compat.Reason, cause string, fixes []compat.Fix) Finding {
	return newFinding(advice.KindOf(reason), Fault, cause, fixes...)
}

func onGPUText(gpu compat.GPU, cause string) string {
	return "on " + judgedGPUText(gpu) + ", " + cause
}

// hiding returns the fix that hides some of the visible GPUs.
func hiding(view device.View, gpus []compat.GPU) compat.Fix {
	var kept, hidden []int
	for _, i := range view.Order {
		if slices.ContainsFunc(gpus, func(gpu compat.GPU) bool { return gpu.Index == i }) {
			hidden = append(hidden, i)
		} else {
			kept = append(kept, view.GPUs[i].HIPIndex)
		}
	}
	summary := "hide " + english.Plural(len(hidden), "GPU ", "GPUs ") + english.List(hidden, 0)
	fix := advice.Set(summary, device.Env{device.EnvHIPVisible: english.Join(kept, ",")})
	fix.Kind, fix.Steps[0].Kind, fix.Steps[0].GPUs = compat.FixHideGPUs, compat.FixHideGPUs, hidden
	return fix
}

func overrideOnWindows(v variable) Finding { return v.unwanted(Note, "has no effect on Windows") }

func overrideForNoNode(v variable, nodes []int) Finding {
	are := english.Plural(len(nodes), "the GPU is KFD node", "the GPUs are KFD nodes")
	return v.unwanted(Warning, "has no effect: %s %s", are, english.List(nodes, 0))
}

func overrideChangesNothing(v variable) Finding {
	return v.unwanted(Note, "changes nothing on this machine")
}

func overrideNotNeeded(v variable) Finding {
	return v.unwanted(Warning, "is not needed by the software that was found, which has code for the GPU itself")
}

func listIgnored(ignored, used variable) Finding {
	return ignored.unwanted(Note, "is ignored by HIP, which goes by %s", used)
}

func listsStacked(lower, upper variable, visible int) Finding {
	return upper.unwanted(Warning, "counts among the GPUs that %s leaves, so programs see only %s",
		lower, english.Count(visible, "GPU"))
}

func listTooLong(list variable, visible int) Finding {
	return list.unwanted(Warning, "has an item that names no GPU, and ends there: programs see %s",
		english.Count(visible, "GPU"))
}

func ordinalIgnored(v variable) Finding {
	return v.unwanted(Note, "applies only to OpenCL; HIP's programs go by %s", device.EnvHIPVisible)
}

func onlyIGPUVisible(list variable, hidden string) Finding {
	return list.unwanted(Warning, "hides %s, and leaves programs only the iGPU", hidden)
}

func slowVariables(slowdown rocm.Slowdown, variables []variable) Finding {
	effect := map[rocm.Slowdown]string{
		rocm.LogsCalls:  "every call is logged",
		rocm.Serializes: "the CPU waits for each kernel or copy",
		rocm.MasksUnits: "some compute units stay idle",
	}[slowdown]
	message := "with " + english.List(variables, 0) + ", " + effect + ", which slows programs down"
	return newFinding(fault.BadVariable, Warning, message, unsetting(namesOf(variables)...)...)
}

func legacyIPC() Finding {
	return variable{rocm.EnvLegacyIPC, "1"}.unwanted(Warning, "needs AMD's own build of amdgpu; "+
		"with the one in Linux, processes cannot share GPU memory, as RCCL and vLLM do")
}

func pathLeadsNowhere(v variable) Finding {
	return v.unwanted(Warning, "names a directory that does not exist")
}

func libraryPathLeadsNowhere(lost, kept []string) Finding {
	fix := advice.Unset(rocm.EnvLibraryPath)
	if len(kept) > 0 {
		fix = advice.Set("keep only the other entries", device.Env{rocm.EnvLibraryPath: joinList(kept)})
	}
	exist := english.Plural(len(lost), "does not exist", "do not exist")
	return newFinding(fault.BadVariable, Note,
		rocm.EnvLibraryPath+" has "+english.List(lost, 0)+", which "+exist, fix)
}

func joinList(dirs []string) string { return strings.Join(dirs, string(os.PathListSeparator)) }

func danglingLink(link string, releases []release) Finding {
	fix := advice.Fix(compat.FixChangeSystem, "remove the link, or install ROCm again",
		advice.Sudo("rm", rocm.DefaultReleaseDir))
	if len(releases) > 0 {
		newest := releases[len(releases)-1]
		fix = advice.Fix(compat.FixChangeSystem, "point it to ROCm "+newest.version.String(),
			advice.Sudo("ln", "-sfn", newest.dir, rocm.DefaultReleaseDir))
	}
	return newFinding(fault.BrokenInstall, Warning,
		rocm.DefaultReleaseDir+" is a link to "+link+", which leads nowhere", fix)
}

// mixedReleases takes the directory that each of the other variables should name.
func mixedReleases(wanted choice, others []choice, corrected map[string]string) Finding {
	var clauses, commands []string
	for _, c := range others {
		clauses = append(clauses, fmt.Sprintf("%s selects %s", c.variable, c.version))
	}
	for _, name := range slices.Sorted(maps.Keys(corrected)) {
		command := "export " + name + "=" + quote(corrected[name])
		if name == "PATH" {
			command += `:"$PATH"`
		}
		commands = append(commands, command)
	}
	message := fmt.Sprintf("releases of ROCm are mixed: %s selects %s, but %s",
		wanted.variable, wanted.version, english.List(clauses, 0))
	return newFinding(fault.VersionMismatch, Warning, message,
		advice.Fix(compat.FixSetVariable, "use "+wanted.dir+" throughout", commands...))
}

func distributionBesideAMD(libraries []string, amd release, hasDpkg bool) Finding {
	var packages []string
	for _, library := range libraries { // Debian names a library's package after it
		packages = sliceutil.AppendUnique(packages, strings.Replace(path.Base(library), ".so.", "-", 1))
	}
	fix := advice.Fix(compat.FixChangeSystem, "if a program loads the wrong one, remove the distribution's")
	if hasDpkg {
		fix = advice.Fix(fix.Kind, fix.Summary, advice.Sudo(append([]string{"apt", "remove"}, packages...)...))
	}
	const format = "the distribution's %s is installed beside AMD's ROCm %s in %s, and programs can load parts of both"
	return newFinding(fault.VersionMismatch, Warning, fmt.Sprintf(format, libraries[0], amd.version, amd.dir),
		withRisk(fix, compat.LowRisk, "The distribution's programs that need it are removed with it."))
}
