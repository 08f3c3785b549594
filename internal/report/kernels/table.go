package kernels

import (
	"cmp"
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
	// Bitcode counts the bundle entries that are LLVM bitcode, which has no kernels to list yet.
	Bitcode  int
	Filter   Filter
	Problems []inventory.Problem
	// Builds says why software holds no AMD GPU code, where that is known. It is not saved.
	Builds []inventory.Build
}

// File is a part: a binary, or a directory of kernels.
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

// Shared is the fields that many rows have in common.
// A copy in each row would take half as much memory as the kernels do.
type Shared struct {
	File *File
	// RealFile is the file that holds the kernel. It differs from File.Path where that is a pattern, a directory,
	// or a binary whose code is in kpack archives. A report that was saved without it has File.Path here.
	RealFile string
	Target   target.ID
	// Compiler is the occupancy that the compiler would print. It is zero if that is not known.
	Compiler launch.Occupancy
}

// IsMachineCode reports whether the kernel has been given registers, which SPIR-V has not.
func (r *Row) IsMachineCode() bool { return r.Target.Processor != target.SPIRV }

// HasRequiredBlock reports whether the kernel can be launched with only one work-group shape.
func (r *Row) HasRequiredBlock() bool { return r.RequiredBlock != [3]int{} }

// RequiredShape returns the required work-group shape, as in "8x8x1", or "" if there is none.
func (r *Row) RequiredShape() string {
	if !r.HasRequiredBlock() {
		return ""
	}
	return fmt.Sprintf("%dx%dx%d", r.RequiredBlock[0], r.RequiredBlock[1], r.RequiredBlock[2])
}

// ReservesExtraVGPRs reports whether the kernel descriptor asks for more VGPRs than rounding up explains.
func (r *Row) ReservesExtraVGPRs() bool {
	unit := r.Target.Processor.Limits().VGPRs(r.WaveSize).DescriptorUnit
	return r.ReservedVGPRs-max(r.VGPRs, 1) >= max(unit, 1)
}

// rowInterner makes rows, and gives those with equal [Shared] values the same pointer.
type rowInterner map[Shared]*Shared

func (in rowInterner) row(kernel *codeobject.Kernel, shared Shared) Row {
	interned := in[shared]
	if interned == nil {
		interned = new(shared)
		in[shared] = interned
	}
	return Row{Kernel: kernel, Shared: interned}
}

// rowWithOccupancy returns the row of a kernel, and computes its occupancy.
func (in rowInterner) rowWithOccupancy(kernel *codeobject.Kernel, shared Shared) Row {
	if p := shared.Target.Processor; p != target.SPIRV {
		shared.Compiler, _ = kernel.Occupancy(p) // the other figures of an unknown processor still hold
	}
	return in.row(kernel, shared)
}

// New makes the table of a scan that read kernels.
func New(inv *inventory.Inventory, filter Filter) *Table {
	t := &Table{Files: []*File{}, Builds: listing.Builds(inv)}
	t.Problems = append(listing.Problems(inv), MetadataProblems(inv, filter)...)
	parts := listing.Parts(inv)
	for _, part := range parts {
		for _, entry := range listing.Entries(part) {
			t.Total += len(entry.Kernels)
		}
	}
	if filter.Spills == "" {
		t.Rows = make([]Row, 0, t.Total)
	}
	for _, part := range parts {
		t.addPart(part, filter)
	}
	t.applyFilter(filter)
	return t
}

func (t *Table) addPart(part *inventory.Part, filter Filter) {
	file := &File{Path: part.Path, Targets: listing.CodeOf(part)}
	if len(file.Targets) > 0 || part.Slimmed() != nil { // a diff has to see what such a file lost
		t.Files = append(t.Files, file)
	}
	interner := rowInterner{}
	for bundle, entry := range listing.Entries(part) {
		shared := Shared{File: file, RealFile: cmp.Or(bundle.File, part.Path), Target: entry.Target}
		if entry.Header.Format == codeobject.Bitcode {
			t.Bitcode++
		}
		for i := range entry.Kernels {
			kernel := &entry.Kernels[i]
			// Few kernels spill, so this filter is applied before a row is made.
			if filter.Spills.matches(kernel) {
				t.Rows = append(t.Rows, interner.rowWithOccupancy(kernel, shared))
			}
		}
	}
}

// MetadataProblems lists the code objects for the filter's GPUs whose kernel metadata is corrupt.
func MetadataProblems(inv *inventory.Inventory, filter Filter) []inventory.Problem {
	var problems []inventory.Problem
	for _, part := range listing.Parts(inv) {
		for bundle, entry := range listing.Entries(part) {
			if entry.KernelDamage != "" && filter.MatchesTarget(entry.Target) {
				problems = append(problems, corruptMetadata(part, bundle, entry))
			}
		}
	}
	return problems
}

func corruptMetadata(part *inventory.Part, bundle *inventory.Bundle, entry *inventory.Entry) inventory.Problem {
	where := "the code for " + entry.Target.String()
	if bundle.Container != inventory.Bare {
		where += fmt.Sprintf(" in the bundle at byte %d", bundle.Offset)
	}
	return inventory.Problem{Path: cmp.Or(bundle.File, part.Path), Message: where + ": " + entry.KernelDamage}
}

// Targets adds up the code of all files, in the order of the targets.
func (t *Table) Targets() []listing.Code {
	var all []listing.Code
	for _, file := range t.Files {
		all = append(all, file.Targets...)
	}
	return listing.Sum(all)
}

// Summary counts the kernels of one target, or of all, that spill or use scratch memory.
type Summary struct {
	Target                             target.ID
	Kernels                            int
	SpillVGPRs, SpillSGPRs, UseScratch int
	// AtFullOccupancy counts the kernels that no resource limits.
	AtFullOccupancy int
}

// Summarise counts the rows, together and for each target.
func (t *Table) Summarise() (all Summary, byTarget []Summary) {
	current := -1 // rows of one target come in runs, so the search is rare
	for i := range t.Rows {
		row := &t.Rows[i]
		if current < 0 || byTarget[current].Target != row.Target {
			current = slices.IndexFunc(byTarget, func(s Summary) bool { return s.Target == row.Target })
		}
		if current < 0 {
			current = len(byTarget)
			byTarget = append(byTarget, Summary{Target: row.Target})
		}
		all.count(row)
		byTarget[current].count(row)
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
