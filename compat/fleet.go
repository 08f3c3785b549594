package compat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/inventory"
)

// fleet is machines sorted into groups that the judgement cannot tell apart.
type fleet struct {
	// samples has the first machine of each group, and groups the group of each machine.
	samples []device.Machine
	groups  []int
}

func fold(machines []device.Machine) fleet {
	f := fleet{groups: make([]int, len(machines))}
	known := map[string]int{}
	var key []byte
	for i := range machines {
		key = appendFacts(key[:0], &machines[i])
		group, found := known[string(key)]
		if !found {
			group = len(f.samples)
			known[string(key)], f.samples = group, append(f.samples, machines[i])
		}
		f.groups[i] = group
	}
	return f
}

// appendFacts spells out all that a judgement reads of a machine. Slots, clocks and
// memory sizes, in which the files of like machines differ, are not among it.
func appendFacts(key []byte, m *device.Machine) []byte {
	number := func(n int) { key = append(strconv.AppendInt(key, int64(n), 10), ' ') }
	text := func(s string) { number(len(s)); key = append(key, s...) }
	text(string(m.OS))
	number(len(m.Notes))
	for _, note := range m.Notes {
		text(note)
	}
	namesCards := false
	if number(len(m.Env)); len(m.Env) > 0 {
		for _, name := range sortedNames(m.Env) {
			text(name)
			text(m.Env[name])
			namesCards = namesCards || strings.Contains(strings.ToUpper(m.Env[name]), "GPU-")
		}
	}
	for i := range m.Devices {
		d := &m.Devices[i]
		text(string(d.Backend))
		text(d.Name)
		text(string(d.Target.Processor))
		text(string(d.Access))
		key = append(key, byte(d.Target.SRAMECC), byte(d.Target.XNACK))
		if key = strconv.AppendBool(key, d.AMD && !d.Software); d.Node != nil {
			number(*d.Node)
		}
		if key = append(key, ';'); namesCards {
			text(d.UUID)
		}
	}
	return key
}

// repeats reports whether a GPU has the same fixes as the one before it, because no fix could
// treat them differently. The search costs much, and a partitioned machine has 64 such GPUs.
func (s scenario) repeats(result outcome, i int) bool {
	if i == 0 {
		return false
	}
	place := slices.Index(result.view.Order, i)
	staysNext := place > 0 && result.view.Order[place-1] == i-1
	for name := range s.env {
		reorders := name == device.EnvROCrVisible || name == device.EnvHIPVisible || name == device.EnvCUDAVisible
		if reorders && !staysNext || strings.HasPrefix(name, device.EnvOverride+"_") {
			return false
		}
	}
	a, b := result.gpus[i-1], result.gpus[i]
	return s.gpus[i-1].Target == s.gpus[i].Target && a.verdict == b.verdict && a.cause == b.cause
}

// addFleet judges one machine of each group, and adds every machine to the report.
func (r *Report) addFleet(subjects []*subject, machines []device.Machine) {
	f := fold(machines)
	judged := make([]Machine, len(f.samples))
	for group, sample := range f.samples {
		judged[group] = judgeMachine(subjects, sample)
		judged[group].Group = group
	}
	gpus := 0
	for _, group := range f.groups {
		gpus += len(judged[group].GPUs)
	}
	// Each machine keeps a stretch of the list, so a list that grew would be held many times over.
	r.Machines, r.GPUs = make([]Machine, 0, len(machines)), make([]GPU, 0, gpus)
	for i, group := range f.groups {
		r.add(machines[i].Name, judged[group])
	}
}

// Verdicts returns the verdict that [Check] gives each machine. It looks for no fixes, and so
// is quick enough to ask about many machines that may never exist. What the scan left unread is [Unknown].
func Verdicts(inv *inventory.Inventory, machines []device.Machine, opts Options) []Verdict {
	subjects := newSubjects(inv, opts, &Wanted{})
	verdicts := make([]Verdict, len(machines))
	for i, machine := range machines {
		for _, sub := range subjects {
			s := sub.on(machine)
			result := s.judge()
			var verdict Verdict
			for _, gpu := range result.gpus {
				verdict = worse(verdict, gpu.verdict)
			}
			if verdict == "" {
				verdict, _, _ = s.explainNoGPU(result)
			}
			verdicts[i] = worse(verdicts[i], verdict)
		}
	}
	return verdicts
}

// newSubjects returns at least one subject.
func newSubjects(inv *inventory.Inventory, opts Options, wanted *Wanted) []*subject {
	installs := inv.Installs
	if len(installs) == 0 {
		installs = []inventory.Install{{}}
	}
	subjects := make([]*subject, len(installs))
	for i := range installs {
		subjects[i] = newSubject(&installs[i], inv.Problems, opts, wanted)
	}
	return subjects
}
