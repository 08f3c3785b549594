package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/kernels"
	"github.com/gfxkit/gfxkit/internal/phrase"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// KernelListing is the rows to show of a table.
type KernelListing struct {
	Table *kernels.Table
	// Rows have their names demangled.
	Rows []kernels.Row
	// SortedBy is the order as the user gave it, or "" for the worst first.
	SortedBy string
	Block    kernels.Block
	// Verbose asks for every fact and the whole name of each kernel.
	Verbose bool
}

// Kernels prints a summary and the rows, and says what it left out.
func (p *Printer) Kernels(l KernelListing) {
	t := l.Table
	all, byTarget := t.Summarise()
	if all.Kernels == 0 {
		p.Line(Plain(NoKernels(t)))
		return
	}
	p.kernelHeadline(t, all, len(byTarget))
	if l.Block.Size > 0 {
		p.refusedLaunches(t, l.Block)
	}
	leftOut := len(t.Rows) - len(l.Rows)
	if leftOut > 0 {
		p.Line()
		p.kernelSummary(byTarget)
		p.Line()
		if l.SortedBy == "" {
			p.Linef("The worst %s, by spills, scratch and occupancy:", phrase.Number(len(l.Rows)))
		} else {
			p.Linef("The first %s by %s:", phrase.Number(len(l.Rows)), l.SortedBy)
		}
	}
	names := shortNames{}
	if l.Verbose {
		for i := range l.Rows {
			p.kernelCard(&l.Rows[i], l.Block)
		}
	} else {
		p.Line()
		p.kernelTable(l, &names)
	}
	if leftOut > 0 || names.cut {
		p.Line()
	}
	if leftOut > 0 {
		p.Line(Span{fmt.Sprintf("%s more %s not shown. --top N shows more; --json, --csv and --html give all.",
			phrase.Number(leftOut), phrase.Plural(leftOut, "is", "are")), Faint})
	}
	if names.cut {
		p.Line(Span{"Long names are cut; -v shows them whole.", Faint})
	}
}

// NoKernels says why a table has no rows.
func NoKernels(t *kernels.Table) string {
	var held []target.ID
	for _, code := range t.Targets() {
		held = append(held, code.Target)
	}
	switch {
	case len(t.Problems) > 0 && t.Total == 0:
		return "No kernels could be read."
	case len(held) == 0 && slices.ContainsFunc(t.Builds, func(b inventory.Build) bool { return b.Kind == inventory.RunTimeBuild }):
		return "No kernels to list: this software compiles them when it runs."
	case len(held) == 0:
		return "No AMD GPU code."
	case t.Total == 0 && t.Bitcode > 0:
		return "No kernels to list: the code is LLVM bitcode, which gets its registers when it is linked."
	case t.Filter.IsZero():
		return "No kernels in the code for " + phrase.List(held, 8) + "."
	case len(t.Filter.GPUs) > 0 && !slices.ContainsFunc(held, t.Filter.WantsTarget):
		return "No code for " + phrase.List(t.Filter.GPUs, 0) + "; there is code for " + phrase.List(held, 8) + "."
	}
	return fmt.Sprintf("No kernel matches %s, of %s read.", FilterFlags(t.Filter), phrase.Number(t.Total))
}

// FilterFlags spells a filter as it would be typed.
func FilterFlags(f kernels.Filter) string {
	var flags []string
	for _, gpu := range f.GPUs {
		flags = append(flags, "--gpu "+gpu.String())
	}
	if f.Name != nil {
		flags = append(flags, "--name '"+f.Name.String()+"'")
	}
	if f.Spills != "" {
		flags = append(flags, strings.TrimSuffix("--spills="+string(f.Spills), "="+string(kernels.AnySpills)))
	}
	return strings.Join(flags, " ")
}

func (p *Printer) kernelHeadline(t *kernels.Table, all kernels.Summary, targets int) {
	where := phrase.Count(len(t.Files), "file")
	if len(t.Files) == 1 {
		where = t.Files[0].Path
	}
	headline := fmt.Sprintf("%s in %s, for %s", phrase.Count(t.Total, "kernel"), where, phrase.Count(targets, "target"))
	if !t.Filter.IsZero() {
		headline += " (" + FilterFlags(t.Filter) + ")"
	}
	if all.Kernels < t.Total {
		headline = phrase.Number(all.Kernels) + " of " + headline
	}
	p.Line(Span{headline, Strong})
	clause := func(n int, verb, object string, style Style) Span {
		if n == 0 {
			return Plain("none " + verb + "s " + object)
		}
		return Span{phrase.Number(n) + " " + phrase.Plural(n, verb+"s", verb) + " " + object, style}
	}
	first := clause(all.SpillVGPRs, "spill", "VGPRs", Bad)
	first.Text = strings.Replace(first.Text, "none", "None", 1)
	if slices.ContainsFunc(t.Rows, func(r kernels.Row) bool { return r.Compiled() }) {
		p.Line(first, Plain(", "), clause(all.SpillSGPRs, "spill", "SGPRs", Caution), Plain(", "), clause(all.UseScratch, "use", "scratch", Caution), Plain("."))
	} else {
		p.Linef("SPIR-V gets its registers when it is loaded, so only launch limits are known.")
	}
}

