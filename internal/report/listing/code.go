package listing

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/codesize"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Code is how much code there is for one target.
type Code struct {
	Target      target.ID `json:"target"`
	CodeObjects int       `json:"code_objects"`
	// Bytes is the uncompressed size.
	Bytes int64 `json:"bytes"`
	// Incomplete is set if some of a library's bundles, or of the files that its index
	// names, are not there for this target. Such a library fails on that GPU.
	Incomplete bool `json:"incomplete,omitzero"`
}

// CodeOf adds up a part's code, in the order of the targets. A target that is known
// only from the name of a file has no code objects.
func CodeOf(part *inventory.Part) []Code {
	var totals codesize.Totals
	totals.AddBundles(part.Bundles)
	// The names of side files need not spell a target as the code in them does.
	for _, id := range part.Targets() {
		if !slices.ContainsFunc(totals, func(s codesize.Size) bool { return s.Target.Processor == id.Processor }) {
			totals.Add(codesize.Size{Target: id})
		}
	}
	return toCode(totals, func(id target.ID) bool { return isIncomplete(part, id) })
}

func toCode(totals codesize.Totals, incomplete func(target.ID) bool) []Code {
	list := make([]Code, len(totals))
	for i, s := range totals {
		list[i] = Code{Target: s.Target, CodeObjects: s.CodeObjects, Bytes: s.Bytes, Incomplete: incomplete(s.Target)}
	}
	return list
}

func isIncomplete(part *inventory.Part, id target.ID) bool {
	if part.Side != nil {
		return lacksSideFiles(part, id)
	}
	lacksTarget := func(bundle inventory.Bundle) bool { return !bundleServes(&bundle, id) }
	return part.Loading == inventory.Linked && slices.ContainsFunc(part.Bundles, lacksTarget)
}

func lacksSideFiles(part *inventory.Part, id target.ID) bool {
	overlaps := func(gpu target.ID) bool { return Overlap(id, gpu) }
	// Code that no index or name leads to is never loaded.
	indexed := part.Targets()
	if len(indexed) > 0 && !slices.ContainsFunc(indexed, overlaps) {
		return true
	}
	return slices.ContainsFunc(part.Side.Choices, func(c inventory.Choice) bool {
		return len(c.Missing) > 0 && slices.ContainsFunc(c.Targets, overlaps)
	})
}

// bundleServes reports whether a bundle has code for the GPUs of a target, whichever way they set its open features.
func bundleServes(bundle *inventory.Bundle, id target.ID) bool {
	for _, sramecc := range [...]target.Setting{target.Off, target.On} {
		for _, xnack := range [...]target.Setting{target.Off, target.On} {
			gpus := target.ID{Processor: id.Processor, SRAMECC: sramecc, XNACK: xnack}
			if id.Matches(gpus) && !bundleServesSetting(bundle, gpus) {
				return false
			}
		}
	}
	return true
}

func bundleServesSetting(bundle *inventory.Bundle, id target.ID) bool {
	for i := range bundle.Entries {
		built := bundle.Entries[i].Target
		if built.Processor == target.SPIRV { // it is compiled for any GPU
			return true
		}
		// One member's code does not complete a generic target.
		if Overlap(built, id) && built.Processor.Generic() != id.Processor {
			return true
		}
	}
	return false
}

// Overlap reports whether some GPU runs the code of both targets.
func Overlap(a, b target.ID) bool {
	covers := func(generic, member target.Processor) bool { return generic.IsGeneric() && member.Generic() == generic }
	agree := func(x, y target.Setting) bool { return x == y || x == target.Any || y == target.Any }
	shareProcessor := a.Processor == b.Processor || covers(a.Processor, b.Processor) || covers(b.Processor, a.Processor)
	return shareProcessor && agree(a.SRAMECC, b.SRAMECC) && agree(a.XNACK, b.XNACK)
}

// Find returns the code of exactly this target, if the list has it.
func Find(list []Code, id target.ID) (code Code, ok bool) {
	if i := slices.IndexFunc(list, func(c Code) bool { return c.Target == id }); i >= 0 {
		return list[i], true
	}
	return Code{}, false
}

// Sum merges the code of equal targets, and puts the targets in order. It never returns nil.
func Sum(list []Code) []Code {
	var totals codesize.Totals
	incomplete := map[target.ID]bool{}
	for _, code := range list {
		totals.Add(codesize.Size{Target: code.Target, CodeObjects: code.CodeObjects, Bytes: code.Bytes})
		if code.Incomplete {
			incomplete[code.Target] = true
		}
	}
	return toCode(totals, func(id target.ID) bool { return incomplete[id] })
}

// Total adds up the code of all targets. The result names no target.
func Total(list []Code) Code {
	var total Code
	for _, code := range list {
		total.CodeObjects += code.CodeObjects
		total.Bytes += code.Bytes
		total.Incomplete = total.Incomplete || code.Incomplete
	}
	return total
}
