package device

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// The directory of KFD's nodes, relative to the root of a running system.
const (
	classNodeDir   = "sys/class/kfd/kfd/topology/nodes"
	devicesNodeDir = "sys/devices/virtual/kfd/kfd/topology/nodes"
)

// systemNodeDirs lists where a running system has the nodes.
var systemNodeDirs = []string{classNodeDir, devicesNodeDir}

// copiedNodeDirs lists where a copy may have them. It may start at any directory above the nodes.
var copiedNodeDirs = []string{
	classNodeDir, devicesNodeDir,
	"class/kfd/kfd/topology/nodes", "devices/virtual/kfd/kfd/topology/nodes",
	"kfd/kfd/topology/nodes", "kfd/topology/nodes", "topology/nodes", "nodes", ".",
}

// topology is the sysfs directory in which KFD describes each CPU and GPU as a numbered node.
type topology struct {
	files fs.FS
	dir   string
	nodes []int // in ascending order
}

// findTopology returns the first of dirs that holds nodes, or [fs.ErrNotExist].
func findTopology(files fs.FS, dirs []string) (topology, error) {
	for _, dir := range dirs {
		entries, err := fs.ReadDir(files, dir)
		if errors.Is(err, fs.ErrPermission) {
			return topology{}, err
		}
		t := topology{files: files, dir: dir, nodes: nodeNumbers(entries)}
		if len(t.nodes) == 0 {
			continue
		}
		// Numbers alone prove nothing: the directories of a fleet can be numbered too.
		if exists(files, t.path(t.nodes[0], "properties")) || strings.HasSuffix(dir, "topology/nodes") {
			return t, nil
		}
	}
	return topology{}, fs.ErrNotExist
}

func nodeNumbers(entries []fs.DirEntry) []int {
	var nodes []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil && n >= 0 && !entry.Type().IsRegular() {
			nodes = append(nodes, n)
		}
	}
	slices.Sort(nodes)
	return nodes
}

// path returns the path of one of a node's files.
func (t topology) path(node int, name string) string {
	return strings.TrimPrefix(t.dir+"/", "./") + strconv.Itoa(node) + "/" + name
}

// sysPath returns the path of a file below /sys. A copy may start at /sys, or above it.
func (t topology) sysPath(name string) string {
	if strings.HasPrefix(t.dir, "sys/") {
		return "sys/" + name
	}
	return name
}

// gpus reads the nodes that are GPUs, in order.
func (t topology) gpus() ([]Device, error) {
	var gpus []Device
	hasDRM := exists(t.files, t.sysPath("class/drm"))
	driverVersion, driverInKernel := t.driverVersion()
	var cpus []int // they come before the GPUs
	for _, node := range t.nodes {
		name := t.path(node, "properties")
		p, err := readProperties(t.files, name)
		switch {
		case isCgroupRefusal(err):
			// The kernel refuses to describe a GPU that the process's control group may not open.
			gpus = append(gpus, Device{Backend: KFD, AMD: true, Node: &node, Access: NotPassed})
			continue
		case err != nil:
			return nil, err
		case !p.hasSIMDCount:
			return nil, fmt.Errorf("%s has no simd_count: it is empty or truncated", name)
		case p.simdCount == 0: // a CPU
			cpus = append(cpus, node)
			continue
		}
		d := p.device()
		d.Node = &node
		d.MemoryBytes = t.videoMemory(node, p)
		d.PCIeAtomics = t.hostAtomics(node, p, cpus)
		if p.cpuCores > 0 { // an older APU is one node with its CPU, and needs no link
			cpus = append(cpus, node)
			d.PCIeAtomics = new(true)
		}
		if hasDRM {
			t.addCardInfo(&d, p.renderMinor)
		}
		d.DriverVersion, d.DriverInKernel = driverVersion, driverInKernel
		gpus = append(gpus, d)
	}
	t.predictXNACK(gpus)
	addProductInfo(gpus)
	return gpus, nil
}

// addProductInfo completes each GPU from the product table.
func addProductInfo(gpus []Device) {
	for i := range gpus {
		g := &gpus[i]
		if i > 0 {
			// A partitioned card has many identical nodes. Copying the name saves a search for each.
			previous := &gpus[i-1]
			if g.PCIID == previous.PCIID && g.Target == previous.Target && g.ComputeUnits == previous.ComputeUnits {
				g.Name = previous.Name
			}
		}
		*g = g.withProductInfo()
	}
}

// predictXNACK sets the xnack mode that the kernel gives a process by default. The topology does not hold it.
func (t topology) predictXNACK(gpus []Device) {
	forcedOff := slices.ContainsFunc(gpus, Device.forcesXNACKOff)
	retryEnabled := readLine(t.files, t.sysPath("module/amdgpu/parameters/noretry")) == "0"
	for i := range gpus {
		id := &gpus[i].Target
		if !id.Processor.Has(target.XNACK) {
			continue
		}
		mayBeOn := retryEnabled || id.Processor.Has(target.XNACKMayStartOn)
		if forcedOff || !mayBeOn {
			id.XNACK = target.Off
		}
	}
}

// videoMemory returns the total size of a node's VRAM banks, in bytes.
func (t topology) videoMemory(node int, p kfdProperties) int64 {
	const (
		heapPublicVRAM  = 1
		heapPrivateVRAM = 2
		maxBanks        = 16 // bounds the count in a corrupt file
	)
	var total uint64
	for i := range min(p.bankCount, maxBanks) {
		bank, err := readProperties(t.files, t.path(node, fmt.Sprintf("mem_banks/%d/properties", i)))
		if err != nil {
			continue
		}
		if bank.heapType == heapPublicVRAM || bank.heapType == heapPrivateVRAM {
			total += bank.sizeInBytes
		}
	}
	if total == 0 {
		total = p.localMemory
	}
	return max(int64(total), 0)
}

// unknownProcessorNotes returns a note for each GPU that KFD describes without a processor.
func unknownProcessorNotes(gpus []Device) []string {
	var notes []string
	for i, gpu := range gpus {
		if gpu.Target.Processor == "" && gpu.Access != NotPassed {
			notes = append(notes, fmt.Sprintf("GPU %d (KFD node %d) has neither a gfx_target_version nor a PCI ID "+
				"that ROCm knows, so ROCm cannot use it; a newer kernel may help", i, *gpu.Node))
		}
	}
	return notes
}

func kfdOK() BackendStatus { return BackendStatus{Name: KFD, Status: StatusOK} }

func kfdAbsent(detail string) BackendStatus {
	return BackendStatus{Name: KFD, Status: StatusAbsent, Detail: detail}
}

func kfdError(detail string) BackendStatus {
	return BackendStatus{Name: KFD, Status: StatusError, Detail: detail}
}
