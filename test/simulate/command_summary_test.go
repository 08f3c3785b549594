//go:build linux && amd64

package simulate_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/gputest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

func TestCommandCountsTheLaunchesOfARealRuntime(t *testing.T) {
	hip := rocmtest.Fetch(t, rocmtest.ROCm63)
	library := hiptest.Build{Targets: []string{"gfx1030"}, Flags: []string{"-mcode-object-version=5"}}.Library(t)
	s := newCommandShell(t)
	launch := hip.Launch(t, library, "add") // launches one kernel on each GPU that it sees
	s.write(t, "launch", "#!/bin/sh\nexec env "+shell.Join(target.Linux, append(launch.Env, launch.Args...)...), 0o755)

	for _, c := range []struct {
		args, counts string
		status       int
	}{
		{"--gpu gfx1030 ./launch", "1", 0},
		{"--gpu gfx1030,gfx1030 --gpu gfx1030 --env HIP_VISIBLE_DEVICES=2,0 ./launch", "1 0 1", 0},
		{"--gpu gfx1030 sh -c './launch & ./launch; wait'", "2", 0},
		{"--gpu gfx1030 sh -c './launch; exit 9'", "1", 9},
		{"--gpu gfx1031 sh -c './launch; exit 0'", "0", 125},
		{"--gpu gfx1031 sh -c './launch; exit 9'", "0", 9},
		{"--gpu gfx1031 --env HSA_OVERRIDE_GFX_VERSION=10.3.0 ./launch", "1", 0},
	} {
		result := s.run(t, "gfxkit simulate --require-dispatch "+c.args)
		result.Expect(t, c.status, "no kernel was executed")
		var counts []string
		for _, row := range regexp.MustCompile(`(?m)^  GPU .* (\d+) kernels? dispatched`).FindAllStringSubmatch(result.Stderr, -1) {
			counts = append(counts, row[1])
		}
		if got := strings.Join(counts, " "); got != c.counts {
			t.Errorf("%s: the counts are %q, want %q\n%s", c.args, got, c.counts, result.Stderr)
		}
	}

	var summary struct {
		GPUs   []struct{ Dispatches int }
		Opened bool `json:"driver_opened"`
	}
	result := s.run(t, "gfxkit simulate --json --gpu gfx1030,gfx1030 --env HIP_VISIBLE_DEVICES=1 ./launch")
	if err := json.Unmarshal([]byte(result.Stderr), &summary); err != nil || fmt.Sprint(summary) != "{[{0} {1}] true}" {
		t.Errorf("the summary is %v, %v:\n%s", summary, err, result.Stderr)
	}
}

func TestCommandAppliesTheMachinesVariables(t *testing.T) {
	m := gputest.Machine(testenv.Must(gputest.New("RX 6700 XT")))
	m.Env = device.Env{device.EnvOverride: "10.3.0"}
	saved := string(hiptest.ReadFile(t, gputest.MachineFile(t, m)))
	s := newCommandShell(t)
	s.write(t, "m.json", saved, 0o644)
	s.write(t, "other.json", strings.ReplaceAll(saved, device.EnvOverride, "PYTHONSTARTUP"), 0o644)

	const show = ` sh -c 'echo "${HSA_OVERRIDE_GFX_VERSION-unset} ${PYTHONSTARTUP-unset}"'`
	for _, c := range []struct {
		command, want string
		isTold        bool
	}{
		{"gfxkit simulate --machine m.json", "10.3.0", true},
		{"gfxkit simulate --machine - <m.json", "10.3.0", true},
		{"HSA_OVERRIDE_GFX_VERSION=9.0.0 gfxkit simulate --machine m.json", "9.0.0", false},
		{"HSA_OVERRIDE_GFX_VERSION= gfxkit simulate --machine m.json", "", false},
		{"HSA_OVERRIDE_GFX_VERSION=9.0.0 gfxkit simulate --machine m.json --env HSA_OVERRIDE_GFX_VERSION=1", "1", false},
		{"HSA_OVERRIDE_GFX_VERSION=9.0.0 gfxkit simulate --machine m.json --unset HSA_OVERRIDE_GFX_VERSION", "unset", false},
		{"gfxkit simulate --machine other.json", "unset", false},
	} {
		result := s.run(t, c.command+show)
		isTold := strings.Contains(result.Stderr, "gfxkit: set ")
		if result.Stdout != c.want+" unset\n" || isTold != c.isTold {
			t.Errorf("%s: the program prints %q, want %q\n%s", c.command, result.Stdout, c.want, result.Stderr)
		}
	}
}

func TestCommandPrintsNamesAsText(t *testing.T) {
	gpu := testenv.Must(gputest.New("gfx1030"))
	gpu.Name = "Radeon \x1b[2J\u202e"
	result := clitest.Run(t, "simulate", "--machine", gputest.MachineFile(t, gputest.Machine(gpu)), "true")
	if result.Expect(t, 0, "GPU 0"); strings.ContainsAny(result.Stderr, "\x1b\u202e") {
		t.Errorf("the summary is %q", result.Stderr)
	}
}

func TestCommandSurvivesTheLossOfItsFiles(t *testing.T) {
	s := newCommandShell(t)
	const program = ` sh -c 'exec rm "$GFXKIT_SIMULATION/state"'; echo $?`
	s.expect(t, "$RUN"+program, "0\n", "the counts of kernels are lost", "no kernel was executed")
	s.expect(t, "$RUN --require-dispatch"+program, "125\n")
}

func TestCommandSaysThatWindowsIsNotSupported(t *testing.T) {
	clitest.UnderWine(t)(nil, "simulate", "--gpu", "gfx1030", "--", "cmd").Expect(t, 125, "needs Linux on x86-64")
}
