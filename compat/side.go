package compat

import (
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// judgeSide judges a part whose files the software picks by name.
func (t *trial) judgeSide(part *inventory.Part, gpu target.ID) finding {
	for _, choice := range part.Side.Choices {
		for _, id := range choice.Targets {
			if id.Matches(gpu) {
				return t.judgeBundles(choice.Bundles, gpu)
			}
		}
	}
	return finding{verdict: Fails, fault: faultNoCode, cause: has(part.Targets(), gpu.Processor)}
}
