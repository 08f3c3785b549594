package hardware

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

const gib = 1 << 30

// named returns a machine with GPUs that are named as for --gpu.
func named(names ...string) device.Machine {
	var m device.Machine
	for _, name := range names {
		m.Devices = append(m.Devices, testenv.Must(device.ForGPU(name)).Devices...)
	}
	return m
}

// described returns the machine of a machine file with these devices.
func described(devices string) device.Machine {
	return testenv.Must(device.Read(strings.NewReader(`{"schema": 1, "devices": [` + devices + `]}`)))
}

func mustNew(t testing.TB, source device.Machine) Machine {
	t.Helper()
	m, err := New(source)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// eachGPU describes each GPU with a format, and joins the results.
func eachGPU(m Machine, describe func(GPU) string) string {
	var texts []string
	for _, g := range m.GPUs {
		texts = append(texts, describe(g))
	}
	return strings.Join(texts, ", ")
}

// The products' figures are those of AMD's specifications, and their IDs those of libdrm's amdgpu.ids.
func TestWhatTheSourceLacksComesFromTheProduct(t *testing.T) {
	for _, c := range []struct {
		source     device.Machine
		want, note string
	}{
		{named("RX 6700 XT"), "AMD Radeon RX 6700 XT, gfx1031, 40 CUs, 12 GiB, 1002:73df:c1", ""},
		{named("1002:744c:cc"), "AMD Radeon RX 7900 XT, gfx1100, 84 CUs, 20 GiB, 1002:744c:cc", ""},
		{named("MI210"), "AMD Instinct MI210, gfx90a:sramecc+:xnack-, 104 CUs, 64 GiB, 1002:740f:00", ""},
		{
			named("gfx1100"), "AMD Radeon RX 7900 XTX, gfx1100, 96 CUs, 24 GiB, 1002:744c:c8",
			"gfx1100: assumed the name Radeon RX 7900 XTX, 96 compute units and 24 GiB of memory",
		},
		{named("Navi 22"), "AMD Radeon RX 6700 XT, gfx1031, 40 CUs, 12 GiB, 1002:73df:c1", "the name Radeon RX 6700 XT"},
		{named("1002:7448"), "AMD Radeon PRO W7900, gfx1100, 96 CUs, 48 GiB, 1002:7448:00", ""},
		{named("gfx90a"), "AMD Instinct MI250X, gfx90a:sramecc-:xnack-, 110 CUs, 64 GiB, 1002:7408:00", "sramecc off"},
		{named("gfx1299"), "AMD Radeon Graphics, gfx1299, 40 CUs, 8 GiB, 1002:0001:00", "40 compute units"},
		{named("gfx1250-strict"), "gfx1250:xnack-", "HSA_DISABLE_GFX12_STRICT=0"},
		{
			described(`{"processor": "gfx1030", "compute_units": 60, "pci_id": "1002:73bf"}`),
			"AMD Radeon RX 6800, gfx1030, 60 CUs, 16 GiB, 1002:73bf:c3", "",
		},
		{
			described(`{"backend": "text", "processor": "gfx908", "name": "Arcturus GL-XL [AMD Instinct MI100]"}`),
			"Arcturus GL-XL [AMD Instinct MI100], gfx908:sramecc+:xnack-, 120 CUs, 32 GiB, 1002:738c:00", "sramecc on",
		},
		{ // one of the eight chiplets of a card with 192 GiB
			described(`{"target": "gfx942:sramecc+", "compute_units": 38, "pci_id": "1002:74a1"}`),
			"38 CUs, 24 GiB", "24 GiB of memory",
		},
		{ // a card in two partitions
			described(`{"processor": "gfx950", "pci_id": "1002:75a0", "pci_address": "0000:05:00.0"},
				{"processor": "gfx950", "pci_id": "1002:75a0", "pci_address": "0000:05:00.1"}`),
			"128 CUs, 144 GiB", "128 compute units",
		},
		{ // libhsakmt takes 73ff for gfx1032
			described(`{"processor": "gfx1031", "pci_id": "1002:73ff:df"}`), "gfx1031, 36 CUs, 10 GiB, 1002:73df",
			"in place of 1002:73ff:df",
		},
	} {
		m := mustNew(t, c.source)
		g, notes := m.GPUs[0], strings.Join(m.Notes, "\n")
		got := fmt.Sprintf("%s, %s, %d CUs, %d GiB, %s", g.MarketingName, g.Target, g.ComputeUnits, g.MemoryBytes/gib, g.PCIID)
		if !strings.Contains(got, c.want) || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s:\ngot  %s; %q\nwant %s; %q", c.source.Devices[0], got, notes, c.want, c.note)
		}
	}
}

