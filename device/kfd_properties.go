package device

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// kfdProperties holds the values that this package uses from a "properties" file, which has one
// "name number" on each line. Nodes, their memory banks and their links each have such a file.
type kfdProperties struct {
	// Of a node.
	simdCount, simdPerCU, waveSize, ldsKiB, clockMHz uint64
	targetVersion, capability, uniqueID              uint64
	deviceID, domain, location                       uint64
	renderMinor, cpuCores, bankCount, localMemory    uint64
	linkCount                                        uint64
	hasSIMDCount, hasCapability                      bool

	// Of a memory bank.
	heapType, sizeInBytes uint64

	// Of a link.
	linkType, nodeTo, flags uint64
	hasFlags                bool
}

func readProperties(files fs.FS, name string) (kfdProperties, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return kfdProperties{}, err
	}
	p, err := parseProperties(data)
	if err != nil {
		return kfdProperties{}, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func parseProperties(data []byte) (kfdProperties, error) {
	var p kfdProperties
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		name, value, _ := bytes.Cut(line, []byte(" "))
		field := p.field(name)
		if field == nil {
			continue
		}
		n, err := strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 64)
		if err != nil {
			return kfdProperties{}, fmt.Errorf("the line %.60q does not end in a number", line)
		}
		*field = n
	}
	return p, nil
}

// field returns where to store the named property, or nil if it is not used.
func (p *kfdProperties) field(name []byte) *uint64 {
	switch string(name) {
	case "simd_count":
		p.hasSIMDCount = true
		return &p.simdCount
	case "capability":
		p.hasCapability = true
		return &p.capability
	case "simd_per_cu":
		return &p.simdPerCU
	case "wave_front_size":
		return &p.waveSize
	case "lds_size_in_kb":
		return &p.ldsKiB
	case "max_engine_clk_fcompute":
		return &p.clockMHz
	case "gfx_target_version":
		return &p.targetVersion
	case "unique_id":
		return &p.uniqueID
	case "device_id":
		return &p.deviceID
	case "domain":
		return &p.domain
	case "location_id":
		return &p.location
	case "drm_render_minor":
		return &p.renderMinor
	case "cpu_cores_count":
		return &p.cpuCores
	case "mem_banks_count":
		return &p.bankCount
	case "local_mem_size":
		return &p.localMemory
	case "heap_type":
		return &p.heapType
	case "size_in_bytes":
		return &p.sizeInBytes
	case "io_links_count":
		return &p.linkCount
	case "type":
		return &p.linkType
	case "node_to":
		return &p.nodeTo
	case "flags":
		p.hasFlags = true
		return &p.flags
	}
	return nil
}

// The fields of "capability".
const (
	capabilityRevisionShift = 22
	capabilityRevisionMask  = 0xf
	// capabilitySRAMECC is set while sramecc is on.
	capabilitySRAMECC = 1 << 26
)

// device describes the GPU that has these properties.
func (p kfdProperties) device() Device {
	d := Device{
		Backend:                 KFD,
		AMD:                     true,
		Integrated:              p.cpuCores > 0,
		WarpSize:                plausibleInt(p.waveSize),
		MaxClockMHz:             plausibleInt(p.clockMHz),
		MaxSharedMemoryPerBlock: int64(plausibleInt(p.ldsKiB)) << 10,
		MaxThreadsPerBlock:      target.MaxBlock,
		MaxThreadDimensions:     [3]int{target.MaxBlock, target.MaxBlock, target.MaxBlock},
	}
	if p.simdPerCU > 0 {
		d.ComputeUnits = plausibleInt(p.simdCount / p.simdPerCU)
	}
	if p.deviceID != 0 {
		d.PCIID = target.PCIID{Vendor: target.VendorAMD, Device: uint16(p.deviceID)}
	}
	if p.location != 0 {
		d.PCIAddress = p.pciAddress().String()
	}
	if p.renderMinor != 0 {
		d.RenderNode = "/dev/dri/" + renderNodeName(p.renderMinor)
	}
	if p.uniqueID != 0 {
		d.UUID = fmt.Sprintf(uuidPrefix+"%016x", p.uniqueID)
	}
	isa := p.isa()
	d.Target.Processor = isa.Processor()
	if processor, ok := rocm.ProcessorByPCIID(d.PCIID, isa); ok {
		d.Target.Processor = processor
	}
	if p.hasCapability && rocm.StrictVariant(d.Target.Processor) != "" {
		d.ASICRevision = new(int(p.capability >> capabilityRevisionShift & capabilityRevisionMask))
	}
	if p.hasCapability && d.Target.Processor.Has(target.SRAMECC) {
		d.Target.SRAMECC = target.Off
		if p.capability&capabilitySRAMECC != 0 {
			d.Target.SRAMECC = target.On
		}
	}
	return d
}

// isa decodes gfx_target_version, which has two decimal digits for each part: 90010 is 9.0.10.
func (p kfdProperties) isa() target.ISA {
	version := plausibleInt(p.targetVersion)
	return target.ISA{Major: version / 10000, Minor: version / 100 % 100, Stepping: version % 100}
}

// pciAddress decodes location_id, which has 8 bits of bus, 5 of device and 3 of function.
func (p kfdProperties) pciAddress() pci.Address {
	location := uint32(plausibleInt(p.location))
	return pci.Address{
		Domain:   uint32(plausibleInt(p.domain)),
		Bus:      location >> 8 & 0xff,
		Device:   location >> 3 & 0x1f,
		Function: location & 0x7,
	}
}

// plausibleInt returns n, or 0 for "unknown" if n is too large to be true.
func plausibleInt(n uint64) int {
	const limit = 1 << 30
	if n >= limit {
		return 0
	}
	return int(n)
}
