package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/target"
)

const unknownOrderText = `The text does not show the order of the GPUs: confirm the numbers with "gfxkit detect".`

// holderText names what lacks the code.
func holderText(q *inquiry) string {
	switch {
	case q.by == logfacts.Ollama:
		return "Ollama's rocBLAS"
	case q.by == logfacts.Binary && q.path != "":
		return pathutil.BaseName(q.path)
	case q.by != "" && q.by != logfacts.Binary:
		return string(q.by)
	case q.Engine == logfacts.Torch && q.Torch != "":
		return "PyTorch " + q.Torch
	case q.Engine == logfacts.Torch:
		return "PyTorch"
	case q.Engine == logfacts.GGML:
		return q.Program
	}
	return "The software"
}

// gpuLabel returns "gfx1031 (Radeon RX 6700 XT)", or the processor alone if the GPU's name is not known.
func gpuLabel(p target.Processor, name string) string {
	if name == "" || strings.Contains(name, string(p)) {
		return string(p)
	}
	return fmt.Sprintf("%s (%s)", p, name)
}

func judgedLabel(gpu *compat.GPU) string { return gpuLabel(gpu.Target.Processor, gpu.Name) }

// hasNoText says that the holder lacks a processor, as firmly as the text shows it.
func hasNoText(q *inquiry, p target.Processor, isShown bool) string {
	switch {
	case q.by == logfacts.TensorFlow:
		return holderText(q) + " does not accept"
	case isShown:
		return holderText(q) + " was not built for"
	case q.isNamed(p):
		return holderText(q) + " has no code for"
	}
	return holderText(q) + " was probably not built for"
}

func lackText(q *inquiry, gpu *compat.GPU, isShown bool) string {
	text := fmt.Sprintf("%s %s.", hasNoText(q, gpu.SeenAs.Processor, isShown), judgedLabel(gpu))
	if gpu.Reason == compat.ReasonFeatureMismatch {
		text = fmt.Sprintf("%s was not built for %s, the mode that the GPU is in.", holderText(q), gpu.SeenAs)
	}
	text += heldText(q)
	if gpu.Fallback == compat.FallbackCPU {
		text += fmt.Sprintf(" %s falls back to the CPU.", q.Program)
	}
	if gpu.Reason == compat.ReasonUnsupportedGPU {
		text += " " + checkText(gpu)
	}
	return text
}

func heldText(q *inquiry) string {
	switch {
	case q.list == nil || len(q.list.Targets) == 0:
		return ""
	case q.list.By == logfacts.BuildCommand:
		return fmt.Sprintf(" The text has a build for %s.", targetsText(q.list.Targets))
	}
	return fmt.Sprintf(" Its targets are %s.", targetsText(q.list.Targets))
}

func targetsText(ids []target.ID) string {
	return english.List(slices.SortedFunc(slices.Values(ids), target.ID.Compare), 0)
}

func checkText(gpu *compat.GPU) string { return fmt.Sprintf("On %s, %s.", judgedLabel(gpu), gpu.Cause) }

func overrideText(f *logfacts.Facts) string {
	value := f.Machine.Env[rocm.EnvOverride]
	switch {
	case value == "":
		return "An override"
	case f.OverrideInferred:
		return fmt.Sprintf("An override, apparently %s=%s,", rocm.EnvOverride, value)
	}
	return rocm.EnvOverride + "=" + value
}

func overrideLackText(q *inquiry, gpu *compat.GPU, isShown bool) string {
	p := gpu.SeenAs.Processor
	return fmt.Sprintf("%s makes ROCm treat %s as %s, and %s that.%s",
		overrideText(q.Facts), judgedLabel(gpu), p, hasNoText(q, p, isShown), heldText(q))
}

func absentOverrideText(q *inquiry) string {
	return fmt.Sprintf("%s makes ROCm treat the GPU as %s, and %s that.%s The text does not show the real processor.",
		overrideText(q.Facts), q.SeenAs(0), hasNoText(q, q.SeenAs(0), false), heldText(q))
}

func unseenOverrideText(q *inquiry) string {
	return fmt.Sprintf("If the GPU is not really %s, %s is set, and makes ROCm pass over the code that it has.",
		q.named[0], rocm.EnvOverride)
}

