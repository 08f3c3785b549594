package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

// Headline sums up a diff: a word, and the reason for it.
func (d *Diff) Headline() (label Label, reason string) {
	switch d.Outcome() {
	case NoAnswer:
		return Label{Text: "UNKNOWN", Tone: Caution}, "some code could not be read, so this comparison is incomplete"
	case No:
		return Label{Text: "REGRESSION", Tone: Bad}, describeRegressions(d.Regressions())
	}
	label = Label{Text: "OK", Tone: Good}
	if len(d.Lost) > 0 || slices.ContainsFunc(d.Kernels, func(c kernels.KernelChange) bool { return c.Worse }) {
		return label, "nothing is worse than allowed"
	}
	return label, "no target lost and no kernel worse"
}

func describeRegressions(r kernels.Regressions) string {
	var found []string
	if r.Lost > 0 {
		found = append(found, english.Count(r.Lost, "target")+" lost")
	}
	if r.Kernels > 0 {
		found = append(found, english.Count(r.Kernels, "kernel")+" worse")
	}
	if r.Grown > 0 {
		found = append(found, english.Count(r.Grown, "target")+" larger than allowed")
	}
	return english.List(found, 0)
}

// Notes says in sentences what was compared.
func (d *Diff) Notes() []string {
	var worse, better int
	for _, change := range d.Kernels {
		if !change.Worse {
			better++
		} else if change.Old != nil {
			worse++
		}
	}
	notes := []string{fmt.Sprintf("%s in both builds: %s worse, %s better. %s new, %s gone.",
		english.Count(d.Matched, "kernel"), english.Number(worse), english.Number(better),
		english.Number(d.Added), english.Number(d.Removed))}
	for _, filter := range d.Filters {
		note := "Both sides were filtered by " + filter.Flags() + "."
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// KernelChangeLabel returns one word for what happened to a kernel.
func KernelChangeLabel(c kernels.KernelChange) Label {
	switch {
	case c.Regression && c.Old == nil:
		return Label{Text: "new", Tone: Bad}
	case c.Regression:
		return Label{Text: "worse", Tone: Bad}
	case c.Worse:
		return Label{Text: "allowed", Tone: Caution}
	}
	return Label{Text: "better", Tone: Good}
}

// GrowthLabel returns a change of size in per cent. Its text is "" where one side has no code.
func GrowthLabel(s kernels.SizeChange) Label {
	var label Label
	if s.Regression {
		label.Tone = Bad
	}
	switch {
	case s.OldBytes == 0 || s.NewBytes == 0:
	case s.OldBytes == s.NewBytes:
		label.Text = "same"
	default:
		label.Text = fmt.Sprintf("%+.1f%%", 100*float64(s.NewBytes-s.OldBytes)/float64(s.OldBytes))
	}
	return label
}

// TargetChangeRemark says what there is to add about a target that was gained or lost, or "".
func TargetChangeRemark(c kernels.TargetChange) string {
	var remarks []string
	if c.Incomplete {
		remarks = append(remarks, "some of its code is missing")
	}
	if len(c.ServedBy) > 0 {
		remarks = append(remarks, "the new build has "+english.List(c.ServedBy, 0))
	}
	return strings.Join(remarks, "; ")
}
