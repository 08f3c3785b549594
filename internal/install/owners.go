package install

import "github.com/gfxkit/gfxkit/inventory"

// addOwners sets the packages of an install's parts and missing libraries.
func (d describer) addOwners(*inventory.Install, *group) {} // HOOK(fixes)
