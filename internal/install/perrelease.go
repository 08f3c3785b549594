package install

import (
	"github.com/gfxkit/gfxkit/internal/install/fileset"
	"github.com/gfxkit/gfxkit/inventory"
)

// annotateSet adds to the part of a set what decides which of its files is picked.
func (d describer) annotateSet(*inventory.Part, *fileset.Set) {} // HOOK(python)
