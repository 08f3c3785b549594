package html

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/internal/output/text"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// kernelData is the table of kernels. A row is a place in each of the columns, which
// hold places in the lists: names and figures repeat a great deal.
type kernelData struct {
	Names    []kernelName `json:"names"`
	Paths    []string     `json:"paths"`
	Profiles []profile    `json:"profiles"`
	Curves   []curve      `json:"curves"`

	Name    []int `json:"name"`
	Path    []int `json:"path"`
	Profile []int `json:"profile"`
	// In a comparison, Old is the profile before, or -1, and Change a place in Changes.
	Old     []int  `json:"old,omitempty"`
	Change  []int  `json:"change,omitempty"`
	Changes []mark `json:"changes,omitempty"`

	block        kernels.Block
	namePlaces   places[string]
	pathPlaces   places[string]
	changePlaces places[mark]
	profilePlace places[profileKey]
	curvePlaces  places[curveKey]
}

type kernelName struct {
	Symbol string `json:"symbol"`
	// Demangled is left out if it is the symbol, as Tensile's long names are.
	Demangled string `json:"demangled,omitzero"`
}

func nameOf(row *kernels.Row) kernelName {
	if row.Demangled == row.Name {
		return kernelName{Symbol: row.Name}
	}
	return kernelName{row.Name, row.Demangled}
}

// profile is all the figures of a kernel.
type profile struct {
	Target target.ID `json:"target"`
	*kernels.Figures
	MaxBlock int    `json:"max_block"`
	Required [3]int `json:"required,omitzero"`
	// MostWaves is the processor's limit. Curves is absent if the occupancy is not known.
	MostWaves int             `json:"most_waves,omitzero"`
	Gain      string          `json:"gain,omitzero"`
	Launch    *kernels.Launch `json:"launch,omitzero"`
	Curves    []int           `json:"curves,omitempty"`
}

type profileKey struct {
	target    target.ID
	resources launch.Resources
	figures   kernels.Figures
}

// places remembers where in a list each key's value is.
type places[K comparable] map[K]int

func placeOf[K comparable, V any](known *places[K], list *[]V, key K, value func() V) int {
	place, ok := (*known)[key]
	if !ok {
		if *known == nil {
			*known = places[K]{}
		}
		*list = append(*list, value())
		place = len(*list) - 1
		(*known)[key] = place
	}
	return place
}

func (d *kernelData) add(row *kernels.Row) {
	d.Name = append(d.Name, placeOf(&d.namePlaces, &d.Names, row.Name, func() kernelName { return nameOf(row) }))
	d.Path = append(d.Path, placeOf(&d.pathPlaces, &d.Paths, row.File.Path, func() string { return row.File.Path }))
	d.Profile = append(d.Profile, d.profileOf(row))
}

func (d *kernelData) profileOf(row *kernels.Row) int {
	key, figures := profileKey{target: row.Target, resources: row.Resources}, row.Figures()
	if figures != nil {
		key.figures = *figures
	}
	return placeOf(&d.profilePlace, &d.Profiles, key, func() profile {
		return profile{
			Target: row.Target, Figures: figures, MaxBlock: row.MaxBlock, Required: row.RequiredBlock,
			MostWaves: row.Target.Processor.Limits().WavesPerSIMD, Gain: row.Compiler.ToGain.String(),
			Launch: row.Launch(d.block), Curves: d.curvesOf(row),
		}
	})
}

// Kernels returns the page of a table: its parts, their sizes and all its rows.
func Kernels(command, subject string, t *kernels.Table, block kernels.Block) *Page {
	p := &Page{Command: command, Subject: subject, Problems: t.Problems, Grid: sizeGrid(t)}
	p.addCode(t, block)
	var bytes int64
	for _, bar := range p.Bars {
		bytes += bar.Bytes
	}
	p.Summary = fmt.Sprintf("%s of code for %s in %s", english.Bytes(bytes), english.Count(len(p.Bars), "target"), english.Count(len(t.Files), "part"))
	if len(t.Files) == 0 {
		p.Summary = text.NoKernels(t)
	} else if len(t.Rows) == 0 {
		p.Summary += ". " + text.NoKernels(t)
	}
	if !t.Filter.IsZero() {
		p.Notes = append(p.Notes, "The kernels are those that match "+text.FilterFlags(t.Filter)+".")
	}
	return p
}

// addCode adds the sizes and the kernels.
func (p *Page) addCode(t *kernels.Table, block kernels.Block) {
	for _, code := range t.Targets() {
		p.Bars = append(p.Bars, bar{Label: code.Target.String(), Bytes: code.Bytes, Value: mark{Text: english.Bytes(code.Bytes)}})
	}
	if len(t.Rows) == 0 {
		return
	}
	all, _ := t.Summarise()
	p.Figures = []figure{
		counted(all.Kernels, "kernel", "", ""), {all.SpillVGPRs, "with VGPR spills", bad}, {all.SpillSGPRs, "with SGPR spills", caution},
		{all.UseScratch, "with scratch", caution}, {all.AtFullOccupancy, "at full occupancy", ""},
	}
	p.Kernels = &kernelData{block: block}
	rows := t.First(0, kernels.WorstFirst())
	for i := range rows {
		p.Kernels.add(&rows[i])
	}
}

func sizeGrid(t *kernels.Table) *grid {
	if len(t.Files) == 0 {
		return nil
	}
	g, totals := &grid{Title: "Parts and targets"}, t.Targets()
	for _, total := range totals {
		g.Columns = append(g.Columns, targetColumn(total.Target))
	}
	for _, file := range t.Files {
		row := gridRow{Part: mark{Text: file.Path}, Cells: make([]mark, len(totals))}
		for i, total := range totals {
			if code, ok := kernels.Find(file.Targets, total.Target); ok {
				row.Cells[i] = codeCell(code)
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func targetColumn(id target.ID) mark {
	return mark{Text: id.String(), Detail: string(id.Processor.Family())}
}

func codeCell(code listing.Code) mark {
	switch {
	case code.Incomplete:
		return mark{"incomplete", caution, "Only part of the code is there for this target"}
	case code.CodeObjects == 0:
		return mark{"yes", held, "Files that are not code objects"}
	}
	return mark{english.Bytes(code.Bytes), held, english.Count(code.CodeObjects, "code object")}
}
