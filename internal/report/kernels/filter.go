package kernels

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/target"
)

// Filter selects kernels. The zero Filter selects all.
type Filter struct {
	// GPUs selects the code that any of these would load.
	GPUs []target.ID `json:"gpus,omitempty"`
	// Name must match the name, mangled or demangled.
	Name   *regexp.Regexp `json:"name,omitempty"`
	Spills Spills         `json:"spills,omitempty"`
}

// Spills is the kind of register that a kernel must spill. "" also selects kernels that spill nothing.
type Spills string

// A filter can ask for spills of vector registers, of scalar registers, or of either.
const (
	AnySpills  Spills = "any"
	VGPRSpills Spills = "vgpr"
	SGPRSpills Spills = "sgpr"
)

// ParseSpills reads a kind of spill, in any case and with or without a final s.
func ParseSpills(text string) (kind Spills, ok bool) {
	kind = Spills(strings.TrimSuffix(strings.ToLower(text), "s"))
	return kind, kind == AnySpills || kind == VGPRSpills || kind == SGPRSpills
}

func (s Spills) matches(k *codeobject.Kernel) bool {
	switch s {
	case "":
		return true
	case VGPRSpills:
		return k.VGPRSpills > 0
	case SGPRSpills:
		return k.SGPRSpills > 0
	}
	return k.VGPRSpills > 0 || k.SGPRSpills > 0
}

// IsZero reports whether the filter selects all kernels.
func (f Filter) IsZero() bool { return len(f.GPUs) == 0 && f.Name == nil && f.Spills == "" }

// MatchesTarget reports whether the filter selects code for this target.
func (f Filter) MatchesTarget(id target.ID) bool {
	runsOn := func(gpu target.ID) bool { return listing.Overlap(id, gpu) }
	return len(f.GPUs) == 0 || slices.ContainsFunc(f.GPUs, runsOn)
}

// Flags returns the filter as it would be typed on the command line.
func (f Filter) Flags() string {
	var flags []string
	for _, gpu := range f.GPUs {
		flags = append(flags, "--gpu "+gpu.String())
	}
	if f.Name != nil {
		flags = append(flags, "--name '"+f.Name.String()+"'")
	}
	if f.Spills == AnySpills {
		flags = append(flags, "--spills")
	} else if f.Spills != "" {
		flags = append(flags, "--spills="+string(f.Spills))
	}
	return strings.Join(flags, " ")
}

// applyFilter drops the rows that the filter does not select.
func (t *Table) applyFilter(f Filter) {
	if f.IsZero() {
		return
	}
	t.Filter = f
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool {
		return !f.Spills.matches(row.Kernel) || !f.MatchesTarget(row.Target)
	})
	if f.Name == nil {
		return
	}
	Demangle(t.Rows)
	matches := map[string]bool{} // each name comes once for every target
	t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool {
		match, cached := matches[row.Name]
		if !cached {
			match = f.Name.MatchString(row.Demangled) || f.Name.MatchString(row.Name)
			matches[row.Name] = match
		}
		return !match
	})
}
