package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// gpuCauseText words the finding on a GPU. Where its parts decide and some component works, it says which
// work and which do not: "torch works; my_ext was not built for gfx1103".
func gpuCauseText(f *loader.Finding, components []judgedComponent) string {
	const listed = 3
	// The largest come first, so that a framework is named before its extensions.
	components = slices.Clone(components)
	slices.SortStableFunc(components, func(a, b judgedComponent) int { return len(b.Own) - len(a.Own) })
	var working []string
	var others []*judgedComponent
	for i := range components {
		switch c := &components[i]; {
		case !c.found.Verdict.Runs() || c.found.Reason == loader.PartsLimited:
			others = append(others, c)
		case !strings.Contains(c.Name, "*"): // a bare set of files is nothing that works by itself
			working = append(working, c.Name)
		}
	}
	partsDecide := len(f.Parts) > 0 || f.Reason == loader.LibrariesMissing
	if !partsDecide || len(working) == 0 || len(f.Questions) > 0 || f.Fallback != 0 {
		return causeText(f)
	}
	clauses := []string{english.List(working, listed) + english.Plural(len(working), " works", " work")}

	// Components that fail in the same way share a clause. The required ones come first.
	slices.SortStableFunc(others, func(a, b *judgedComponent) int { return cmp.Compare(b.Role, a.Role) })
	for len(others) > 0 {
		first := others[0]
		isAlike := func(c *judgedComponent) bool {
			return c.Role == first.Role && componentPredicate(c, 1) == componentPredicate(first, 1)
		}
		var names []string
		for _, c := range sliceutil.Filter(others, isAlike) {
			names = append(names, c.Name)
		}
		subject := english.List(names, listed)
		if first.Role == inventory.Optional {
			subject = "the optional " + subject
		}
		clauses = append(clauses, subject+" "+componentPredicate(first, len(names)))
		others = slices.DeleteFunc(others, isAlike)
	}
	if len(clauses) == 1 {
		clauses = append(clauses, causeText(f))
	}
	return strings.Join(clauses, "; ")
}

// componentPredicate says what is wrong with some number of components that fail like this one.
func componentPredicate(c *judgedComponent, count int) string {
	switch f := &c.found; {
	case f.Reason == loader.LibrariesMissing:
		return english.Plural(count, "lacks ", "lack ") + english.List(f.Names, 0)
	case f.Verdict == loader.Unknown:
		return "could not be judged"
	case f.Worst == loader.HostCallNeedsAtomics:
		return english.Plural(count, "has", "have") + " kernels that need PCIe atomics"
	case f.Worst == loader.WrongFrameworkBuild:
		return english.Plural(count, "is", "are") + " built for NVIDIA GPUs (CUDA)"
	case f.Category == loader.CategoryOtherGPU:
		return "will not load because of another GPU"
	case f.Reason == loader.PartsFail && f.Worst == loader.NotBuilt && c.isOwnFault() && f.Slimmed == nil:
		return fmt.Sprintf("%s not fully built for %s", english.Plural(count, "was", "were"), f.GPU)
	case f.Reason != loader.PartsNotBuilt:
		return "will not load"
	case c.isOwnFault():
		return notBuiltText(&f.Cause, count, f.GPU.Processor)
	default:
		return english.Plural(count, "needs", "need") + " a library that " + notBuiltText(&f.Cause, 1, f.GPU.Processor)
	}
}
