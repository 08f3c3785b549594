package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// planner tries lists of targets, by judging a simulated library that was built for them.
type planner struct {
	sites []site
	// machines has the names of each group's machines.
	machines [][]string
	// version is the newest version of code object that every runtime is sure to load.
	version int
	// processors are those that the runtimes see on any machine.
	processors []target.Processor
	// fullest is the most that a build can do: every processor, and each state of sramecc apart.
	fullest []target.ID
}

// site is one runtime on one group of identical machines.
type site struct {
	scenario scenario
	group    int
	// fullest is the result of the fullest build. The GPUs that pass it are the ones to plan for.
	fullest loader.Result
}

func (s *site) isCovered(gpu int) bool { return s.fullest.GPUs[gpu].Verdict == loader.OK }

func newPlanner(installs []*preparedInstall, machines []device.Machine) *planner {
	fleet := groupIdentical(machines)
	p := &planner{version: rocm.NewestCodeObject, machines: make([][]string, len(fleet.representatives))}
	for i, group := range fleet.groups {
		p.machines[group] = append(p.machines[group], machines[i].Name)
	}
	for _, install := range installs {
		p.version = min(p.version, newestSafeCodeObject(&install.runtime))
		for group, machine := range fleet.representatives {
			p.sites = append(p.sites, site{scenario: install.on(machine), group: group})
		}
	}

	for i := range p.sites {
		for _, gpu := range p.build(&p.sites[i], nil).judge().GPUs {
			if seenAs := gpu.Seen.Target.Processor; gpu.Verdict != loader.NotJudged && seenAs.Known() {
				p.processors = sliceutil.AppendUnique(p.processors, seenAs)
			}
		}
	}
	for _, processor := range p.processors {
		id := target.ID{Processor: processor}
		if processor.Has(target.SRAMECC) {
			p.fullest = append(p.fullest, target.ID{Processor: processor, SRAMECC: target.Off})
			id.SRAMECC = target.On
		}
		p.fullest = append(p.fullest, id)
	}
	for i := range p.sites {
		p.sites[i].fullest = p.build(&p.sites[i], p.fullest).judge()
	}
	return p
}

// build returns a site's scenario with a library for the targets in place of its software.
func (p *planner) build(s *site, targets []target.ID) scenario {
	built := s.scenario
	built.Software = compiledLibrary(targets, p.version)
	return built
}

// covers reports whether a build for the targets passes wherever the fullest one does.
func (p *planner) covers(targets []target.ID) bool {
	for i := range p.sites {
		s := &p.sites[i]
		result := p.build(s, targets).judge()
		for gpu := range result.GPUs {
			if s.isCovered(gpu) && result.GPUs[gpu].Verdict != loader.OK {
				return false
			}
		}
	}
	return true
}

// smallest starts from the fullest list, and removes every target that no GPU needs.
func (p *planner) smallest(generic bool) []target.ID {
	targets := slices.Clone(p.fullest)
	for _, processor := range p.processors {
		merged := append(without(targets, processor), target.ID{Processor: processor})
		if processor.Has(target.SRAMECC) && p.covers(merged) {
			targets = merged
		}
	}
	if generic {
		for _, processor := range p.processors {
			targets = sliceutil.AppendUnique(targets, target.ID{Processor: processor.Generic()})
		}
	}

	order := p.removalOrder()
	for removed := true; removed; {
		removed = false
		for _, processor := range order {
			if fewer := without(targets, processor); len(fewer) < len(targets) && p.covers(fewer) {
				targets, removed = fewer, true
			}
		}
	}
	slices.SortFunc(targets, target.ID.Compare)
	return targets
}

// removalOrder has the newest processors first, since a runtime that falls back on related code takes
// the oldest. Generic targets come last, so that they replace their members and not the reverse.
func (p *planner) removalOrder() []target.Processor {
	newestFirst := slices.Clone(p.processors)
	slices.SortFunc(newestFirst, func(a, b target.Processor) int { return b.Compare(a) })
	order := slices.Clone(newestFirst)
	for _, processor := range newestFirst {
		order = sliceutil.AppendUnique(order, processor.Generic())
	}
	return order
}

func without(targets []target.ID, processor target.Processor) []target.ID {
	return sliceutil.Filter(targets, func(id target.ID) bool { return id.Processor != processor })
}
