package logfacts

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
	"github.com/gfxkit/gfxkit/target"
)

// gpuLines keeps the lines that package device reads: the start of the text, and later lines about GPUs.
type gpuLines struct {
	start strings.Builder
	// recent is a ring of the latest lines after that, and count the number that were put in it.
	recent [2048]string
	count  int
}

var gpuKeywords = sync.OnceValue(pasted.Keywords)

func (g *gpuLines) add(line string) {
	const startSize = 256 << 10
	switch {
	case g.start.Len() < startSize:
		g.start.WriteString(line)
		g.start.WriteByte('\n')
	case strutil.ContainsOneOf(line, gpuKeywords()...):
		g.recent[g.count%len(g.recent)] = line
		g.count++
	}
}

func (g *gpuLines) text() string {
	oldest := g.count % len(g.recent)
	return g.start.String() + strings.Join(slices.Concat(g.recent[oldest:], g.recent[:oldest]), "\n")
}

// readGPUs fills in the GPUs that a text describes, and returns the variables that it sets or implies.
func (f *Facts) readGPUs(text string) device.Env {
	m := &f.Machine
	m.OS = cmp.Or(m.OS, pasted.OS(text))
	read, err := device.Read(strings.NewReader(text))
	if _, isWrapped := errors.AsType[*pasted.LayoutError](err); isWrapped {
		m.Notes = []string{"the log was wrapped or reflowed, so its GPUs cannot be read; " + pasted.LayoutAdvice}
	}
	if err != nil { // most logs describe no GPU
		return nil
	}
	m.Devices, m.Notes, m.OS = read.GPUs(), read.Notes, cmp.Or(m.OS, read.OS)
	for _, listing := range pasted.Parse(text) {
		if len(listing.Entries) > 0 && !listing.Tool.Hearsay {
			f.Listed = len(m.Devices)
			f.IsOrdered = f.IsOrdered || listing.Tool.RuntimeOrder && len(listing.Entries) >= f.Listed
		}
	}
	return read.Env
}

// describeMachine reconciles the GPUs that were described, the targets that errors name, and the variables.
func (c *Collector) describeMachine(f *Facts) {
	implied, m := f.readGPUs(c.gpus.text()), &f.Machine
	f.OverrideInferred = m.Env[rocm.EnvOverride] == "" && implied[rocm.EnvOverride] != ""
	m.Env = m.Env.With(nil)
	for name, value := range implied {
		if rocm.IsOverride(name) {
			m.Env[name] = value
		}
	}

	override := f.override()
	isOverride := func(id target.ID) bool { return id.Processor == override }
	hadNoEffect := len(c.seen) > 0 && !slices.ContainsFunc(c.seen, isOverride)
	if override != "" && (m.OS == target.Windows || hadNoEffect) {
		if c.overrideCameFirst { // a later one can be that of another run
			f.IgnoredOverride = m.Env[rocm.EnvOverride]
		}
		delete(m.Env, rocm.EnvOverride)
	}

	for _, id := range c.seen {
		f.addSeen(id)
	}
	f.forgetOverridden()
	f.Failed = c.failedGPU(f)
}

// override returns the processor that the override for all GPUs names, or "".
func (f *Facts) override() target.Processor {
	if f.Machine.Env[rocm.EnvOverride] == "" {
		return ""
	}
	probe := device.Machine{Devices: []device.Device{{AMD: true}}}
	probe.Env = device.Env{rocm.EnvOverride: f.Machine.Env[rocm.EnvOverride]}
	return probe.View().GPUs[0].Target.Processor
}

// SeenAs returns the processor that the runtime takes a GPU for.
func (f *Facts) SeenAs(gpu int) target.Processor {
	m := device.Machine{Devices: f.Machine.Devices, Env: device.Env{}}
	for name, value := range f.Machine.Env {
		if rocm.IsOverride(name) {
			m.Env[name] = value
		}
	}
	return m.View().GPUs[gpu].Target.Processor
}

// addSeen accounts for a target that the runtime reported: as a GPU that is known, as an override, or as another GPU.
func (f *Facts) addSeen(id target.ID) {
	m, p := &f.Machine, id.Processor
	if p == "" || p.IsGeneric() {
		return
	}
	for i := range m.Devices {
		if f.SeenAs(i) == p || m.Devices[i].Target.Processor == p {
			return
		}
	}
	unknown := slices.IndexFunc(m.Devices, func(d device.Device) bool { return d.Target.Processor == "" })
	switch {
	case unknown >= 0:
		m.Devices[unknown].Target = id
		m.Devices[unknown] = m.Devices[unknown].Identify()
	case f.Listed == 1 && f.override() == "" && m.OS != target.Windows && mayStandFor(p, m.Devices[0]):
		m.Env[rocm.EnvOverride], f.OverrideInferred = p.ISA().String(), true
	default:
		m.Devices = append(m.Devices, device.Device{Backend: device.Pasted, AMD: true, Target: id}.Identify())
		f.IsOrdered = false
	}
}

// mayStandFor reports whether a target is likelier to be an override of a GPU than a second GPU.
func mayStandFor(p target.Processor, gpu device.Device) bool {
	return !p.Integrated() || gpu.Integrated
}

// forgetOverridden clears each processor that is the override's, unless the GPU's name or PCI ID confirms it.
func (f *Facts) forgetOverridden() {
	override := f.override()
	for i, gpu := range f.Machine.Devices {
		if override == "" || gpu.Target.Processor != override {
			continue
		}
		gpu.Target, gpu.Integrated = target.ID{}, false
		gpu = gpu.Identify()
		if gpu.Target.Processor != override {
			f.Machine.Devices[i] = gpu
		}
	}
}

// failedGPU turns HIP's index into one of the machine. They differ if the program hid GPUs from its runner.
func (c *Collector) failedGPU(f *Facts) int {
	gpus, index := len(f.Machine.Devices), c.failedDevice
	p := c.numbered[index]
	trustsIndexAlone := p == "" && f.Program != programs[ollama].name
	switch {
	case !c.hasFailed:
		return -1
	case index < f.Listed && (trustsIndexAlone || p == f.SeenAs(index)):
		return index
	}
	for i := range gpus {
		if p != "" && f.SeenAs(i) == p {
			return i
		}
	}
	return -1
}
