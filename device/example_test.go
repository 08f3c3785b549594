package device_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

func Example() {
	m, err := device.Read(strings.NewReader(`
		device# 0
		Name: AMD Radeon RX 6900 XT
		multiProcessorCount: 40
		gcnArchName: gfx1030`))
	if err != nil {
		fmt.Println(err)
		return
	}
	gpu := m.Device(0)
	fmt.Println(gpu, gpu.Brief())
	// Output: AMD Radeon RX 6900 XT(80-CU gfx1030) gfx1030(40)
}

func ExampleQuery() {
	m, err := device.ForGPU("MI300X")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(device.Query(m.Device(0), device.AttrWarpSize))
	fmt.Println(device.Query(m.Device(0), device.AttrGCNArch))
	fmt.Println(device.Query(m.Device(1), device.AttrExists))
	_, err = device.Query(m.Device(0), device.AttrMaxClockMHz)
	fmt.Println(errors.Is(err, errors.ErrUnsupported))
	// Output:
	// 64 <nil>
	// gfx942:sramecc+ <nil>
	// false <nil>
	// true
}

func ExampleMachine_View() {
	m, err := device.ForGPU("RX 6700 XT")
	if err != nil {
		fmt.Println(err)
		return
	}
	m.Env = device.Env{device.EnvOverride: "10.3.0"}
	fmt.Println(m.Targets())
	fmt.Println(m.View().GPUs[0].Target)
	// Output:
	// [gfx1031] <nil>
	// gfx1030
}
