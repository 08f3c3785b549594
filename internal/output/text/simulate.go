package text

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// Simulation prints the summary of a simulated run.
func (p *Printer) Simulation(s *report.Simulation) {
	if !s.Started {
		return
	}
	if len(s.GPUs) > 0 {
		p.Message(simulationHeadline(s))
	}
	t := table{indent: "  "}
	for _, gpu := range s.GPUs {
		count := plain(kernelCount(gpu.Dispatches) + " dispatched")
		var own string
		if gpu.RuntimeDispatches > 0 {
			own = "(and " + english.Number(gpu.RuntimeDispatches) + " of the runtime's own, to copy or fill memory)"
		}
		t.row(plain(fmt.Sprint("GPU ", gpu.Index)), plain(gpu.Name), plain(gpu.Target.String()), count, faint(own))
	}
	p.table(&t)
	p.line(caution("The GPUs were simulated: no kernel was executed, so GPU results and timings mean nothing."))
}

func simulationHeadline(s *report.Simulation) string {
	const none = "no kernel was dispatched: "
	switch total := s.Dispatches(); {
	case total > 0:
		return "the program dispatched " + kernelCount(total)
	case !s.Loaded:
		return none + "the simulated driver was never loaded"
	case !s.Opened:
		return none + "the program never opened the GPU driver"
	}
	return none + "the program opened the GPU driver, but launched nothing of its own"
}

func kernelCount(n int64) string { return english.Count(int(n), "kernel") }
