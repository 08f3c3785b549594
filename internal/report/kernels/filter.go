package kernels

import (
	"regexp"
	"slices"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// Filter picks kernels. The zero Filter picks all.
type Filter struct {
	// GPUs picks the code that any of these would load.
	GPUs []target.ID `json:"gpus,omitempty"`
	// Name must match the name, mangled or demangled.
	Name   *regexp.Regexp `json:"name,omitempty"`
	Spills Spills         `json:"spills,omitempty"`
}

// Spills is the kind of register that a kernel must spill.
type Spills string

// The kinds of spill.
const (
	AnySpills  Spills = "any"
	VGPRSpills Spills = "vgpr"
	SGPRSpills Spills = "sgpr"
)

// IsZero reports whether the filter picks all kernels.
func (f Filter) IsZero() bool { return len(f.GPUs) == 0 && f.Name == nil && f.Spills == "" }

// WantsTarget reports whether the filter picks code for this target.
func (f Filter) WantsTarget(id target.ID) bool {
	return len(f.GPUs) == 0 || slices.ContainsFunc(f.GPUs, func(gpu target.ID) bool { return listing.Overlap(id, gpu) })
}

func (s Spills) wants(k *codeobject.Kernel) bool {
	return s == "" || k.VGPRSpills > 0 && s != SGPRSpills || k.SGPRSpills > 0 && s != VGPRSpills
}

// Keep drops the rows that the filter does not pick.
func (t *Table) Keep(f Filter) {
	if f.IsZero() {
		return
	}
	t.Filter = f
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool { return !f.Spills.wants(row.Kernel) || !f.WantsTarget(row.Target) })
	if f.Name == nil {
		return
	}
	Demangle(t.Rows)
	matches := map[string]bool{}
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool {
		match, known := matches[row.Name]
		if !known {
			match = f.Name.MatchString(row.Demangled) || f.Name.MatchString(row.Name)
			matches[row.Name] = match
		}
		return !match
	})
}
