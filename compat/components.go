package compat

import (
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// component is one of an install's components, prepared to be judged alone.
type component struct {
	*inventory.Component
	software *loader.Software
	// sameAs is the index of the first component with the same software. The programs of one directory often are alike.
	sameAs int
}

// judgedComponent is the finding on a component for one GPU.
type judgedComponent struct {
	*inventory.Component
	found loader.Finding
}

// isOwnFault reports whether a part that decides the verdict is the component's own, and not one that it loads.
func (c *judgedComponent) isOwnFault() bool {
	isOwn := func(part *inventory.Part) bool { return slices.Contains(c.Own, part.Path) }
	return slices.ContainsFunc(c.found.Parts, isOwn)
}

func prepareComponents(install *preparedInstall) []component {
	components := make([]component, len(install.Components))
	for i := range components {
		own := &install.Components[i]
		sameAs := slices.IndexFunc(install.Components, func(other inventory.Component) bool {
			samePaths := slices.Equal(own.Own, other.Own) && slices.Equal(own.Loads, other.Loads)
			return samePaths && own.Role == other.Role && slices.Equal(own.Missing, other.Missing)
		})
		components[i] = component{Component: own, sameAs: sameAs}
		if sameAs == i {
			components[i].software = softwareOf(own, install.software)
		}
	}
	return components
}

// softwareOf returns what a component needs of the whole software. An optional component needs its own parts.
func softwareOf(c *inventory.Component, whole *loader.Software) *loader.Software {
	software := *whole
	software.Parts, software.Builds = nil, nil
	for _, part := range whole.Parts {
		isOwn := slices.Contains(c.Own, part.Path)
		if isOwn && c.Role == inventory.Optional {
			required := *part.Part
			required.Role = inventory.Required
			part.Part = &required
		}
		if isOwn || slices.Contains(c.Loads, part.Path) {
			software.Parts = append(software.Parts, part)
		}
	}
	software.Missing = sliceutil.Filter(whole.Missing, func(library inventory.MissingLibrary) bool {
		return slices.Contains(c.Missing, library.Name)
	})
	return &software
}

// judgeComponents returns the findings on the components for each GPU of a result.
func judgeComponents(s scenario, whole loader.Result) [][]judgedComponent {
	judged := make([][]judgedComponent, len(whole.GPUs))
	components := s.install.Components
	allPass := !slices.ContainsFunc(whole.GPUs, func(gpu loader.GPUResult) bool { return gpu.Verdict > loader.OK })
	if !allPass && s.install.components == nil {
		s.install.components = prepareComponents(s.install)
	}
	results := make([]loader.Result, len(components))
	for c := range components {
		if allPass {
			results[c] = whole
			continue
		}
		prepared := &s.install.components[c]
		results[c] = results[prepared.sameAs]
		if prepared.sameAs == c {
			alone := s
			alone.Software = prepared.software
			results[c] = alone.judge()
		}
	}
	for i := range whole.GPUs {
		for c := range components {
			found := results[c].GPUs[i].Finding
			if whole.GPUs[i].Verdict == loader.OK {
				found = whole.GPUs[i].Finding
			}
			// A binary that is refused only under other options leaves nothing to judge.
			if found.Verdict != loader.NoCode && found.Verdict != loader.NotJudged {
				judged[i] = append(judged[i], judgedComponent{Component: &components[c], found: found})
			}
		}
	}
	return judged
}

func describeComponents(judged []judgedComponent) []Component {
	described := make([]Component, len(judged))
	for i := range judged {
		c := &judged[i]
		described[i] = Component{
			Name: c.Name, Role: c.Role, Verdict: verdictOf(c.found.Verdict), Reason: reasonOf(&c.found),
		}
		if c.found.Verdict != loader.OK {
			described[i].Cause = causeText(&c.found) + slimmedClause(&c.found.Cause)
		}
	}
	return described
}
