package target

import (
	"slices"
	"strings"
)

// buildFamilies are the groups that AMD builds ROCm for: a family such as gfx110X, with a kind after it.
// The kinds are dgpu (cards), igpu (iGPUs) and dcgpu (data-centre cards); "all", or no kind, means any.
//
// Source: TheRock's cmake/therock_amdgpu_targets.cmake of 2026-08-22, and its earlier versions for gfx90X.
var buildFamilies = []struct {
	name              string
	dgpu, igpu, dcgpu []Processor
}{
	{name: "gfx900", dgpu: []Processor{"gfx900"}},
	{name: "gfx906", dgpu: []Processor{"gfx906"}},
	{name: "gfx908", dcgpu: []Processor{"gfx908"}},
	{name: "gfx90a", dcgpu: []Processor{"gfx90a"}},
	{name: "gfx90c", igpu: []Processor{"gfx90c"}},
	{name: "gfx90x", dgpu: []Processor{"gfx906"}, dcgpu: []Processor{"gfx906", "gfx908", "gfx90a"}},
	{name: "gfx94x", dcgpu: []Processor{"gfx942"}},
	{name: "gfx950", dcgpu: []Processor{"gfx950"}},
	{name: "gfx101x", dgpu: []Processor{"gfx1010", "gfx1011", "gfx1012"}},
	{
		name: "gfx103x",
		dgpu: []Processor{"gfx1030", "gfx1031", "gfx1032", "gfx1034"},
		igpu: []Processor{"gfx1033", "gfx1035", "gfx1036"},
	},
	{name: "gfx110x", dgpu: []Processor{"gfx1100", "gfx1101", "gfx1102"}, igpu: []Processor{"gfx1103"}},
	{name: "gfx115x", igpu: []Processor{"gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
	{name: "gfx120x", dgpu: []Processor{"gfx1200", "gfx1201"}},
	{name: "gfx125x", dcgpu: []Processor{"gfx1250"}},
}

// FindFamily returns the processors of a family, oldest first, or nil if the name is not a family's.
// In any case and spacing, the name may be:
//
//   - a generation, as [Processor.Family] gives it: "RDNA3", "RDNA 3.5", "CDNA2";
//   - a group that AMD builds ROCm for: "gfx110X", "gfx120X-all", "gfx103X-dgpu", "gfx94X-dcgpu", "igpu-all";
//   - another processor's name with an X for its last digits: "gfx11xx".
func FindFamily(name string) []Processor {
	words := splitWords(plainText(name))
	if len(words) > 1 && words[0] == "amd" {
		words = words[1:]
	}
	// RDNA 3+ is a name for RDNA 3.5.
	if len(words) == 0 || strings.Contains(name, "+") {
		return nil
	}
	if members := buildFamily(words); len(members) > 0 {
		return members
	}
	key := strings.Join(words, "")
	var members []Processor
	for _, info := range processorTable {
		if !info.name.IsGeneric() && (info.family.hasKey(key) || fitsWildcard(string(info.name), key)) {
			members = append(members, info.name)
		}
	}
	return members
}

// buildFamily returns the processors that lower-case words select from buildFamilies.
func buildFamily(words []string) []Processor {
	var name, kind string
	switch {
	case len(words) == 1 && strings.HasSuffix(words[0], "x"):
		name, kind = words[0], "all"
	case len(words) != 2:
		return nil
	case strings.HasPrefix(words[0], "gfx"):
		name, kind = words[0], words[1]
	case words[1] == "all": // "dgpu-all"
		kind = words[0]
	}
	var members []Processor
	for _, f := range buildFamilies {
		// Today's groups of one kind no longer draw on gfx90X.
		if f.name != name && (name != "" || f.name == "gfx90x") {
			continue
		}
		switch {
		case kind == "dgpu":
			members = append(members, f.dgpu...)
		case kind == "igpu":
			members = append(members, f.igpu...)
		case kind == "dcgpu":
			members = append(members, f.dcgpu...)
		case kind == "all" && name != "":
			members = slices.Concat(f.dgpu, f.igpu, f.dcgpu)
		}
	}
	slices.SortFunc(members, Processor.Compare)
	return slices.Compact(members)
}

// hasKey reports whether a normalized name means f. GCN3 and GCN4 both mean "GCN3/4".
func (f Family) hasKey(key string) bool {
	if key == "" || !strings.EqualFold(string(f[:1]), key[:1]) {
		return false
	}
	first, second, isShared := strings.Cut(strings.ToLower(string(f)), "/")
	isOneHalf := isShared && (key == first || key == strings.TrimRight(first, digits)+second)
	return isOneHalf || normalize(string(f)) == key
}

// fitsWildcard reports whether a processor's name fits a pattern such as gfx117x or gfx11xx.
func fitsWildcard(processor, pattern string) bool {
	const maxWildcards = 2
	prefix := strings.TrimRight(pattern, "x")
	wildcards := len(pattern) - len(prefix)
	return isGfxName(processor) && 0 < wildcards && wildcards <= maxWildcards &&
		len(processor) == len(pattern) && strings.HasPrefix(processor, prefix)
}
