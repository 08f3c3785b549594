package loader

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// checkCodeObject checks the header of a selected entry's code. The entry ID only selects it.
func (l *bundleLoader) checkCodeObject(e *inventory.Entry, gpu target.ID) Finding {
	rejected := func(reason Reason) Finding {
		return fails(CategoryOther, l.hip.rejectedError(), Cause{Reason: reason, Code: e.Target})
	}
	switch header := e.Header; {
	case e.Size == 0:
		return emptyEntry(l.hip, e)
	case e.Target.Processor == target.SPIRV:
		return Finding{Verdict: Unknown, Category: CategoryBuild, Cause: Cause{Reason: SPIRVOnly}}
	case e.Unread:
		return l.notRead(e.Target.Processor)
	case e.Damage != "":
		return unknown(Cause{Reason: CorruptEntry, Code: e.Target, ReadError: e.Damage})
	case header.Format != codeobject.ELF:
		found := rejected(NotMachineCode)
		found.Name = string(header.Format)
		return found
	case header.Relocatable:
		return rejected(NotLinked)
	case !header.HSA:
		return rejected(NotForROCm)
	}
	return checkVersionAndTarget(l.hip, e, gpu)
}

func emptyEntry(h *hip, e *inventory.Entry) Finding {
	return fails(CategoryOther, h.noEntryError(), Cause{Reason: EmptyEntry, Code: e.Target})
}

func checkVersionAndTarget(h *hip, e *inventory.Entry, gpu target.ID) Finding {
	header, built := &e.Header, e.Header.Target
	if loads := rocm.LoadsCodeObject(header.Version); !h.has(loads) {
		cause := h.unsupported(CodeObjectUnsupported, loads)
		cause.Version = header.Version
		return fails(CategoryRuntime, h.rejectedError(), cause)
	}

	isGeneric := built.Processor.IsGeneric()
	hasGenericVersion := header.Version >= rocm.GenericCodeObject && header.GenericVersion >= 1
	found := passes()
	switch {
	case isGeneric && !hasGenericVersion:
		return fails(CategoryOther, h.rejectedError(), Cause{Reason: NoGenericVersion, Built: built})
	case built.Matches(gpu) && (!isGeneric || h.has(rocm.LoadsGenericOn(gpu.Processor, false))):
		found.Caveats = xnackCaveats(built, gpu, h.env)
	case !gpu.Processor.Known():
		return unknown(Cause{Reason: Unverifiable, Code: e.Target})
	case h.fallsBack(built, gpu):
		found.Caveats.FallbackCode = built.Processor
	default:
		return fails(CategoryOther, h.rejectedError(), Cause{Reason: Mislabeled, Code: e.Target, Built: built})
	}
	return found
}

// xnackCaveats returns the conditions on code that loads only because of the GPU's xnack mode.
func xnackCaveats(code, gpu target.ID, env device.Env) Caveats {
	request := env[rocm.EnvXNACK]
	return Caveats{
		XNACKNeedsRetry: code.XNACK == target.On && request == "1" && rocm.XNACKNeedsRetry(gpu.Processor),
		XNACKMayStartOn: code.XNACK == target.Off && request != "0" && gpu.Processor.Has(target.XNACKMayStartOn),
	}
}
