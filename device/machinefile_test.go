package device_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

func saveAndRead(t *testing.T, m device.Machine) device.Machine {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	text := file.String()
	for _, d := range m.Devices {
		if d.UUID != "" && d.Backend != device.Pasted && strings.Contains(strings.ToLower(text), d.UUID[4:12]) {
			t.Fatalf("the file holds %s:\n%s", d.UUID, text)
		}
	}
	again, err := device.Read(&file)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return again
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomMachine(r *rand.Rand) device.Machine {
	m := device.Machine{OS: oneOf(r, target.Linux, target.Linux, target.Windows, ""), Env: device.Env{}}
	items := []string{"0", "1", "2", "", "GPU-0000"}
	for i := range r.IntN(5) {
		id, _ := target.ParseID(oneOf(r, "gfx1030", "gfx90a:sramecc+:xnack-", "gfx942", "gfx90c", "gfx1410", "")) // "" is a GPU whose processor is unknown
		d := device.Device{
			Backend: device.KFD, AMD: true, Name: oneOf(r, "", "Radeon™ `<\"x\">`\n"), Target: id, Integrated: r.IntN(2) == 0,
			ComputeUnits: r.IntN(305), Multiprocessors: r.IntN(305), WarpSize: oneOf(r, 0, 32, 64), MaxThreadsPerBlock: r.IntN(1025),
			MaxThreadDimensions: oneOf(r, [3]int{}, [3]int{1024, 1024, 64}), MaxSharedMemoryPerBlock: r.Int64N(1 << 17),
			ComputeVersion: oneOf(r, "", "10.3"), MaxClockMHz: r.IntN(3000), MemoryBytes: r.Int64N(1 << 40),
			MaxAllocationBytes: oneOf(r, 0, device.NoLimit), CooperativeLaunch: oneOf(r, nil, new(false), new(true)),
			PCIID:      oneOf(r, target.PCIID{}, target.PCIID{Vendor: 0x1002, Device: 0x73df}, target.PCIID{Vendor: 0x1002, Device: 0x74a1, HasRevision: true}),
			PCIAddress: oneOf(r, "", fmt.Sprintf("0000:%02x:00.0", i)), Node: oneOf(r, nil, new(i+1)), AlsoSeenBy: oneOf(r, nil, []device.Backend{device.HIP}),
			Access: oneOf(r, device.Usable, device.Usable, device.Usable, device.Usable, device.NotPassed, device.Denied),
			UUID:   fmt.Sprintf("GPU-abc%013x", r.Uint64()>>12),
		}
		if r.IntN(6) == 0 {
			d = device.Device{Backend: device.Vulkan, Name: "llvmpipe", Software: true}
		} else {
			items = append(items, d.UUID, d.UUID, strings.ToUpper(d.UUID), d.UUID[:12])
		}
		m.Devices = append(m.Devices, d)
	}
	for _, name := range []string{device.EnvROCrVisible, device.EnvHIPVisible, device.EnvCUDAVisible} {
		if r.IntN(2) == 0 {
			m.Env[name] = strings.Join([]string{oneOf(r, items...), oneOf(r, items...), oneOf(r, items...)}[:r.IntN(4)], ",")
		}
	}
	if r.IntN(3) == 0 {
		m.Env[oneOf(r, device.EnvOverride, device.EnvNodeOverride(1))] = oneOf(r, "10.3.0", "9.0.10", "")
		m.Notes = []string{"a note"}
		m.Backends = []device.BackendStatus{{Name: device.HIP, Status: device.StatusError, Detail: "it crashed"}}
	}
	return m
}

func TestMachineFileSurvivesARoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		m := randomMachine(r)
		again := saveAndRead(t, m)
		ignored := []cmp.Option{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(device.Device{}, "UUID")}
		if strings.Contains(fmt.Sprint(m.Env), "GPU-") {
			ignored = append(ignored, cmpopts.IgnoreFields(device.Machine{}, "Env"))
		}
		if diff := cmp.Diff(m, again, ignored...); diff != "" {
			t.Fatal(diff)
		}
		if diff := cmp.Diff(m.View(), again.View(), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%v was saved as %v, which acts otherwise:\n%s", m.Env, again.Env, diff)
		}
	}
}

func TestBadMachineFiles(t *testing.T) {
	one := func(fields string) string { return `{"schema": 1, "devices": [{` + fields + `}]}` }
	for text, want := range map[string]string{
		`{"schema": 2, "devices": []}`:                     "schema 2, and this gfxkit reads only schema 1",
		`{"devices": {"a": 1}, "schema": 2}`:               "schema 2",
		`{"devices": [{"processor": "gfx1100"}]}`:          `must have "schema": 1`,
		`{"schema": 1, "verdict": "ok"}`:                   "not a machine file",
		`{"schema": 1, "devices": [{"target": "gfx1100"}`:  "truncated",
		"{\"schema\": 1,\n\"devices\": [,]}":               "line 2",
		`{"schema": 1, "os": "plan9", "devices": []}`:      "linux, windows or macos",
		one("") + "\n" + one(""):                           "several machine files",
		one(`"compute_units": "many"`):                     `"compute_units" cannot be a string`,
		one(`"compute_units": -1`):                         "negative",
		one(`"target": "gfx1100", "processor": "gfx1030"`): "make them agree",
		one(`"target": "gfx11-generic"`):                   "not a GPU's processor",
		one(`"target": "gfx1100:xnack+"`):                  "no xnack",
		one(`"access": "maybe"`):                           "not_passed",
		one(`"pci_id": "73df"`):                            "such as 1002:73df",
	} {
		if _, err := device.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
