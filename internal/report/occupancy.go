package report

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// Occupancy is the answer of the occupancy command.
type Occupancy struct {
	Schema       int              `json:"schema"`
	Processor    target.Processor `json:"processor"`
	VGPRs        int              `json:"vgprs"`
	AGPRs        int              `json:"agprs"`
	SGPRs        int              `json:"sgprs"`
	LDSBytes     int              `json:"lds_bytes"`
	WaveSize     int              `json:"wave_size"`
	CUMode       bool             `json:"cu_mode"`
	MaxBlock     int              `json:"max_flat_workgroup_size"`
	WavesPerSIMD int              `json:"waves_per_simd"`
	MaxWaves     int              `json:"max_waves_per_simd"`
	LimitedBy    launch.Limiter   `json:"limited_by"`
	ToGain       launch.Savings   `json:"to_gain,omitzero"`
	// Launch is for the block size that was given. If none was, Launches lists the usual sizes.
	Launch   *kernels.Launch   `json:"launch,omitzero"`
	Launches []*kernels.Launch `json:"launches,omitempty"`

	// Row is the same kernel as a row of a table.
	Row *kernels.Row `json:"-"`
}

// ComputeOccupancy returns the occupancy of a kernel that a user describes. See [kernels.RowFromSpec].
func ComputeOccupancy(p target.Processor, spec codeobject.Kernel, block kernels.Block) (*Occupancy, error) {
	row, err := kernels.RowFromSpec(p, spec, block.Size)
	if err != nil {
		return nil, err
	}
	o := &Occupancy{
		Schema:       Schema,
		Processor:    p,
		VGPRs:        row.VGPRs,
		AGPRs:        row.AGPRs,
		SGPRs:        row.SGPRs,
		LDSBytes:     row.LDSBytes,
		WaveSize:     row.WaveSize,
		CUMode:       row.CUMode,
		MaxBlock:     row.MaxBlock,
		WavesPerSIMD: row.Compiler.WavesPerSIMD,
		MaxWaves:     p.Limits().WavesPerSIMD,
		LimitedBy:    row.Compiler.LimitedBy,
		ToGain:       row.Compiler.ToGain,
		Launch:       row.Launch(block),
		Row:          row,
	}
	if block.Size == 0 {
		for _, size := range usualBlockSizes(row.WaveSize, row.MaxBlock) {
			o.Launches = append(o.Launches, row.Launch(kernels.Block{Size: size, DynamicLDS: block.DynamicLDS}))
		}
	}
	return o, nil
}

// usualBlockSizes doubles from one wave up, and ends with the largest block that the kernel allows.
func usualBlockSizes(waveSize, maxBlock int) []int {
	var sizes []int
	for size := waveSize; size < maxBlock; size *= 2 {
		sizes = append(sizes, size)
	}
	return append(sizes, maxBlock)
}

// Outcome is No if the launch that was asked about is impossible.
func (o *Occupancy) Outcome() Outcome {
	if o.Launch.Refused() {
		return No
	}
	return Yes
}
