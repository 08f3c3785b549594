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

func ExampleResources_Occupancy() {
	kernel := launch.Resources{VGPRs: 72, SGPRs: 40, MaxBlock: 256}
	o, _ := kernel.Occupancy("gfx90a")
	fmt.Printf("%d waves, limited by %s; %s would gain one\n", o.WavesPerSIMD, o.LimitedBy, o.ToGain)
	// Output: 7 waves, limited by vgprs; 8 fewer VGPRs would gain one
}

func ExampleResources_Residency() {
	kernel := launch.Resources{VGPRs: 40}
	compiler, _ := kernel.Occupancy("gfx900")
	launched, _ := kernel.Residency("gfx900", 1024, 0)
	fmt.Println(compiler.WavesPerSIMD, launched.WavesPerSIMD, launched.Blocks)
	// Output: 6 4 1
}
