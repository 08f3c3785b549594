package compat

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// choose returns the entry that the runtime takes: the first for the processor itself,
// else for a relative under Debian's patch, else for its generic target, else SPIR-V.
// There is no second try if that one is refused.
func (t *trial) choose(b *inventory.Bundle, gpu target.ID, taken []*inventory.Entry) *inventory.Entry {
	first := func(suits func(code target.ID) bool) *inventory.Entry {
		for i := range b.Entries {
			if e := &b.Entries[i]; suits(e.Target) && !slices.Contains(taken, e) && t.reaches(b, e) {
				return e
			}
		}
		return nil
	}
	if !t.flag(envForceSPIRV, false) || takesSPIRV.history.at(t.release) == no {
		for _, suits := range []func(target.ID) bool{
			func(code target.ID) bool { return code.Processor == gpu.Processor && code.Matches(gpu) },
			func(code target.ID) bool {
				return t.fallsBack(code, gpu) && (b.Container != inventory.Plain || !t.usesComgr())
			},
			func(code target.ID) bool {
				return code.Processor.IsGeneric() && code.Matches(gpu) && t.follows(genericRule(gpu.Processor))
			},
		} {
			if e := first(suits); e != nil {
				return e
			}
		}
	}
	return first(func(code target.ID) bool { return code.Processor == target.SPIRV && t.follows(&takesSPIRV) })
}

func genericRule(p target.Processor) *rule {
	for i := range genericExceptions {
		if genericExceptions[i].processor == p {
			return &genericExceptions[i].rule
		}
	}
	return &loadsGeneric
}

// fallsBack reports whether Debian's patch lets the GPU load a relative's code.
func (t *trial) fallsBack(code, gpu target.ID) bool {
	if !t.runtime.Patched {
		return false
	}
	for _, row := range debianFallbacks {
		if slices.Contains(row.code, code.Processor) && slices.Contains(row.gpus, gpu.Processor) {
			code.Processor = gpu.Processor
			return code.Matches(gpu)
		}
	}
	return false
}

// reaches reports whether the runtime reads an entry's row of the table, and takes its spelling.
func (t *trial) reaches(b *inventory.Bundle, e *inventory.Entry) bool {
	if b.Container == inventory.Plain && e.TableEnd > tablePage && t.follows(&readsOnePageOfTable) {
		return false
	}
	if e.Label == "" {
		return true
	}
	kind, rest, _ := strings.Cut(e.Label, "-")
	if kind != "hip" && kind != "hipv4" && kind != "hcc" {
		return false
	}
	environment, isAMDHSA := strings.CutPrefix(rest, "amdgcn-amd-amdhsa-")
	switch {
	case !isAMDHSA:
		return e.Target.Processor == target.SPIRV
	case strings.HasPrefix(environment, "-"):
		return true
	case !strings.HasPrefix(environment, "unknown-"):
		return t.follows(&takesOneHyphenLabel)
	case b.Container == inventory.Compressed:
		return t.follows(&takesUnknownLabelCCOB)
	}
	return t.follows(&takesUnknownLabel)
}
