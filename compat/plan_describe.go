package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// describeTargets says which GPUs and how many machines each planned target serves.
func (p *planner) describeTargets(targets []target.ID) []PlannedTarget {
	described := make([]PlannedTarget, len(targets))
	for t, id := range targets {
		described[t] = PlannedTarget{Target: id, Serves: []target.Processor{}}
	}
	counted := map[[2]int]bool{} // by target and group of machines
	for i := range p.sites {
		s := &p.sites[i]
		built := p.build(s, targets)
		built.Selections(func(gpu int, selected []target.ID) {
			if !s.isCovered(gpu) {
				return
			}
			for _, id := range selected {
				t := slices.Index(targets, id)
				planned := &described[t]
				planned.Serves = sliceutil.AppendUnique(planned.Serves, built.GPUs[gpu].Target.Processor)
				if key := [2]int{t, s.group}; !counted[key] {
					counted[key] = true
					planned.Machines += len(p.machines[s.group])
				}
			}
		})
	}
	for t := range described {
		planned := &described[t]
		slices.SortFunc(planned.Serves, target.Processor.Compare)
		planned.Costs = []string{}
		if planned.Target.Processor.IsGeneric() {
			planned.Costs = genericCostTexts(genericCostsOf(planned.Target.Processor, planned.Serves))
		}
	}
	return described
}

// uncoveredGPUs collects the GPUs that no build would run on, and notes on the environment variables of all.
type uncoveredGPUs struct {
	gpus []UncoveredGPU
	// causes has one element for each of gpus.
	causes []*loader.Cause
	notes  []note
}

// findUncovered goes by the fullest build, since a plan leaves out code that would be of no use.
func (p *planner) findUncovered() *uncoveredGPUs {
	u := &uncoveredGPUs{gpus: []UncoveredGPU{}}
	for i := range p.sites {
		u.addSite(&p.sites[i], p.machines[p.sites[i].group])
	}
	return u
}

func (u *uncoveredGPUs) addSite(s *site, machines []string) {
	for i := range s.fullest.GPUs {
		gpu := &s.fullest.GPUs[i]
		hardware, seenAs := s.scenario.GPUs[i].Target.Processor, gpu.Seen.Target.Processor
		switch {
		case gpu.Verdict == loader.NotJudged && gpu.Seen.HiddenBy != "":
			hiding := loader.Variable{Name: gpu.Seen.HiddenBy}
			u.notes = append(u.notes, note{kind: noteHiddenNotPlanned, gpu: hardware, variable: hiding})
		case gpu.Verdict == loader.NotJudged:
		case gpu.Verdict != loader.OK:
			u.add(hardware, &gpu.Finding, machines)
		case seenAs != hardware:
			override := s.scenario.Variable(gpu.Seen.OverriddenBy)
			u.notes = append(u.notes, note{kind: notePlannedOverride, gpu: hardware, as: seenAs, variable: override})
		}
	}
	if found, noGPU := s.scenario.NoGPU(s.fullest); noGPU {
		u.add("", &found, machines)
	}
}

// add lists the machines under the row for this processor and cause, and makes the row if it is new.
func (u *uncoveredGPUs) add(processor target.Processor, found *loader.Finding, machines []string) {
	for i := range u.gpus {
		row := &u.gpus[i]
		if row.Processor != processor || !u.causes[i].Equal(&found.Cause) {
			continue
		}
		if !slices.Contains(row.Machines, machines[0]) {
			row.Machines = append(row.Machines, machines...)
		}
		return
	}
	u.causes = append(u.causes, &found.Cause)
	u.gpus = append(u.gpus, UncoveredGPU{
		Processor: processor,
		Verdict:   verdictOf(found.Verdict),
		Cause:     causeText(found),
		Machines:  slices.Clone(machines),
	})
}

func (u *uncoveredGPUs) verdict() Verdict {
	verdict := OK
	for i := range u.gpus {
		verdict = worse(verdict, u.gpus[i].Verdict)
	}
	return verdict
}
