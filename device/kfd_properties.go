package device

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/target"
)

// properties holds the lines of a node's or a memory bank's file that matter here.
type properties struct {
	simdCount, simdPerCU, waveSize, ldsKiB, clockMHz uint64
	version, capability, uniqueID                    uint64
	deviceID, domain, location                       uint64
	renderMinor, cpuCores, banks, localMemory        uint64
	heapType, sizeInBytes                            uint64
	hasSIMDCount, hasCapability                      bool
}

func (t topology) properties(name string) (properties, error) {
	data, err := fs.ReadFile(t.files, name)
	if err != nil {
		return properties{}, err
	}
	p, err := parseProperties(data)
	if err != nil {
		return properties{}, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func parseProperties(data []byte) (properties, error) {
	var p properties
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		name, value, _ := bytes.Cut(line, []byte(" "))
		field := p.field(name)
		if field == nil {
			continue
		}
		var err error
		if *field, err = strconv.ParseUint(string(bytes.TrimSpace(value)), 10, 64); err != nil {
			return properties{}, fmt.Errorf("the line %.60q does not end in a number", line)
		}
	}
	return p, nil
}

func (p *properties) field(name []byte) *uint64 {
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
		return &p.version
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
		return &p.banks
	case "local_mem_size":
		return &p.localMemory
	case "heap_type":
		return &p.heapType
	case "size_in_bytes":
		return &p.sizeInBytes
	}
	return nil
}

func (p properties) device() Device {
	const sramECCBit = 1 << 26
	d := Device{
		Backend: KFD, AMD: true, Integrated: p.cpuCores > 0,
		WarpSize: count(p.waveSize), MaxClockMHz: count(p.clockMHz), MaxSharedMemoryPerBlock: int64(count(p.ldsKiB)) << 10,
		MaxThreadsPerBlock: target.MaxBlock, MaxThreadDimensions: [3]int{target.MaxBlock, target.MaxBlock, target.MaxBlock},
	}
	if p.simdPerCU > 0 {
		d.ComputeUnits = count(p.simdCount / p.simdPerCU)
	}
	if p.deviceID != 0 {
		d.PCIID = target.PCIID{Vendor: target.VendorAMD, Device: uint16(p.deviceID)}
	}
	if p.location != 0 {
		location := count(p.location)
		d.PCIAddress = english.PCIAddress(count(p.domain), location>>8&0xff, location>>3&0x1f, location&7)
	}
	if p.uniqueID != 0 {
		d.UUID = fmt.Sprintf("GPU-%016x", p.uniqueID)
	}
	version := count(p.version)
	isa := target.ISA{Major: version / 10000, Minor: version / 100 % 100, Stepping: version % 100}
	d.Target.Processor = isa.Processor()
	if pinned, ok := d.PCIID.RuntimeProcessor(); ok && isa.Major <= 10 {
		d.Target.Processor = pinned
	}
	if p.hasCapability && d.Target.Processor.Has(target.SRAMECC) {
		d.Target.SRAMECC = target.Off
		if p.capability&sramECCBit != 0 {
			d.Target.SRAMECC = target.On
		}
	}
	return d
}

// count turns a number that is too large to be true into "not known".
func count(n uint64) int {
	if n >= 1<<30 {
		return 0
	}
	return int(n)
}
