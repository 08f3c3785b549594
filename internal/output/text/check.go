package text

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// Check prints the verdicts, then the parts that fail, then the fixes. With verbose it lists every part.
func (p *Printer) Check(c *report.Check, verbose bool) {
	p.found(c.Found)
	p.namesakes(c.Namesakes)
	severalInstalls := len(c.Installs) > 1
	if severalInstalls && len(c.Machines) > 0 {
		p.line(verdictSpan(c.Verdict),
			plain(fmt.Sprintf("  the worst verdict of %d installs, each judged separately", len(c.Installs))))
		if !c.IsFleet() {
			p.recommendations(c, c.Machines, verbose)
		}
	}
	hasPartsBeside := rootsWithPartsBeside(c.GPUs)
	installs := c.WorstInstalls(p.limits.Installs)
	for _, install := range installs {
		if severalInstalls {
			p.blankLine()
			p.heading(install.Root)
		}
		section := installSection{p: p, check: c, install: install, verbose: verbose}
		section.wholePaths = hasPartsBeside[install.Root]
		section.print()
	}
	if more := len(c.Installs) - len(installs); more > 0 {
		p.blankLine()
		p.line(faint(english.Count(more, "more install") + ", with no worse verdict than these; -v shows all"))
	}
	p.unreadPaths(c.Problems, verbose)
	if c.NoGPU != "" {
		p.blankLine()
		for line := range strings.SplitSeq(c.NoGPU, "\n") {
			p.line(plain(english.Capitalize(line)))
		}
	}
	if c.RunningGPUs() > 0 {
		claim := "ROCm would load this code."
		if !c.Verdict.Runs() {
			claim = "Where it passes, ROCm would load the code."
		}
		p.line(faint(claim + " The program's own checks and the driver were not tested."))
	}
}

// installSection prints all that a check says about one install.
type installSection struct {
	p       *Printer
	check   *report.Check
	install *compat.Install
	verbose bool
	// wholePaths is set if paths are not to be shortened.
	wholePaths bool
}

// headlineBlamesSlimming reports whether a GPU's own line says for what the install was slimmed.
func (s installSection) headlineBlamesSlimming() bool {
	blames := func(gpu compat.GPU) bool { return gpu.Slimmed && gpu.Install == s.install.Root }
	return !s.check.IsFleet() && slices.ContainsFunc(s.check.GPUs, blames)
}

func (s installSection) print() {
	switch {
	case len(s.check.Machines) == 0:
		s.coverage()
	case s.check.IsFleet():
		s.fleet()
	default:
		s.machines(s.check.Machines)
	}
	s.missingLibraries()
	s.skippedPaths()
	for _, warning := range s.install.Warnings {
		s.p.note(warning)
	}
	for _, build := range s.install.Builds {
		if build.Uninstall != "" && len(s.check.GPUs) == 0 { // without a GPU no fix has it, and a warning does
			s.p.offerCommands([]string{build.Uninstall})
		}
	}
	if slimmed := s.install.Slimmed; slimmed != nil && !s.headlineBlamesSlimming() {
		s.p.line(faint("This install was " + slimmed.String() + "."))
	}
	if s.check.DependsOnRuntime(s.install) {
		s.p.line(faint("Judged for " + report.DescribeRuntime(s.install) + gpuSetText(s.check) + "."))
	}
}

// relative shortens a path inside the install.
func (s installSection) relative(path string) string {
	if s.wholePaths {
		return path
	}
	return report.RelativePath(s.install.Root, path)
}

// rootsWithPartsBeside returns the installs that have a part in another directory whose path is relative too,
// as unpacked packages that are named together have. A shortened path could not be told from that one.
func rootsWithPartsBeside(gpus []compat.GPU) map[string]bool {
	roots := map[string]bool{}
	for i := range gpus {
		root := gpus[i].Install
		if _, seen := roots[root]; seen || root == "." {
			continue
		}
		isShortened := func(part compat.Part) bool { return isInside(root, part.Path) }
		isBeside := func(part compat.Part) bool {
			isOutside := part.Path != root && !isShortened(part)
			return isOutside && filepath.IsLocal(part.Path) && !strings.Contains(part.Path, "!")
		}
		roots[root] = slices.ContainsFunc(gpus[i].Parts, isShortened) && slices.ContainsFunc(gpus[i].Parts, isBeside)
	}
	return roots
}

func (p *Printer) unreadPaths(problems []inventory.Problem, verbose bool) {
	if len(problems) == 0 {
		return
	}
	p.blankLine()
	p.line(caution("Could not read:"))
	shown := rowsToShow(len(problems), verbose)
	for _, problem := range problems[:shown] {
		p.line(plain("  " + problem.Error()))
	}
	if more := len(problems) - shown; more > 0 {
		p.line(faint("  and " + english.Number(more) + " more; -v lists all"))
	}
}
