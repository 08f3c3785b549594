package launch_test

import (
	"fmt"
	"log"

	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

func ExampleLower() {
	ir, err := launch.Lower(launch.Options{}, launch.FlatWorkGroupSize{Min: 32, Max: 64}, launch.MaxNumWorkGroups{128})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("define amdgpu_kernel void @k() %s\n", ir)
	// Output:
	// define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="32,64" "amdgpu-max-num-workgroups"="128,1,1" "uniform-work-group-size"="true"
}

func ExampleIR_Budget() {
	ir, err := launch.LowerSource(launch.Options{}, "__launch_bounds__(2 * N, 4)", launch.Binding{Name: "N", Value: "128"})
	if err != nil {
		log.Fatal(err)
	}
	budget, err := ir.Budget(target.ID{Processor: "gfx942"}, launch.Mode{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(budget.VGPRs, "VGPRs, for", budget.MinWaves, "to", budget.MaxWaves, "waves")
	// Output: 128 VGPRs, for 4 to 8 waves
}
