package device_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const shortFile = `{"schema": 1, "devices": [{"processor": "gfx1030"}]}`

func TestWhatAMachineFilePassesOverIsAWarning(t *testing.T) {
	top := func(members string) string { return strings.TrimSuffix(shortFile, "}") + ", " + members + "}" }
	inDevice := func(members string) string { return strings.TrimSuffix(shortFile, "}]}") + ", " + members + "}]}" }
	for text, want := range map[string]string{
		top(`"enviromnnt": {"HSA_XNACK": "1"}`):                      `unknown key "enviromnnt" is ignored; did you mean "env"?`,
		top(`"rack": [{"a": "}\"", "b": [1, null]}], "r\u006fw": 1`): `"rack" is ignored unknown key "row" is ignored]`,
		top(`"backends": [{}, {"name": "kfd", "state": "ok"}]`):      `"state" in backends[1] is ignored`,
		inDevice(`"pci_atomics": false`):                             `in devices[0] is ignored; did you mean "pcie_atomics"?`,
		inDevice(`"seen": {"colour": 1}`):                            `"colour" in devices[0].seen`,
		inDevice(`"UUID": "GPU-1"`):                                  `"UUID" in devices[0]`,
		inDevice(`"node": 1, "Node": 2`):                             `"node" appears twice in devices[0]`,
		top(`"env": {"HSA_XNACK": "1", "HSA_XNACK": "0"}`):           `"HSA_XNACK" appears twice in env`,
		top(`"env": {"HSA_XNACK": "1"}, "Env": {}`):                  "the variables of both count",
		top(`"env": {"HSA_OVERIDE_GFX_VERSION": "10.3.0"}`):          "did you mean HSA_OVERRIDE_GFX_VERSION?",
		top(`"env": {"HSA_OVERIDE_GFX_VERSION_2": "10.3.0"}`):        "did you mean HSA_OVERRIDE_GFX_VERSION_2?",
		top(`"env": {"HSA_OVERRIDE_GFX": "10.3.0"}`):                 "did you mean HSA_OVERRIDE_GFX_VERSION?",
		top(`"env": {"ROCM_VISIBLE_DEVICES": "1"}`):                  "did you mean ROCR_VISIBLE_DEVICES?",
		top(`"env": {"hsa_xnack": "1"}`):                             "did you mean HSA_XNACK?",
		shortFile + `, "env": {}}`:                                   "the text after the machine file is ignored",
		shortFile + `{"schema": 1, "dev`:                             "the text after the machine file is ignored",
		"Mine:\n> " + top(`"oss": "linux"`):                          `did you mean "os"?`,
		"Agent 2\nName: gfx906\n" + shortFile:                        "rocminfo output beside it also names gfx906",
		"Two:\n" + shortFile[:40] + "\n" + shortFile:                 "another machine file in the text",
		top(`"OS": "linux", "env": {"ROCM_PATH": "/opt/rocm"}`):      "[]",
		"Agent 2\nName: gfx1030\n" + shortFile + "\nAny ideas?\n":    "[]",
	} {
		m, err := device.Read(strings.NewReader(text))
		got := fmt.Sprint(m.Warnings)
		if err != nil || m.Device(0).Target.Processor != "gfx1030" || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestMachineFileThatWouldLoseAGPUIsRefused(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	const rocminfo = "\nAgent 2\nName: gfx1030\n"
	if err := w.WriteHeader(&tar.Header{Name: "node1.txt", Size: int64(len(rocminfo))}); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write([]byte(rocminfo)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{"schema": 1, "devices": [{"processor": "gfx906", "processor": "gfx1030"}]}`: "appears twice in devices[0]",
		`{"schema": 1, "devices": [{"processor": "gfx906"}], "devices": []}`:          `"devices" appears twice`,
		`{"schema": 1, "devices": [{"name": "mine", "pci_id": "1002:73df"}]}`:         `no "processor"`,
		`{"schema": 1, "devices": [{"procesor": "gfx1030"}]}`:                         `did you mean "processor"?`,
		shortFile + `{"schema" : 1, "devices" : []}`:                                  "several machine files",
		"[" + shortFile + "," + shortFile + "]":                                       "cannot be in a JSON list",
		"[\n" + shortFile + ",\n" + shortFile + "]":                                   "several machine files",
		archive.String(): "an archive (tar)",
	} {
		if _, err := device.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestArchiveOfPastedTextIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "node1.txt"), []byte("\nAgent 2\nName: gfx1030\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "ar", "rc", "ar", "node1.txt")
	formats := []string{"v7", "gnu", "pax"}
	for _, format := range formats {
		testenv.Run(t, dir, "tar", "--format", format, "-cf", format, "node1.txt")
	}
	for _, name := range append(formats, "ar") {
		if _, err := device.Load(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), "an archive") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEachMemberOfAFleetHasItsOwnWarnings(t *testing.T) {
	dir := t.TempDir()
	const gpu = "simd_count 4\ngfx_target_version 100300\n"
	odd := `{"rack": 1, ` + shortFile[1:]
	for name, text := range map[string]string{
		"a.json": odd, "b.json": odd,
		"c/nodes/0/properties": "simd_count 0\n", "c/nodes/2/properties": gpu,
		"d/topology/nodes/0/properties": gpu, "d/node2.json": shortFile,
	} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	machines, failed := device.LoadFleet(t.Context(), dir)
	want := []string{
		`a.json: unknown key "rack"`, `b.json: unknown key "rack"`,
		"c: the copy has KFD node 2 but no KFD node 1", "d: this directory is read as one KFD topology, without node2.json",
	}
	if len(failed) > 0 || len(machines) != len(want) {
		t.Fatalf("got %v, %v", machines, failed)
	}
	for i, m := range machines {
		if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0].String(), want[i]) {
			t.Errorf("got %q, want %q", m.Warnings, want[i])
		}
	}
}
