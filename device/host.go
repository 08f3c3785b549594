package device

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// Host returns the hardware of this Linux machine, also from inside a container or a
// batch job that was given none of its GPUs. It reads only /sys, opens no device and
// takes no variables: it describes a node of a cluster, where [Local] describes a process.
func Host() Machine {
	if runtime.GOOS != "linux" {
		return Local(nil)
	}
	return hostOf(sysFolder("/"))
}

func hostOf(root fs.FS) Machine {
	m := Machine{OS: target.Linux, Env: Env{}}
	devices, status := system{root, func(string) error { return nil }}.detect()
	// KFD does not describe a GPU that the control group may not open, and the PCI bus does.
	described := slices.DeleteFunc(slices.Clone(devices), func(d Device) bool { return d.Access == NotPassed })
	if len(described) < len(devices) {
		if cards := cardsOfDriver(root, described); len(cards) > 0 {
			devices, status = slices.Concat(described, cards), BackendStatus{Name: KFD, Status: StatusOK}
			m.Notes = []string{"KFD does not describe GPUs to a process that may not open them, so they were told by their PCI ids, one for each card"}
		}
	} else {
		m.Notes = unusableNodes(devices)
	}
	m.Devices, m.Backends = devices, []BackendStatus{status}
	return m
}

// cardsOfDriver returns the cards that amdgpu drives, less those that are already described.
func cardsOfDriver(root fs.FS, described []Device) []Device {
	const driver = "sys/bus/pci/drivers/amdgpu"
	// The block of the graphics engine, in the mask of those that have error correction on.
	const gfxBlock = 1 << 2
	t := topology{files: root}
	slots, _ := fs.ReadDir(root, driver) // a folder that cannot be read shows no card
	var cards []Device
	for _, slot := range slots {
		read := func(name string) string { return t.line(path.Join(driver, slot.Name(), name)) }
		card := Device{Backend: KFD, AMD: true, PCIAddress: slot.Name()}
		if card.PCIID.UnmarshalText([]byte("1002:"+strings.TrimPrefix(read("device"), "0x"))) != nil ||
			slices.ContainsFunc(described, func(d Device) bool { return d.PCIAddress == card.PCIAddress }) {
			continue
		}
		revision, err := strconv.ParseUint(read("revision"), 0, 8)
		card.PCIID.Revision, card.PCIID.HasRevision = uint8(revision), err == nil
		card.Target.Processor, _ = card.PCIID.RuntimeProcessor()
		card = card.Identify()
		// A bit that is clear does not prove that KFD reports sramecc off, so the state then stays open.
		mask, _ := strconv.ParseUint(strings.TrimPrefix(read("ras/features"), "feature mask: "), 0, 64)
		if mask&gfxBlock != 0 && card.Target.Processor.Has(target.SRAMECC) {
			card.Target.SRAMECC = target.On
		}
		cards = append(cards, card)
	}
	return cards
}
