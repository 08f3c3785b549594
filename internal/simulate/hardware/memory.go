package hardware

import (
	"cmp"

	"github.com/gfxkit/gfxkit/device"
)

const (
	// systemBytes is the memory of the machine that the GPU is in.
	systemBytes int64 = 32 << 30
	// gttBytes is what Linux lets a GPU use of it by default.
	gttBytes = systemBytes / 2
	// carveOutBytes is what the firmware commonly sets aside as an iGPU's VRAM.
	carveOutBytes int64 = 512 << 20
)

// CompleteMemory returns d with the memory sizes that it lacks, and all of it free unless d says otherwise.
// A card offers programs its VRAM. An iGPU offers its GTT, as KFD does on current kernels.
// A card of unknown size is returned as it is.
func CompleteMemory(d device.Device) device.Device {
	if !d.Integrated && d.MemoryBytes == 0 && d.VRAMBytes == 0 {
		return d
	}
	if d.Integrated {
		d.VRAMBytes = cmp.Or(d.VRAMBytes, carveOutBytes)
		d.GTTBytes = cmp.Or(d.GTTBytes, max(d.MemoryBytes, gttBytes))
		d.MemoryBytes = cmp.Or(d.MemoryBytes, max(d.VRAMBytes, d.GTTBytes))
	} else {
		d.VRAMBytes = cmp.Or(d.VRAMBytes, d.MemoryBytes)
		d.GTTBytes = cmp.Or(d.GTTBytes, gttBytes)
		d.MemoryBytes = cmp.Or(d.MemoryBytes, d.VRAMBytes)
	}
	d.FreeVRAMBytes = cmp.Or(d.FreeVRAMBytes, new(d.VRAMBytes))
	d.FreeGTTBytes = cmp.Or(d.FreeGTTBytes, new(d.GTTBytes))
	return d
}
