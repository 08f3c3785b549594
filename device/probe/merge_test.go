package probe

import (
	"fmt"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/device/probe/internal/driver"
	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

func lists(backend device.Backend, devices ...driver.Device) backendResult {
	a := backendResult{status: device.BackendStatus{Name: backend}}
	for _, d := range devices {
		a.observations = append(a.observations, newObservation(backend, d))
	}
	return a
}

func kfdLists(devices ...device.Device) backendResult {
	return kfdResult(device.Machine{Devices: devices, Backends: []device.BackendStatus{{Name: device.KFD}}})
}

func inKFD(processor target.Processor, address string) device.Device {
	return device.Device{Backend: device.KFD, AMD: true, Target: target.ID{Processor: processor}, PCIAddress: address}
}

func TestMerge(t *testing.T) {
	const amd, nvidia = 0x1002, 0x10de
	at := pci.ParseAddress
	radv := func(address string) driver.Device {
		return driver.Device{Driver: "radv", Name: "AMD Radeon RX 7900 XTX (RADV NAVI31)", VendorID: amd, DeviceID: 0x744c, Address: at(address)}
	}
	amdvlk := radv("0000:03:00.0")
	amdvlk.Driver = "AMD open-source driver"
	hip := driver.Device{Name: "AMD Radeon RX 7900 XTX", Arch: "gfx1100", VendorID: amd, Address: at("0000:00:00.0")}
	llvmpipe := driver.Device{Name: "llvmpipe (LLVM 15.0.6, 256 bits)", VendorID: amd, DeviceID: 0x744c, Address: at("0000:03:00.0")}

	for name, c := range map[string]struct {
		results []backendResult
		want    []string
	}{
		"identical cards differ by address": {
			[]backendResult{kfdLists(inKFD("gfx1100", "0000:03:00.0"), inKFD("gfx1100", "0000:06:00.0")), lists(device.Vulkan, radv("0000:06:00.0"))},
			[]string{"kfd [] gfx1100", "kfd [vulkan] gfx1100"},
		},
		"two Vulkan drivers, one card": {
			[]backendResult{lists(device.Vulkan, radv("0000:03:00.0"), amdvlk)},
			[]string{"vulkan [] gfx1100"},
		},
		"AMD's OpenCL gives no domain": {
			[]backendResult{kfdLists(inKFD("gfx942", "0001:05:00.0"), inKFD("gfx942", "0002:05:00.0")), lists(device.OpenCL,
				driver.Device{Arch: "gfx942", VendorID: amd, Address: &pci.Address{Bus: 5, NoDomain: true}},
				driver.Device{Arch: "gfx942", VendorID: amd, Address: &pci.Address{Bus: 5, NoDomain: true}})},
			[]string{"kfd [opencl] gfx942", "kfd [opencl] gfx942"},
		},
		"partitions that share an address stay apart": {
			[]backendResult{kfdLists(inKFD("gfx942", "0000:05:00.0"), inKFD("gfx942", "0000:05:00.0"))},
			[]string{"kfd [] gfx942", "kfd [] gfx942"},
		},
		"WSL reports no addresses": {
			[]backendResult{
				lists(device.HIP, hip, hip),
				lists(device.Vulkan, driver.Device{Name: "Microsoft Direct3D12 (AMD Radeon RX 7900 XTX)", VendorID: amd, DeviceID: 0x744c}),
				lists(device.OpenGL, driver.Device{Name: "D3D12 (AMD Radeon RX 7900 XTX)"}),
			},
			[]string{"hip [vulkan opengl] gfx1100", "hip [] gfx1100"},
		},
		"a card that ROCm does not list": {
			[]backendResult{kfdLists(inKFD("gfx1100", "0000:06:00.0")), lists(device.Vulkan, radv("0000:03:00.0"), radv("0000:06:00.0"))},
			[]string{"kfd [vulkan] gfx1100", "vulkan [] gfx1100outside_rocm"},
		},
		"Vulkan does not rescue a GPU that KFD cannot name": {
			[]backendResult{kfdLists(inKFD("", "0000:03:00.0")), lists(device.Vulkan, radv("0000:03:00.0"))},
			[]string{"kfd [vulkan] "},
		},
		"NVIDIA by name": {
			[]backendResult{
				lists(device.CUDA,
					driver.Device{Name: "NVIDIA GeForce RTX 3060 Ti", VendorID: nvidia, Address: at("0000:01:00.0")},
					driver.Device{Name: "NVIDIA GeForce RTX 3060", VendorID: nvidia, Address: at("0000:02:00.0")}),
				lists(device.OpenGL, driver.Device{Name: "NVIDIA GeForce RTX 3060/PCIe/SSE2"}),
			},
			[]string{"cuda [] ", "cuda [opengl] "},
		},
		"a Mac": {
			[]backendResult{
				lists(device.Metal, driver.Device{Name: "Apple M2"}),
				lists(device.OpenCL, driver.Device{Name: "Apple M2", VendorID: 0x1027f00}),
				lists(device.Vulkan, driver.Device{Name: "Apple M2", VendorID: 0x106b, DeviceID: 0xe0403ef}),
			},
			[]string{"metal [opencl vulkan] "},
		},
		"a software renderer on a card's device file is not that card": {
			[]backendResult{kfdLists(inKFD("gfx1100", "0000:03:00.0")), lists(device.OpenGL, llvmpipe, llvmpipe)},
			[]string{"kfd [] gfx1100", "opengl [] "},
		},
	} {
		m := device.Machine{Devices: merge(c.results)}
		var got []string
		for _, d := range m.Devices {
			got = append(got, fmt.Sprintf("%s %s %s%s", d.Backend, d.AlsoSeenBy, d.Target, d.Access))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if err := m.Save(io.Discard); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// On captured machines, each GPU that Vulkan lists in reverse order must be matched with its own node.
func TestMergeWithARealTopology(t *testing.T) {
	m, err := device.Load(testenv.Shared(t, "data", "machines", "composite-six-gpus"))
	if err != nil {
		t.Fatal(err)
	}
	var seen []driver.Device
	for i := len(m.Devices) - 1; i >= 0; i-- {
		d := m.Devices[i]
		seen = append(seen, driver.Device{VendorID: 0x1002, DeviceID: uint32(d.PCIID.Device), Address: pci.ParseAddress(d.PCIAddress)})
	}
	merged := merge([]backendResult{kfdLists(m.Devices...), lists(device.Vulkan, seen...)})
	for i := range m.Devices {
		m.Devices[i].AlsoSeenBy = []device.Backend{device.Vulkan}
	}
	if diff := cmp.Diff(m.Devices, merged); diff != "" || len(merged) != 6 {
		t.Errorf("%d devices: %s", len(merged), diff)
	}
}

func TestObservationFindsTheProcessor(t *testing.T) {
	const amd = 0x1002
	for _, c := range []struct {
		backend device.Backend
		from    driver.Device
		want    string
		cus     int
	}{
		{device.OpenCL, driver.Device{Arch: "gfx90a:sramecc+:xnack-", VendorID: amd, Multiprocessors: 104}, "gfx90a:sramecc+:xnack-", 104},
		{device.OpenCL, driver.Device{Arch: "gfx1031", VendorID: amd, Multiprocessors: 20}, "gfx1031", 40},
		{device.OpenCL, driver.Device{Arch: "Fiji", VendorID: amd, Multiprocessors: 64}, "gfx803", 64},
		{device.OpenCL, driver.Device{Arch: "Ellesmere", Name: "Radeon RX 580 Series", VendorID: amd, DeviceID: 0x67df, Multiprocessors: 36}, "gfx803", 36},
		{device.OpenCL, driver.Device{Name: "AMD Radeon RX 6700 XT (radeonsi, navi22, LLVM 17.0.6, DRM 3.57, 6.8.0)", VendorID: amd, Multiprocessors: 40}, "gfx1031", 40},
		{device.OpenCL, driver.Device{Name: "AMD Radeon Graphics (radeonsi, gfx1103_r1, LLVM 17.0.6, DRM 3.57, 6.8.0)", VendorID: amd}, "gfx1103", 0},
		{device.Vulkan, driver.Device{Name: "AMD Radeon Graphics", VendorID: amd, DeviceID: 0x15bf, ComputeUnits: 12}, "gfx1103", 12},
		{device.Vulkan, driver.Device{Name: "AMD Radeon Graphics (RADV GFX1201)", VendorID: amd, DeviceID: 0xfffe}, "gfx1201", 0},
		{device.Vulkan, driver.Device{Name: "AMD Radeon Graphics", VendorID: amd, DeviceID: 0xfffe}, "", 0},
		{device.Metal, driver.Device{Name: "AMD Radeon RX 6800"}, "gfx1030", 0},
		{device.Vulkan, driver.Device{Name: "NVIDIA GeForce GTX 780M", VendorID: 0x10de, DeviceID: 0x119f}, "", 0},
		{device.OpenCL, driver.Device{Name: "cpu-znver4-AMD Ryzen 7 7840U w/ Radeon 780M Graphics", VendorID: amd, Software: true}, "", 0},
	} {
		if d := newObservation(c.backend, c.from); d.Target.String() != c.want || d.ComputeUnits != c.cus || d.Software && d.AMD {
			t.Errorf("%s %s: got %q with %d CUs, want %q with %d", c.from.Name, c.from.Arch, d.Target, d.ComputeUnits, c.want, c.cus)
		}
	}
}