func (p *Printer) refusedLaunches(t *kernels.Table, block kernels.Block) {
	refused := 0
	for i := range t.Rows {
		if l := t.Rows[i].Launch(block); l != nil && l.Refusal != "" {
			refused++
		}
	}
	if refused > 0 {
		p.Line(Span{fmt.Sprintf("%s cannot be launched with %s.", phrase.Count(refused, "kernel"), describeBlock(block)), Bad})
	}
}

func (p *Printer) kernelSummary(byTarget []kernels.Summary) {
	table := Table{Right: []int{1, 2, 3, 4, 5}}
	table.Header("TARGET", "KERNELS", "SPILL VGPRS", "SPILL SGPRS", "USE SCRATCH", "FULL OCCUPANCY")
	for _, s := range byTarget {
		table.Spans(Plain(s.Target.String()), Plain(phrase.Number(s.Kernels)), flagged(s.SpillVGPRs, Bad),
			flagged(s.SpillSGPRs, Caution), flagged(s.UseScratch, Caution), Plain(phrase.Number(s.AtFullOccupancy)))
	}
	p.Table(&table)
}

// flagged returns a count that stands out unless it is 0.
func flagged(n int, style Style) Span {
	if n == 0 {
		style = Normal
	}
	return Span{phrase.Number(n), style}
}

// kernelColumn is a column of the table of kernels.
type kernelColumn struct {
	title string
	// Figures are aligned to the right. SPIR-V has none of the machine code's.
	figure, machineCode bool
	// needed, if set, must hold for some row, or else the column is left out.
	needed func(*kernels.Row) bool
	cell   func(*kernels.Row) Span
}

func kernelColumns(l KernelListing, names *shortNames) []kernelColumn {
	type row = kernels.Row
	count := func(title string, figure func(*row) int) kernelColumn {
		return kernelColumn{title, true, true, nil, func(r *row) Span { return Plain(phrase.Number(figure(r))) }}
	}
	agprs := count("AGPR", func(r *row) int { return r.AGPRs })
	agprs.needed = func(r *row) bool { return r.Target.Processor.Has(target.AGPRs) }
	return []kernelColumn{
		{"TARGET", false, false, nil, func(r *row) Span { return Plain(r.Target.String()) }},
		count("VGPR", func(r *row) int { return r.VGPRs }),
		agprs,
		count("SGPR", func(r *row) int { return r.SGPRs }),
		count("LDS", func(r *row) int { return r.LDSBytes }),
		{"SCRATCH", true, true, nil, scratchCell},
		{"SPILL V/S", true, true, nil, spillCell},
		count("WAVE", func(r *row) int { return r.WaveSize }),
		{"BLOCK", true, false, nil, func(r *row) Span { return Plain(blockLimit(r)) }},
		{"WAVES", true, true, nil, func(r *row) Span { return Plain(wavesOf(float64(r.Compiler.WavesPerSIMD), r.Target.Processor)) }},
		{"LIMIT", false, true, nil, func(r *row) Span { return Plain(limitName(r.Compiler.LimitedBy)) }},
		{
			"TO GAIN A WAVE", false, true, func(r *row) bool { return r.Compiler.ToGain != launch.Savings{} },
			func(r *row) Span { return Plain(cmp.Or(r.Compiler.ToGain.String(), "-")) },
		},
		{
			"AT BLOCK " + strconv.Itoa(l.Block.Size), false, true, func(*row) bool { return l.Block.Size > 0 },
			func(r *row) Span { return launchCell(r, l.Block) },
		},
		{"FILE", false, false, func(*row) bool { return len(l.Table.Files) > 1 }, func(r *row) Span { return Plain(baseName(r.File.Path)) }},
		{"KERNEL", false, false, nil, func(r *row) Span { return Plain(names.of(r.Name)) }},
	}
}

