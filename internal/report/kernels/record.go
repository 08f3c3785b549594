package kernels

import (
	"cmp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Header is the JSON of a table, apart from the list "kernels", which is streamed as [Record] values.
type Header struct {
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
	File      string    `json:"file"`
	Target    target.ID `json:"target"`
	Name      string    `json:"name"`
	Demangled string    `json:"demangled"`
	// Figures is nil for SPIR-V.
	*Figures
	MaxBlock      int       `json:"max_flat_workgroup_size,omitzero"`
	RequiredBlock [3]int    `json:"reqd_workgroup_size,omitzero"`
	MaxGrid       [3]uint32 `json:"max_num_workgroups,omitzero"`
	// SpillAdvice follows from the other fields, so it is not read back.
	SpillAdvice SpillAdvice `json:"spill_advice,omitzero"`
	// Launch is set if a block size was given.
	Launch *Launch `json:"launch,omitzero"`
}

// Figures is a kernel's resource usage and occupancy, which only machine code has.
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
	// The occupancy is absent for an unknown processor.
	WavesPerSIMD int            `json:"waves_per_simd,omitzero"`
	LimitedBy    launch.Limiter `json:"limited_by,omitzero"`
	ToGain       launch.Savings `json:"to_gain,omitzero"`
}

// Block is the work-group size and the dynamic LDS of a launch. A Size of 0 means that none was given.
type Block struct {
	Size       int `json:"block"`
	DynamicLDS int `json:"dynamic_lds_bytes"`
}

// Launch is the occupancy of one launch: the JSON of a [launch.Residency].
type Launch struct {
	Block
	Blocks       int            `json:"resident_blocks"`
	WavesPerSIMD float64        `json:"waves_per_simd"`
	LimitedBy    launch.Limiter `json:"limited_by"`
	ToGain       launch.Savings `json:"to_gain,omitzero"`
	Refusal      string         `json:"refusal,omitzero"`
}

// Refused reports whether the launch is known to be impossible. It is false for a nil Launch.
func (l *Launch) Refused() bool { return l != nil && l.Refusal != "" }

// Launch returns the occupancy of a launch, or nil if no block is given or the occupancy is not known.
func (r *Row) Launch(block Block) *Launch {
	if block.Size == 0 || !r.IsMachineCode() {
		return nil
	}
	residency, err := r.Residency(r.Target.Processor, block.Size, block.DynamicLDS)
	if err != nil {
		return nil
	}
	return &Launch{
		Block:        block,
		Blocks:       residency.Blocks,
		WavesPerSIMD: residency.WavesPerSIMD,
		LimitedBy:    residency.LimitedBy,
		ToGain:       residency.ToGain,
		Refusal:      residency.Refusal,
	}
}

// Figures returns the row's resource usage, or nil for SPIR-V.
func (r *Row) Figures() *Figures {
	if !r.IsMachineCode() {
		return nil
	}
	return new(r.figures())
}

func (r *Row) figures() Figures {
	return Figures{
		VGPRs:         r.VGPRs,
		ReservedVGPRs: r.ReservedVGPRs,
		AGPRs:         r.AGPRs,
		SGPRs:         r.SGPRs,
		LDSBytes:      r.LDSBytes,
		ScratchBytes:  r.ScratchBytes,
		DynamicStack:  r.DynamicStack,
		VGPRSpills:    r.VGPRSpills,
		SGPRSpills:    r.SGPRSpills,
		WaveSize:      r.WaveSize,
		CUMode:        r.CUMode,
		WavesPerSIMD:  r.Compiler.WavesPerSIMD,
		LimitedBy:     r.Compiler.LimitedBy,
		ToGain:        r.Compiler.ToGain,
	}
}

// Set makes rec the JSON form of a row whose name has been demangled. It reuses the memory
// of rec.Figures, so that a long list leaves no garbage.
func (rec *Record) Set(r *Row, block Block) {
	var figures *Figures
	if r.IsMachineCode() {
		figures = rec.Figures
		if figures == nil {
			figures = new(Figures)
		}
		*figures = r.figures()
	}
	*rec = Record{
		Path:          r.File.Path,
		File:          r.RealFile,
		Target:        r.Target,
		Name:          r.Name,
		Demangled:     r.Demangled,
		Figures:       figures,
		MaxBlock:      r.MaxBlock,
		RequiredBlock: r.RequiredBlock,
		MaxGrid:       r.MaxGrid,
		SpillAdvice:   r.Advice().Spills,
		Launch:        r.Launch(block),
	}
}

// isComplete reports whether a saved record has all that a comparison needs.
func (rec *Record) isComplete() bool {
	hasFigures := rec.Figures != nil || rec.Target.Processor == target.SPIRV
	return rec.Name != "" && rec.Target.Processor != "" && hasFigures
}

// toRow is the inverse of [Record.Set].
func (rec *Record) toRow(file *File, interner rowInterner) Row {
	k := &codeobject.Kernel{Name: rec.Name, MaxGrid: rec.MaxGrid}
	k.MaxBlock = rec.MaxBlock
	k.RequiredBlock = rec.RequiredBlock
	shared := Shared{File: file, RealFile: cmp.Or(rec.File, rec.Path), Target: rec.Target}
	if f := rec.Figures; f != nil {
		k.VGPRs = f.VGPRs
		k.ReservedVGPRs = f.ReservedVGPRs
		k.AGPRs = f.AGPRs
		k.SGPRs = f.SGPRs
		k.LDSBytes = f.LDSBytes
		k.ScratchBytes = f.ScratchBytes
		k.DynamicStack = f.DynamicStack
		k.VGPRSpills = f.VGPRSpills
		k.SGPRSpills = f.SGPRSpills
		k.WaveSize = f.WaveSize
		k.CUMode = f.CUMode
		shared.Compiler = launch.Occupancy{WavesPerSIMD: f.WavesPerSIMD, LimitedBy: f.LimitedBy, ToGain: f.ToGain}
	}
	return interner.row(k, shared)
}
