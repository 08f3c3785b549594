package gputest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
	"github.com/gfxkit/gfxkit/target"
)

// Mock is the backend of the devices that this package makes.
const Mock device.Backend = "mock"

// earlySilicon lists the retired processors that MIOpen's tests still cover.
// Each is mocked with the number of compute units of a product.
var earlySilicon = []struct {
	processor target.Processor
	product   string
}{
	{"gfx940", "Instinct MI300A"},
	{"gfx941", "Instinct MI300X"},
}

// Devices returns a mock of each known device of the families: one for each processor
// and number of compute units that AMD sells, sorted by both. Of several such products, it has the
// name and the memory of the first in [target.Products]; [New] gives the others.
func Devices(families Families) []device.Device {
	var devices []device.Device
	add := func(p target.Processor, product target.Product) {
		d := device.Device{AMD: true, Name: product.Name, Target: target.ID{Processor: p}}
		d.ComputeUnits = product.ComputeUnits
		d.MemoryBytes = product.MemoryBytes
		isDuplicate := slices.ContainsFunc(devices, func(other device.Device) bool {
			return other.Target.Processor == p && other.ComputeUnits == d.ComputeUnits
		})
		if d.ComputeUnits == 0 || !families.Contains(d) || isDuplicate {
			return
		}
		// Take the features that the product usually has.
		if usual, _, err := target.Find(product.Name); err == nil {
			d.Target.SRAMECC = usual.SRAMECC
			d.Target.XNACK = usual.XNACK
		}
		devices = append(devices, mock(d))
	}
	for _, product := range target.Products() {
		add(product.Processor, product)
		for _, early := range earlySilicon {
			if early.product == product.Name {
				add(early.processor, product)
			}
		}
	}
	slices.SortFunc(devices, func(a, b device.Device) int {
		return cmp.Or(a.Target.Processor.Compare(b.Target.Processor), a.ComputeUnits-b.ComputeUnits)
	})
	return devices
}

// New returns a mock of any AMD GPU, even one of no family. The name is one that [device.ForGPU] accepts:
// "RX 6700 XT", "gfx90a:xnack+". Only a product's name gives the compute units and a card's memory.
func New(name string) (device.Device, error) {
	m, err := device.ForGPU(name)
	if err != nil {
		return device.Device{}, err
	}
	d := m.Devices[0]
	if d.Target.Processor.Arch() != target.AMDGCN {
		return device.Device{}, fmt.Errorf("cannot mock %s: it is not a known processor of GCN or later",
			d.Target.Processor)
	}
	return mock(d), nil
}

// mock adds the attributes that the processor and the size of memory determine. Clock rate and driver stay unreported.
func mock(d device.Device) device.Device {
	p := d.Target.Processor
	d.Backend = Mock
	d.Name = cmp.Or(d.Name, string(p))
	d.ComputeVersion = fmt.Sprintf("%d.%d", p.ISA().Major, p.ISA().Minor)
	d.WarpSize = p.WaveSize()
	d.MaxThreadsPerBlock = target.MaxBlock
	d.MaxThreadDimensions = [3]int{target.MaxBlock, target.MaxBlock, target.MaxBlock}
	d.MaxSharedMemoryPerBlock = int64(p.Limits().LDSBytes)
	d.MaxAllocationBytes = device.NoLimit
	d.CooperativeLaunch = new(false)
	d.PCIeAtomics = new(true)
	return hardware.CompleteMemory(d.Identify())
}

// Machine returns a Linux machine with one CPU, the devices in this order, and no environment variable set.
// It gives each device its KFD node and its render node.
func Machine(devices ...device.Device) device.Machine {
	const firstRenderMinor = 128
	m := device.Machine{OS: target.Linux, Devices: slices.Clone(devices), Env: device.Env{}}
	for i := range m.Devices {
		m.Devices[i].Node = new(i + 1)
		m.Devices[i].RenderNode = fmt.Sprintf("/dev/dri/renderD%d", firstRenderMinor+i)
	}
	return m
}

// WithMemory returns d with this much VRAM and GTT, in bytes, all of it free.
// Its MemoryBytes is the VRAM, on an iGPU too.
func WithMemory(d device.Device, vram, gtt int64) device.Device {
	d.MemoryBytes = vram
	d.VRAMBytes, d.FreeVRAMBytes = vram, &vram
	d.GTTBytes, d.FreeGTTBytes = gtt, &gtt
	return d
}
