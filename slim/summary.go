package slim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/slimming/record"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// report describes a plan.
func (j *job) report(p *plan) *Report {
	r := &Report{
		Path:        j.path,
		Output:      j.destination,
		Refusals:    sliceutil.NonNil(p.refusals),
		GPUs:        p.before.gpus,
		Kept:        p.kept(),
		BytesBefore: sizeAfter(j.disk.Entries, nil),
		BytesAfter:  sizeAfter(j.disk.Entries, p.staged.changes),
		Files:       []File{},
		Targets:     p.targets(),
		Reinstall:   j.reinstallCommands(p),
		Warnings:    sliceutil.NonNil(j.warnings(p)),
	}
	for _, file := range p.files {
		listed := File{
			Path:        j.input.display(file.Name),
			Action:      file.action,
			BytesBefore: file.Size,
			BytesAfter:  file.sizeAfter,
			Reason:      file.reason,
			Owner:       file.owner,
		}
		if file.owner != (inventory.Package{}) {
			r.SystemBytes += file.Size - file.sizeAfter
		}
		if file.action == Skip {
			listed.BytesAfter = file.Size
		}
		if file.action != "" {
			r.Files = append(r.Files, listed)
		}
	}
	slices.SortFunc(r.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return r
}

// displayScanned returns a path of the scan as the user would spell it.
func (j *job) displayScanned(scanned string) string {
	if name, ok := j.input.nameOf(scanned); ok {
		return j.input.display(name)
	}
	return scanned
}

func (p *plan) kept() []Kept {
	kept := []Kept{}
	for _, selection := range p.rule.Selected() {
		reason := KeepRelative
		switch code := selection.Code; {
		case !slices.Contains(p.before.gpus, selection.GPU):
			reason = KeepOtherGPU
		case code == selection.GPU:
			reason = KeepOwn
		case code.IsGeneric() || code == target.SPIRV:
			reason = KeepGeneric
		case selection.SeenAs != selection.GPU:
			reason = KeepOverride
		}
		kept = sliceutil.AppendUnique(kept, Kept{Target: selection.Code, GPU: selection.GPU, Reason: reason})
	}
	return kept
}

func (p *plan) targets() []Target {
	totals := map[string]Target{}
	add := func(sizes map[string]int64, stays bool) {
		for name, size := range sizes {
			total := totals[name]
			total.Name = name
			total.BytesBefore += size
			if stays {
				total.BytesAfter += size
			}
			totals[name] = total
		}
	}
	for _, file := range p.files {
		add(file.needed, true)
		add(file.unneeded, file.action == Skip)
	}
	targets := make([]Target, 0, len(totals))
	for _, total := range totals {
		targets = append(targets, total)
	}
	slices.SortFunc(targets, func(a, b Target) int {
		return cmp.Or(target.Processor(a.Name).Compare(target.Processor(b.Name)), strings.Compare(a.Name, b.Name))
	})
	return targets
}

func (j *job) warnings(p *plan) []string {
	var warnings []string
	for _, gpu := range p.before.failing {
		warnings = sliceutil.AppendUnique(warnings, alreadyFailsText(&gpu))
	}
	if without := p.gpusWithoutCode(); len(without) > 0 {
		warnings = append(warnings, withoutCodeText(without))
	}
	var signed, linked []string
	for _, file := range p.files {
		if file.action == Rewrite && file.lostSignature {
			signed = append(signed, j.input.display(file.Name))
		}
		if file.isChanged() && file.LinkedOutside && j.Output == "" {
			linked = append(linked, file.Name)
		}
	}
	if len(signed) > 0 {
		warnings = append(warnings, signatureText(signed))
	}
	if len(linked) > 0 {
		warnings = append(warnings, hardLinksText(len(linked)))
	}
	if outside := j.partsOutside(p.before.inventory); len(outside) > 0 {
		warnings = append(warnings, outsideText(outside))
	}
	if j.changedRoot() != "" {
		for _, stale := range record.Outside(j.disk, p.changes) {
			warnings = append(warnings, staleRecordText(stale, j.path))
		}
	}
	return slices.Concat(warnings, p.staged.warnings, j.diskWarnings(p))
}

// gpusWithoutCode returns the kept GPUs for which no code stays, although the software does not fail on them
// under the recommended settings.
func (p *plan) gpusWithoutCode() []target.Processor {
	if len(p.changes) == 0 || len(p.refusals) > 0 {
		return nil
	}
	selected := p.rule.Selected()
	return sliceutil.Filter(p.before.gpus, func(gpu target.Processor) bool {
		return !slices.ContainsFunc(selected, func(s loader.Selection) bool { return s.GPU == gpu }) &&
			!slices.ContainsFunc(p.before.failing, func(g compat.GPU) bool { return g.Target.Processor == gpu })
	})
}

// partsOutside returns the paths of the GPU code that the software loads from elsewhere.
func (j *job) partsOutside(inv *inventory.Inventory) []string {
	var paths []string
	for _, install := range inv.Installs {
		for _, part := range install.Parts {
			if _, isInside := j.input.nameOf(part.Path); !isInside && part.Size > 0 {
				paths = sliceutil.AppendUnique(paths, part.Path)
			}
		}
	}
	return paths
}
