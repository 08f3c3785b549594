package hardware

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// The render nodes that libhsakmt opens.
const (
	renderNodePrefix = "/dev/dri/renderD"
	firstRenderMinor = 128
)

// MaxGPUs is the number of those render nodes.
const MaxGPUs = 128

const (
	// cpuNode is the node of the machine's one CPU.
	cpuNode = 0
	// maxNode bounds the number in a corrupt machine file, since each node below it is written.
	maxNode = 255
	// firstGPUID plus its node is a GPU's gpu_id.
	firstGPUID = 1000
)

// assignNodes keeps each stated node that comes after the previous GPU's, and else takes the next.
func (m *Machine) assignNodes() {
	previous := cpuNode
	for i := range m.GPUs {
		g := &m.GPUs[i]
		node := previous + 1
		switch {
		case g.Node == nil:
		case previous < *g.Node && *g.Node <= maxNode:
			node = *g.Node
		default:
			m.note("%s is KFD node %d and not %d, so its own override is %s",
				g.Device, node, *g.Node, rocm.EnvNodeOverride(node))
		}
		g.Node, g.ID = &node, uint32(firstGPUID+node)
		previous = node
	}
}

// assignRenderNodes keeps the stated render nodes that the runtime can open, and gives the other GPUs free ones.
func (m *Machine) assignRenderNodes() {
	taken := map[uint32]bool{}
	for i, g := range m.GPUs {
		minor, err := strconv.ParseUint(strings.TrimPrefix(g.RenderNode, renderNodePrefix), 10, 8)
		if err == nil && minor >= firstRenderMinor && !taken[uint32(minor)] {
			m.GPUs[i].RenderMinor = uint32(minor)
			taken[uint32(minor)] = true
		}
	}
	for i := range m.GPUs {
		g := &m.GPUs[i]
		for minor := uint32(firstRenderMinor); g.RenderMinor == 0; minor++ {
			if !taken[minor] {
				g.RenderMinor, taken[minor] = minor, true
			}
		}
		g.RenderNode = fmt.Sprint(renderNodePrefix, g.RenderMinor)
	}
}

// assignAddresses puts GPU i, unless its address is stated, on bus 3*(i+1) or the next one that is free.
// Stated addresses are kept even if they are equal, as those of a card's partitions can be.
func (m *Machine) assignAddresses() {
	const busesPerGPU, busesPerDomain = 3, 256
	taken := map[pci.Address]bool{}
	for _, g := range m.GPUs {
		taken[pci.Address{Domain: g.address.Domain, Bus: g.address.Bus}] = true
	}
	for i := range m.GPUs {
		g := &m.GPUs[i]
		for n := uint32(busesPerGPU * (i + 1)); g.address.IsZero(); n++ {
			address := pci.Address{Domain: n / busesPerDomain, Bus: n % busesPerDomain}
			if address.Bus != 0 && !taken[address] {
				g.address, taken[address] = address, true
			}
		}
		g.PCIAddress = g.address.String()
	}
}
