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

func ExampleFix() {
	var bundle inventory.Bundle
	for _, id := range []target.ID{{Processor: "gfx1030"}, {Processor: "gfx1100"}} {
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: 5, HSA: true}
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 4096, Header: header})
	}
	inv := &inventory.Inventory{Installs: []inventory.Install{{Parts: []inventory.Part{{
		Path: "libkernels.so", Role: inventory.Required, Loading: inventory.Linked, Bundles: []inventory.Bundle{bundle},
	}}}}}
	machine := device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: "gfx1031"}}}}

	gpu := compat.Check(inv, []device.Machine{machine}, compat.Options{}).GPUs[0]
	fmt.Println(gpu.Verdict, gpu.Reason)
	for _, fix := range gpu.Fixes {
		fmt.Println(fix.Kind, fix.Steps[0].Targets, fix.Env)
	}
	// Output:
	// fails missing_code
	// rebuild [gfx1031] map[]
	// override [gfx1030] map[HSA_OVERRIDE_GFX_VERSION:10.3.0]
}

func ExampleCheckMachines() {
	machine := device.Machine{Devices: []device.Device{{AMD: true, Target: target.ID{Processor: "gfx1201"}}}}
	opts := compat.Options{Runtime: inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 1}}}

	gpu := compat.CheckMachines([]device.Machine{machine}, opts).GPUs[0]
	fmt.Println(gpu.Verdict, gpu.Reason, gpu.Fixes[0].Kind, gpu.Fixes[0].Steps[0].ROCm)
	// Output: fails unsupported_gpu change_rocm 6.2
}
