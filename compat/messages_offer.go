package compat

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/channel"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// offerText returns the end of a step's sentence that names a public build, or says that none is known.
func offerText(s *step) string {
	switch {
	case s.offer.request == nil, s.Build == nil && s.Kind == FixUseVulkan:
		return ""
	case s.Build == nil:
		return "; " + channel.NoneKnown(*s.offer.request)
	}
	build := s.Build.Summary + commandsText(s)
	switch {
	case s.Kind == FixUseVulkan:
		return "; one such build is " + build
	case len(s.offer.only) > 0:
		return fmt.Sprintf("; for %s, take %s", english.List(s.offer.only, 0), build)
	case s.offer.isBundle:
		return ", for example by switching to " + build
	}
	return ", such as " + build
}

func offerRisks(s *step) []string {
	const listed = 5
	var risks []string
	if s.Build != nil && s.Build.Nightly {
		risks = append(risks, channel.NightlyRisk)
	}
	if names := s.offer.dependents; len(names) > 0 {
		const format = "What is compiled against %s must suit the new version too: %s."
		risks = append(risks, fmt.Sprintf(format, s.Build.Software, english.List(names, listed)))
	}
	return risks
}
