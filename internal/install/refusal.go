package install

import "github.com/gfxkit/gfxkit/inventory"

// refusals returns the binaries of a group that cannot be loaded. g.processes has each of its processes.
func (d describer) refusals(*group) []inventory.Refusal { return nil } // HOOK(loading)
