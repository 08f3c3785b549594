package fleet_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// syntheticNodes are machines of our own, as their GPUs' target IDs.
var syntheticNodes = map[string]string{
	"w7900":       "gfx1100",
	"w6800":       "gfx1030",
	"two-covered": "gfx1100 gfx1030",
	"igpu-first":  "gfx1036 gfx1100",
	"igpu-last":   "gfx1100 gfx1036",
	"deck":        "gfx1033",
	"rdna-mix":    "gfx1036 gfx1103 gfx1201",
	"vega-apu":    "gfx90c:xnack-",
	"ecc-on":      "gfx90a:sramecc+:xnack-",
	"ecc-off":     "gfx90a:sramecc-:xnack-",
	"ecc-both":    "gfx90a:sramecc+:xnack- gfx90a:sramecc-:xnack-",
	"ecc-unknown": "gfx90a",
	"xnack-on":    "gfx90a:sramecc+:xnack+",
	"cdna-rdna":   "gfx90a:sramecc+:xnack- gfx1100",
	"future":      "gfx1410",
	"future-too":  "gfx1100 gfx1410",
	"no-gpu":      "",
}

// capturedAnswers says, for some jobs, whether check must pass on a captured machine.
var capturedAnswers = map[string]map[string]bool{
	"sramecc":    {"mi210-x8": true},
	"generic":    {"composite-six-gpus": true, "thinkpad-p16s": false},
	"override":   {"vangogh-steam-deck": true},
	"xnack-node": {"mi210-x8": false},
}

// lookalikes are, for some jobs, the machines that pass and that a rule for the fleet must leave out, because
// one that fails gets their label from a source that lacks sramecc (ecc-both) or xnack (xnack-on).
var lookalikes = map[string][]string{
	"common":    {"ecc-unknown"},
	"xnack-job": {"ecc-unknown"},
	"sramecc":   {"ecc-on", "mi210-x8"},
}

// newCluster returns a directory with a machine for each node, and the nodes' paths by name.
// Without the reference directory, the cluster has only the synthetic nodes.
func newCluster(t *testing.T) (dir string, nodes map[string]string) {
	dir, nodes = t.TempDir(), map[string]string{}
	t.Run("with the captured machines", func(t *testing.T) {
		saved, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "machines"), "*"))
		must(t, err)
		for _, path := range saved {
			name := filepath.Base(path)
			nodes[name] = filepath.Join(dir, name)
			must(t, os.Symlink(path, nodes[name]))
		}
	})
	for name, gpus := range syntheticNodes {
		nodes[name] = writeMachine(t, dir, name, strings.Fields(gpus))
	}
	return dir, nodes
}

func writeMachine(t *testing.T, dir, name string, gpus []string) string {
	devices := make([]string, len(gpus))
	for i, id := range gpus {
		devices[i] = fmt.Sprintf(`{"target": %q}`, id)
	}
	return hiptest.Write(t, filepath.Join(dir, name+".json"), fmt.Appendf(nil, `{"schema": 1, "devices": [%s]}`, strings.Join(devices, ",")))
}

// job is software, and the rule that check prints for it.
type job struct {
	name, rule string
	// passes lists the nodes that the rule must admit, in order. On each, check exits 0.
	passes []string
}

// jobs returns each piece of software twice: with a rule for the fleet, and with one for any cluster.
func jobs(t *testing.T, format, fleet string, nodes map[string]string) (all []job) {
	for _, c := range []struct{ name, targets, flags, mustPass, mustFail string }{
		{"common", "gfx90a gfx1030 gfx1100", "--rocm 6.3", "two-covered", "igpu-last"},
		{"old-rocm", "gfx90a gfx900 gfx1100", "--rocm 5.2", "ecc-both", "w7900"},
		{"sramecc", "gfx90a:sramecc+:xnack- gfx942:sramecc+", "--rocm 6.3", "ecc-on", "ecc-off"},
		{"twins", "gfx90a:sramecc+ gfx90a:sramecc- gfx1100", "--rocm 6.3", "ecc-both", "future-too"},
		{"generic", "gfx906 gfx942 gfx950 gfx10-3-generic gfx11-generic gfx12-generic", "--rocm 7.0", "rdna-mix", "vega-apu"},
		{"override", "gfx1030", "--rocm 6.3 --env HSA_OVERRIDE_GFX_VERSION=10.3.0", "deck", "two-covered"},
		{"nowhere", "gfx600", "--rocm 6.3", "", "no-gpu"},
		{"xnack-job", "gfx90a:xnack+ gfx1030 gfx1100", "--rocm 6.3 --env HSA_XNACK=1", "two-covered", "cdna-rdna"},
		{"xnack-node", "gfx90a:xnack+ gfx1100", "--rocm 6.3", "xnack-on", "ecc-on"},
	} {
		version := 4
		if c.name == "generic" {
			version = 6
		}
		bundle := hiptest.Bundle(hiptest.Entries(version, strings.Fields(c.targets)...)...)
		library := hiptest.Library{Bundles: [][]byte{bundle}}.Write(t, filepath.Join(t.TempDir(), "lib.so"))
		check := func(more ...string) clitest.Result {
			return clitest.Run(t, slices.Concat([]string{"check", library}, strings.Fields(c.flags), more)...)
		}
		var passes []string
		for name, path := range nodes {
			if check("--machine", path).Status == 0 {
				passes = append(passes, name)
			}
		}
		slices.Sort(passes)
		if slices.Contains(passes, c.mustPass) != (c.mustPass != "") || slices.Contains(passes, c.mustFail) {
			t.Fatalf("%s passes on %v", c.name, passes)
		}
		for node, want := range capturedAnswers[c.name] {
			if len(nodes) > len(syntheticNodes) && slices.Contains(passes, node) != want {
				t.Fatalf("%s passes on %v; want %s among them: %t", c.name, passes, node, want)
			}
		}
		inFleet := slices.DeleteFunc(slices.Clone(passes), func(node string) bool { return slices.Contains(lookalikes[c.name], node) })
		all = append(all, job{c.name + "-fleet", check("--format", format, "--machine", fleet).Stdout, inFleet}, job{c.name + "-any", check("--format", format).Stdout, passes})
		if format == "constraint" && strings.HasPrefix(c.name, "xnack") { // a conjunction cannot admit that node
			all[len(all)-1].passes = slices.DeleteFunc(slices.Clone(passes), func(node string) bool { return node == c.mustPass })
		}
	}
	return all
}

func describe(t *testing.T, format, machine string) string {
	result := clitest.Run(t, "detect", "--format", format, "--machine", machine)
	result.Expect(t, 0)
	return result.Stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// freePorts returns distinct ports of the loopback address.
func freePorts(t *testing.T, n int) (ports []int) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer io.Closer(listener).Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// serve runs a program until the test ends. It gets none of the user's settings, such as a proxy or a cluster.
func serve(t *testing.T, env []string, name string, args ...string) *exec.Cmd {
	var log bytes.Buffer
	cmd := exec.Command(testenv.Tool(t, name), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), slices.Concat(env, []string{"PATH=" + os.Getenv("PATH")}), &log, &log
	cmd.WaitDelay = time.Second
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended by itself, which the log then shows
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", name, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
	return cmd
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}
