package compat

import (
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// judgeEntry checks the chosen code's own header: the entry's label only selects it.
func (t *trial) judgeEntry(e *inventory.Entry, gpu target.ID) finding {
	_, symptom := t.launchError()
	refused := func(fault fault, format string, args ...any) finding {
		return finding{verdict: Fails, fault: fault, symptom: symptom, cause: fmt.Sprintf(format, args...)}
	}
	code := e.Header
	switch {
	case e.Size == 0:
		return refused(faultOther, "has an empty entry for %s", e.Target)
	case e.Target.Processor == target.SPIRV:
		return finding{verdict: Unknown, fault: faultNoCode, cause: "has only SPIR-V for it, which is compiled when it is loaded: that probably works"}
	case e.Unread:
		return t.unread(e.Target.Processor)
	case e.Damage != "":
		return finding{verdict: Unknown, cause: fmt.Sprintf("has code for %s that cannot be read: %s", e.Target, e.Damage)}
	case code.Format != codeobject.ELF:
		return refused(faultOther, "has %s for %s, not machine code", code.Format, e.Target)
	case code.Relocatable:
		return refused(faultOther, "has code for %s that was never linked", e.Target)
	case !code.HSA:
		return refused(faultOther, "has code for %s that was built for a graphics driver, not for ROCm", e.Target)
	}
	if r := codeObjectRule(code.Version); !t.follows(r) {
		return refused(faultRuntime, "has code object v%d, %s", code.Version, t.needs(r))
	}
	switch {
	case code.Target.Processor.IsGeneric() && (code.Version < 6 || code.GenericVersion < 1):
		return refused(faultOther, "has %s code without a generic version", code.Target)
	case code.Target.Matches(gpu) && (!code.Target.Processor.IsGeneric() || t.follows(genericRule(gpu.Processor))):
		return finding{verdict: OK, warning: xnackWarning(code.Target, gpu, t.env)}
	case !gpu.Processor.Known():
		return finding{verdict: Unknown, cause: "has code that is labelled " + e.Target.String()}
	case t.fallsBack(code.Target, gpu):
		return finding{verdict: OK, warning: fmt.Sprintf("It runs %s code through a patch in Debian's runtime. AMD's own would refuse it.", code.Target.Processor)}
	}
	return refused(faultOther, "has code that is labelled %s and was built for %s", e.Target, code.Target)
}

func codeObjectRule(version int) *rule {
	return &loadsCodeObject[min(max(version, 0), len(loadsCodeObject)-1)]
}
