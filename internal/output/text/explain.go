package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/explain"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Explanation prints the answer of the explain command.
func (p *Printer) Explanation(e *report.Explanation) {
	diagnoses := e.Diagnoses
	switch {
	case e.Result == explain.Unrecognized:
		p.line(caution("UNKNOWN"), plain("  gfxkit does not know this error. It may have nothing to do with the GPU."))
		p.blankLine()
		p.item(strong("Error:"), e.Unrecognized)
	case e.Result == explain.NoError && len(diagnoses) == 0:
		p.line(good("NO ERROR"), plain("  gfxkit sees no error message in the text."))
	case e.Result == explain.NoError:
		p.line(good("NO ERROR"), plain("  The messages that gfxkit found are harmless."))
	case diagnoses[0].Certainty == explain.Possible:
		summary := "This error has several causes, and the text does not show which."
		if len(diagnoses) == 1 {
			summary = "The text suggests a cause, and does not prove it."
		}
		p.line(caution("UNDECIDED"), plain("  "+summary))
		p.blankLine()
		p.evidence(diagnoses[0])
		if e.Unrecognized != "" {
			p.item(strong("Also:"), e.Unrecognized)
		}
	default:
		lead := diagnoses[0]
		p.line(bad(strings.ToUpper(string(lead.Certainty))), plain("  "+lead.Message))
		p.blankLine()
		p.evidence(lead)
		diagnoses = diagnoses[1:]
	}
	for i, row := range factRows(&e.Facts) {
		if i == 0 && e.Result == explain.NoError {
			p.blankLine()
		}
		p.item(strong(row[0]+":"), row[1])
	}
	if len(diagnoses) < len(e.Diagnoses) && len(e.Diagnoses[0].Fixes) > 0 {
		const maxFixes = 3 // the answer is one screen, and the JSON has them all
		fixes := e.Diagnoses[0].Fixes
		p.blankLine()
		p.advice(report.Advise(fixes[:min(len(fixes), maxFixes)], e.Facts.OS), false)
	}
	p.otherDiagnoses(e, diagnoses)
	if e.Next != "" {
		p.blankLine()
		p.item(strong("Next:"), e.Next)
	}
}

func (p *Printer) evidence(d explain.Diagnosis) {
	p.item(strong(fmt.Sprintf("Line %d:", d.Line)), d.Evidence)
}

// otherDiagnoses prints each with only its best fix, and with its line if that has not been shown.
func (p *Printer) otherDiagnoses(e *report.Explanation, diagnoses []explain.Diagnosis) {
	for i, d := range diagnoses {
		heading := caution("Possible:")
		if d.Kind == fault.Harmless {
			heading = good("Harmless:")
		}
		if i == 0 {
			p.blankLine()
		}
		p.item(heading, d.Message)
		if d.Kind == fault.Harmless || d.Evidence != e.Diagnoses[0].Evidence {
			p.itemLine(fmt.Sprintf("Line %d: %s", d.Line, d.Evidence))
		}
		for _, advice := range report.Advise(d.Fixes[:min(len(d.Fixes), 1)], e.Facts.OS) {
			advice.Lead, advice.Summary = "", "Fix: "+advice.Summary
			p.advice([]report.Advice{advice}, false)
		}
	}
}

// factRows returns the facts of a log as labels and values.
func factRows(f *explain.Facts) [][2]string {
	var rows [][2]string
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, [2]string{label, value})
		}
	}
	for i, gpu := range f.GPUs {
		processor := string(gpu.Target.Processor)
		label, value := "GPU", cmp.Or(processor, gpu.Name, "not identified")
		if gpu.Name != "" && !strings.Contains(gpu.Name, processor) {
			value += " (" + gpu.Name + ")"
		}
		if len(f.GPUs) > 1 {
			label += " " + strconv.Itoa(i)
		}
		if gpu.Failed && len(f.GPUs) > 1 {
			value += ", which failed"
		}
		add(label, value)
	}
	add("Program", f.Program)
	add("torch", f.Torch)
	add("ROCm", english.List(f.ROCm, 0))
	add("HIP", f.HIP.String())
	for _, held := range f.Held {
		add("Built for", cmp.Or(english.Join(held.Targets, ", "), "nothing")+" ("+held.By+")")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Env)) {
		add("Variable", name+"="+f.Env[name])
	}
	for _, path := range f.Paths {
		add("Path", path)
	}
	return rows
}
