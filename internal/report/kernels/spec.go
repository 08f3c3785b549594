package kernels

import (
	"cmp"
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/target"
)

const (
	maxSGPRs = 128
	// maxRegistersOfOneKind is how many VGPRs, or AGPRs, an instruction can name.
	maxRegistersOfOneKind = 256
	// agprAlignment is where the AGPRs start, in a register file that they share with the VGPRs.
	agprAlignment = 4
)

// RowFromSpec returns the row of a kernel that a user describes, or says why no compiler could make it.
// The VGPRs of spec do not yet include its AGPRs. If it has no MaxBlock, it is taken to be built for blockSize.
func RowFromSpec(p target.Processor, spec codeobject.Kernel, blockSize int) (*Row, error) {
	k := &spec
	if _, err := k.Occupancy(p); err != nil {
		return nil, err
	}
	if k.AGPRs > 0 && !p.Has(target.AGPRs) {
		return nil, fmt.Errorf("%s has no AGPRs", p)
	}
	k.WaveSize = cmp.Or(k.WaveSize, p.WaveSize())
	k.CUMode = k.CUMode && p.Has(target.WGP)
	k.MaxBlock = cmp.Or(k.MaxBlock, min(blockSize, target.MaxBlock), target.MaxBlock)

	limits := p.Limits()
	maxVGPRs := limits.VGPRs(k.WaveSize).PerWave
	unifiedRegisterFile := maxVGPRs > maxRegistersOfOneKind
	if k.AGPRs > 0 && unifiedRegisterFile {
		k.VGPRs = (k.VGPRs+agprAlignment-1)/agprAlignment*agprAlignment + k.AGPRs
	} else {
		k.VGPRs = max(k.VGPRs, k.AGPRs)
	}

	for _, resource := range []struct {
		name        string
		used, limit int
	}{
		{"AGPRs", k.AGPRs, maxRegistersOfOneKind},
		{"vector registers", k.VGPRs, maxVGPRs},
		{"SGPRs", k.SGPRs, maxSGPRs},
		{"bytes of LDS", k.LDSBytes, limits.LDSBytes},
		{"work-items in a block", k.MaxBlock, target.MaxBlock},
	} {
		if resource.used > resource.limit {
			return nil, fmt.Errorf("a kernel for %s can have at most %d %s, not %d",
				p, resource.limit, resource.name, resource.used)
		}
	}
	return new(rowInterner{}.rowWithOccupancy(k, Shared{Target: target.ID{Processor: p}})), nil
}
