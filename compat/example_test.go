package compat_test

import (
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func ExampleCheck() {
	id := target.ID{Processor: "gfx1100"}
	code := inventory.Entry{Target: id, Size: 4096, Header: codeobject.Header{Format: codeobject.ELF, Target: id, Version: 5, HSA: true}}
	inv := &inventory.Inventory{Installs: []inventory.Install{{
		Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 3}},
		Parts: []inventory.Part{{
			Path: "libkernels.so", Role: inventory.Required, Loading: inventory.Linked,
			Bundles: []inventory.Bundle{{Container: inventory.Plain, Entries: []inventory.Entry{code}}},
		}},
	}}}
	// An integrated GPU without code comes before the card.
	machine := device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: "gfx1036"}}, {AMD: true, Target: id}}}

	card := compat.Check(inv, []device.Machine{machine}, compat.Options{}).GPUs[1]
	fmt.Println(card.Verdict, card.Fixes[0].Env)
	// Output: fails map[HIP_VISIBLE_DEVICES:1]
}
