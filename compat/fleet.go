package compat

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
)

// fleet is machines sorted into groups that the judgement cannot tell apart.
type fleet struct {
	// representatives has the first machine of each group.
	representatives []device.Machine
	// groups has the group of each machine.
	groups []int
}

func groupIdentical(machines []device.Machine) fleet {
	f := fleet{groups: make([]int, len(machines))}
	groupOf := map[string]int{}
	var key machineKey
	for i := range machines {
		key.set(&machines[i])
		group, found := groupOf[string(key)]
		if !found {
			group = len(f.representatives)
			groupOf[string(key)] = group
			f.representatives = append(f.representatives, machines[i])
		}
		f.groups[i] = group
	}
	return f
}

// machineKey encodes all that a judgement reads of a machine. It leaves out PCI slots,
// clocks and memory sizes, in which otherwise identical machines differ.
type machineKey []byte

func (k *machineKey) set(m *device.Machine) {
	*k = (*k)[:0]
	k.addText(string(m.OS))
	k.addNumber(len(m.Notes))
	for _, note := range m.Notes {
		k.addText(note)
	}
	k.addNumber(len(m.Env))
	selectsByUUID := false
	if len(m.Env) > 0 { // sorting allocates, even for none
		for _, name := range slices.Sorted(maps.Keys(m.Env)) {
			k.addText(name)
			k.addText(m.Env[name])
			selectsByUUID = selectsByUUID || strings.Contains(strings.ToUpper(m.Env[name]), "GPU-")
		}
	}
	for i := range m.Devices {
		k.addDevice(&m.Devices[i])
		if selectsByUUID {
			k.addText(m.Devices[i].UUID)
		}
	}
}

func (k *machineKey) addDevice(d *device.Device) {
	k.addText(string(d.Backend))
	k.addText(d.Name)
	k.addText(string(d.Target.Processor))
	k.addText(string(d.Access))
	*k = append(*k, byte(d.Target.SRAMECC), byte(d.Target.XNACK))
	*k = strconv.AppendBool(*k, d.AMD && !d.Software)
	*k = strconv.AppendBool(*k, d.Integrated)
	*k = strconv.AppendBool(*k, d.PCIeAtomics != nil && !*d.PCIeAtomics)
	*k = strconv.AppendBool(*k, d.ASICRevision != nil && *d.ASICRevision == 0)
	if d.Node != nil {
		k.addNumber(*d.Node)
	}
	*k = append(*k, ';')
}

func (k *machineKey) addNumber(n int) { *k = append(strconv.AppendInt(*k, int64(n), 10), ' ') }

func (k *machineKey) addText(text string) {
	k.addNumber(len(text))
	*k = append(*k, text...)
}
