package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// KernelLimits is one function's attributes, and what they mean on the GPUs that were named.
type KernelLimits struct {
	Attributes map[string]string   `json:"attributes"`
	Metadata   map[string][]uint32 `json:"metadata"`
	Budgets    []Budget            `json:"budgets,omitempty"`
	Warnings   []string            `json:"warnings"`
}

func (l *KernelLimits) ir() launch.IR {
	return launch.IR{Attributes: l.Attributes, Metadata: l.Metadata}
}

// Budget is a [launch.Budget] for one target.
type Budget struct {
	Target   target.ID `json:"target"`
	WaveSize int       `json:"wave_size"`
	MinBlock int       `json:"min_flat_workgroup_size"`
	MaxBlock int       `json:"max_flat_workgroup_size"`
	VGPRs    int       `json:"vgprs"`
	SGPRs    int       `json:"sgprs"`
	MinWaves int       `json:"min_waves_per_simd"`
	MaxWaves int       `json:"max_waves_per_simd"`
}

// Lowering is the answer for attributes in source.
type Lowering struct {
	Schema int           `json:"schema"`
	Triple launch.Triple `json:"triple"`
	KernelLimits
	// Lost is what Clang drops without a warning.
	Lost []string `json:"lost"`
}

// ReadBack is the answer for files. Its own limits are those that all its kernels share.
type ReadBack struct {
	Schema int `json:"schema"`
	KernelLimits
	Kernels  []StatedKernel      `json:"kernels"`
	Problems []inventory.Problem `json:"problems"`
}

// StatedKernel is one kernel of a file.
type StatedKernel struct {
	Path string `json:"path"`
	// Format is "llvm_ir", "spirv" or "elf".
	Format string `json:"format"`
	// Target is a target ID. IR may name none.
	Target string `json:"target,omitempty"`
	Name   string `json:"name"`
	KernelLimits
	Unrecorded []string `json:"unrecorded"`
	// Form words the format for people: "Code object v5".
	Form string `json:"-"`
}

// Lowering prints the IR, one item a line, and then what it means.
func (p *Printer) Lowering(l Lowering) {
	items := l.ir().Items()
	if len(items) == 0 {
		p.Line(Span{"; no launch attributes on " + string(l.Triple), Faint})
	}
	for _, item := range items {
		p.Line(Plain(item))
	}
	if len(l.Budgets) > 0 {
		p.Line()
		p.budgets("", l.Budgets)
	}
	if len(l.Warnings)+len(l.Lost) > 0 {
		p.Line()
	}
	p.attributeWarnings("", l.Warnings)
	for _, line := range l.Lost {
		if !slices.Contains(l.Warnings, line) {
			p.Line(Span{"Note: ", Faint}, Plain(line))
		}
	}
}

func (p *Printer) attributeWarnings(indent string, warnings []string) {
	for _, line := range warnings {
		p.Line(Span{indent + "Warning: ", Caution}, Plain(line))
	}
}

func (p *Printer) budgets(indent string, budgets []Budget) {
	if len(budgets) == 0 {
		return
	}
	between := func(least, most int) string {
		if least == most {
			return strconv.Itoa(least)
		}
		return fmt.Sprintf("%d to %d", least, most)
	}
	table := Table{Indent: indent, Right: []int{1, 3, 4}}
	table.Header("GPU", "WAVE", "BLOCK", "VGPRS", "SGPRS", "WAVES PER SIMD")
	for _, b := range budgets {
		table.Row(b.Target.String(), strconv.Itoa(b.WaveSize), between(b.MinBlock, b.MaxBlock), strconv.Itoa(b.VGPRs), strconv.Itoa(b.SGPRs),
			fmt.Sprintf("%s (of %d)", between(b.MinWaves, b.MaxWaves), b.Target.Processor.Limits().WavesPerSIMD))
	}
	p.Table(&table)
}

// foldedKernel is a kernel with all the targets on which it has the same attributes.
type foldedKernel struct {
	*StatedKernel
	targets []string
}

func foldTargets(kernels []StatedKernel) []foldedKernel {
	var folded []foldedKernel
	places := map[[4]string]int{}
	for i := range kernels {
		k := &kernels[i]
		key := [...]string{k.Path, k.Form, k.Name, k.ir().String()}
		if _, seen := places[key]; !seen {
			places[key], folded = len(folded), append(folded, foldedKernel{StatedKernel: k})
		}
		if f := &folded[places[key]]; k.Target != "" && !slices.Contains(f.targets, k.Target) {
			f.targets = append(f.targets, k.Target)
		}
	}
	return folded
}

// ReadBack prints the first top kernels, or all for 0, under the names that name gives them.
func (p *Printer) ReadBack(r ReadBack, top int, name func(string) string) {
	folded := foldTargets(r.Kernels)
	shown := folded
	if top > 0 && top < len(folded) {
		shown = folded[:top]
	}
	if len(folded) == 0 && len(r.Problems) == 0 {
		p.Linef("No kernels.")
	}
	var limits []string
	for i, k := range shown {
		if i == 0 || k.Path != shown[i-1].Path {
			p.Line(Span{k.Path, Strong})
		}
		title := []Span{Plain("  " + name(k.Name))}
		if len(k.targets) > 0 {
			slices.SortFunc(k.targets, func(a, b string) int {
				first, _ := target.ParseID(a)
				second, _ := target.ParseID(b)
				return first.Compare(second)
			})
			title = append(title, Span{"  (" + strings.Join(k.targets, ", ") + ")", Faint})
		}
		p.Line(title...)
		items := k.ir().Items()
		if len(items) == 0 {
			p.Line(Span{"    no launch attributes", Faint})
		}
		for _, item := range items {
			p.Line(Plain("    " + item))
		}
		p.budgets("    ", k.Budgets)
		p.attributeWarnings("    ", k.Warnings)
		line := k.Form + " records every attribute."
		if len(k.Unrecorded) > 0 {
			line = k.Form + " cannot record: " + strings.Join(k.Unrecorded, ", ") + "."
		}
		if !slices.Contains(limits, line) {
			limits = append(limits, line)
		}
	}
	if len(shown) > 0 {
		p.Line()
	}
	if left := len(folded) - len(shown); left > 0 {
		p.Linef("Left out: %s more. Pick some with --name, or list all with --top 0 or --json.", english.Number(left))
	}
	p.attributeWarnings("", r.Warnings)
	for _, line := range limits {
		p.Line(Span{line, Faint})
	}
}
