package device

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Where a folder may keep KFD's nodes: it may be a file system's root, or any folder on the way down.
var nodeFolders = []string{
	"sys/class/kfd/kfd/topology/nodes", "sys/devices/virtual/kfd/kfd/topology/nodes",
	"class/kfd/kfd/topology/nodes", "devices/virtual/kfd/kfd/topology/nodes",
	"kfd/kfd/topology/nodes", "kfd/topology/nodes", "topology/nodes", "nodes", ".",
}

// topology is the tree in which the kernel's compute driver, KFD, describes CPUs and GPUs.
type topology struct {
	files fs.FS
	dir   string
	nodes []int
}

// findTopology returns the first of the folders that holds numbered nodes.
func findTopology(files fs.FS, folders []string) (topology, error) {
	for _, dir := range folders {
		entries, err := fs.ReadDir(files, dir)
		if errors.Is(err, fs.ErrPermission) {
			return topology{}, err
		}
		t := topology{files: files, dir: dir}
		for _, entry := range entries {
			if n, err := strconv.Atoi(entry.Name()); err == nil && n >= 0 && !entry.Type().IsRegular() {
				t.nodes = append(t.nodes, n)
			}
		}
		slices.Sort(t.nodes)
		if len(t.nodes) == 0 {
			continue
		}
		// A fleet's folders can have numbers for names too.
		if _, err := fs.Stat(files, t.path(t.nodes[0], "properties")); err == nil || strings.HasSuffix(dir, "topology/nodes") {
			return t, nil
		}
	}
	return topology{}, fs.ErrNotExist
}

func (t topology) path(node int, name string) string {
	return strings.TrimPrefix(t.dir+"/", "./") + strconv.Itoa(node) + "/" + name
}

// kfdGPU is a GPU's node.
type kfdGPU struct {
	Device
	renderMinor uint64
}

// gpus reads the nodes that are GPUs, in order.
func (t topology) gpus() ([]kfdGPU, error) {
	gpus := make([]kfdGPU, 0, len(t.nodes))
	hasDRM := t.exists("sys/class/drm")
	for _, node := range t.nodes {
		p, err := t.properties(t.path(node, "properties"))
		switch {
		case isNotPermitted(err):
			// The kernel refuses to describe a GPU that the process's control group may not open.
			gpus = append(gpus, kfdGPU{Device: Device{Backend: KFD, AMD: true, Node: &node, Access: NotPassed}})
			continue
		case err != nil:
			return nil, err
		case !p.hasSIMDCount:
			return nil, fmt.Errorf("%s has no simd_count: it is empty or cut short", t.path(node, "properties"))
		case p.simdCount == 0:
			continue
		}
		d := p.device()
		d.Node, d.MemoryBytes = &node, t.memory(node, p)
		if hasDRM {
			revision, err := strconv.ParseUint(t.line(fmt.Sprintf("sys/class/drm/renderD%d/device/revision", p.renderMinor)), 0, 8)
			d.PCIID.Revision, d.PCIID.HasRevision = uint8(revision), err == nil && p.deviceID != 0
		}
		gpus = append(gpus, kfdGPU{d, p.renderMinor})
	}
	t.predictXNACK(gpus)
	for i := range gpus {
		// A partitioned card is many like nodes, for which one search of the products will do.
		if g := &gpus[i]; i > 0 && g.PCIID == gpus[i-1].PCIID && g.Target == gpus[i-1].Target && g.ComputeUnits == gpus[i-1].ComputeUnits {
			g.Name = gpus[i-1].Name
		}
		gpus[i].Device = gpus[i].withProduct()
	}
	return gpus, nil
}

// unusableNodes explains each GPU that KFD describes without a processor.
func unusableNodes(gpus []Device) (notes []string) {
	for i, gpu := range gpus {
		if gpu.Target.Processor == "" && gpu.Access != NotPassed {
			notes = append(notes, fmt.Sprintf("GPU %d (node %d) has neither a gfx_target_version nor a PCI id that ROCm knows, "+
				"so ROCm cannot use it; a newer kernel may help", i, *gpu.Node))
		}
	}
	return notes
}

// predictXNACK sets the mode that the kernel gives a process by default, which the topology does not hold.
func (t topology) predictXNACK(gpus []kfdGPU) {
	forcedOff := slices.ContainsFunc(gpus, kfdGPU.forcesXNACKOff)
	retries := t.line("sys/module/amdgpu/parameters/noretry") == "0"
	for i := range gpus {
		id := &gpus[i].Target
		if id.Processor.Has(target.XNACK) && (forcedOff || !retries && !id.Processor.Has(target.XNACKMayStartOn)) {
			id.XNACK = target.Off
		}
	}
}

// memory adds up a node's banks of video memory.
func (t topology) memory(node int, p properties) int64 {
	const publicVRAM, privateVRAM, mostBanks = 1, 2, 16
	var total uint64
	for bank := range min(p.banks, mostBanks) {
		b, err := t.properties(t.path(node, fmt.Sprintf("mem_banks/%d/properties", bank)))
		if err == nil && (b.heapType == publicVRAM || b.heapType == privateVRAM) {
			total += b.sizeInBytes
		}
	}
	if total == 0 {
		total = p.localMemory
	}
	return max(int64(total), 0)
}

func (t topology) exists(name string) bool {
	_, err := fs.Stat(t.files, name)
	return err == nil
}

// line returns the text of a one-line file, or "" if it cannot be read.
func (t topology) line(name string) string {
	data, _ := fs.ReadFile(t.files, name)
	return string(bytes.TrimSpace(data))
}
