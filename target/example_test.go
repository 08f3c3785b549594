package target_test

import (
	"fmt"

	"github.com/gfxkit/gfxkit/target"
)

func Example() {
	gpu, product, err := target.Find("rx6700xt")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(product.Name, "is", gpu, "of", gpu.Processor.Family())
	for _, built := range []target.Processor{"gfx1030", "gfx10-3-generic"} {
		fmt.Println(built, target.ID{Processor: built}.Matches(gpu))
	}
	// Output:
	// Radeon RX 6700 XT is gfx1031 of RDNA2
	// gfx1030 false
	// gfx10-3-generic true
}

func ExampleTensileAccepts() {
	fmt.Println(target.TensileAccepts("gfx908", "gfx900"), target.TensileAccepts("gfx908", "gfx906"))
	// Output: true false
}