func TestWhatTheSourceStatesIsKept(t *testing.T) {
	stated := device.Device{
		Backend: device.KFD, AMD: true, Name: "My card", Integrated: true,
		Target:       target.ID{Processor: "gfx942", SRAMECC: target.Off, XNACK: target.On},
		ComputeUnits: 57, Multiprocessors: 57, MaxClockMHz: 1234, WarpSize: 64, MaxSharedMemoryPerBlock: 64 << 10,
		MaxThreadsPerBlock: 1024, MaxThreadDimensions: [3]int{1024, 1024, 1024},
		MemoryBytes: 5 * gib, VRAMBytes: 6 * gib, GTTBytes: 7 * gib,
		FreeVRAMBytes: new(int64(gib)), FreeGTTBytes: new(int64(0)),
		PCIeAtomics: new(false), DriverVersion: "6.12.12",
		PCIID:      target.PCIID{Vendor: 0x1002, Device: 0x74a5, Revision: 7, HasRevision: true},
		PCIAddress: "0002:c1:1e.3", Node: new(4), RenderNode: "/dev/dri/renderD140", UUID: "GPU-f123456789abcdef",
	}
	m := mustNew(t, device.Machine{Devices: []device.Device{stated}})
	if diff := cmp.Diff(stated, m.GPUs[0].Device); diff != "" || m.GPUs[0].MarketingName != "My card" || m.Notes != nil {
		t.Errorf("named %q, with notes %q:\n%s", m.GPUs[0].MarketingName, m.Notes, diff)
	}
	expectRoundTrip(t, m)
}

func TestNumbering(t *testing.T) {
	const gpu = `"name": "Radeon RX 7900 XTX", "processor": "gfx1100"`
	for _, c := range []struct{ name, devices, want, note string }{
		{"none stated", `{G}, {G}`, "1 128 0000:03:00.0, 2 129 0000:06:00.0", ""},
		{"two CPUs", `{G, "node": 2}, {G, "node": 5}, {G}`, "2 128 0000:03:00.0, 5 129 0000:06:00.0, 6 130 0000:09:00.0", ""},
		{
			"stated ones come first", `{G}, {G, "render_node": "/dev/dri/renderD128", "pci_address": "0000:03:00.1"}`,
			"1 129 0000:04:00.0, 2 128 0000:03:00.1", "",
		},
		{
			"repeated", `{G, "node": 1, "render_node": "/dev/dri/renderD128"}, {G, "node": 1, "render_node": "/dev/dri/renderD128"}`,
			"1 128 0000:03:00.0, 2 129 0000:06:00.0", "HSA_OVERRIDE_GFX_VERSION_2",
		},
		{
			"out of range", `{G, "node": 2000000000, "render_node": "/dev/dri/renderD300"}, {G, "render_node": "../../x"}`,
			"1 128 0000:03:00.0, 2 129 0000:06:00.0", "is KFD node 1 and not 2000000000",
		},
		{ // the runtime does not count a node that it cannot open
			"not passed", `{"amd": true, "node": 1, "access": "not_passed"}, {G, "node": 2}`,
			"1 128 0000:03:00.0", "not passed to the container",
		},
		{"another vendor", `{"backend": "cuda", "name": "RTX 3060"}, {G}`, "1 128 0000:03:00.0", "RTX 3060 is left out"},
		{"denied", `{G, "access": "denied"}`, "1 128 0000:03:00.0", "with that permission"},
	} {
		m := mustNew(t, described(strings.ReplaceAll(c.devices, "{G", "{"+gpu)))
		got := eachGPU(m, func(g GPU) string { return fmt.Sprint(*g.Node, g.RenderMinor, " ", g.PCIAddress) })
		notes := strings.Join(m.Notes, "\n")
		if got != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %s; %q", c.name, got, notes)
		}
	}
}

func TestTheLargestMachineHasDistinctGPUs(t *testing.T) {
	m := mustNew(t, named(slices.Repeat([]string{"gfx1030"}, 128)...))
	seen := map[any]bool{}
	for _, g := range m.GPUs {
		seen[g.PCIAddress], seen[g.RenderNode], seen[g.ID] = true, true, true
	}
	if len(seen) != 3*128 || len(m.Notes) != 1 {
		t.Errorf("%d distinct values, and the notes %q", len(seen), m.Notes)
	}
	expectRoundTrip(t, m)
}

