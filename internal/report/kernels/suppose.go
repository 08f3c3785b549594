package kernels

import (
	"cmp"
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/target"
)

// Suppose returns the row of a kernel that a user describes, or says why no compiler could
// make it. Its VGPRs do not yet include its AGPRs. With no MaxBlock it is built for block.
func Suppose(p target.Processor, described *codeobject.Kernel, block int) (*Row, error) {
	const mostSGPRs, mostOfOneKind, agprAlignment = 128, 256, 4
	k := *described
	if _, err := k.Occupancy(p); err != nil {
		return nil, err
	}
	k.WaveSize = cmp.Or(k.WaveSize, p.WaveSize())
	k.CUMode = k.CUMode && p.Has(target.WGP)
	k.MaxBlock = cmp.Or(k.MaxBlock, min(block, target.MaxBlock), target.MaxBlock)
	limits := p.Limits()
	mostVGPRs := limits.VGPRs(k.WaveSize).PerWave
	if k.AGPRs > 0 && mostVGPRs > mostOfOneKind { // both kinds share one file
		k.VGPRs = (k.VGPRs+agprAlignment-1)/agprAlignment*agprAlignment + k.AGPRs
	} else {
		k.VGPRs = max(k.VGPRs, k.AGPRs)
	}
	tooMany := func(have, most int, what string) error {
		if have > most {
			return fmt.Errorf("a kernel for %s can have at most %d %s, not %d", p, most, what, have)
		}
		return nil
	}
	if k.AGPRs > 0 && !p.Has(target.AGPRs) {
		return nil, fmt.Errorf("%s has no AGPRs", p)
	}
	if err := cmp.Or(
		tooMany(k.AGPRs, mostOfOneKind, "AGPRs"), tooMany(k.VGPRs, mostVGPRs, "vector registers"), tooMany(k.SGPRs, mostSGPRs, "SGPRs"),
		tooMany(k.LDSBytes, limits.LDSBytes, "bytes of LDS"), tooMany(k.MaxBlock, target.MaxBlock, "work-items in a block"),
	); err != nil {
		return nil, err
	}
	row := rowMaker{}.newRow(nil, target.ID{Processor: p}, &k)
	return &row, nil
}
