package inventory_test

import (
	"fmt"
	"log"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func ExamplePart_Targets() {
	code := func(p target.Processor) inventory.Entry { return inventory.Entry{Target: target.ID{Processor: p}} }
	part := inventory.Part{Path: "libkernels.so", Bundles: []inventory.Bundle{
		{Entries: []inventory.Entry{code("gfx1100"), code("gfx90a")}},
		{Entries: []inventory.Entry{code("gfx1100")}},
	}}
	// gfx90a is listed although it could not run the part, as the second bundle lacks it.
	fmt.Println(part.Targets())
	// Output: [gfx90a gfx1100]
}

func ExampleParseVersion() {
	version, err := inventory.ParseVersion("7.10.0a20251124")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(version, version.Compare(inventory.Version{Major: 7, Minor: 2}) > 0)
	// Output: 7.10 true
}