func hardwareLackText(q *inquiry, gpu *compat.GPU) string {
	return fmt.Sprintf("%s may also have no code for the real processor, %s.", holderText(q), judgedLabel(gpu))
}

func riskyOverrideText(f *logfacts.Facts, gpu *device.Device, as target.Processor) string {
	return fmt.Sprintf("%s makes ROCm run code for %s on %s, which is known to be unsafe or is untested.",
		overrideText(f), as, gpuLabel(gpu.Target.Processor, gpu.Name))
}

func ignoredOverrideText(f *logfacts.Facts) string {
	why := "it did not reach the program"
	if f.Machine.OS == target.Windows {
		why = "Windows ignores it"
	}
	return fmt.Sprintf("The text sets %s=%s, but %s.", rocm.EnvOverride, f.IgnoredOverride, why)
}

func overrideConditionText(as target.Processor) string {
	return fmt.Sprintf("It helps only if the software was built for %s, which the text does not show.", as)
}

func otherGPUText(usable compat.GPU) string {
	return fmt.Sprintf("While that GPU is visible, the program fails even if it can use %s.", judgedLabel(&usable))
}

func skippedIGPUText(q *inquiry, used compat.GPU) string {
	return fmt.Sprintf("%s leaves out the iGPU, %s, and uses %s.",
		q.Program, english.List(q.named, 0), judgedLabel(&used))
}

func unseenCardText(q *inquiry) string {
	return fmt.Sprintf("%s is an iGPU. If the machine also has a graphics card, the program fails as it sees both.",
		english.List(q.Processors(), 0))
}

func pickCardFix() compat.Fix {
	summary := fmt.Sprintf("hide the iGPU by setting %s to the card's number, which this lists", rocm.EnvHIPVisible)
	return advice.Fix(compat.FixHideGPUs, summary, "gfxkit detect")
}

func unidentifiedText(q *inquiry, gpu int, name string) string {
	return fmt.Sprintf("%s may have no code for GPU %d (%s), whose processor the text does not show.",
		holderText(q), gpu, cmp.Or(name, "unnamed"))
}

func hideFix(gpu int, kept []int) compat.Fix {
	fix := advice.Set(fmt.Sprintf("hide GPU %d", gpu), device.Env{rocm.EnvHIPVisible: english.Join(kept, ",")})
	fix.Kind, fix.Steps[0].Kind, fix.Steps[0].GPUs = compat.FixHideGPUs, compat.FixHideGPUs, []int{gpu}
	return fix
}

func emptyListText(q *inquiry) string {
	return fmt.Sprintf("%s lists no files for any GPU, so its kernel directory is missing or empty, "+
		"unless the text was cut there.", holderText(q))
}

func lostFilesText(q *inquiry) string {
	return fmt.Sprintf("%s found no files for %s, which nearly every build of it has. "+
		"Its kernel directory is probably missing or incomplete.", holderText(q), english.List(q.named, 0))
}

func unreadBundleText(q *inquiry) string {
	return fmt.Sprintf("HIP found no code for %s in %s, although nearly every build of that has it. "+
		"HIP also says so of a library from a newer ROCm, whose format it cannot read.",
		english.List(q.named, 0), holderText(q))
}

func oneReleaseFixes() []compat.Fix {
	const summary = "load HIP and ROCm's libraries from one release; this lists the releases that are installed"
	return []compat.Fix{advice.Fix(compat.FixChangeROCm, summary, "gfxkit doctor")}
}

func heldAnywayText(q *inquiry, processors []target.Processor) string {
	return fmt.Sprintf("%s lists %s among its targets, so files for it are probably missing or corrupt.",
		holderText(q), english.List(processors, 0))
}

func reinstallFixes(q *inquiry) []compat.Fix {
	return []compat.Fix{advice.Fix(compat.FixReinstall, reinstallText(q))}
}

func reinstallText(q *inquiry) string {
	if q.isInTorch() {
		return "reinstall torch, with its device packages if it has any"
	}
	if library, _ := q.application(); library != nil && library.Application.Home != "" {
		return "reinstall " + library.Name
	}
	return "reinstall " + holderText(q)
}
