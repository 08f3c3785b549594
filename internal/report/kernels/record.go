package kernels

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Head is the JSON of a table, apart from the list "kernels", which is streamed.
type Head struct {
	Schema  int            `json:"schema"`
	Targets []listing.Code `json:"targets"`
	Files   []*File        `json:"files"`
	Filter  Filter         `json:"filter,omitzero"`
	// LeftOut counts the kernels that passed the filter and are not listed.
	LeftOut  int                 `json:"left_out,omitzero"`
	Problems []inventory.Problem `json:"problems"`
}

// Record is the JSON of a row.
type Record struct {
	Path      string    `json:"path"`
	Target    target.ID `json:"target"`
	Name      string    `json:"name"`
	Demangled string    `json:"demangled"`
	// Figures is nil for SPIR-V.
	*Figures
	MaxBlock      int       `json:"max_flat_workgroup_size,omitzero"`
	RequiredBlock [3]int    `json:"reqd_workgroup_size,omitzero"`
	MaxGrid       [3]uint32 `json:"max_num_workgroups,omitzero"`
	// Launch is set if a block size was given.
	Launch *Launch `json:"launch,omitzero"`
}

// Figures is what only machine code has.
type Figures struct {
	VGPRs         int  `json:"vgprs"`
	ReservedVGPRs int  `json:"reserved_vgprs,omitzero"`
	AGPRs         int  `json:"agprs"`
	SGPRs         int  `json:"sgprs"`
	LDSBytes      int  `json:"lds_bytes"`
	ScratchBytes  int  `json:"scratch_bytes"`
	DynamicStack  bool `json:"dynamic_stack,omitzero"`
	VGPRSpills    int  `json:"vgpr_spills"`
	SGPRSpills    int  `json:"sgpr_spills"`
	WaveSize      int  `json:"wave_size"`
	CUMode        bool `json:"cu_mode,omitzero"`
	// The rest is absent for a processor that the table lacks.
	WavesPerSIMD int            `json:"waves_per_simd,omitzero"`
	LimitedBy    launch.Limiter `json:"limited_by,omitzero"`
	ToGain       launch.Savings `json:"to_gain,omitzero"`
}

// Block is the shape of a launch. A Size of 0 means that none was given.
type Block struct {
	Size       int `json:"block"`
	DynamicLDS int `json:"dynamic_lds_bytes"`
}

// Launch is the JSON of a [launch.Residency].
type Launch struct {
	Block
	Blocks       int            `json:"resident_blocks"`
	WavesPerSIMD float64        `json:"waves_per_simd"`
	LimitedBy    launch.Limiter `json:"limited_by"`
	ToGain       launch.Savings `json:"to_gain,omitzero"`
	Refusal      string         `json:"refusal,omitzero"`
}

// Launch returns the occupancy of a launch, or nil if there is no block or it cannot be told.
func (r *Row) Launch(block Block) *Launch {
	if block.Size == 0 || !r.Compiled() {
		return nil
	}
	res, err := r.Residency(r.Target.Processor, block.Size, block.DynamicLDS)
	if err != nil {
		return nil
	}
	return &Launch{block, res.Blocks, res.WavesPerSIMD, res.LimitedBy, res.ToGain, res.Refusal}
}

// Figures returns nil for SPIR-V.
func (r *Row) Figures() *Figures {
	if !r.Compiled() {
		return nil
	}
	return new(r.figures())
}

func (r *Row) figures() Figures {
	return Figures{
		VGPRs: r.VGPRs, ReservedVGPRs: r.ReservedVGPRs, AGPRs: r.AGPRs, SGPRs: r.SGPRs, LDSBytes: r.LDSBytes,
		ScratchBytes: r.ScratchBytes, DynamicStack: r.DynamicStack, VGPRSpills: r.VGPRSpills, SGPRSpills: r.SGPRSpills,
		WaveSize: r.WaveSize, CUMode: r.CUMode,
		WavesPerSIMD: r.Compiler.WavesPerSIMD, LimitedBy: r.Compiler.LimitedBy, ToGain: r.Compiler.ToGain,
	}
}

// Set makes rec the JSON form of a row whose name has been demangled. It reuses the figures'
// memory, so that a long list leaves no garbage.
func (rec *Record) Set(r *Row, block Block) {
	var figures *Figures
	if r.Compiled() {
		if figures = rec.Figures; figures == nil {
			figures = new(Figures)
		}
		*figures = r.figures()
	}
	*rec = Record{r.File.Path, r.Target, r.Name, r.Demangled, figures, r.MaxBlock, r.RequiredBlock, r.MaxGrid, r.Launch(block)}
}

func (rec *Record) row(file *File, rows rowMaker) Row {
	k := &codeobject.Kernel{Name: rec.Name, MaxGrid: rec.MaxGrid}
	k.MaxBlock, k.RequiredBlock = rec.MaxBlock, rec.RequiredBlock
	shared := Shared{File: file, Target: rec.Target}
	if f := rec.Figures; f != nil {
		shared.Compiler = launch.Occupancy{WavesPerSIMD: f.WavesPerSIMD, LimitedBy: f.LimitedBy, ToGain: f.ToGain}
		k.VGPRs, k.ReservedVGPRs, k.AGPRs, k.SGPRs, k.LDSBytes = f.VGPRs, f.ReservedVGPRs, f.AGPRs, f.SGPRs, f.LDSBytes
		k.ScratchBytes, k.DynamicStack, k.VGPRSpills, k.SGPRSpills = f.ScratchBytes, f.DynamicStack, f.VGPRSpills, f.SGPRSpills
		k.WaveSize, k.CUMode = f.WaveSize, f.CUMode
	}
	return rows.row(k, shared)
}
