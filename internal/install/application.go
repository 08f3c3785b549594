package install

import "github.com/gfxkit/gfxkit/inventory"

// addApplication sets the install's Application, if its group is one.
func (d describer) addApplication(*inventory.Install, *group) {} // HOOK(apps)
