package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type detectedMachine struct {
	Devices []struct {
		Name, Processor, Target string
		ComputeUnits            int    `json:"compute_units"`
		WarpSize                int    `json:"warp_size"`
		PCIID                   string `json:"pci_id"`
		Node                    int
		Seen                    struct{ State, Target string }
	}
	Notes []string
}

func TestDetectGivesTheReferenceMachines(t *testing.T) {
	rowsOf := map[string][]map[string]string{}
	for _, row := range testenv.Table(t, "data", "expected.tsv") {
		rowsOf[row["path"]] = append(rowsOf[row["path"]], row)
	}
	messages := map[string]string{
		"machines/handmade-container-toolkit": "no KFD node has a simd_count above 0",
		"pasted/amd-smi-8060s-table.txt":      "it has no gfx name and no PCI device ID",
		"pasted/rocminfo-wsl-abort.txt":       "lists no devices",
	}
	// A row states what was printed, and its note what is true.
	trueProcessor := regexp.MustCompile(`(?:really|by name|by device id) (gfx\w+)|^(gfx\w+) per`)
	data := testenv.Shared(t, "data")
	trees, _ := filepath.Glob(filepath.Join(data, "machines", "*"))
	texts, _ := filepath.Glob(filepath.Join(data, "pasted", "*"))
	if len(trees)+len(texts) != len(rowsOf) {
		t.Fatalf("%d machines, but rows for %d", len(trees)+len(texts), len(rowsOf))
	}
	for name, rows := range rowsOf {
		path := filepath.Join(data, name)
		if message, ok := messages[name]; ok {
			clitest.Run(t, "detect", "--machine", path, "--format", "targets").Expect(t, 2, message)
			continue
		}
		got := clitest.Decode[detectedMachine](t, clitest.Run(t, "detect", "--json", "--machine", path))
		if len(got.Devices) != len(rows) {
			t.Errorf("%s: %d devices, want %d", name, len(got.Devices), len(rows))
			continue
		}
		for i, row := range rows {
			d, note := got.Devices[i], row["note"]
			expect := func(what, got, want string) {
				if want != "" && got != want {
					t.Errorf("%s, GPU %d: %s is %q, want %q", name, i, what, got, want)
				}
			}
			processor := row["processor"]
			if match := trueProcessor.FindStringSubmatch(note); match != nil {
				processor = cmp.Or(match[1], match[2])
			}
			expect("the processor", "="+d.Processor, "="+processor)
			expect("the name", d.Name, row["product_name"])
			expect("the wave size", strconv.Itoa(d.WarpSize), row["wavefront_size"])
			expect("the PCI id", strings.Split(d.PCIID+":", ":")[1], row["pci_device_id"])
			if strings.HasPrefix(note, "override") {
				d.Target = d.Seen.Target
			}
			expect("the target", d.Target, row["target_id"])
			if strings.Contains(note, "count is pairs") {
				d.ComputeUnits /= 2
			}
			expect("the count of CUs", strconv.Itoa(d.ComputeUnits), row["compute_units"])
			if strings.HasPrefix(note, "node ") {
				expect("the node", fmt.Sprintf("node %d", d.Node), strings.Split(note, ";")[0])
			}
			if said := strings.Contains(fmt.Sprint(got.Notes), fmt.Sprintf("was active: GPU %d", i)); said != strings.HasPrefix(note, "override") {
				t.Errorf("%s, GPU %d: the notes are %q, and the reference's is %q", name, i, got.Notes, note)
			}
		}
	}
}

func TestDetectShowsWhatTheVariablesDo(t *testing.T) {
	desktop := testenv.Repo(t, "testdata", "machines", "desktop.json")
	detect := func(args ...string) clitest.Result {
		args = append([]string{"detect", "--machine", desktop}, args...)
		// The process's own variables do not reach a saved machine.
		return clitest.Command{Args: args, Environ: []string{"ROCR_VISIBLE_DEVICES="}}.Run(t)
	}
	detect().Expect(t, 0, "Radeon RX 7900 XT", "84 CUs, 42 WGPs", "20.0 GiB")
	detect("-v").Expect(t, 0, "Radeon RX 7900 XT(84-CU gfx1100)", "not reported")
	changed := []string{"--env", "HIP_VISIBLE_DEVICES=1", "--env", "HSA_OVERRIDE_GFX_VERSION_2=10.3.0"}
	detect(changed...).Expect(t, 0, "hidden by HIP_VISIBLE_DEVICES", "gfx1030 as device 0")
	detect("--env", "HSA_OVERRIDE_GFX_VERSION=gfx1030").Expect(t, 0, "is malformed", "the runtime does not start")

	saved := detect(append(changed, "--json")...)
	d := clitest.Decode[detectedMachine](t, saved).Devices
	if d[0].Seen.State != "hidden" || d[1].Target != "gfx1036" || d[1].Seen.Target != "gfx1030" {
		t.Errorf("got %+v", d)
	}
	again := clitest.Command{Args: []string{"detect", "--json", "--machine", "-"}, Stdin: saved.Stdout}.Run(t)
	if again != saved {
		t.Errorf("saved again, the file is\n%s\nand was\n%s", again.Stdout, saved.Stdout)
	}
	unset := clitest.Command{Args: []string{"detect", "--json", "--machine", "-", "--unset", "HIP_VISIBLE_DEVICES"}, Stdin: saved.Stdout}.Run(t)
	if state := clitest.Decode[detectedMachine](t, unset).Devices[0].Seen.State; state != "visible" {
		t.Errorf("without the variable, GPU 0 is %s", state)
	}
}

