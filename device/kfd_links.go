package device

import (
	"fmt"
	"slices"
)

// The types of link that have atomics unless their flags say otherwise.
const (
	linkHyperTransport = 1
	linkPCIe           = 2
	linkQPI            = 5
	linkXGMI           = 11
)

// The flags of a link. The others count only if linkFlagsValid is set.
const (
	linkFlagsValid  = 1 << 0
	linkNoAtomics32 = 1 << 2
	linkNoAtomics64 = 1 << 3
	linkNoPeerDMA   = 1 << 4
)

// hostAtomics reports whether a GPU's link to one of the CPUs' nodes has atomics. It is nil if the topology
// does not describe that link.
func (t topology) hostAtomics(node int, p kfdProperties, cpus []int) *bool {
	const maxLinks = 256 // bounds the count in a corrupt file
	// The link to the CPU is the first, so the many between GPUs are not read.
	for i := range min(p.linkCount, maxLinks) {
		link, err := readProperties(t.files, t.path(node, fmt.Sprintf("io_links/%d/properties", i)))
		if err != nil || !link.hasFlags {
			return nil
		}
		if slices.Contains(cpus, plausibleInt(link.nodeTo)) {
			return new(link.hasAtomics())
		}
	}
	return nil
}

// hasAtomics decides as the runtime does, for which either width is enough.
//
// Source: measured on HIP 5.7 to 7.2; RegisterLinkInfo in ROCr's amd_topology.cpp, and checkAtomicSupport in ROCm/clr.
func (p kfdProperties) hasAtomics() bool {
	const neither = linkNoAtomics32 | linkNoAtomics64
	switch {
	case p.flags&linkFlagsValid == 0:
		return slices.Contains([]uint64{linkHyperTransport, linkPCIe, linkQPI, linkXGMI}, p.linkType)
	case p.flags&linkNoPeerDMA != 0: // ROCr drops the link, and HIP then takes the memory for the GPU's own
		return true
	}
	return p.flags&neither != neither
}
