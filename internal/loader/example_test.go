package loader_test

import (
	"fmt"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This is the example of the package's overview.
func Example() {
	igpu, card := target.ID{Processor: "gfx1036"}, target.ID{Processor: "gfx1100"}
	header := codeobject.Header{Format: codeobject.ELF, Target: card, Version: 5, HSA: true}
	library := loader.NewPart(&inventory.Part{
		Role:    inventory.Required,
		Loading: inventory.Linked,
		Bundles: []inventory.Bundle{{Container: inventory.Plain, Entries: []inventory.Entry{{Target: card, Size: 1, Header: header}}}},
	})
	scenario := loader.Scenario{
		Software: &loader.Software{Parts: []loader.Part{library}},
		Runtime:  loader.ResolveRuntime(inventory.Runtime{ROCm: inventory.Version{Major: 6, Minor: 3}}),
		GPUs:     []device.Device{{AMD: true, Target: igpu}, {AMD: true, Target: card}},
	}

	gpus := scenario.Judge().GPUs
	fmt.Println(gpus[0].Parts[0].Reason == loader.NotBuilt, gpus[0].Parts[0].Targets)
	fmt.Println(gpus[1].Parts[0].Reason == loader.OtherGPUNotBuilt, gpus[1].Parts[0].OtherGPU.Index)

	scenario.Runtime = loader.ResolveRuntime(inventory.Runtime{ROCm: inventory.Version{Major: 10}})
	gpus = scenario.Judge().GPUs
	fmt.Println(gpus[1].Verdict == loader.Unknown, gpus[1].Reason == loader.Uncertain, len(gpus[1].Questions))
	// Output:
	// true [gfx1100]
	// true 0
	// true true 1
}
