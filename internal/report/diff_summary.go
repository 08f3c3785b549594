package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// DiffCount is one of a diff's counts with the words that follow it, as in "4 kernels worse (1 allowed)".
type DiffCount struct {
	kernels.Tally
	Words string
}

func newDiffCount(t kernels.Tally, one, many string) DiffCount {
	return DiffCount{Tally: t, Words: english.Plural(t.Total, one, many) + allowedSuffix(t)}
}

func (c DiffCount) String() string { return english.Number(c.Total) + " " + c.Words }

// Tone is Bad if any of the changes is a regression.
func (c DiffCount) Tone() Tone {
	if c.Regressions > 0 {
		return Bad
	}
	return Caution
}

const allowedMark = " (allowed)"

func allowedSuffix(t kernels.Tally) string {
	switch t.Allowed {
	case 0:
		return ""
	case t.Total:
		return allowedMark
	}
	return " (" + english.Number(t.Allowed) + " allowed)"
}

// Losses returns the counts of each kind of change that can be a regression, leaving out those of 0.
func (d *Diff) Losses() []DiffCount {
	c := &d.Counts
	return slices.DeleteFunc([]DiffCount{
		newDiffCount(c.TargetsLost, "target lost", "targets lost"),
		newDiffCount(c.FeatureLosses, "feature change that drops GPUs", "feature changes that drop GPUs"),
		newDiffCount(c.Worse, "kernel worse", "kernels worse"),
		newDiffCount(c.NewSpilling, "new kernel that spills", "new kernels that spill"),
		newDiffCount(c.TradeOffs, "trade-off", "trade-offs"),
		newDiffCount(c.TargetsLarger, "target larger", "targets larger"),
	}, func(count DiffCount) bool { return count.Total == 0 })
}

// Headline sums up a diff: a word, and the reason for it.
func (d *Diff) Headline() (label Label, reason string) {
	if d.Outcome() == NoAnswer {
		return Label{Text: "UNKNOWN", Tone: Caution}, "some code could not be read, so this comparison is incomplete"
	}
	var failing, passing []DiffCount
	for _, count := range d.Losses() {
		if count.Regressions > 0 {
			failing = append(failing, count)
		} else {
			passing = append(passing, count)
		}
	}
	label = Label{Text: "OK", Tone: Good}
	switch {
	case len(failing) > 0:
		label, reason = Label{Text: "REGRESSION", Tone: Bad}, english.List(failing, 0)
	case d.Counts.TargetsLost.Total > 0,
		slices.ContainsFunc(passing, func(count DiffCount) bool { return count.Allowed > 0 }):
		reason = "nothing is worse than allowed"
	case d.TargetsOnly:
		reason = "no target lost"
	default:
		reason = "no target lost and no kernel worse"
	}
	if len(passing) > 0 {
		reason += "; " + english.List(passing, 0)
	}
	return label, reason
}

// Notes says in sentences what was compared.
func (d *Diff) Notes() []string {
	notes := []string{"Only targets and sizes were compared."}
	if !d.TargetsOnly {
		notes = kernelNotes(&d.Counts)
	}
	for _, filter := range d.Filters {
		notes = append(notes, "Both sides were filtered by "+filter.Flags()+".")
	}
	return notes
}

func kernelNotes(c *kernels.Counts) []string {
	matched := newDiffCount(c.Worse, "worse", "worse").String()
	if c.TradeOffs.Total > 0 {
		matched += ", " + newDiffCount(c.TradeOffs, "trade-off", "trade-offs").String()
	}
	added := english.Number(c.Added) + " new,"
	if c.NewSpilling.Total > 0 {
		added += " of which " + newDiffCount(c.NewSpilling, "spills", "spill").String() + ";"
	}
	notes := []string{fmt.Sprintf("%s in both builds: %s, %s better. %s %s gone.",
		english.Count(c.Matched, "kernel"), matched, english.Number(c.Better), added, english.Number(c.Removed))}
	if c.Renamed > 0 {
		notes = append(notes, english.Count(c.Renamed, "kernel")+english.Plural(c.Renamed, " was", " were")+
			" paired with an old one of another name.")
	}
	if c.TradeOffs.Total > 0 {
		notes = append(notes, "A trade-off spills fewer VGPRs at lower occupancy. Time it to see which is faster.")
	}
	if c.TradeOffs.Regressions > 0 {
		notes = append(notes, "--allow-trade-offs accepts those.")
	}
	return notes
}

// ruledLabel marks a word if its change is allowed, and gives it the ruling's tone if there is a ruling.
func ruledLabel(word string, r kernels.Ruling, otherwise Tone) Label {
	switch {
	case r.Regression:
		return Label{Text: word, Tone: Bad}
	case r.Allowed:
		return Label{Text: word + allowedMark, Tone: Caution}
	}
	return Label{Text: word, Tone: otherwise}
}

// KernelChangeLabel says what happened to a kernel.
func KernelChangeLabel(c kernels.KernelChange) Label {
	switch c.Kind {
	case kernels.Worse:
		return ruledLabel("worse", c.Ruling, Caution)
	case kernels.NewSpilling:
		return ruledLabel("new", c.Ruling, Caution)
	case kernels.TradeOff:
		return ruledLabel("trade-off", c.Ruling, Caution)
	}
	return Label{Text: "better", Tone: Good}
}

// LossLabel is the label of a lost target.
func LossLabel(c kernels.TargetChange) Label { return ruledLabel("lost", c.Ruling, Caution) }

// FeatureChangeLabel is the label of a changed feature setting.
func FeatureChangeLabel(c kernels.FeatureChange) Label {
	return ruledLabel("changed", c.Ruling, Neutral)
}

// GrowthLabel returns a change of size in per cent. Its text is "" where one side has no code.
func GrowthLabel(s kernels.SizeChange) Label {
	switch {
	case s.OldBytes == 0 || s.NewBytes == 0:
		return Label{}
	case s.OldBytes == s.NewBytes:
		return Label{Text: "same"}
	}
	percent := fmt.Sprintf("%+.1f%%", 100*float64(s.NewBytes-s.OldBytes)/float64(s.OldBytes))
	return ruledLabel(percent, s.Ruling, Neutral)
}

const incompleteRemark = "some of its code is missing"

// TargetChangeRemark says what there is to add about a target that was gained or lost, or "".
func TargetChangeRemark(c kernels.TargetChange) string {
	var remarks []string
	if c.Incomplete {
		remarks = append(remarks, incompleteRemark)
	}
	if len(c.ServedBy) > 0 {
		remarks = append(remarks, "the new build has "+english.List(c.ServedBy, 0))
	}
	return strings.Join(remarks, "; ")
}

// FeatureChangeRemark says which GPUs a changed feature setting leaves without code, or is "" for none.
func FeatureChangeRemark(c kernels.FeatureChange) string {
	switch {
	case c.Incomplete:
		return incompleteRemark
	case len(c.Dropped) > 0:
		return "no code is left for " + english.List(c.Dropped, 0)
	}
	return ""
}
