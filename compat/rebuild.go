package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/english"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// needsOtherCode reports whether another build or runtime could help. It cannot where
// the trouble is a file that could not be read or found, and advice on the build has said it all.
func (f fixSearch) needsOtherCode() bool {
	return f.judged.advice == "" && (f.judged.verdict != Unknown || f.judged.fault != faultOther)
}

// otherCode returns the fixes that replace the software, the runtime, or both.
func (f fixSearch) otherCode() []Fix {
	build := f.rebuild([]target.Processor{f.gpus[f.gpu].Target.Processor})
	fixes := f.try(build)
	others := f.otherReleases()
	if f.judged.fault == faultRuntime {
		for _, other := range others {
			if found := f.try(other); found != nil {
				return append(found, fixes...)
			}
		}
	}
	for _, other := range others {
		if len(fixes) == 0 {
			changed := fixSearch{f.with(other), f.gpu, f.judged, f.tidying}
			fixes = f.try(other, changed.rebuild([]target.Processor{f.gpus[f.gpu].Target.Processor}))
		}
	}
	return fixes
}

// otherReleases returns a change to each other release: the newer ones, then the older, the nearest first.
func (f fixSearch) otherReleases() []change {
	var newer, older []change
	current := f.runtime.candidates[len(f.runtime.candidates)-1]
	for _, row := range releases {
		c := change{apply: func(s *scenario) { s.runtime = resolveRuntime(inventory.Runtime{ROCm: row.rocm.version()}) }}
		if linked := f.runtime.LinkedMajor; linked != 0 && linked != row.hip.version().Major {
			c.risk, c.level = fmt.Sprintf("The software links HIP %d, so it must be a build for that ROCm too.", linked), LowRisk
		}
		switch {
		case row.rocm > current:
			c.summary = fmt.Sprintf("use ROCm %s or later", row.rocm)
			newer = append(newer, c)
		case row.rocm < current:
			c.summary = fmt.Sprintf("use ROCm %s", row.rocm)
			older = append(older, c)
		}
	}
	slices.Reverse(older)
	return append(newer, older...)
}

// rebuild is the change to a build that has code for the processors, in formats that the runtime reads.
func (f fixSearch) rebuild(processors []target.Processor) change {
	version, formatFlags := f.formatFlags()
	var absent []target.Processor
	for _, p := range processors {
		if len(f.parts) == 0 || len(formatFlags) == 0 || slices.ContainsFunc(f.parts, func(part part) bool { return part.lacks(p) }) {
			absent = append(absent, p)
		}
	}
	c := change{summary: "rebuild it with " + english.List(formatFlags, 0)}
	if len(absent) > 0 {
		flag := "--offload-arch=" + strings.Join(names(absent), ",")
		c.summary = fmt.Sprintf("use a build that has %s (compile with %s)", english.List(absent, 0), english.List(append([]string{flag}, formatFlags...), 0))
	}

	var ids []target.ID
	for _, p := range f.processors() {
		if !slices.Contains(processors, p) && slices.ContainsFunc(f.parts, func(part part) bool { return part.lacks(p) }) {
			continue // the other GPUs keep what they have, and gain nothing
		}
		ids = append(ids, target.ID{Processor: p})
	}
	c.apply = func(s *scenario) { s.become(ids, version) }
	return c
}

// become replaces the software with one library that was built for the targets.
func (s *scenario) become(ids []target.ID, version int) {
	bundle := soundBundle(ids, version)
	s.parts = []part{{Part: &inventory.Part{Role: inventory.Required, Loading: inventory.Linked}, shapes: []shape{{&bundle, 1}}}}
	s.missing, s.unreadable = nil, nil
}

// soundBundle returns what a compiler makes for the targets, in one version of code object.
func soundBundle(ids []target.ID, version int) inventory.Bundle {
	bundle := inventory.Bundle{Container: inventory.Plain}
	for _, id := range ids {
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: version, HSA: true}
		if id.Processor.IsGeneric() {
			header.GenericVersion = 1
		}
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 1, Header: header})
	}
	return bundle
}

// lacks reports whether a required part has a bundle without an entry for the processor itself.
func (p part) lacks(processor target.Processor) bool {
	if p.Role == inventory.Optional {
		return false
	}
	if p.Side != nil {
		return !slices.ContainsFunc(p.targets, func(id target.ID) bool { return id.Processor == processor })
	}
	return slices.ContainsFunc(p.shapes, func(s shape) bool {
		return !slices.ContainsFunc(s.Entries, func(e inventory.Entry) bool { return e.Target.Processor == processor })
	})
}

// formatFlags returns the newest code object version that the runtime is sure to load,
// and the compiler settings that avoid the formats in the software that it is not.
func (f fixSearch) formatFlags() (version int, flags []string) {
	sure := func(r *rule) bool {
		return !slices.ContainsFunc(f.runtime.candidates, func(candidate release) bool { return r.at(candidate, f.runtime.Debian) != yes })
	}
	for v := range loadsCodeObject {
		if sure(&loadsCodeObject[v]) {
			version = v
		}
	}
	for _, part := range f.parts {
		for _, shape := range part.shapes {
			compression := shape.CompressionVersion
			switch {
			case shape.Container != inventory.Compressed || compression < len(readsCompression) && sure(&readsCompression[compression]):
			case sure(&readsCompression[2]):
				flags = addNew(flags, "COMPRESSED_BUNDLE_FORMAT_VERSION=2 in the compiler's environment")
			default:
				flags = addNew(flags, "--no-offload-compress")
			}
			for i := range shape.Entries {
				if header := shape.Entries[i].Header; header.Format == codeobject.ELF && !sure(codeObjectRule(header.Version)) {
					flags = addNew(flags, fmt.Sprintf("-mcode-object-version=%d", version))
				}
			}
		}
	}
	slices.Sort(flags)
	return version, flags
}

func names(processors []target.Processor) []string {
	texts := make([]string, len(processors))
	for i, p := range processors {
		texts[i] = string(p)
	}
	return texts
}
