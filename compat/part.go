package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// judgePart fills in the finding on one part for each GPU that is not hidden.
func (t *trial) judgePart(p int, gpus []judgedGPU) {
	part := &t.parts[p]
	linked := part.Side == nil && part.Loading == inventory.Linked
	byLabel := map[target.ID]finding{}
	if linked {
		labels := t.visibleLabels()
		for i, found := range t.judgeShapes(part.shapes, labels) {
			byLabel[labels[i]] = found
		}
	}
	for i := range gpus {
		if gpus[i].parts == nil {
			continue
		}
		label := gpus[i].seen.Target
		found, judged := byLabel[label]
		if !judged {
			found = t.judgeAlone(part, label)
			byLabel[label] = found
		}
		if found.verdict != Fails && part.Damage != "" {
			found = finding{verdict: Unknown, cause: "cannot be read: " + part.Damage}
		}
		gpus[i].parts[p] = found
	}
	switch {
	case linked:
		t.spreadGaps(p, part.shapes, gpus, t.view.Order)
	case part.Loading == inventory.Linked && len(t.view.Order) > 1:
		// A library that is picked from a set is then loaded like any other, for every visible GPU.
		for _, i := range t.view.Order {
			if choice := t.picked(part.Side, gpus[i].seen.Target); choice != nil {
				t.spreadGaps(p, shapesOf(choice.Bundles), gpus, []int{i})
			}
		}
	}
}

// visibleLabels returns the distinct labels of the visible GPUs, in HIP's order.
func (t *trial) visibleLabels() []target.ID {
	var labels []target.ID
	for _, i := range t.view.Order {
		if label := t.view.GPUs[i].Target; !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (t *trial) judgeAlone(part *part, gpu target.ID) finding {
	switch {
	case part.Side != nil:
		return t.judgeSide(part.Part, gpu)
	case part.Loading == inventory.LinkInput:
		return judgeByName(part, gpu, "is link input for it, not code that can run: check the linked file")
	case part.Loading == inventory.OpenMP:
		return judgeByName(part, gpu, "has an OpenMP image for it, which another runtime loads, by rules that gfxkit lacks")
	}
	return t.judgeShapes(part.shapes, []target.ID{gpu})[0]
}

// judgeByName serves code that HIP does not load, of which only an absence is sure.
func judgeByName(part *part, gpu target.ID, ifPresent string) finding {
	if slices.ContainsFunc(part.targets, func(id target.ID) bool { return id.Matches(gpu) || id.Processor == target.SPIRV }) {
		return finding{verdict: Unknown, cause: ifPresent}
	}
	found := finding{verdict: Fails, fault: faultNoCode, cause: has(part.targets, gpu.Processor)}
	if part.Loading == inventory.LinkInput {
		found.cause = "is link input, and " + found.cause
	}
	return found
}

// judgeBundles judges code that is loaded for one GPU at a time.
func (t *trial) judgeBundles(bundles []inventory.Bundle, gpu target.ID) finding {
	return t.judgeShapes(shapesOf(bundles), []target.ID{gpu})[0]
}

// judgeShapes returns, for each label, the worst finding of any bundle.
func (t *trial) judgeShapes(shapes []shape, labels []target.ID) []finding {
	worst := make([]finding, len(labels))
	failing, total := make([]int, len(labels)), 0
	for _, shape := range shapes {
		total += shape.count
		findings, _ := t.judgeBundle(shape.Bundle, labels)
		for i, found := range findings {
			if found.verdict == Fails {
				failing[i] += shape.count
			}
			worst[i] = worst[i].or(found)
		}
	}
	for i := range worst {
		switch {
		case total == 0:
			worst[i] = finding{verdict: Unknown, cause: "holds no GPU code that could be read"}
		case failing[i] == 0 || failing[i] == total:
		case worst[i].fault != faultNoCode:
			worst[i].cause += fmt.Sprintf("; %d of its %d bundles will not load", failing[i], total)
		default:
			worst[i].cause = fmt.Sprintf("lacks it in %d of its %d bundles (one for each source file); such a bundle %s", failing[i], total, worst[i].cause)
		}
	}
	return worst
}

// or returns the worse of two findings, and the first of two that are as bad.
func (f finding) or(other finding) finding {
	if other.verdict.Compare(f.verdict) > 0 {
		return other
	}
	f.warning = cmp.Or(f.warning, other.warning)
	return f
}

// spreadGaps fails those of the users that lose a bundle because another visible GPU has no code in it.
func (t *trial) spreadGaps(p int, shapes []shape, gpus []judgedGPU, users []int) {
	labels := t.visibleLabels()
	if len(labels) < 2 {
		return
	}
	for _, shape := range shapes {
		_, found := t.judgeBundle(shape.Bundle, labels)
		place := slices.IndexFunc(t.view.Order, func(i int) bool { return !found[slices.Index(labels, gpus[i].seen.Target)] })
		if place < 0 || !slices.Contains(found, true) {
			continue
		}
		victims, symptom := t.victims(shape.Bundle, place)
		for _, i := range victims {
			switch part := &gpus[i].parts[p]; {
			case !slices.Contains(users, i):
			case part.verdict == Fails:
				part.symptom = symptom // the gap comes before any refusal of its own code
			default:
				*part = finding{verdict: Fails, fault: faultNeighbour, symptom: symptom,
					cause: "has code for it, but none for " + t.nameGPU(t.view.Order[place]) + ", and the runtime then gives up"}
			}
		}
	}
}

// victims returns the GPUs that lose a bundle when the one at a place in HIP's order has no code in it.
func (t *trial) victims(b *inventory.Bundle, place int) (gpus []int, symptom string) {
	symptom, _ = t.launchError()
	switch {
	case !t.flag(envDeferredLoading, true):
		return t.view.Order, errorEager
	case t.usesComgr() && t.follows(&comgrServesEachGPU), !t.usesComgr() && t.follows(&ownUnbundlerServesEachGPU):
		return nil, ""
	case t.follows(&gapFailsAll):
		return t.view.Order, symptom
	case b.Container == inventory.Compressed && t.follows(&compressedIsPerGPU),
		t.takesGenericPath(b),
		t.flag(envNewUnbundler, false) && t.follows(&takesNewUnbundler),
		!t.follows(&gapFailsLater):
		return nil, ""
	}
	return t.view.Order[place:], symptom
}

// takesGenericPath reports whether the runtime unpacks a bundle with the code that it has for generic targets.
func (t *trial) takesGenericPath(b *inventory.Bundle) bool {
	return b.Container == inventory.Plain && t.follows(&genericIsPerGPU) &&
		slices.ContainsFunc(b.Entries, func(e inventory.Entry) bool { return e.Target.Processor.IsGeneric() })
}

func (s scenario) nameGPU(i int) string {
	return fmt.Sprintf("GPU %d (%s)", i, cmp.Or(string(s.gpus[i].Target.Processor), s.gpus[i].Name, "unnamed"))
}

func isVisible(gpu judgedGPU) bool { return gpu.seen.State == device.Visible }
