// Package kernels turns an inventory into a table of kernels, which can be filtered,
// sorted, saved, and compared with that of another build.
package kernels

import (
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Table is the GPU code of one build.
type Table struct {
	// Files is every part with GPU code, whatever the filter.
	Files []*File
	// Rows is the kernels that pass the filter.
	Rows []Row
	// Total counts the kernels that were read, before the filter.
	Total int
	// Bitcode counts the entries that are not compiled yet, and so have no figures.
	Bitcode  int
	Filter   Filter
	Problems []inventory.Problem
	// Builds says why software holds no AMD GPU code, where that is known. It is not saved.
	Builds []inventory.Build
}

// File is a part: a binary, or a folder of kernels.
type File struct {
	Path    string         `json:"path"`
	Targets []listing.Code `json:"targets"`
}

// Row is one kernel of one code object.
type Row struct {
	*codeobject.Kernel
	*Shared
	// Demangled is "" until [Demangle] has seen the row.
	Demangled string
}

// Shared is what many rows have in common. A copy in each would take half as much as the kernels do.
type Shared struct {
	File   *File
	Target target.ID
	// Compiler is the compiler's occupancy. It is zero if that cannot be told.
	Compiler launch.Occupancy
}

// rowMaker gives rows that are alike the same [Shared].
type rowMaker map[Shared]*Shared

func (m rowMaker) row(kernel *codeobject.Kernel, shared Shared) Row {
	known := m[shared]
	if known == nil {
		known = new(shared)
		m[shared] = known
	}
	return Row{Kernel: kernel, Shared: known}
}

// Compiled reports whether the kernel is machine code, and so has registers.
func (r *Row) Compiled() bool { return r.Target.Processor != target.SPIRV }

// New makes the table of a scan that read kernels.
func New(inv *inventory.Inventory, filter Filter) *Table {
	t := &Table{Files: []*File{}, Problems: listing.Problems(inv)}
	for i := range inv.Installs {
		t.Builds = append(t.Builds, inv.Installs[i].Builds...)
	}
	parts := listing.Parts(inv)
	for _, part := range parts {
		eachEntry(part, func(_ *inventory.Bundle, entry *inventory.Entry) { t.Total += len(entry.Kernels) })
	}
	if filter.Spills == "" {
		t.Rows = make([]Row, 0, t.Total)
	}
	for _, part := range parts {
		t.add(part, filter)
	}
	t.Keep(filter)
	return t
}

func eachEntry(part *inventory.Part, visit func(*inventory.Bundle, *inventory.Entry)) {
	for i := range part.Bundles {
		for j := range part.Bundles[i].Entries {
			visit(&part.Bundles[i], &part.Bundles[i].Entries[j])
		}
	}
}

func (t *Table) add(part *inventory.Part, filter Filter) {
	file := &File{Path: part.Path, Targets: listing.CodeOf(part)}
	if len(file.Targets) > 0 {
		t.Files = append(t.Files, file)
	}
	rows := rowMaker{}
	eachEntry(part, func(bundle *inventory.Bundle, entry *inventory.Entry) {
		if entry.KernelDamage != "" && filter.WantsTarget(entry.Target) {
			t.Problems = append(t.Problems, inventory.Problem{Path: part.Path, Message: describeDamage(bundle, entry)})
		}
		if entry.Header.Format == codeobject.Bitcode {
			t.Bitcode++
		}
		for i := range entry.Kernels {
			if kernel := &entry.Kernels[i]; filter.Spills.wants(kernel) { // few do, and Keep would drop the rest
				t.Rows = append(t.Rows, rows.newRow(file, entry.Target, kernel))
			}
		}
	})
}

func describeDamage(bundle *inventory.Bundle, entry *inventory.Entry) string {
	if bundle.Container == inventory.Bare {
		return fmt.Sprintf("the code for %s: %s", entry.Target, entry.KernelDamage)
	}
	return fmt.Sprintf("the code for %s in the bundle at byte %d: %s", entry.Target, bundle.Offset, entry.KernelDamage)
}

// newRow returns the row of a kernel, with its occupancy worked out.
func (m rowMaker) newRow(file *File, id target.ID, kernel *codeobject.Kernel) Row {
	shared := Shared{File: file, Target: id}
	if id.Processor != target.SPIRV {
		shared.Compiler, _ = kernel.Occupancy(id.Processor) // the other figures of an unknown processor still hold
	}
	return m.row(kernel, shared)
}

// Targets adds up the code of all files, in the order of the targets.
func (t *Table) Targets() []listing.Code {
	var all []listing.Code
	for _, file := range t.Files {
		all = append(all, file.Targets...)
	}
	return listing.Sum(all)
}

// Summary counts the kernels of one target, or of all, by what they suffer from.
type Summary struct {
	Target                             target.ID
	Kernels                            int
	SpillVGPRs, SpillSGPRs, UseScratch int
	// AtFullOccupancy counts the kernels that nothing limits.
	AtFullOccupancy int
}

// Summarise counts the rows, together and for each target.
func (t *Table) Summarise() (all Summary, byTarget []Summary) {
	at := 0
	for i := range t.Rows {
		row := &t.Rows[i]
		if len(byTarget) == 0 || byTarget[at].Target != row.Target {
			if at = slices.IndexFunc(byTarget, func(s Summary) bool { return s.Target == row.Target }); at < 0 {
				at, byTarget = len(byTarget), append(byTarget, Summary{Target: row.Target})
			}
		}
		all.count(row)
		byTarget[at].count(row)
	}
	slices.SortFunc(byTarget, func(a, b Summary) int { return a.Target.Compare(b.Target) })
	return all, byTarget
}

func (s *Summary) count(row *Row) {
	s.Kernels++
	s.SpillVGPRs += min(row.VGPRSpills, 1)
	s.SpillSGPRs += min(row.SGPRSpills, 1)
	if row.ScratchBytes > 0 || row.DynamicStack {
		s.UseScratch++
	}
	if row.Compiler.LimitedBy == launch.Unlimited {
		s.AtFullOccupancy++
	}
}
