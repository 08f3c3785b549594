package text

import (
	"fmt"

	"github.com/gfxkit/gfxkit/device"
)

// attributeTable lists every attribute of a device.
func attributeTable(d device.Device) *table {
	dimensions := func(n [3]int) string { return fmt.Sprintf("%d x %d x %d", n[0], n[1], n[2]) }
	clock := func(mhz int) string { return fmt.Sprintf("%d MHz", mhz) }
	allocation := func(bytes int64) string {
		if bytes == device.NoLimit {
			return "no limit"
		}
		return memorySize(bytes)
	}
	t := &table{indent: "  "}
	t.plainRow("Seen by", seenBy(d))
	t.row(plain("GCN architecture"), attributeCell(d, device.AttrGCNArch, nil))
	t.row(plain("Compute version"), attributeCell(d, device.AttrComputeVersion, nil))
	t.row(plain("Compute units"), attributeCell(d, device.AttrComputeUnits, nil))
	t.row(plain("Multiprocessors"), attributeCell(d, device.AttrMultiprocessors, nil))
	t.row(plain("Warp size"), attributeCell(d, device.AttrWarpSize, nil))
	t.row(plain("Threads per block"), attributeCell(d, device.AttrMaxThreadsPerBlock, nil))
	t.row(plain("Thread dimensions"), attributeCell(d, device.AttrMaxThreadDimensions, dimensions))
	t.row(plain("Shared memory per block"), attributeCell(d, device.AttrMaxSharedMemoryPerBlock, memorySize))
	t.row(plain("Clock"), attributeCell(d, device.AttrMaxClockMHz, clock))
	t.row(plain("Memory"), attributeCell(d, device.AttrMemoryBytes, memorySize))
	t.row(plain("Largest allocation"), attributeCell(d, device.AttrMaxAllocationBytes, allocation))
	t.row(plain("Cooperative launch"), attributeCell(d, device.AttrCooperativeLaunch, nil))
	t.row(plain("PCIe atomics"), attributeCell(d, device.AttrPCIeAtomics, nil))
	if d.PCIID.Vendor != 0 {
		t.plainRow("PCI ID", d.PCIID.String())
	}
	if d.PCIAddress != "" {
		t.plainRow("PCI address", d.PCIAddress)
	}
	return t
}

// attributeCell formats an attribute's value. A nil format prints it as fmt does.
func attributeCell[T comparable](d device.Device, attribute device.Attribute[T], format func(T) string) span {
	value, err := device.Query(d, attribute)
	switch {
	case err != nil:
		return faint("not reported")
	case format != nil:
		return plain(format(value))
	}
	return plain(fmt.Sprint(value))
}
