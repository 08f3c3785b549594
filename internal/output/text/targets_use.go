package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// use prints whether ROCm supports a GPU, and then the builds and the overrides for it on one operating system.
func (p *Printer) use(found *report.Processor, system target.OS) {
	p.blankLine()
	p.items("ROCm:", supportTexts(&found.ROCm))

	builds := sliceutil.Filter(found.Builds, func(b channel.Build) bool { return b.OS == system })
	p.blankLine()
	p.items("Builds:", buildTexts(builds, found.On(system), system))

	p.blankLine()
	switch {
	case system == target.Windows:
		p.item(strong("Override:"), "None works on Windows.")
	case len(found.Overrides) == 0 && found.ROCm.KnownSince.IsZero():
		p.item(strong("Override:"), "None applies.")
	case len(found.Overrides) == 0:
		p.item(strong("Override:"),
			fmt.Sprintf("None is recommended. A build that has %s needs none.", found.On(system)))
	default:
		advice := report.Advise(found.Overrides, system)
		advice[0].Lead = "Override:"
		advice[0].Summary = fmt.Sprintf("if a Linux build lacks %s, %s", found.On(system), advice[0].Summary)
		p.advice(advice, false)
	}
	p.blankLine()
}

func (p *Printer) items(heading string, lines []string) {
	for _, line := range lines {
		p.item(strong(heading), line)
		heading = ""
	}
}

func supportTexts(s *report.Support) []string {
	var texts []string
	for _, system := range []target.OS{target.Linux, target.Windows} {
		text := "Not officially supported on " + channel.SystemName(system) + "."
		if i := slices.IndexFunc(s.Official, func(o rocm.Support) bool { return o.OS == system }); i >= 0 {
			text = officialText(s.Official[i])
		}
		texts = append(texts, text)
	}
	return append(texts, fmt.Sprintf("That is as of ROCm %s (%s). %s", s.Release, s.AsOf, runtimeText(s)))
}

func officialText(s rocm.Support) string {
	text := fmt.Sprintf("Officially supported on %s since ROCm %s", channel.SystemName(s.OS), s.Since)
	switch {
	case s.Until != "":
		text = fmt.Sprintf("No longer officially supported on %s: the last release was ROCm %s",
			channel.SystemName(s.OS), s.Until)
	case s.OrEarlier:
		text += " or earlier"
	}
	if s.Limit != "" {
		text += " (" + s.Limit + ")"
	}
	return text + "."
}

func runtimeText(s *report.Support) string {
	switch {
	case s.MayBeKnown:
		return "The newest runtimes may know this GPU."
	case s.KnownSince.IsZero():
		return "No release of HIP knows this GPU."
	case !s.DroppedIn.IsZero():
		return fmt.Sprintf("The runtime dropped this GPU in ROCm %s.", s.DroppedIn)
	case rocm.ReleaseOf(s.KnownSince) == rocm.Releases[0].ROCm:
		return fmt.Sprintf("The runtime has known this GPU since ROCm %s or earlier.", s.KnownSince)
	}
	return fmt.Sprintf("The runtime has known this GPU since ROCm %s.", s.KnownSince)
}

// buildTexts lists builds with their commands, and then the programs that have no ROCm build for the processor.
func buildTexts(builds []channel.Build, p target.Processor, system target.OS) []string {
	var texts []string
	for i := range builds {
		texts = append(texts, builds[i].Summary)
		for _, command := range builds[i].Commands {
			texts = append(texts, "  "+command)
		}
	}
	lacking := sliceutil.Filter(channel.Programs(), func(software rocm.Software) bool {
		return !slices.ContainsFunc(builds, func(b channel.Build) bool {
			return b.Software == string(software) && !b.Vulkan
		})
	})
	if len(lacking) > 0 {
		names := strings.Replace(english.List(lacking, 0), " and ", " or ", 1)
		texts = append(texts,
			fmt.Sprintf("No ROCm build of %s is known to have %s on %s.", names, p, channel.SystemName(system)))
	}
	return texts
}
