package text

import (
	"bufio"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/doctor"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// screenLines is the height within which doctor stays, unless the faults alone need more.
const screenLines = 40

// Doctor prints the findings, the GPUs and the software. Without verbose, it leaves out what does not fit a screen.
func (p *Printer) Doctor(d *report.Doctor, verbose bool) {
	gpus, software := doctorGPUTable(d.Machine.GPUs(), d.ProgramViews()), softwareTable(d, verbose)
	runCommand := d.RunCommand()
	fixes := make([][]report.Advice, len(d.Findings))
	for i, finding := range d.Findings {
		fixes[i] = d.Fixes(finding, verbose)
	}
	if !verbose {
		const otherLines = 7 // the headline, the closing lines, and the blank ones between
		room := screenLines - otherLines - len(gpus.rows) - len(software.rows)
		if runCommand != "" {
			room--
		}
		fixes = fitFindings(d.Findings, fixes, room)
	}

	p.line(verdictSpan(d.Verdict), plain("  "+d.Headline()))
	for i, list := range withoutRepeats(fixes) {
		p.blankLine()
		p.item(labelSpan(report.SeverityLabel(d.Findings[i].Severity)), report.FindingText(d.Findings[i]))
		p.advice(list, false)
	}
	if left := len(d.Findings) - len(fixes); left > 0 {
		p.blankLine()
		p.line(faint("For " + english.Count(left, "lesser finding") + ", run: gfxkit doctor -v"))
	}
	if len(d.Machine.GPUs()) > 0 {
		p.blankLine()
		p.table(gpus)
	}
	p.blankLine()
	if len(d.Software) == 0 {
		p.line(plain("No GPU software was found in the usual places. For other software, run: gfxkit check PATH"))
	} else {
		p.table(software)
	}
	needsDetails := func(s doctor.Software) bool { return s.Verdict != compat.OK && s.Verdict != compat.NoCode }
	if slices.ContainsFunc(d.Software, needsDetails) {
		p.line(faint("For the details of one, run: gfxkit check PATH"))
	}
	p.RunOffer(runCommand)
	if system := d.SystemText(); system != "" {
		p.line(faint("System: " + system + "."))
	}
}

// fitFindings returns the fixes of the findings that fit some lines. Starting with the least, it first drops the
// notes and warnings, and then the faults' second fixes.
func fitFindings(findings []doctor.Finding, fixes [][]report.Advice, lines int) [][]report.Advice {
	for i := len(fixes) - 1; i > 0 && findingsHeight(fixes) > lines; i-- {
		if severity := findings[i].Severity; severity == doctor.Warning || severity == doctor.Note {
			fixes = fixes[:i]
		} else if len(fixes[i]) > 1 {
			fixes[i] = fixes[i][:1]
		}
	}
	return fixes
}

func findingsHeight(fixes [][]report.Advice) int {
	var text strings.Builder
	p := &Printer{out: bufio.NewWriter(&text)}
	p.advice(slices.Concat(withoutRepeats(fixes)...), false)
	_ = p.Flush() // a builder takes everything
	return 2*len(fixes) + strings.Count(text.String(), "\n")
}

// withoutRepeats shortens each fix whose commands an earlier finding has given.
func withoutRepeats(fixes [][]report.Advice) [][]report.Advice {
	shown := map[string]bool{}
	shortened := make([][]report.Advice, len(fixes))
	for i, list := range fixes {
		for _, fix := range list {
			key := fmt.Sprint(fix.Summary, fix.Commands)
			if shown[key] {
				fix = report.Advice{Lead: fix.Lead, Summary: fix.Summary + ", as above"}
			} else {
				shown[key] = len(fix.Commands) > 0 && !fix.SummaryIsCommand
			}
			shortened[i] = append(shortened[i], fix)
		}
	}
	return shortened
}

// doctorGPUTable has one row for each run of identical GPUs.
func doctorGPUTable(gpus []device.Device, views []string) *table {
	t := &table{}
	titles := []string{"GPU", "Name", "Target", "Memory", "Render node", ""}
	if slices.ContainsFunc(views, func(view string) bool { return view != "" }) {
		titles[len(titles)-1] = "A program sees"
	}
	t.faintRow(titles...)
	for first, last := 0, 0; first < len(gpus); first = last + 1 {
		row := newGPURow(gpus[first], views[first])
		for last = first; last+1 < len(gpus) && newGPURow(gpus[last+1], views[last+1]) == row; {
			last++
		}
		node := path.Base(cmp.Or(gpus[first].RenderNode, "-"))
		if last > first && node != "-" {
			node += ", ..."
		}
		t.row(plain(numberRange(first, last)), plain(row.name), strong(row.target),
			plain(report.MemoryText(gpus[first])), plain(node), caution(row.programView))
	}
	return t
}

// softwareTable has a row for each piece of software. In a long list, copies that fare alike share one.
func softwareTable(d *report.Doctor, verbose bool) *table {
	const longList = 6
	t := &table{}
	t.faintRow("Software", "Verdict", "Path")
	for rest := slices.Clone(d.Software); len(rest) > 0; {
		s, remark := rest[0], d.Remark(rest[0])
		where := s.Path
		rest = rest[1:]
		if count := len(rest); !verbose && len(d.Software) > longList {
			rest = slices.DeleteFunc(rest, func(other doctor.Software) bool {
				return other.Name == s.Name && other.Verdict == s.Verdict && d.Remark(other) == remark
			})
			if count > len(rest) {
				where += fmt.Sprintf(" and %d more", count-len(rest))
			}
		}
		if remark != "" { // in a column of its own, one long path would push it off the screen
			where += " (" + remark + ")"
		}
		t.row(plain(s.Name), verdictSpan(s.Verdict), plain(where))
	}
	return t
}
