package hardware

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/pci"
)

// The input is the devices of a machine file. A machine is refused, or is complete and has GPUs that differ.
func FuzzNew(f *testing.F) {
	f.Add(`{"processor": "gfx1030", "compute_units": 60, "pci_id": "1002:73bf"}, {"processor": "gfx1103"}`)
	f.Add(`{"target": "gfx942:sramecc+:xnack+", "node": 7, "pci_address": "0000:05:00.1", "memory_bytes": 4096},
		{"processor": "gfx942", "node": 2, "render_node": "/dev/dri/renderD128", "access": "not_passed"}`)
	f.Add(`{"amd": true, "access": "refused"}`)
	f.Fuzz(func(t *testing.T, devices string) {
		source, err := device.Read(strings.NewReader(`{"schema": 1, "devices": [` + devices + `]}`))
		if err != nil {
			return
		}
		m, err := New(source)
		if err != nil {
			return
		}
		lastNode, minors := cpuNode, map[uint32]bool{}
		for _, g := range m.GPUs {
			if g.MarketingName == "" || g.ComputeUnits <= 0 || g.MemoryBytes <= 0 {
				t.Errorf("incomplete: %+v", g)
			}
			if *g.Node <= lastNode || minors[g.RenderMinor] {
				t.Errorf("node %d or render node %d is taken", *g.Node, g.RenderMinor)
			}
			lastNode, minors[g.RenderMinor] = *g.Node, true
			// The address names a directory.
			if address := pci.ParseAddress(g.PCIAddress); address == nil || address.String() != g.PCIAddress {
				t.Errorf("the address is %q", g.PCIAddress)
			}
		}
	})
}
