package device

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// Host returns the hardware of this Linux machine, even from inside a container or a batch job that
// was given none of its GPUs. It reads only /sys, opens no device file and ignores the environment.
// Use it to describe a node of a cluster, and [Local] to describe what this process can use.
//
// In a process that runs under "gfxkit simulate", it returns the simulated machine.
func Host() Machine {
	if dir := simdir.Current(); dir != "" {
		return simulatedMachine(dir, Env{})
	}
	if runtime.GOOS != "linux" {
		return Local(nil)
	}
	return readHost(sysfsDir("/"))
}

func readHost(root fs.FS) Machine {
	system := linuxSystem{root: root, tryOpen: func(string) error { return nil }}
	devices, status := system.detect()
	m := Machine{OS: target.Linux, Env: Env{}, Devices: devices, Backends: []BackendStatus{status}}

	described := sliceutil.Filter(devices, Device.isPassed)
	if len(described) == len(devices) {
		m.Notes = unknownProcessorNotes(devices)
		return m
	}
	// KFD does not describe a GPU that the control group may not open, but the PCI bus does.
	if cards := otherAMDGPUCards(root, described); len(cards) > 0 {
		m.Devices = slices.Concat(described, cards)
		m.Backends = []BackendStatus{kfdOK()}
		m.Notes = []string{"the amdgpu driver (KFD) does not describe GPUs that this process may not open, " +
			"so they were identified by PCI ID, one for each card"}
	}
	return m
}

// otherAMDGPUCards returns the cards that are bound to the amdgpu driver and are not among known.
func otherAMDGPUCards(root fs.FS, known []Device) []Device {
	const driverDir = "sys/bus/pci/drivers/amdgpu"
	entries, _ := fs.ReadDir(root, driverDir) // a directory that cannot be read shows no card
	var cards []Device
	for _, entry := range entries {
		address := entry.Name()
		dir := path.Join(driverDir, address)
		id, ok := readPCIID(root, dir)
		if !ok || slices.ContainsFunc(known, func(d Device) bool { return d.PCIAddress == address }) {
			continue
		}
		id.Revision, id.HasRevision = readPCIRevision(root, dir)
		card := Device{Backend: KFD, AMD: true, PCIID: id, PCIAddress: address}
		card.Target.Processor, _ = id.RuntimeProcessor()
		card = card.Identify()
		// The converse does not hold: without ECC here, KFD may still report sramecc as on.
		if hasGraphicsECC(root, dir) && card.Target.Processor.Has(target.SRAMECC) {
			card.Target.SRAMECC = target.On
		}
		cards = append(cards, card)
	}
	return cards
}

// hasGraphicsECC reports whether error correction is on for the graphics engine of the card in dir.
func hasGraphicsECC(root fs.FS, dir string) bool {
	const graphicsBlock = 1 << 2
	text := strings.TrimPrefix(readLine(root, dir+"/ras/features"), "feature mask: ")
	mask, _ := strconv.ParseUint(text, 0, 64) // a missing file gives 0
	return mask&graphicsBlock != 0
}
