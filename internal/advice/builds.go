package advice

import (
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/channel"
)

// Build returns a fix that names a public build after an instruction such as "use a ROCm build of torch",
// with its commands and its date, or says that none is known.
func Build(kind compat.FixKind, instruction string, request channel.Request) compat.Fix {
	build := channel.Best(request)
	if build == nil {
		return Fix(kind, instruction+"; "+channel.NoneKnown(request))
	}
	fix := withListed(kind, instruction+", such as "+build.Summary, build.Commands, "; ")
	step := &fix.Steps[0]
	step.Targets, step.Build = request.Processors, (*compat.PublicBuild)(build)
	if build.Nightly {
		fix.RiskLevel, fix.Risk = compat.LowRisk, channel.NightlyRisk
	}
	return fix
}