func TestDetectTargets(t *testing.T) {
	targets := func(text string) clitest.Result {
		return clitest.Command{Args: []string{"detect", "--format", "targets", "--machine", "-"}, Stdin: text}.Run(t)
	}
	if r := targets("gfx1100\ngfx90a:sramecc+:xnack-\ngfx1100\n"); r != (clitest.Result{Stdout: "gfx90a,gfx1100\n"}) {
		t.Errorf("got %+v", r)
	}
	targets("Name: gfx1030\nChip ID: 29663(0x73df)").Expect(t, 0, "gfx1031\n", "HSA_OVERRIDE_GFX_VERSION makes ROCm treat gfx1031 as gfx1030")
	for text, want := range map[string]string{
		`{"schema": 1, "devices": []}`:                                     "no AMD GPU found",
		`{"schema": 1, "devices": [{"target": "gfx1100"}, {"amd": true}]}`: "cannot determine the processor of GPU 1",
	} {
		r := targets(text)
		if r.Expect(t, 2, want); r.Stdout != "" {
			t.Errorf("it guessed %q", r.Stdout)
		}
	}
}

func TestDetectMisuse(t *testing.T) {
	clitest.Run(t, "detect", "node1.json").Expect(t, 2, "--machine node1.json")
	clitest.Run(t, "detect", "--format", "yaml").Expect(t, 2, "unknown --format yaml", "targets")
	clitest.Run(t, "detect", "--backend", "directx").Expect(t, 2, "kfd")
	clitest.Run(t, "detect", "--env", "HSA_XNACK").Expect(t, 2, "NAME=VALUE")
	clitest.Run(t, "detect", "--machine", "gone.json").Expect(t, 2, "gone.json: ")
	clitest.Run(t, "detect", "--machine", t.TempDir()).Expect(t, 2, "no KFD topology")
	clitest.Command{Args: []string{"detect", "--machine", "-"}, Stdin: `{"schema": 1, "devices": []}`}.Run(t).Expect(t, 0, "No AMD GPU found", "--gpu")
}

func TestDetectReadsWhatLspciPrints(t *testing.T) {
	// Each is the start of a PCI configuration space: vendor, device, revision and class.
	var dump strings.Builder
	for _, d := range [][2]string{
		{"00:02.0", "86 80 a6 46 00 00 00 00 0c 00 00 03"}, // an Intel GPU
		{"03:00.0", "02 10 4c 74 00 00 00 00 cc 00 00 03"}, // an RX 7900 XT
		{"03:00.1", "02 10 30 ab 00 00 00 00 00 00 03 04"}, // its audio
		{"c1:00.0", "02 10 0f 74 00 00 00 00 02 00 80 03"}, // an MI210
	} {
		fmt.Fprintf(&dump, "%s x\n00: %s 00 00 00 00\n", d[0], d[1])
		for _, offset := range []string{"10", "20", "30"} {
			fmt.Fprintf(&dump, "%s:%s\n", offset, strings.Repeat(" 00", 16))
		}
		dump.WriteString("\n")
	}
	path := filepath.Join(t.TempDir(), "dump")
	if err := os.WriteFile(path, []byte(dump.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{"-nn", "-n", "-Dnnv", "-v"} {
		text := testenv.Run(t, "", "lspci", "-F", path, flags)
		if r := (clitest.Command{Args: []string{"detect", "--format", "targets", "--machine", "-"}, Stdin: text}).Run(t); r.Stdout != "gfx90a,gfx1100\n" {
			t.Errorf("lspci %s:\n%s\ngave %+v", flags, text, r)
		}
	}
}