func (p *Printer) kernelTable(l KernelListing, names *shortNames) {
	columns := slices.DeleteFunc(kernelColumns(l, names), func(c kernelColumn) bool {
		return c.needed != nil && !slices.ContainsFunc(l.Rows, func(r kernels.Row) bool { return c.needed(&r) })
	})
	var table Table
	titles := make([]string, len(columns))
	for i, column := range columns {
		if titles[i] = column.title; column.figure {
			table.Right = append(table.Right, i)
		}
	}
	table.Header(titles...)
	for i := range l.Rows {
		cells := make([]Span, len(columns))
		for j, column := range columns {
			if cells[j] = Plain("-"); !column.machineCode || l.Rows[i].Compiled() {
				cells[j] = column.cell(&l.Rows[i])
			}
		}
		table.Spans(cells...)
	}
	p.Table(&table)
}

func scratchCell(r *kernels.Row) Span {
	if r.DynamicStack {
		return Span{phrase.Number(r.ScratchBytes) + "+", Caution}
	}
	return flagged(r.ScratchBytes, Caution)
}

func spillCell(r *kernels.Row) Span {
	cell := Plain(fmt.Sprintf("%d/%d", r.VGPRSpills, r.SGPRSpills))
	if r.VGPRSpills > 0 {
		cell.Style = Bad
	} else if r.SGPRSpills > 0 {
		cell.Style = Caution
	}
	return cell
}

func blockLimit(r *kernels.Row) string {
	switch b := r.RequiredBlock; {
	case b != [3]int{}:
		return fmt.Sprintf("%dx%dx%d", b[0], b[1], b[2])
	case r.MaxBlock == 0:
		return "-"
	}
	return strconv.Itoa(r.MaxBlock)
}

func launchCell(r *kernels.Row, block kernels.Block) Span {
	switch l := r.Launch(block); {
	case l == nil:
		return Plain("?")
	case l.Refusal == "":
		return Plain(strings.TrimSuffix(wavesOf(l.WavesPerSIMD, r.Target.Processor)+" "+limitName(l.LimitedBy), " -"))
	case l.LimitedBy == launch.ByBlockSize && block.Size > r.MaxBlock:
		return Span{"block too large", Bad}
	case l.LimitedBy == launch.ByBlockSize:
		return Span{"block not allowed", Bad}
	default:
		return Span{"too few " + strings.Replace(limitName(l.LimitedBy), "LDS", "LDS bytes", 1), Bad}
	}
}

func (p *Printer) kernelCard(r *kernels.Row, block kernels.Block) {
	p.Line()
	p.Line(Span{r.Demangled, Strong})
	table := Table{Indent: "  "}
	if r.Name != r.Demangled {
		table.Row("symbol", r.Name)
	}
	table.Row("code", r.Target.String()+" in "+r.File.Path)
	limits := []string{"blocks of up to " + blockLimit(r)}
	if r.RequiredBlock != [3]int{} {
		limits[0] = "blocks of exactly " + blockLimit(r)
	} else if r.MaxBlock == 0 {
		limits[0] = "no stated limit on blocks"
	}
	for i, most := range r.MaxBlocks {
		if most > 0 {
			limits = append(limits, fmt.Sprintf("at most %d in %c", most, "xyz"[i]))
		}
	}
	table.Row("launch", strings.Join(limits, ", "))
	if r.Compiled() {
		table.Row("uses", describeResources(r))
		table.Spans(Plain("scratch"), Span{scratchCell(r).Text + " bytes for each work-item", scratchCell(r).Style})
		table.Spans(Plain("spills"), Span{phrase.Count(r.VGPRSpills, "VGPR") + ", " + phrase.Count(r.SGPRSpills, "SGPR"), spillCell(r).Style})
		addOccupancy(&table, r, block)
	}
	p.Table(&table)
}

// shortNames shortens kernel names for a table, and remembers whether it had to cut one.
type shortNames struct {
	known map[string]string
	cut   bool
}

func (s *shortNames) of(name string) string {
	const head, tail = 50, 27 // the end tells a template's instances apart
	short, ok := s.known[name]
	if ok {
		return short
	}
	short = kernels.ShortName(name)
	if letters := []rune(Safe(short)); len(letters) > head+len("...")+tail {
		short, s.cut = string(letters[:head])+"..."+string(letters[len(letters)-tail:]), true
	}
	if s.known == nil {
		s.known = map[string]string{}
	}
	s.known[name] = short
	return short
}

// baseName keeps the folder above a name that many folders of kernels share.
func baseName(path string) string {
	start := strings.LastIndexAny(path, `/\!`) + 1
	if path[start:] == "library" && start > 0 {
		start = strings.LastIndexAny(path[:start-1], `/\!`) + 1
	}
	return path[start:]
}