func TestXNACKMode(t *testing.T) {
	for gpus, want := range map[string]string{
		"gfx90a":                "gfx90a:sramecc-:xnack-; starts false, allowed true",
		"gfx90c gfx803":         "gfx90c:xnack-, gfx803; starts false, allowed true",
		"gfx90a gfx1036":        "gfx90a:sramecc-:xnack-, gfx1036; starts false, allowed false",
		"gfx1010":               "gfx1010:xnack-; starts false, allowed false",
		"gfx1010:xnack+":        "gfx1010:xnack+; starts true, allowed true",
		"gfx900 gfx90c:xnack+":  "gfx900:xnack+, gfx90c:xnack+; starts true, allowed true",
		"gfx900:xnack- gfx1201": "gfx900:xnack-, gfx1201; starts false, allowed false",
	} {
		m := mustNew(t, named(strings.Fields(gpus)...))
		targets := eachGPU(m, func(g GPU) string { return g.Target.String() })
		if got := fmt.Sprintf("%s; starts %t, allowed %t", targets, m.XNACKDefault, m.XNACKAllowed); got != want {
			t.Errorf("%s: got %s", gpus, got)
		}
	}
}

func TestImpossibleMachines(t *testing.T) {
	for want, source := range map[string]device.Machine{
		"no AMD GPU found":                   {},
		"which is not an AMD GPU":            described(`{"backend": "cuda", "name": "RTX 3060"}`),
		"can be opened here":                 described(`{"processor": "gfx1100", "access": "not_passed"}`),
		"compute driver refused it":          described(`{"processor": "gfx803", "access": "refused"}`),
		"its processor is not known":         described(`{"amd": true, "name": "AMD Radeon Graphics"}`),
		"cayman: it is older than GCN":       named("cayman"),
		"banana is not a GPU's processor":    described(`{"processor": "banana"}`),
		"gfx9900 is not a GPU's processor":   described(`{"processor": "gfx9900"}`),
		"no GPU has 2000000 compute units":   described(`{"processor": "gfx1100", "compute_units": 2000000}`),
		`"../../x" is not a PCI address`:     described(`{"processor": "gfx1100", "pci_address": "../../x"}`),
		`"0000:103:00.0" is not a PCI addre`: described(`{"processor": "gfx1100", "pci_address": "0000:103:00.0"}`),
		"129 GPUs":                           named(slices.Repeat([]string{"gfx1030"}, 129)...),
		"xnack+ beside gfx1100: the driver":  named("gfx1100", "gfx90a:xnack+"),
		"one xnack mode":                     named("gfx90a:xnack+", "gfx908:xnack-"),
	} {
		if _, err := New(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The real layouts are those of captured topologies.
func TestLayout(t *testing.T) {
	for _, c := range []struct {
		processor                target.Processor
		units, chiplets, engines int
	}{
		{"gfx900", 64, 1, 4}, {"gfx902", 11, 1, 1}, {"gfx906", 60, 1, 4}, {"gfx90a", 104, 1, 8},
		{"gfx942", 304, 8, 32}, {"gfx942", 38, 1, 4}, {"gfx942", 20, 1, 4}, {"gfx950", 256, 8, 32},
		{"gfx1032", 28, 1, 2}, {"gfx1103", 12, 1, 1}, {"gfx1201", 64, 1, 4},
	} {
		if got := layoutOf(c.processor, c.units); got.chiplets != c.chiplets || got.engines != c.engines {
			t.Errorf("%v: got %+v", c, got)
		}
	}
	for _, p := range []target.Processor{"gfx906", "gfx942", "gfx950", "gfx1100"} {
		for units := 1; units <= maxComputeUnits; units++ {
			l := layoutOf(p, units)
			holdsAll := l.engines*l.arraysPerEngine*l.unitsPerArray >= units
			if !holdsAll || units*scratchSlotsPerCU%(l.engines/l.chiplets) != 0 {
				t.Fatalf("%s with %d compute units: %+v", p, units, l)
			}
		}
	}
}

func TestAnUnknownProcessorIsLikeItsGeneration(t *testing.T) {
	for p, want := range map[target.Processor]target.Processor{
		"gfx1299": "gfx1200", "gfx115f": "gfx1150", "gfx1900": "gfx1310", "gfx95a": "gfx950", "gfx6ff": "gfx600",
	} {
		if got := nearestKnown(p); got != want {
			t.Errorf("%s: got %s, want %s", p, got, want)
		}
	}
}
