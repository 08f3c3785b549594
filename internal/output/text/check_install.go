package text

import (
	"slices"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// missingLibraries prints every library that was not found, on one line for each binary that needs some.
func (s installSection) missingLibraries() {
	var binaries []string
	needs := map[string][]string{}
	for _, lib := range s.install.Missing {
		if needs[lib.NeededBy] == nil {
			binaries = append(binaries, lib.NeededBy)
		}
		name := lib.Name
		if lib.Found != "" {
			name += " (" + lib.Found + " is another major version)"
		}
		needs[lib.NeededBy] = append(needs[lib.NeededBy], name)
	}
	heading := "Missing:"
	for _, binary := range binaries {
		s.p.item(caution(heading), english.List(needs[binary], 0)+", which "+s.relative(binary)+" needs")
		heading = ""
	}
	if report.MayLackGPUCode(s.install) {
		s.p.itemLine("Missing libraries were not judged, and may hold GPU code. " +
			"Name their package or directory too, or leave them out with --no-deps.")
	}
}

func (s installSection) skippedPaths() {
	heading := faint("Skipped:")
	if s.verbose {
		for _, skipped := range s.install.Skipped {
			s.p.item(heading, s.relative(skipped.Path)+": "+skipped.Reason)
		}
		return
	}
	var archives []string
	for _, skipped := range s.install.Skipped {
		if skipped.Archive {
			archives = append(archives, s.relative(skipped.Path))
		}
	}
	if count := len(s.install.Skipped) - len(archives); count > 0 {
		s.p.item(heading, english.Count(count, "path")+" that nothing is expected to load; -v says why")
	}
	if len(archives) > 0 {
		s.p.item(heading, closedArchivesText(archives, false))
	}
}

func closedArchivesText(paths []string, verbose bool) string {
	return english.List(paths, listLimit(1, verbose)) + ", taken for data; give an archive's own path to judge it"
}

// gpuSetText says which GPUs were judged together, as the end of a sentence.
func gpuSetText(c *report.Check) string {
	oneMachine := len(c.Machines) == 1
	severalGPUs := slices.ContainsFunc(c.Machines, func(m compat.Machine) bool { return c.GPUCount(m) > 1 })
	switch {
	case len(c.Machines) == 0:
		return ""
	case severalGPUs && oneMachine && len(c.Machines[0].Hidden) > 0:
		return ", with " + english.Count(len(c.Machines[0].Hidden), "GPU") + " hidden"
	case severalGPUs:
		return ", with a machine's GPUs together"
	case oneMachine:
		return ", as the only GPU"
	}
	return ", each as the only GPU"
}
