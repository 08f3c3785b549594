package compat

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// noteTexts words warnings. The result is never nil.
func noteTexts(notes []note) []string {
	texts := make([]string, len(notes))
	for i := range notes {
		texts[i] = noteText(&notes[i])
	}
	return texts
}

func noteText(n *note) string {
	switch n.kind {
	case noteRuntimeTooNew:
		return fmt.Sprintf("This runtime is newer than gfxkit, which used the rules of ROCm %s.", n.release)
	case noteOtherHIPMajor:
		return fmt.Sprintf("The software links HIP %d, and will not start with only HIP %d. "+
			"Just its GPU code was judged for ROCm %s.", n.linkedHIP, n.foundHIP, n.release)
	case noteUnusableHIP:
		return fmt.Sprintf("The software needs HIP %d. It cannot use %s, which is another major version.",
			n.linkedHIP, n.path)
	case noteOtherBuild:
		return fmt.Sprintf("%s: %s.", n.build.Reason, n.build.Advice)
	case noteRefusal:
		return refusalNoteText(n)
	case noteNotNeeded:
		return fmt.Sprintf("%s does not work on %s here, but the software does not need it.", n.library, n.gpu)
	case noteSpoilsOtherGPUs:
		return "While this GPU is visible, a program that uses every GPU fails too."
	case noteRegisterMiscount:
		return fmt.Sprintf("ROCm %s miscounts the registers of %s, which crashes some programs. "+
			"The cure is ROCm %s, with a Linux kernel that has the matching fix.", n.release, n.gpu, n.needs)
	case noteApplication:
		return applicationNoteText(n)
	case noteOverrideOnWindows:
		return rocm.EnvOverride + " has no effect on Windows."
	case noteNodeOverrideIgnored:
		return fmt.Sprintf("%s has no effect: an override for one KFD node needs ROCm %s or later.",
			n.variable.Name, n.needs)
	case noteOverrideIsOwn:
		return variablesText(n.variable) + " changes nothing: it names the GPU's own processor. " +
			"An override must name one that the software was built for."
	case noteOverrideInEffect:
		return fmt.Sprintf("%s makes ROCm treat this GPU as %s. %s",
			variablesText(n.variable), n.override.as, overrideRiskText(&n.override))
	case noteXNACKRefused:
		return rocm.EnvXNACK + "=1 has no effect: the driver refuses xnack beside an RDNA GPU, even a hidden one."
	case noteCaveats:
		return caveatsText(&n.caveats, n.gpu)
	case noteNoGenericTargets:
		return fmt.Sprintf("ROCm %s does not load generic targets, which need ROCm %s or later.", n.release, n.needs)
	case noteHiddenNotPlanned:
		return fmt.Sprintf("The plan leaves out a %s that %s hides.", n.gpu, n.variable.Name)
	case notePlannedOverride:
		return fmt.Sprintf("%s makes ROCm treat %s as %s, and the plan does too. Unset it to plan for the hardware.",
			variablesText(n.variable), n.gpu, n.as)
	case noteSRAMECCVariants:
		return fmt.Sprintf("%s is listed twice: one machine has such cards with sramecc on and off, "+
			"and ROCm gives a code object to only one kind.", n.gpu)
	case noteRetiredProcessor:
		return fmt.Sprintf("Current LLVM no longer compiles for %s; use the compiler of that ROCm.", n.gpu)
	}
	return ""
}

func caveatsText(c *loader.Caveats, gpu target.Processor) string {
	var sentences []string
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if c.XNACKNeedsRetry {
		add(retrySentence)
	}
	if c.XNACKMayStartOn {
		add("The code needs xnack off, but some Linux kernels turn it on for this iGPU. Set %s=0 to be sure.",
			rocm.EnvXNACK)
	}
	if c.FallbackCode != "" {
		add("This GPU runs %s code through a patch in Debian's runtime. AMD's own runtime would refuse it.",
			c.FallbackCode)
	}
	if c.SharedIndex != nil {
		add("Give each process one kind of GPU: this %s can use the first GPU's kernel index for all of them, "+
			"which is slower and is reported to crash.", c.SharedIndex.Name)
	}
	if c.FamilyOnly != nil {
		add("%s's directory is named for a GPU family, and does not show whether %s was built.", c.FamilyOnly.Name, gpu)
	}
	if c.Experimental != nil {
		optIn := c.Experimental.KernelDir.Experimental
		add("%s uses %s on %s only with %s=1.", optIn.Caller, c.Experimental.Name, gpu, optIn.Variable)
	}
	if c.NoCache != nil {
		add("%s has no database for %s. It compiles what it needs, so the first run is slow.", c.NoCache.Name, gpu)
	}
	return strings.Join(sentences, " ")
}
