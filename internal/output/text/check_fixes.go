package text

import (
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
)

// fixes prints each fix with its commands and its risk.
func (s installSection) fixes(fixes []compat.Fix) {
	for _, advice := range report.Advise(fixes, s.install.OS) {
		s.p.item(strong(advice.Lead), advice.Summary)
		if !advice.SummaryIsCommand {
			for _, command := range advice.Commands {
				s.p.item(strong(""), command)
			}
		}
		if advice.Risk != "" {
			s.p.itemLine(advice.Risk)
		}
	}
}
