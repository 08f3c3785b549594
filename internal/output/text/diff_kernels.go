package text

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// oldNameMark comes before the name that a kernel had in the old build.
const oldNameMark = "was "

func kernelChangeTable(changes []kernels.KernelChange, withFile, verbose bool, names *nameShortener) *table {
	type row = kernels.Row
	t := &table{rightAligned: []int{2, 3, 4, 5, 6}}
	titles := []string{"", "TARGET", "VGPR SPILLS", "SGPR SPILLS", "SCRATCH", "WAVES", "VGPRS"}
	if withFile {
		titles = append(titles, "FILE")
	}
	t.faintRow(append(titles, "KERNEL")...)
	for _, c := range changes {
		targetCell := plain(c.New.Target.String())
		if verbose {
			targetCell = changeCell(c, func(r *row) span { return plain(r.Target.String()) })
		}
		cells := []span{
			labelSpan(report.KernelChangeLabel(c)),
			targetCell,
			changeCell(c, func(r *row) span { return number(r.VGPRSpills) }),
			changeCell(c, func(r *row) span { return number(r.SGPRSpills) }),
			changeCell(c, scratchCell),
			changeCell(c, func(r *row) span { return number(r.Compiler.WavesPerSIMD) }),
			changeCell(c, func(r *row) span { return number(r.VGPRs) }),
		}
		if withFile {
			cells = append(cells, plain(shortFileName(c.New.File.Path)))
		}
		oldName, name := changeNames(c, verbose, names)
		t.row(append(cells, plain(name))...)
		if c.Renamed() {
			t.row(append(make([]span, len(cells)), faint(oldNameMark+oldName))...)
		}
	}
	return t
}

// changeNames returns a kernel's name, and its old one if it was renamed.
// Those two come in the shortest form in which they differ.
func changeNames(c kernels.KernelChange, verbose bool, names *nameShortener) (oldName, name string) {
	if !verbose {
		name = names.shorten(c.New.Name)
		if !c.Renamed() {
			return "", name
		}
		if oldName = names.shorten(c.Old.Name); oldName != name {
			return oldName, name
		}
	}
	if !c.Renamed() {
		return "", c.New.Demangled
	}
	return fullNames(kernels.Rename{Old: c.Old.Name, New: c.New.Name})
}

// fullNames demangles both symbols, unless that hides where they differ.
func fullNames(r kernels.Rename) (oldName, name string) {
	if oldName, name = kernelname.Full(r.Old), kernelname.Full(r.New); oldName != name {
		return oldName, name
	}
	return r.Old, r.New
}

// changeCell shows "old -> new", or just the one value if it did not change.
func changeCell(c kernels.KernelChange, cell func(*kernels.Row) span) span {
	after := cell(c.New).text
	if c.Old == nil || cell(c.Old).text == after {
		return plain(after)
	}
	return strong(cell(c.Old).text + " -> " + after)
}

func (p *Printer) kernelChangeLegend(changes []kernels.KernelChange) {
	scratch := "SCRATCH: bytes of private memory for each thread."
	hasDynamicStack := func(c kernels.KernelChange) bool {
		return c.New.DynamicStack || c.Old != nil && c.Old.DynamicStack
	}
	if slices.ContainsFunc(changes, hasDynamicStack) {
		scratch = "SCRATCH: bytes of private memory for each thread; + means more at run time."
	}
	p.line(faint("SPILLS: vector (VGPR) or scalar (SGPR) registers that did not fit. " + scratch))
	p.line(faint("WAVES: occupancy, in waves per SIMD; more is better. VGPRS: vector registers used."))
}

// renameTable lists at most top of the kernels that were paired under another name, or all for 0.
func renameTable(renames []kernels.Rename, top int) *table {
	t := &table{}
	shown := firstN(renames, top)
	for _, rename := range shown {
		oldName, name := fullNames(rename)
		t.plainRow("renamed", name)
		t.faintRow("", oldNameMark+oldName)
	}
	if leftOut := len(renames) - len(shown); leftOut > 0 {
		t.faintRow("", "and "+english.Number(leftOut)+" more")
	}
	return t
}
