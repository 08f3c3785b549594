package text

import (
	"fmt"

	"github.com/gfxkit/gfxkit/device"
)

func attributeTable(d device.Device) *Table {
	t := &Table{Indent: "  "}
	allocation := func(bytes int64) string {
		if bytes == device.NoLimit {
			return "no limit"
		}
		return memorySize(bytes)
	}
	t.Row("Seen by", seenBy(d))
	attributeRow(t, d, "GCN architecture", device.AttrGCNArch, nil)
	attributeRow(t, d, "Compute version", device.AttrComputeVersion, nil)
	attributeRow(t, d, "Compute units", device.AttrComputeUnits, nil)
	attributeRow(t, d, "Multiprocessors", device.AttrMultiprocessors, nil)
	attributeRow(t, d, "Warp size", device.AttrWarpSize, nil)
	attributeRow(t, d, "Threads per block", device.AttrMaxThreadsPerBlock, nil)
	attributeRow(t, d, "Thread dimensions", device.AttrMaxThreadDimensions, func(n [3]int) string { return fmt.Sprintf("%d x %d x %d", n[0], n[1], n[2]) })
	attributeRow(t, d, "Shared memory per block", device.AttrMaxSharedMemoryPerBlock, memorySize)
	attributeRow(t, d, "Clock", device.AttrMaxClockMHz, func(n int) string { return fmt.Sprintf("%d MHz", n) })
	attributeRow(t, d, "Memory", device.AttrMemoryBytes, memorySize)
	attributeRow(t, d, "Largest allocation", device.AttrMaxAllocationBytes, allocation)
	attributeRow(t, d, "Cooperative launch", device.AttrCooperativeLaunch, nil)
	if d.PCIID.Vendor != 0 {
		t.Row("PCI id", d.PCIID.String())
	}
	if d.PCIAddress != "" {
		t.Row("PCI address", d.PCIAddress)
	}
	return t
}

func attributeRow[T comparable](t *Table, d device.Device, title string, attribute device.Attribute[T], format func(T) string) {
	switch value, err := device.Query(d, attribute); {
	case err != nil:
		t.Spans(Plain(title), Span{"not reported", Faint})
	case format != nil:
		t.Row(title, format(value))
	default:
		t.Row(title, fmt.Sprint(value))
	}
}
