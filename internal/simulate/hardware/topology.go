package hardware

import (
	"fmt"
	"runtime"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// The directories of KFD, the compute half of amdgpu. The names and values of the properties in them are
// those of kfd_topology.c and kfd_sysfs.h in Linux.
const (
	kfdClassDir  = "/sys/class/kfd"
	kfdDeviceDir = "/sys/devices/virtual/kfd"
	topologyDir  = kfdDeviceDir + "/kfd/topology"
)

// Figures that no source states and no table has. They are plausible, and nothing more.
const (
	cpuClockMHz         = 3000
	firmwareVersion     = 976 // newer than any that the runtime warns of
	sdmaFirmwareVersion = 80
	memoryBusBits       = 256
	memoryClockMHz      = 1000
)

// cacheSizesKiB has such a figure for each level of cache.
var cacheSizesKiB = [...]int{16, 4096}

// firstSIMDID is the number that KFD gives a GPU's first SIMD.
const firstSIMDID uint32 = 0x80001000

// debugFirmware is the flag of a node whose firmware supports debuggers, as that of GFX9 and later does. Unless each
// node without cores has it, ROCr 6.4 and later fail to close the driver, and cannot start again in the same process.
const debugFirmware = 1 << 29

// property is one line of a "properties" file.
type property struct {
	name  string
	value any
}

func (t *tree) properties(dir string, list []property) {
	var text []byte
	for _, p := range list {
		text = fmt.Appendln(text, p.name, p.value)
	}
	t.file(dir+"/properties", text)
}

func nodeDir(node int) string { return fmt.Sprintf("%s/nodes/%d", topologyDir, node) }

func (m Machine) writeTopology(t *tree) {
	t.deviceFile(rocm.KFDDevice)
	t.link(kfdClassDir+"/kfd", kfdDeviceDir+"/kfd")
	t.directory(kfdDeviceDir + "/kfd/proc") // the processes that use a GPU, which are not listed
	t.line(topologyDir+"/generation_id", 1)
	t.line(topologyDir+"/system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0")
	m.writeCPU(t)
	node := cpuNode + 1
	for _, g := range m.GPUs {
		for ; node < *g.Node; node++ {
			writeEmptyNode(t, node)
		}
		g.writeNode(t)
		node++
	}

	// All GPUs have the same caches, and directories are the slowest thing to write.
	caches := nodeDir(*m.GPUs[0].Node) + "/caches"
	for i, size := range cacheSizesKiB {
		writeCache(t, fmt.Sprintf("%s/%d", caches, i), i+1, size)
	}
	for _, g := range m.GPUs[1:] {
		t.link(nodeDir(*g.Node)+"/caches", caches)
	}
}

// writeCPU writes the node of the host's processors. libhsakmt reads their name and caches from the host.
func (m Machine) writeCPU(t *tree) {
	const heapSystem = 0
	dir := nodeDir(cpuNode)
	memory := systemBytes
	for i, g := range m.GPUs {
		memory = max(memory, g.GTTBytes)
		g.writeLink(t, cpuNode, *g.Node, i)
	}
	writeCPUProperties(t, cpuNode, []property{
		{"cpu_cores_count", runtime.NumCPU()},
		{"mem_banks_count", 1},
		{"caches_count", 0},
		{"io_links_count", len(m.GPUs)},
	})
	writeMemoryBank(t, dir, heapSystem, memory)
}

// writeEmptyNode writes a node without cores or memory. It stands for another of the machine's CPUs, so that
// the GPUs after it keep their numbers. With no cache, libhsakmt would look for that CPU on the host.
func writeEmptyNode(t *tree, node int) {
	writeCPUProperties(t, node, []property{
		{"cpu_cores_count", 0},
		{"mem_banks_count", 0},
		{"caches_count", 1},
		{"io_links_count", 0},
		{"capability", debugFirmware},
	})
	t.properties(nodeDir(node)+"/caches/0", []property{{"level", 1}, {"size", 0}})
	t.directory(nodeDir(node) + "/io_links") // the SMI libraries do not start without it
}

func writeCPUProperties(t *tree, node int, counts []property) {
	dir := nodeDir(node)
	t.line(dir+"/gpu_id", 0)
	t.line(dir+"/name", "")
	t.properties(dir, append(counts, []property{
		{"simd_count", 0},
		{"cpu_core_id_base", 0},
		{"simd_id_base", 0},
		{"gfx_target_version", 0},
		{"vendor_id", 0},
		{"device_id", 0},
		{"location_id", 0},
		{"domain", 0},
		{"drm_render_minor", 0},
		{"max_engine_clk_ccompute", cpuClockMHz},
	}...))
}

func (g GPU) writeNode(t *tree) {
	const heapPublicVRAM = 1
	dir := nodeDir(*g.Node)
	processor := nearestKnown(g.Target.Processor)
	layout := layoutOf(processor, g.ComputeUnits)

	t.line(dir+"/gpu_id", g.ID)
	t.line(dir+"/name", "ip discovery")
	t.properties(dir, []property{
		{"cpu_cores_count", 0},
		{"simd_count", g.ComputeUnits * layout.simdsPerUnit},
		{"mem_banks_count", 1},
		{"caches_count", len(cacheSizesKiB)},
		{"io_links_count", 1},
		{"cpu_core_id_base", 0},
		{"simd_id_base", firstSIMDID},
		{"max_waves_per_simd", processor.Limits().WavesPerSIMD},
		{"lds_size_in_kb", g.MaxSharedMemoryPerBlock >> 10},
		{"gds_size_in_kb", 0},
		{"num_gws", g.globalWaveSyncs()},
		{"wave_front_size", g.WarpSize},
		{"array_count", layout.engines * layout.arraysPerEngine},
		{"simd_arrays_per_engine", layout.arraysPerEngine},
		{"cu_per_simd_array", layout.unitsPerArray},
		{"simd_per_cu", layout.simdsPerUnit},
		{"max_slots_scratch_cu", scratchSlotsPerCU},
		{"gfx_target_version", g.ISA.Major*10000 + g.ISA.Minor*100 + g.ISA.Stepping},
		{"vendor_id", g.PCIID.Vendor},
		{"device_id", g.PCIID.Device},
		{"location_id", g.address.Bus<<8 | g.address.Device<<3 | g.address.Function},
		{"domain", g.address.Domain},
		{"drm_render_minor", g.RenderMinor},
		{"hive_id", 0},
		{"num_sdma_engines", 2},
		{"num_sdma_xgmi_engines", 0},
		{"num_sdma_queues_per_engine", 8},
		{"num_cp_queues", 8},
		{"max_engine_clk_fcompute", g.MaxClockMHz},
		{"local_mem_size", 0},
		{"fw_version", firmwareVersion},
		{"capability", g.capability()},
		{"debug_prop", 0},
		{"sdma_fw_version", sdmaFirmwareVersion},
		{"unique_id", uniqueID(g.UUID)},
		{"num_xcc", layout.chiplets},
		{"max_engine_clk_ccompute", cpuClockMHz},
	})
	writeMemoryBank(t, dir, heapPublicVRAM, g.MemoryBytes)
	g.writeLink(t, *g.Node, cpuNode, 0)
}

// globalWaveSyncs counts the resources that cooperative launches need.
func (g GPU) globalWaveSyncs() int {
	if g.CooperativeLaunch != nil && !*g.CooperativeLaunch {
		return 0
	}
	return 64
}

// capability returns the flags of the node.
func (g GPU) capability() int {
	const (
		watchPoints   = 1<<7 | 2<<8 // supported, and 2² of them
		trapDebugging = 0x7 << 15
		doorbellShift = 12
		revisionShift = 22
		revisionMask  = 0xf
		sramecc       = 1 << 26
		svm           = 1 << 27 // shared virtual memory, behind hipMallocManaged
	)
	flags := watchPoints | trapDebugging | doorbellType(g.ISA)<<doorbellShift
	if g.ISA.Major >= 9 {
		flags |= debugFirmware
	}
	if g.ASICRevision != nil {
		flags |= *g.ASICRevision & revisionMask << revisionShift
	}
	if g.Target.SRAMECC == target.On {
		flags |= sramecc
	}
	if g.ISA.Major >= 9 {
		flags |= svm
	}
	return flags
}

// doorbellType tells the generations of doorbells apart. ROCm 7 does not start beside the two older ones.
func doorbellType(isa target.ISA) int {
	switch isa.Major {
	case 7:
		return 0
	case 8:
		return 1
	}
	return 2
}

func writeMemoryBank(t *tree, nodeDir string, heapType int, size int64) {
	t.properties(nodeDir+"/mem_banks/0", []property{
		{"heap_type", heapType},
		{"size_in_bytes", size},
		{"flags", 0},
		{"width", memoryBusBits},
		{"mem_clk_max", memoryClockMHz},
	})
}

func writeCache(t *tree, dir string, level, sizeKiB int) {
	const gpuDataCache = 1<<0 | 1<<3
	t.properties(dir, []property{
		{"processor_id_low", firstSIMDID},
		{"level", level},
		{"size", sizeKiB},
		{"cache_line_size", 64},
		{"cache_lines_per_tag", 0},
		{"association", 0},
		{"latency", 0},
		{"type", gpuDataCache},
		{"sibling_map", "1,0,0,0,0,0,0,0"},
	})
}

// writeLink writes one direction of the PCIe link between g and the CPU, as the link of this index of its first node.
func (g GPU) writeLink(t *tree, from, to, index int) {
	const (
		typePCIe   = 2
		flagsValid = 1 << 0
		noAtomics  = 1<<2 | 1<<3 // of 32 and of 64 bits
	)
	flags := flagsValid
	if !*g.PCIeAtomics {
		flags |= noAtomics
	}
	t.properties(fmt.Sprintf("%s/io_links/%d", nodeDir(from), index), []property{
		{"type", typePCIe},
		{"version_major", 0},
		{"version_minor", 0},
		{"node_from", from},
		{"node_to", to},
		{"weight", 20},
		{"min_latency", 0},
		{"max_latency", 0},
		{"min_bandwidth", 312},
		{"max_bandwidth", 32000},
		{"recommended_transfer_size", 0},
		{"flags", flags},
	})
}
