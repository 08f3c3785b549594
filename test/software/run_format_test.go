//go:build unix

package software_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

func TestCheckPrintsOnlySettingsAndExitsWithTheVerdict(t *testing.T) {
	const stale = " --env HIP_VISIBLE_DEVICES=1"
	program := runProgram(t, "gfx1030", "gfx1102")
	for _, c := range []struct {
		flags, stdout, stderr string
		status                int
	}{
		{"env --gpu gfx1030", "", "", 0},
		{"systemd --gpu gfx1030", "", "", 0},
		{"docker --gpu gfx1030", "", "", 0},
		{"env --gpu gfx1031" + stale, "unset HIP_VISIBLE_DEVICES\nexport " + runOverride + "\n", "", 1},
		{"docker --gpu gfx1031" + stale, "-e HIP_VISIBLE_DEVICES -e " + runOverride + "\n", "", 1},
		{
			"systemd --gpu gfx1031" + stale,
			"[Service]\nUnsetEnvironment=HIP_VISIBLE_DEVICES\nEnvironment=\"" + runOverride + "\"\n", "", 1,
		},
		{"env --gpu 780M", "", "--risk medium", 1},
		{"env --gpu 780M --risk medium", "export HSA_OVERRIDE_GFX_VERSION=11.0.2\n", "", 1},
		{"env --gpu gfx1010 --risk high", "", "not built for gfx1010", 1},
		{"env --os windows --machine " + runMachine(t, "gfx1036+gfx1030"), "set HIP_VISIBLE_DEVICES=1\n", "", 1},
		{"systemd --os windows --gpu gfx1030", "", "is for Linux", 2},
		{"env --gpu gfx1030,gfx1031", "", "one machine", 2},
		{"env --gpu gfx1031 --json", "", "not both", 2},
		{"constraint --gpu gfx1031 --risk low", "gfxkit_none\n", "--risk is for", 2},
		{"env --gpu gfx1030 absent/file", "", "absent/file", 2},
	} {
		got := clitest.Run(t, append([]string{"check", program, "--format"}, strings.Fields(c.flags)...)...)
		isAsWanted := strings.Contains(got.Stderr, c.stderr) && (got.Stderr == "") == (c.stderr == "")
		if got.Stdout != c.stdout || got.Status != c.status || !isAsWanted {
			t.Errorf("--format %s: %#v", c.flags, got)
		}
	}
}

// runFormat returns the settings of a format on an RX 6700 XT whose shell has some variables.
func runFormat(t *testing.T, path, format string, shell device.Env) clitest.Result {
	machine := gputest.Machine(testenv.Must(gputest.New("RX 6700 XT")))
	machine.Env = shell
	args := []string{"check", path, "--format", format, "--machine", gputest.MachineFile(t, machine)}
	return clitest.Command{Args: args, Environ: environ.Change(nil, shell, nil)}.Run(t)
}

func TestAServiceOrContainerGetsWhatOnlyTheShellHas(t *testing.T) {
	program := runProgram(t, "gfx1030")
	for format, want := range map[string]string{
		"env": "", "docker": "-e " + runOverride + "\n", "systemd": "[Service]\nEnvironment=\"" + runOverride + "\"\n",
	} {
		if got := runFormat(t, program, format, device.Env{device.EnvOverride: "10.3.0"}); got.Stdout != want {
			t.Errorf("--format %s: %#v", format, got)
		}
	}
	// To name the stale variable would make docker pass it on.
	if got := runFormat(t, program, "docker", device.Env{device.EnvHIPVisible: "1"}); got.Stdout != "-e "+runOverride+"\n" {
		t.Errorf("%#v", got)
	}
}

func TestSettingsUndoAVariableThatShipsWithTheSoftware(t *testing.T) {
	const service = "[Service]\nExecStart=/usr/bin/ollama serve\nEnvironment=HIP_VISIBLE_DEVICES=4\n"
	unit := it.Files{"etc/systemd/system/ollama.service": []byte(service)}
	root := it.Merge(it.Merge(ollamaBase(), ollamaROCm("rocm_v7_2", ollamaTargets, ollamaROCBLAS)).In("usr"), unit).Tar(t)
	runFormat(t, root, "systemd", nil).Expect(t, 1, "UnsetEnvironment=HIP_VISIBLE_DEVICES\n")
	runFormat(t, root, "docker", nil).Expect(t, 1, "-e HIP_VISIBLE_DEVICES -e "+runOverride)
	runFormat(t, root, "docker", device.Env{device.EnvHIPVisible: "4"}).Expect(t, 1, "unset HIP_VISIBLE_DEVICES in this shell")

	// The service's variable does not reach a program that is started directly.
	machine := gputest.Machine(testenv.Must(gputest.New("RX 7900 XTX")))
	opts := gfxkit.LaunchOptions{Machine: &machine}
	opts.Scan.Environ = []string{}
	if launch := testenv.Must(gfxkit.Prepare(t.Context(), []string{root}, opts)); launch.Before.Verdict != compat.OK {
		t.Errorf("the verdict is %s", launch.Before.Verdict)
	}
}

func TestOtherReadersTakeTheSettingsLiterally(t *testing.T) {
	const name, value = "GGML_VK_VISIBLE_DEVICES", "a b\t'c' \"d\" $(e) `f` $HOME %h %% \\n \\\n; # é \\"
	program := runProgram(t, "gfx1030")
	settings := func(format string) string { return runFormat(t, program, format, device.Env{name: value}).Stdout }

	words := testenv.Run(t, t.TempDir(), "sh", "-c", `eval "set -- $1"; printf '%s\0' "$@"`, "sh", settings("docker"))
	want := []string{"-e", name + "=" + value, "-e", runOverride, ""}
	if got := strings.Split(words, "\x00"); !slices.Equal(got, want) {
		t.Errorf("sh reads %q, want %q", got, want)
	}

	// With this level of logging, systemd-analyze prints the unit as it has parsed it.
	units := it.Files{
		"app.service":               []byte("[Service]\nExecStart=" + testenv.Tool(t, "true") + "\n"),
		"app.service.d/gfxkit.conf": []byte(settings("systemd")),
	}.Write(t)
	verify := exec.Command(testenv.Tool(t, "systemd-analyze"), "verify", "--man=no", filepath.Join(units, "app.service"))
	verify.Env = append(os.Environ(), "SYSTEMD_LOG_LEVEL=debug")
	dump, err := verify.Output()
	for _, assignment := range []string{name + "=" + value, runOverride} {
		if !strings.Contains(string(dump), "Environment: "+assignment+"\n") {
			t.Errorf("systemd does not read %q (%v):\n%s", assignment, err, dump)
		}
	}
}

func TestSettingsComeWithWhatIsKnownOfTheInput(t *testing.T) {
	dir := it.Files{
		"adapters.txt": []byte("Name\nAMD Radeon(TM) 610M\nAMD Radeon RX 7900 XTX\n"),
		"crash.log":    []byte("HIP error: invalid device function\n"),
	}.Write(t)
	clitest.Run(t, "check", runProgram(t, "gfx1100"), "--format", "env", "--machine", dir+"/adapters.txt").
		Expect(t, 1, "HIP_VISIBLE_DEVICES=1", "in a different order")
	clitest.Run(t, "check", dir+"/crash.log", "--format", "env", "--gpu", "gfx1100").Expect(t, 2, "explain")
}
