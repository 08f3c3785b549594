package inventory

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Slimmed records that gfxkit removed code from a bundle or from a set of side files.
type Slimmed struct {
	// For are the processors of the GPUs that were to keep working.
	For []target.Processor `json:"for"`
	// Removed are the targets whose code was there before.
	Removed []target.ID `json:"removed"`
}

// String returns a phrase for people, such as "slimmed for gfx1030 and gfx1100".
func (s *Slimmed) String() string {
	if len(s.For) == 0 {
		return "slimmed"
	}
	return "slimmed for " + english.List(s.For, 0)
}

// Slimmed sums up what gfxkit removed from the part. It is nil if that is nothing.
func (p *Part) Slimmed() *Slimmed { return sumSlimmed(p.appendSlimmed(nil)) }

// Slimmed sums up what gfxkit removed from the install's parts. It is nil if that is nothing.
func (in *Install) Slimmed() *Slimmed {
	var records []*Slimmed
	for i := range in.Parts {
		records = in.Parts[i].appendSlimmed(records)
	}
	return sumSlimmed(records)
}

// appendSlimmed leaves out a record that repeats the one before it, as those of a library's bundles mostly do.
func (p *Part) appendSlimmed(records []*Slimmed) []*Slimmed {
	if p.Side != nil && p.Side.Slimmed != nil {
		records = append(records, p.Side.Slimmed)
	}
	for i := range p.Bundles {
		record := p.Bundles[i].Slimmed
		if record != nil && (len(records) == 0 || !record.equal(records[len(records)-1])) {
			records = append(records, record)
		}
	}
	return records
}

func (s *Slimmed) equal(other *Slimmed) bool {
	return slices.Equal(s.For, other.For) && slices.Equal(s.Removed, other.Removed)
}

// sumSlimmed merges records into one whose lists are sorted, and never nil.
func sumSlimmed(records []*Slimmed) *Slimmed {
	if len(records) == 0 {
		return nil
	}
	sum := &Slimmed{For: []target.Processor{}, Removed: []target.ID{}}
	for _, record := range records {
		sum.For = sliceutil.AppendUnique(sum.For, record.For...)
		sum.Removed = sliceutil.AppendUnique(sum.Removed, record.Removed...)
	}
	// A second run for fewer GPUs leaves the first one's record wherever it had nothing to remove.
	keptByAll := sliceutil.Filter(sum.For, func(p target.Processor) bool {
		return !slices.ContainsFunc(records, func(record *Slimmed) bool { return !slices.Contains(record.For, p) })
	})
	if len(keptByAll) > 0 {
		sum.For = keptByAll
	}
	slices.SortFunc(sum.For, target.Processor.Compare)
	slices.SortFunc(sum.Removed, target.ID.Compare)
	return sum
}
