package device

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/target"
)

// parse reads a machine file, even a pasted one, or else a tool's output.
func parse(data []byte) (Machine, error) {
	if bytes.HasPrefix(data, []byte("{")) {
		if m, err := parseMachineFile(data); err == nil {
			return m, nil
		}
	}
	text, err := pasted.Clean(data)
	if err != nil {
		return Machine{}, err
	}
	var fileErr error
	start := strings.Index("\n"+text, "\n{")
	if start >= 0 && (strings.Contains(text, `"schema"`) || strings.Contains(text, `"backends"`) || strings.Contains(text, `"processor"`)) {
		var m Machine
		if m, fileErr = parseMachineFile([]byte(strings.TrimSpace(text[start:]))); !errors.Is(fileErr, errOtherJSON) {
			return m, fileErr
		}
	}
	listings := pasted.Parse(text)
	m, err := bestListing(listings)
	switch {
	case err == nil:
		return m, nil
	case fileErr != nil:
		return Machine{}, fileErr
	case strings.TrimSpace(text) == "":
		return Machine{}, errors.New("it is empty")
	}
	return Machine{}, err
}

var errNoTool = errors.New("this is neither a machine file ('gfxkit detect --json') nor the output of " +
	"rocminfo, hipInfo, clinfo, amd-smi, rocm-smi, rocm_agent_enumerator, vulkaninfo or lspci -nn")

// bestListing takes the most trusted tool that tells every processor, or else any of them.
func bestListing(listings []*pasted.Listing) (Machine, error) {
	var partial Machine
	var untold, empty error
	for _, l := range listings {
		if l.Err != nil {
			return Machine{}, l.Err
		}
		gpus := listedGPUs(l)
		told := func(g listedGPU) bool { return g.Target.Processor != "" }
		switch {
		case len(gpus) == 0:
			empty = cmp.Or(empty, noneListed(l))
		case !slices.ContainsFunc(gpus, told):
			untold = cmp.Or(untold, fmt.Errorf("this %s output does not tell the processor: %s; %s", l.Name, gpus[0].doubt, l.Advice))
		case !slices.ContainsFunc(gpus, func(g listedGPU) bool { return !told(g) }):
			if m, ok := contradiction(l, gpus, listings); ok {
				return m, nil
			}
			return listedMachine(l, gpus), nil
		case partial.Devices == nil:
			partial = listedMachine(l, gpus)
		}
	}
	if partial.Devices != nil {
		return partial, nil
	}
	return Machine{}, cmp.Or(untold, empty, errNoTool)
}

// contradiction finds an override that only another tool's chip ids show, and returns the machine as that tool has it.
func contradiction(l *pasted.Listing, gpus []listedGPU, listings []*pasted.Listing) (Machine, bool) {
	label := gpus[0].printed
	if !l.SeesOverride || !label.Known() || label.Retired() ||
		slices.ContainsFunc(gpus, func(g listedGPU) bool { return g.confirmed || g.overridden || g.printed != label }) {
		return Machine{}, false
	}
	for _, other := range listings {
		if other.SeesOverride || other.Err != nil {
			continue
		}
		chips := listedGPUs(other)
		if len(chips) < len(gpus) || slices.ContainsFunc(chips, func(g listedGPU) bool {
			return g.PCIID.Device == 0 || g.Target.Processor == "" || g.Target.Processor == label
		}) {
			continue
		}
		m := listedMachine(other, chips)
		m.Env = Env{EnvOverride: label.ISA().String()}
		m.Notes = append(m.Notes, fmt.Sprintf("an override (%s=%s) was active: %s prints %s, which no chip id in the %s output has",
			EnvOverride, label.ISA(), l.Name, label, other.Name))
		return m, true
	}
	return Machine{}, false
}

func noneListed(l *pasted.Listing) error {
	switch {
	case !l.Certain:
		return nil
	case l.Complaint != "" && !slices.ContainsFunc(l.Entries, func(e *pasted.Entry) bool { return e.Facts[pasted.Type] != "" }):
		return fmt.Errorf("this %s output lists no devices, only a failure (%.200s); "+
			"name the GPU with --gpu, or paste the output of 'lspci -nn' or vulkaninfo", l.Name, l.Complaint)
	case l.OnlyAMD && len(l.Entries) > 0:
		return fmt.Errorf("this %s output has no name, device id or gfx version of a GPU; %s", l.Name, l.Advice)
	}
	return fmt.Errorf("this %s output lists no AMD GPU; if it was cut short, paste all of it, or else name the GPU with --gpu", l.Name)
}

func listedMachine(l *pasted.Listing, gpus []listedGPU) Machine {
	m := Machine{}
	if l.LinuxOnly {
		m.OS = target.Linux
	}
	hasNodes := !slices.ContainsFunc(gpus, func(g listedGPU) bool { return g.Node == nil })
	if hasNodes && !l.RuntimeOrder {
		slices.SortStableFunc(gpus, func(a, b listedGPU) int { return cmp.Compare(*a.Node, *b.Node) })
	}
	m.Env, m.Notes = overridesShown(gpus)
	for i, g := range gpus {
		m.Devices = append(m.Devices, g.Device)
		if g.Target.Processor == "" {
			m.Notes = append(m.Notes, fmt.Sprintf("this %s output does not tell the processor of GPU %d: %s; %s", l.Name, i, g.doubt, l.Advice))
		}
	}
	mixed := slices.ContainsFunc(gpus, func(g listedGPU) bool { return g.Target.Processor != gpus[0].Target.Processor })
	if mixed && !l.RuntimeOrder && !hasNodes {
		m.Notes = append(m.Notes, l.Name+" may list GPUs in another order than programs see them; check any GPU number in a fix with rocminfo")
	}
	return m
}

// overridesShown returns the variables that must have been set for the tool to print what it did.
func overridesShown(gpus []listedGPU) (env Env, notes []string) {
	global := !slices.ContainsFunc(gpus, func(g listedGPU) bool { return g.printed != gpus[0].printed })
	for i, g := range gpus {
		if !g.overridden {
			continue
		}
		setting := "an override"
		if name := EnvOverride; global || g.Node != nil {
			if !global {
				name = EnvNodeOverride(*g.Node)
			}
			env = env.With(Env{name: g.printed.ISA().String()})
			setting = fmt.Sprintf("an override (%s=%s)", name, env[name])
		}
		notes = append(notes, fmt.Sprintf("%s was active: GPU %d is printed as %s, but %s", setting, i, g.printed, g.evidence))
	}
	if !global || env == nil {
		return env, notes
	}
	// The variable relabels every GPU, so a label that nothing confirms is worthless.
	for i := range gpus {
		if g := &gpus[i]; !g.confirmed && !g.overridden {
			g.Target, g.doubt = target.ID{}, "the override relabels it too, and it has no chip id or telling name"
		}
	}
	return env, notes
}
