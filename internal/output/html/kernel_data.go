package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// kernelData is the table of kernels, stored by column. Names and figures repeat a great deal,
// so each distinct value is listed once, and a column holds one index into its list for each row.
type kernelData struct {
	Names    []kernelName `json:"names"`
	Paths    []string     `json:"paths"`
	Profiles []profile    `json:"profiles"`
	// Targets are those of the profiles, in order.
	Targets []target.ID `json:"targets"`
	// Curves are computed in Go, so that the scripts need not repeat the occupancy rule.
	Curves []kernels.Curve `json:"curves"`

	Name    []int `json:"name"`
	Path    []int `json:"path"`
	Profile []int `json:"profile"`
	// In a comparison, Old indexes Profiles or is noProfile, OldName indexes Names, and Change indexes Changes.
	OldName []int   `json:"old_name,omitempty"`
	Old     []int   `json:"old,omitempty"`
	Change  []int   `json:"change,omitempty"`
	Changes []badge `json:"changes,omitempty"`
}

// noProfile is the old profile of a kernel that is new.
const noProfile = -1

type kernelName struct {
	Symbol string `json:"symbol"`
	// Demangled is left out if it equals the symbol, as it does for Tensile's long names.
	Demangled string `json:"demangled,omitzero"`
	// Short is for the table. It is left out if it equals the demangled name.
	Short string `json:"short,omitzero"`
}

// addShortNames shortens the names together, so that each keeps what tells it from the others.
func addShortNames(names []kernelName) {
	const width = 120
	symbols := make([]string, len(names))
	for i := range names {
		symbols[i] = names[i].Symbol
	}
	for i, short := range kernelname.Shorten(kernelname.Labels(symbols), width) {
		if short != cmp.Or(names[i].Demangled, names[i].Symbol) {
			names[i].Short = short
		}
	}
}

func nameOf(row *kernels.Row) kernelName {
	if row.Demangled == row.Name {
		return kernelName{Symbol: row.Name}
	}
	return kernelName{Symbol: row.Name, Demangled: row.Demangled}
}

// profile is a kernel's resource usage and occupancy.
type profile struct {
	Target target.ID `json:"target"`
	*kernels.Figures
	MaxBlock int    `json:"max_block"`
	Required [3]int `json:"required,omitzero"`
	// MaxWaves is the processor's limit.
	MaxWaves int `json:"most_waves,omitzero"`
	// Advice is in sentences, and Attribute the code that it says to add.
	Advice    string          `json:"advice,omitzero"`
	Attribute string          `json:"attribute,omitzero"`
	Launch    *kernels.Launch `json:"launch,omitzero"`
	// Curves indexes [kernelData.Curves]. It is absent if the occupancy is not known.
	Curves []int `json:"curves,omitempty"`
}

// profileKey is all that a profile is computed from.
type profileKey struct {
	target    target.ID
	resources launch.Resources
	figures   kernels.Figures
}

// pool is a list with one value for each distinct key. The zero value is ready to use.
type pool[K comparable, V any] struct {
	values  []V
	indexes map[K]int
}

// index returns where the key's value is in the list. It calls create for a key that is new.
func (p *pool[K, V]) index(key K, create func() V) int {
	if i, ok := p.indexes[key]; ok {
		return i
	}
	if p.indexes == nil {
		p.indexes = map[K]int{}
	}
	p.indexes[key] = len(p.values)
	p.values = append(p.values, create())
	return len(p.values) - 1
}

// kernelDataBuilder makes a [kernelData], one row at a time.
type kernelDataBuilder struct {
	block    kernels.Block
	data     kernelData
	names    pool[string, kernelName]
	paths    pool[string, string]
	profiles pool[profileKey, profile]
	curves   pool[kernels.CurveSpec, kernels.Curve]
	changes  pool[report.Label, badge]
}

func (b *kernelDataBuilder) addRow(row *kernels.Row) {
	b.data.Name = append(b.data.Name, b.nameIndex(row))
	b.data.Path = append(b.data.Path, b.paths.index(row.RealFile, func() string { return row.RealFile }))
	b.data.Profile = append(b.data.Profile, b.profileIndex(row))
}

func (b *kernelDataBuilder) nameIndex(row *kernels.Row) int {
	return b.names.index(row.Name, func() kernelName { return nameOf(row) })
}

func (b *kernelDataBuilder) addChange(change kernels.KernelChange) {
	b.addRow(change.New)
	old := noProfile
	if change.Old != nil {
		old = b.profileIndex(change.Old)
	}
	named := change.New
	if change.Renamed() {
		named = change.Old
	}
	b.data.OldName = append(b.data.OldName, b.nameIndex(named))
	b.data.Old = append(b.data.Old, old)
	label := report.KernelChangeLabel(change)
	b.data.Change = append(b.data.Change, b.changes.index(label, func() badge { return newBadge(label, "") }))
}

func (b *kernelDataBuilder) profileIndex(row *kernels.Row) int {
	key := profileKey{target: row.Target, resources: row.Resources}
	figures := row.Figures()
	if figures != nil {
		key.figures = *figures
	}
	return b.profiles.index(key, func() profile {
		advice := row.Advice()
		p := profile{
			Target:   row.Target,
			Figures:  figures,
			MaxBlock: row.MaxBlock,
			Required: row.RequiredBlock,
			MaxWaves: row.Target.Processor.Limits().WavesPerSIMD,
			Advice:   advice.String(),
			Launch:   row.Launch(b.block),
		}
		if spill := advice.Spills.VGPRs; spill != nil && spill.Cause == kernels.BlockBound {
			p.Attribute = fmt.Sprintf("__launch_bounds__(%d)", spill.Lift.Block)
		}
		for _, spec := range row.CurveSpecs() {
			compute := func() kernels.Curve { return spec.Compute(b.block.DynamicLDS) }
			p.Curves = append(p.Curves, b.curves.index(spec, compute))
		}
		return p
	})
}

func (b *kernelDataBuilder) finish() *kernelData {
	data := b.data
	data.Names = b.names.values
	addShortNames(data.Names)
	data.Paths = b.paths.values
	data.Profiles = b.profiles.values
	for i := range data.Profiles {
		data.Targets = sliceutil.AppendUnique(data.Targets, data.Profiles[i].Target)
	}
	slices.SortFunc(data.Targets, target.ID.Compare)
	data.Curves = b.curves.values
	data.Changes = b.changes.values
	return &data
}
