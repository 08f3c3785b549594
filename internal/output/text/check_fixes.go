package text

import (
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
)

// recommendations prints the recommendation for each machine that has one to show first.
func (p *Printer) recommendations(c *report.Check, machines []compat.Machine, verbose bool) {
	for i := range machines {
		advice, ok := c.Recommended(&machines[i])
		if !ok {
			continue
		}
		p.blankLine()
		if len(c.Machines) > 1 {
			p.line(strong(machines[i].Name))
		}
		p.advice([]report.Advice{advice}, verbose)
	}
}

// advice prints each fix with its commands and its risk.
func (p *Printer) advice(list []report.Advice, verbose bool) {
	for _, advice := range list {
		p.item(strong(advice.Lead), advice.Summary)
		p.offerCommands(advice.InSummary)
		if advice.SummaryIsCommand {
			p.offerCommands(advice.Commands)
		} else {
			for _, command := range advice.Commands {
				p.command(command)
			}
		}
		for _, remark := range []string{advice.Effect, advice.Risk} {
			if remark != "" {
				p.itemLine(remark)
			}
		}
		if verbose && len(advice.Kernels) > 0 {
			p.itemLine("Kernels that cannot start:")
			for _, name := range advice.Kernels {
				p.itemLine("  " + name)
			}
		}
	}
}
