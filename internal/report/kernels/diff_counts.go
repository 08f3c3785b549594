package kernels

import "github.com/gfxkit/gfxkit/target"

// Counts is every number that sums up a diff. The text, the JSON and the page all take theirs from here.
type Counts struct {
	// TargetsLost and TargetsGained count distinct targets, and leave out those of feature changes.
	TargetsLost   Tally `json:"targets_lost"`
	TargetsGained int   `json:"targets_gained"`
	// FeatureChanges counts the processors with a [FeatureChange], and FeatureLosses those where one drops GPUs.
	FeatureChanges int   `json:"feature_changes"`
	FeatureLosses  Tally `json:"feature_losses"`
	// TargetsLarger counts the sizes that grew, if growth has a limit.
	TargetsLarger Tally `json:"targets_larger"`

	// Matched counts the new build's kernels that have an old one. The next four fields count some of them.
	Matched   int   `json:"kernels_matched"`
	Worse     Tally `json:"kernels_worse"`
	TradeOffs Tally `json:"kernels_trade_off"`
	Better    int   `json:"kernels_better"`
	Renamed   int   `json:"kernels_renamed"`
	// Added and Removed count the other kernels, of the targets that both builds have.
	// NewSpilling counts those of Added that spill.
	Added       int   `json:"kernels_added"`
	NewSpilling Tally `json:"kernels_added_spilling"`
	Removed     int   `json:"kernels_removed"`
}

// Tally counts changes of one kind, and those of them with each [Ruling].
type Tally struct {
	Total       int `json:"total"`
	Regressions int `json:"regressions"`
	Allowed     int `json:"allowed"`
}

func (t *Tally) add(r Ruling) {
	t.Total++
	t.Regressions += oneIf(r.Regression)
	t.Allowed += oneIf(r.Allowed)
}

// Regression reports whether anything is worse than allowed.
func (c *Counts) Regression() bool {
	return c.TargetsLost.Regressions+c.FeatureLosses.Regressions+c.TargetsLarger.Regressions+
		c.Worse.Regressions+c.TradeOffs.Regressions+c.NewSpilling.Regressions > 0
}

// count fills in the counts of what the diff lists. The matcher has counted the kernels that it does not list.
func (d *Diff) count() {
	c := &d.Counts
	c.TargetsGained = len(DistinctTargets(WithoutFeatureChanges(d.Gained)))
	lost := map[target.ID]Ruling{}
	for _, change := range WithoutFeatureChanges(d.Lost) {
		lost[change.Target] = lost[change.Target].or(change.Ruling)
	}
	for _, ruling := range lost {
		c.TargetsLost.add(ruling)
	}

	changed := map[target.Processor]Ruling{}
	for _, change := range d.FeatureChanges {
		processor := change.Old[0].Processor
		changed[processor] = changed[processor].or(change.Ruling)
	}
	c.FeatureChanges = len(changed)
	for _, ruling := range changed {
		if ruling != (Ruling{}) {
			c.FeatureLosses.add(ruling)
		}
	}

	for _, size := range d.Sizes {
		if size.Ruling != (Ruling{}) {
			c.TargetsLarger.add(size.Ruling)
		}
	}
	for _, change := range d.Kernels {
		switch change.Kind {
		case Worse:
			c.Worse.add(change.Ruling)
		case NewSpilling:
			c.NewSpilling.add(change.Ruling)
		case TradeOff:
			c.TradeOffs.add(change.Ruling)
		case Better:
			c.Better++
		}
	}
}
