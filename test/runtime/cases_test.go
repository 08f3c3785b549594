package runtime_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/target"
)

type testCase struct {
	gpus  []string
	env   device.Env
	build hiptest.Build
	// directory is the name of the one that the library is copied to, or "".
	directory string
	// mockTopology shows gfxkit the simulated driver's own files, and not a shorter copy that is quicker to write.
	mockTopology bool
}

// Every runtime under test knows the common processors. The rare ones are known to only some.
var (
	common = []target.Processor{
		"gfx803", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx90a", "gfx90a", "gfx90c", "gfx942", "gfx1010", "gfx1011", "gfx1012",
		"gfx1030", "gfx1031", "gfx1032", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
	}
	rare = []target.Processor{"gfx701", "gfx909", "gfx950", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201", "gfx1250"}
)

type dice struct{ *rand.Rand }

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

func (d dice) processor() target.Processor {
	if d.percent(12) {
		return pick(d, rare...)
	}
	return pick(d, common...)
}

func (d dice) relative(p target.Processor) target.Processor {
	isNewerThanClang := func(member target.Processor) bool { return member == "gfx1154" }
	return pick(d, append(slices.DeleteFunc(slices.Clone(p.Generic().Members()), isNewerThanClang), p)...)
}

func randomCase(r *rand.Rand) testCase {
	d := dice{r}
	c := testCase{mockTopology: true}
	processors := []target.Processor{d.processor()}
	for len(processors) < 4 && d.percent(45-5*len(processors)) {
		processors = append(processors, pick(d, d.processor(), d.processor(), d.relative(processors[0]), processors[0]))
	}
	for _, p := range processors {
		if p.Has(target.SRAMECC) && d.percent(60) {
			p += ":sramecc+"
		}
		c.gpus = append(c.gpus, string(p))
	}
	c.build = d.build(processors)
	c.env = d.variables(processors)
	if d.percent(8) {
		c.directory = pick(d, "My Models", "a b/c", "tab\there", "no_space")
	}
	return c
}

func (d dice) build(gpus []target.Processor) hiptest.Build {
	var processors []target.Processor
	for _, p := range gpus {
		switch n := d.IntN(100); {
		case n < 74:
			processors = append(processors, p)
		case n < 90:
			processors = append(processors, d.relative(p))
		case n < 96 && p.Generic() != "" && p != "gfx1250": // clang 22 lacks its generic target
			processors = append(processors, p.Generic())
		}
	}
	processors = append(processors, d.processor())
	slices.Sort(processors)
	processors = slices.Compact(processors)

	var b hiptest.Build
	version := pick(d, 4, 4, 4, 4, 5, 5, 5, 5, 5, 6)
	for _, p := range processors {
		b.Targets = append(b.Targets, d.withFeatures(p)...)
		if p.IsGeneric() {
			version = 6
		}
	}
	if d.percent(4) {
		b.Targets = append(b.Targets, string(target.SPIRV))
		b.Flags = append(b.Flags, "-use-spirv-backend", "--no-offload-new-driver")
	} else if d.percent(8) {
		b.Flags = append(b.Flags, "--offload-new-driver") // its entry IDs have another offload kind
	}
	b.Flags = append(b.Flags, fmt.Sprint("-mcode-object-version=", version))
	if d.percent(14) {
		b.Flags = append(b.Flags, "--offload-compress")
		b.Environ = []string{"COMPRESSED_BUNDLE_FORMAT_VERSION=" + pick(d, "2", "2", "3")}
	}
	return b
}

func (d dice) withFeatures(p target.Processor) []string {
	id := string(p)
	if p.ISA().Major >= 12 {
		return []string{id}
	}
	if p.Has(target.SRAMECC) && d.percent(25) {
		id += pick(d, ":sramecc+", ":sramecc-")
	}
	if !p.Has(target.XNACK) {
		return []string{id}
	}
	return pick(d, []string{id}, []string{id}, []string{id + ":xnack-"}, []string{id + ":xnack+"}, []string{id + ":xnack+", id + ":xnack-"})
}

// variables leaves out the two things that the simulated driver wrongly allows: an override
// across families, and xnack beside an RDNA GPU.
func (d dice) variables(gpus []target.Processor) device.Env {
	env := device.Env{}
	oneFamily := !slices.ContainsFunc(gpus, func(p target.Processor) bool { return p.Generic() == "" || p.Generic() != gpus[0].Generic() })
	switch n := d.IntN(100); {
	case n < 8 && oneFamily:
		env[device.EnvOverride] = d.relative(gpus[0]).ISA().String()
	case n < 15:
		gpu := d.IntN(len(gpus))
		env[device.EnvNodeOverride(gpu+1)] = d.relative(gpus[gpu]).ISA().String()
	case n < 18:
		env[pick(d, device.EnvOverride, device.EnvOverride, device.EnvNodeOverride(1))] = pick(d, "", "10.3", "gfx1030", "9.0.a", "10.3.9")
	}
	if !slices.ContainsFunc(gpus, func(p target.Processor) bool { return strings.HasPrefix(string(p), "gfx1") }) && d.percent(40) {
		env[device.EnvXNACK] = pick(d, "1", "1", "1", "0", "true")
	}
	for _, name := range []string{device.EnvROCrVisible, device.EnvHIPVisible, device.EnvCUDAVisible} {
		if d.percent(6 * len(gpus)) {
			env[name] = pick(d, "0", "0", "1", "0,1", "1,0", "1,0", "", "-1", "0,0,1", "0, 1", "0,2,1", "1,,0")
		}
	}
	if d.percent(12) {
		name := pick(d, device.EnvSRAMECC, "HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION", "HIP_USE_RUNTIME_UNBUNDLER",
			"HIP_ENABLE_DEFERRED_LOADING", "HIP_FORCE_SPIRV_CODEOBJECT")
		env[name] = pick(d, "0", "1", "1")
	}
	return env
}
