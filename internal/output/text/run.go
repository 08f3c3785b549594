package text

import "github.com/gfxkit/gfxkit/internal/report"

// Failure prints why software fails, after a headline, and the fixes that were not applied.
func (p *Printer) Failure(headline string, f *report.Failure) {
	p.Message(headline + ": " + f.Cause)
	if f.Best != nil {
		p.advice([]report.Advice{*f.Best}, false)
	}
	if f.Riskier != nil {
		p.advice([]report.Advice{*f.Riskier}, false)
		p.itemLine("Allow it with --risk " + string(f.Risk) + ".")
	}
}

// Refusal prints why run did not start a program.
func (p *Printer) Refusal(name string, f *report.Failure) {
	p.Failure("did not start "+name+", which would fail", f)
	p.line(faint("To start it anyway, run the command without 'gfxkit run'."))
}

// RunOffer points to a command line of run. It prints nothing for "".
func (p *Printer) RunOffer(command string) {
	if command != "" {
		p.line(plain("To start a program with the settings that it needs: "), strong(command))
	}
}
