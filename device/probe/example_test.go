package probe_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe"
)

func Example() {
	probe.Init() // first thing in main

	m, err := probe.Detect(context.Background(), probe.Options{Backends: []device.Backend{device.Vulkan, device.HIP}})
	if err != nil {
		log.Fatal(err)
	}
	for _, backend := range m.Backends {
		fmt.Println("asked", backend.Name) // its Status and Detail say what came of that
	}
	for _, d := range m.Devices {
		if warp, err := device.Query(d, device.AttrWarpSize); err == nil && !d.Software {
			log.Printf("%s runs %d threads in step", d, warp)
		}
	}
	// Output:
	// asked hip
	// asked vulkan
}
