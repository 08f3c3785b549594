package slim_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var (
	elfLinkers      = []string{"bfd", "gold", "lld", "mold"}
	elfRuntimeNames = []string{"debian-13", "rocm-6.0", "rocm-6.1", "rocm-6.3", "debian-experimental"}
)

const (
	elfLibrary = "library"
	elfPIE     = "PIE"
	elfFixed   = "non-PIE"

	elfRELR        = "RELR"
	elfHugePages   = "2 MiB pages"
	elfLargePages  = "64 KiB pages"
	elfOneSegment  = "no-rosegment"
	elfScript      = "bundles after .bss"
	elfPatchBefore = "patchelf before"
	elfPatchAfter  = "patchelf after"
)

// elfOption is a way to link or edit a binary.
type elfOption struct {
	name string
	// One case in rarity has the option.
	rarity int
	// linkers are those that have the option, or nil for all.
	linkers []string
	flag    string
}

var elfOptions = []elfOption{
	{elfOneSegment, 5, []string{"lld"}, "--no-rosegment"},
	{elfRELR, 2, []string{"bfd", "lld"}, "-z,pack-relative-relocs"},
	{elfLargePages, 4, nil, "-z,max-page-size=0x10000"},
	{elfHugePages, 8, nil, "-z,max-page-size=0x200000"},
	{"no RELRO", 5, nil, "-z,norelro"},
	{"bind now", 3, nil, "-z,now"},
	{"separate code", 4, []string{"lld", "mold"}, "-z,separate-code"},
	{"no separate code", 3, []string{"bfd"}, "-z,noseparate-code"},
	{"stored addends", 3, []string{"lld"}, "--apply-dynamic-relocs"},
	{"no symbols", 4, nil, "-s"},
	{elfScript, 4, []string{"bfd", "lld"}, ""},
	{elfPatchBefore, 3, nil, ""},
	{elfPatchAfter, 4, nil, ""},
}

// elfCase is one binary, and the GPUs to slim it for.
type elfCase struct {
	linker, form, runtime string
	options               []string
	units                 []*elfUnit
	kept                  []string
}

// elfFeatures returns all that the cases must cover between them.
func elfFeatures() []string {
	features := slices.Concat(elfLinkers, []string{elfLibrary, elfPIE, elfFixed})
	for _, kind := range []elfUnitKind{elfPlain, elfCompressed, elfRDC, elfNewDriver, elfLargeModel} {
		features = append(features, string(kind))
	}
	for _, option := range elfOptions {
		features = append(features, option.name)
	}
	return features
}

func (c *elfCase) features() []string {
	features := append([]string{c.linker, c.form}, c.options...)
	for _, unit := range c.units {
		features = append(features, string(unit.kind))
	}
	return features
}

func (c *elfCase) has(feature string) bool { return slices.Contains(c.features(), feature) }

func (c *elfCase) String() string {
	return fmt.Sprintf("%q on %s for %s", c.features(), c.runtime, c.kept)
}

// drawELFCase takes the linkers and forms in turn, so that few cases cover every pair, and draws the rest.
// It also gives the case one of the options that no case has been given yet.
func drawELFCase(rng *rand.Rand, number int, units []*elfUnit, unused *[]elfOption) *elfCase {
	forms := []string{elfLibrary, elfPIE, elfLibrary, elfFixed}
	c := &elfCase{
		linker: elfLinkers[number%len(elfLinkers)],
		form:   forms[number/len(elfLinkers)%len(forms)],
		kept:   elfShuffled(rng, elfProcessors)[:1+rng.IntN(2)],
	}
	suits := func(option elfOption) bool { return option.linkers == nil || slices.Contains(option.linkers, c.linker) }
	var given string
	if i := slices.IndexFunc(*unused, suits); i >= 0 {
		given = (*unused)[i].name
		*unused = slices.Delete(*unused, i, i+1)
	}
	for _, option := range elfOptions {
		if suits(option) && (rng.IntN(option.rarity) == 0 || option.name == given) {
			c.options = append(c.options, option.name)
		}
	}
	if c.has(elfHugePages) {
		c.options = slices.DeleteFunc(c.options, func(name string) bool { return name == elfLargePages })
	}

	count := 1 + rng.IntN(4)
	for _, unit := range elfShuffled(rng, units) {
		lacksCode := slices.ContainsFunc(c.kept, func(gpu string) bool { return !slices.Contains(unit.targets, gpu) })
		isLast := len(c.units) == count-1
		switch {
		case unit.kind == elfHuge && c.has(elfHugePages):
			c.units = append(c.units, unit)
			count++
		// The last unit is for every processor, so that there is always something to remove.
		case unit.kind == elfHuge, lacksCode, len(c.units) == count:
		case unit.kind == elfLargeModel && c.linker == "lld": // exceptions do not unwind, slimmed or not
		case isLast && len(unit.targets) < len(elfProcessors):
		default:
			c.units = append(c.units, unit)
		}
	}

	runtimes := elfRuntimeNames
	switch {
	case c.has(string(elfCompressed)): // only HIP 7 reads what this clang compresses
		runtimes = runtimes[len(runtimes)-1:]
	case c.has(string(elfNewDriver)): // HIP 5 cannot launch it
		runtimes = runtimes[1:]
	}
	c.runtime = runtimes[rng.IntN(len(runtimes))]
	return c
}

// link returns the path of the case's binary.
func (c *elfCase) link(t *testing.T, parts *elfParts, runtime elfRuntime) string {
	path := filepath.Join(t.TempDir(), "program")
	args := map[string][]string{
		elfLibrary: {"-shared"},
		elfPIE:     {"-pie", "-rdynamic", parts.main},
		elfFixed:   {"-no-pie", "-rdynamic", parts.main},
	}[c.form]
	if c.form == elfLibrary {
		path = filepath.Join(filepath.Dir(path), "libcase.so")
	}
	if c.linker == "lld" {
		args = append(args, "-B"+elfLLDDirectory(t))
	} else {
		testenv.Tool(t, "ld."+c.linker)
	}
	args = append(args, "-fuse-ld="+c.linker, "-o", path, parts.body)
	for _, unit := range c.units {
		args = append(args, unit.path)
	}
	for _, option := range elfOptions {
		if option.flag != "" && c.has(option.name) {
			args = append(args, "-Wl,"+option.flag)
		}
	}
	if c.has(elfScript) {
		args = append(args, "-Wl,-T,"+parts.script)
	}
	testenv.Run(t, "", "g++", append(args, runtime.stub)...)
	if c.has(elfPatchBefore) {
		elfPatch(t, path, "before")
	}
	return path
}

// elfPatch makes the dynamic string table grow, as auditwheel does, so that patchelf must add a segment.
func elfPatch(t *testing.T, path, word string) {
	testenv.Run(t, "", "patchelf", "--set-rpath", fmt.Sprintf("$ORIGIN/%s/%0*d", word, 50*len(word), 0), path)
}
