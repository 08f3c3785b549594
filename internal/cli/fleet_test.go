package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

// writeNode writes a machine file from words that are target IDs or NAME=VALUE.
func writeNode(t *testing.T, dir, name, words string) string {
	var devices, env []string
	for word := range strings.FieldsSeq(words) {
		if variable, value, ok := strings.Cut(word, "="); ok {
			env = append(env, fmt.Sprintf("%q: %q", variable, value))
		} else {
			devices = append(devices, fmt.Sprintf(`{"target": %q, "pci_address": "0000:%02x:00.0"}`, word, name[len(name)-1]))
		}
	}
	text := fmt.Sprintf(`{"schema": 1, "os": "linux", "devices": [%s], "env": {%s}}`, strings.Join(devices, ","), strings.Join(env, ","))
	return hiptest.Write(t, filepath.Join(dir, name+".json"), []byte(text))
}

func TestFleetIsGroupedAndABadFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	for i := range 5 {
		writeNode(t, dir, fmt.Sprint("good", i), "gfx1100 gfx1100")
	}
	writeNode(t, dir, "blind&\u009b", "gfx1100 HIP_VISIBLE_DEVICES=5")
	writeNode(t, dir, "mixed", "gfx1036 gfx1100")
	hiptest.Write(t, filepath.Join(dir, "cut.json"), []byte(`{"schema": 1, "devices": [{`))
	args := []string{"check", hiptest.Sample(t), "--rocm", "6.3", "--machine", dir}
	clitest.Run(t, args...).Expect(t, 1, "FAILS on 2 of 7 machines", "5  2 × gfx1100", "good0, good1 and 3 more",
		"gfx1036 + gfx1100", "because of another GPU", "cut.json: the machine file is truncated")
	clitest.Run(t, append(args, "-v")...).Expect(t, 1, "good0 good1 good2 good3 good4")

	// A fleet's JSON is streamed, and must be the text that encoding it whole gives.
	result := clitest.Run(t, append(args, "--json")...)
	report := clitest.Decode[struct {
		Schema int `json:"schema"`
		compat.Report
	}](t, result)
	var whole bytes.Buffer
	if err := json.Write(&whole, report); err != nil || whole.String() != result.Stdout {
		t.Errorf("%v; streamed:\n%s\nwhole:\n%s", err, result.Stdout, &whole)
	}
	if len(report.Machines) != 7 || len(report.GPUs) != 12 || report.GPUs[9].Machine != "good4" || report.Machines[0].Name != "blind&\u009b" {
		t.Errorf("got %+v", report)
	}
}

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		gpus, flags, want string
		status            int
		text              string
	}{
		{"gfx1103 gfx1100", "--rocm 6.1", "gfx1100,gfx1103", 0, "gfx1100,gfx1103 -mcode-object-version=5"},
		{"gfx1103 gfx1100", "--rocm 6.3 --generic", "gfx1100,gfx1103", 0, "does not load generic targets"},
		{"gfx1103 gfx1100", "--rocm 6.4 --generic", "gfx11-generic", 0, "fewer registers than there are on gfx1100"},
		{"gfx906 gfx900", "--rocm 6.4 --generic", "gfx9-generic", 0, "and rocBLAS cannot use a generic target"},
		{"gfx906 gfx900", "--rocm 7.0 --generic", "gfx906,gfx9-generic", 0, `PYTORCH_ROCM_ARCH="gfx906;gfx9-generic"`},
		{"gfx90a:sramecc+ gfx90a:sramecc-", "--rocm 6.3", "gfx90a:sramecc-,gfx90a:sramecc+", 0, "gfx90a is listed twice"},
		{"gfx90a:sramecc+ gfx90a:sramecc-", "--rocm 5.2", "gfx90a", 0, `-DCMAKE_HIP_ARCHITECTURES="gfx90a"`},
		{"gfx1031 HSA_OVERRIDE_GFX_VERSION=10.3.0", "--rocm 6.3", "gfx1030", 0, "makes ROCm treat gfx1031 as gfx1030"},
		{"gfx1031 HSA_OVERRIDE_GFX_VERSION=10.3.0", "--rocm 6.3 --unset HSA_OVERRIDE_GFX_VERSION", "gfx1031", 0, ""},
		{"gfx1031 HSA_OVERRIDE_GFX_VERSION=11.0.0", "--rocm 6.3", "", 1, "instruction set differs"},
		{"gfx1100 gfx1036 HIP_VISIBLE_DEVICES=0", "--rocm 6.3", "gfx1100", 0, "gfx1036 that HIP_VISIBLE_DEVICES hides"},
		{"gfx942 gfx950", "--rocm 6.4 --generic", "gfx9-4-generic", 1, "ROCm 6.4 does not support gfx950"},
		{"gfx1410", "--rocm 7.0", "", 2, "gfx1410"},
	} {
		t.Run(c.gpus+" "+c.flags, func(t *testing.T) {
			args := append([]string{"plan", "--machine", writeNode(t, t.TempDir(), "node", c.gpus)}, strings.Fields(c.flags)...)
			clitest.Run(t, args...).Expect(t, c.status, c.text)
			plan := clitest.Decode[struct {
				Archs []string `json:"offload_archs"`
			}](t, clitest.Run(t, append(args, "--json")...))
			if got := strings.Join(plan.Archs, ","); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestPlanNamesWhatTheFleetDoesNotNeed(t *testing.T) {
	entries := hiptest.Entries(6, "gfx90a:xnack+", "gfx90a:xnack-", "gfx1030", "gfx1100", "gfx11-generic", "gfx12-generic")
	bundle := hiptest.Bundle(entries...)
	library := hiptest.Library{Bundles: [][]byte{bundle, bundle}}.Write(t, filepath.Join(t.TempDir(), "lib.so"))
	args := []string{"plan", library, "--gpu", "gfx90a,gfx1100,gfx1201,gfx908", "--rocm", "6.4"}
	got := clitest.Decode[compat.Plan](t, clitest.Run(t, append(args, "--json")...)).Software
	size := int64(2 * len(hiptest.CodeObject("gfx1030", 6)))
	if want := fmt.Sprintf("[{gfx90a:xnack+ %d} {gfx1030 %[1]d} {gfx11-generic %[1]d}]", size); fmt.Sprint(got.Unneeded) != want || got.UnneededBytes != 3*size {
		t.Errorf("got %+v, want %s", got, want)
	}
	clitest.Run(t, args...).Expect(t, 0, "do not need 3 of the software's 6 targets", "It has no code for gfx908.")
	clitest.Run(t, "plan", "absent.so", "--gpu", "gfx1100").Expect(t, 2, "absent.so", "--offload-arch=gfx1100")
}

func TestPlanTakesTheRuntimeOfTheSoftware(t *testing.T) {
	library := hiptest.LibraryFor("gfx1100")
	library.Needed = []string{"libamdhip64.so.6"}
	dir := t.TempDir()
	library.Write(t, filepath.Join(dir, "lib.so"))
	clitest.Run(t, "plan", dir, "--gpu", "gfx1100").Expect(t, 0, "Planned for ROCm 6.")
}

func TestFeatureFileIsReplacedAtomically(t *testing.T) {
	nodes, out := t.TempDir(), filepath.Join(t.TempDir(), "gfxkit")
	write := func(machine string) clitest.Result {
		return clitest.Run(t, "detect", "--format", "nfd", "--output", out, "--machine", machine)
	}
	write(writeNode(t, nodes, "gpu", "gfx1100")).Expect(t, 0)
	write(filepath.Join(nodes, "absent")).Expect(t, 2, "absent")
	if text := hiptest.ReadFile(t, out); !bytes.Contains(text, []byte("/gfxkit-gpus=gfx1100\n")) {
		t.Errorf("after a failed run the file holds %q", text)
	}
	write(writeNode(t, nodes, "cpu", "")).Expect(t, 0, "no AMD GPU")
	if text := hiptest.ReadFile(t, out); bytes.Contains(text, []byte("=")) {
		t.Errorf("a node without a GPU keeps labels: %q", text)
	}
	if files, err := os.ReadDir(filepath.Dir(out)); err != nil || len(files) != 1 {
		t.Errorf("the directory holds %v, %v", files, err)
	}
}

func TestARuleNeverAdmitsEverything(t *testing.T) {
	dir := t.TempDir()
	cpuOnly := hiptest.Library{}.Write(t, filepath.Join(dir, "libcpu.so"))
	for _, args := range [][]string{
		{cpuOnly}, {filepath.Join(dir, "absent.so")}, {hiptest.Sample(t), "--rocm", "six"}, {hiptest.Sample(t), "--gpu", "gfx1201"},
		{hiptest.Sample(t), "--machine", writeNode(t, dir, "cpu", "")}, {hiptest.Sample(t), "--env", "HSA_OVERRIDE_GFX_VERSION_5=9.0.0"},
	} {
		args = append([]string{"check"}, args...)
		plain, constraint := clitest.Run(t, args...), clitest.Run(t, append(args, "--format", "constraint")...)
		if constraint.Stdout != "gfxkit_none\n" || constraint.Status != plain.Status || constraint.Stderr == "" {
			t.Errorf("%v: got %+v; without the format the status is %d", args, constraint, plain.Status)
		}
		clitest.Run(t, append(args, "--format", "affinity")...).Expect(t, plain.Status, "gfxkit-gpus, operator: In, values: [none]")
	}
}

// Slurm takes an empty --nodelist or --constraint for any node.
func TestMisuseStillPrintsAListOfNoNodes(t *testing.T) {
	dir, sample := t.TempDir(), hiptest.Sample(t)
	writeNode(t, dir, "gpu1", "gfx1100")
	for _, args := range [][]string{
		{"--machine", dir}, {"absent.so", "--machine", dir}, {sample, "--machin", dir}, {sample, "--machine", dir, "--json"},
		{sample, "--machine", dir, "--risk", "lo"}, {sample, "--machine", t.TempDir()}, {sample, "--machine", "-"},
	} {
		for _, format := range []string{"nodelist", "constraint"} {
			got := clitest.Run(t, append(append([]string{"check"}, args...), "--format", format)...)
			if got.Stdout != "gfxkit_none\n" || got.Status != 2 || got.Stderr == "" {
				t.Errorf("%v as %s: got %+v", args, format, got)
			}
		}
	}
	clitest.Run(t, "check", sample, "--gpu", "gfx1100", "--format=nodelist").Expect(t, 2, "gfxkit_none\n", "needs --machine")
}

func TestNodeListHoldsOnlyHostNames(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	for _, name := range []string{"gpu9", "gpu10", "gpu11", "viz.example.org", "a,b", "$(id)", "a b", "-x", "n[1-9]", "ALL", "twice"} {
		writeNode(t, dir, name, "gfx1100")
	}
	writeNode(t, other, "twice", "gfx1100")
	command := clitest.Command{
		Args:  []string{"check", hiptest.Sample(t), "--rocm", "6.3", "--format", "nodelist", "--machine", dir, "--machine", other, "--machine", "-"},
		Stdin: "gpu11: gfx908\ngpu12: gfx1030\n",
	}
	got := command.Run(t)
	if got.Expect(t, 1, `"$(id)"`, "and 5 more", "leaves out gpu11"); got.Stdout != "gpu[9-10,12],viz.example.org\n" {
		t.Errorf("got %q", got.Stdout)
	}
	command.Stdin = "gfx1100\n" // it has no name
	if got := command.Run(t); got.Stdout != "gpu[9-11],viz.example.org\n" {
		t.Errorf("got %q", got.Stdout)
	}
}

// An RDNA card keeps xnack off for the whole process, so it breaks a gfx90a that needs it on.
func TestOneBadPairLeavesTheOtherMixedNodes(t *testing.T) {
	library := hiptest.LibraryFor("gfx90a:xnack+", "gfx1030", "gfx1100").Write(t, filepath.Join(t.TempDir(), "lib.so"))
	args := []string{"check", library, "--rocm", "6.3", "--env", "HSA_XNACK=1", "--gpu", "gfx90a,gfx1030,gfx1100", "--format"}
	affinity := clitest.Run(t, append(args, "affinity")...)
	if affinity.Expect(t, 0, "mixed-1, operator: In, values: [gfx1030, gfx1100, none]"); strings.Count(affinity.Stdout, "mixed-1") != 1 || affinity.Stderr != "" {
		t.Errorf("got %+v", affinity)
	}
	clitest.Run(t, append(args, "constraint")...).Expect(t, 0, "&no-gfx-mixed&", "the rule excludes nodes with mixed GPUs")
}

func TestMachinesThatDifferOnlyInVariables(t *testing.T) {
	dir := t.TempDir()
	writeNode(t, dir, "helped", "gfx1031 HSA_OVERRIDE_GFX_VERSION=10.3.0")
	args := []string{"check", hiptest.Sample(t), "--rocm", "6.3", "--machine", dir, "--format", "constraint"}
	clitest.Run(t, args...).Expect(t, 0, "gfxkit_gfx1031\n", "helped passed with HSA_OVERRIDE_GFX_VERSION=10.3.0")
	writeNode(t, dir, "plain", "gfx1031")
	clitest.Run(t, args...).Expect(t, 1, "gfxkit_none\n", "runs on helped, which the rule excludes")
	clitest.Run(t, append(args, "--env", "HSA_OVERRIDE_GFX_VERSION=10.3.0")...).Expect(t, 0, "gfxkit_gfx1031\n")
}

// ROCm 6.0 crashes on three kinds of GPU, although each pair of them works.
func TestARuleAdmitsNoMoreKindsThanTheRuntimeTakes(t *testing.T) {
	library := hiptest.LibraryFor("gfx900", "gfx1030", "gfx1100").Write(t, filepath.Join(t.TempDir(), "lib.so"))
	rule := func(rocm, format string) clitest.Result {
		return clitest.Run(t, "check", library, "--rocm", rocm, "--gpu", "gfx900,gfx1030,gfx1100", "--format", format)
	}
	const all = ", operator: In, values: [gfx900, gfx1030, gfx1100, none]"
	rule("6.1", "affinity").Expect(t, 0, "mixed-3"+all)
	rule("6.0", "affinity").Expect(t, 0, "mixed-2"+all, "mixed-3, operator: In, values: [none]")
	rule("6.0", "constraint").Expect(t, 0, "&no-gfx-mixed&", "three kinds of GPU")
}
