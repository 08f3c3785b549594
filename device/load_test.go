package device_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
)

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestLoadTakesAnyDirectoryOnTheWayToTheNodes(t *testing.T) {
	const nodes = "sys/class/kfd/kfd/topology/nodes"
	root := writeTree(t, map[string]string{
		nodes + "/10/properties": "simd_count 4\r\nsimd_per_cu 2\r\ngfx_target_version 100306\r\n",
		nodes + "/2/properties":  "simd_count 168\nsimd_per_cu 2\ngfx_target_version 110000\n",
	})
	for dir := filepath.Join(root, nodes); len(dir) >= len(root); dir = filepath.Dir(dir) {
		machines, errs := device.LoadFleet(t.Context(), dir)
		if len(errs) > 0 || len(machines) != 1 || summary(machines[0]) != "gfx1100/84 gfx1036/2" {
			t.Errorf("%s: got %+v, %v", dir, machines, errs)
		}
	}
}

func TestFleetContinuesAfterBadMembers(t *testing.T) {
	const file = `{"schema": 1, "devices": [{"processor": "gfx942"}]}`
	dir := writeTree(t, map[string]string{
		"a.json": file, "b.rack1.json": file, "twin.json": file, "twin.txt": "Name: gfx1030", ".hidden": "",
		"cpu.json": `{"schema": 1, "devices": []}`, "cut.json": file[:30],
		"7/topology/nodes/1/properties": "simd_count 4\ngfx_target_version 100306\n", "8/topology/nodes/1/properties": "",
	})
	machines, errs := device.LoadFleet(t.Context(), dir, filepath.Join(dir, "gone.json"))
	var got []string
	for _, m := range machines {
		got = append(got, m.Name+" "+summary(m))
	}
	for _, err := range errs {
		got = append(got, fmt.Sprintf("%s: %.22s", err.Path, err.Err))
	}
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], dir+string(filepath.Separator))
	}
	want := []string{
		"7 gfx1036/0", "a gfx942/0", "b.rack1 gfx942/0", "twin.json gfx942/0", "twin.txt gfx1030/0",
		"8: topology/nodes/1/prope", "cpu.json: no AMD GPU found: the ", "cut.json: the machine file is tr",
	}
	if len(got) != len(want)+1 || !slices.Equal(got[:len(want)], want) || !strings.HasPrefix(got[len(want)], "gone.json: ") {
		t.Errorf("got  %q\nwant %q and gone.json", got, want)
	}
}
