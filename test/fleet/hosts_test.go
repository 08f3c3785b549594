package fleet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// answerScript stands for ssh. It prints the file that is named after a host, and fails if there is none.
const answerScript = `#!/bin/sh
if [ -e "hosts/$1.txt" ]; then
  echo "Warning: Permanently added '$1' (ED25519) to the list of known hosts." >&2
  exec cat "hosts/$1.txt"
fi
echo "ssh: connect to host $1 port 22: No route to host" >&2
exit 255
`

// parallelShells are command lines that run answerScript on this machine, once for each of $HOSTS.
var parallelShells = map[string]string{
	"pdsh":         `pdsh -R exec -w "$HOSTS" ./answer %h 2>&1`,
	"dshbak":       `pdsh -R exec -w "$HOSTS" ./answer %h 2>&1 | dshbak`,
	"dshbak -c":    `pdsh -R exec -w "$HOSTS" ./answer %h 2>&1 | dshbak -c`,
	"clush":        `clush -R exec -w "$HOSTS" ./answer %h 2>&1`,
	"clush -b":     `clush -R exec -b -w "$HOSTS" ./answer %h 2>&1`,
	"clush -B":     `clush -R exec -B --color=always -w "$HOSTS" ./answer %h 2>&1`,
	"clush -bL":    `clush -R exec -bL -w "$HOSTS" ./answer %h 2>&1`,
	"pdsh, clubak": `pdsh -R exec -w "$HOSTS" ./answer %h 2>&1 | clubak -b`,
}

// newHosts returns a directory with answerScript, and with what each host prints in hosts/NAME.txt.
func newHosts(t *testing.T, outputs map[string][]byte) string {
	for _, tool := range []string{"pdsh", "dshbak", "clush", "clubak"} {
		testenv.Tool(t, tool)
	}
	dir := t.TempDir()
	must(t, os.Chmod(hiptest.Write(t, filepath.Join(dir, "answer"), []byte(answerScript)), 0o755))
	for name, text := range outputs {
		hiptest.Write(t, filepath.Join(dir, "hosts", name+".txt"), text)
	}
	return dir
}

func runShell(t *testing.T, dir, line, hosts string) string {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "HOSTS=" + hosts}
	out, err := cmd.Output()
	must(t, err)
	return string(out)
}

func inventoryOf(t *testing.T, machine, stdin string, status int) report.Fleet {
	t.Helper()
	result := clitest.Command{Args: []string{"detect", "--json", "--machine", machine}, Stdin: stdin}.Run(t)
	result.Expect(t, status)
	fleet := clitest.Decode[report.Fleet](t, result)
	slices.SortFunc(fleet.Groups, func(a, b report.FleetGroup) int { return slices.Compare(a.Machines, b.Machines) })
	return fleet
}

// The output of a parallel shell must give what a directory with a file for each host gives.
func TestParallelShells(t *testing.T) {
	sample := func(elem ...string) []byte { return hiptest.ReadFile(t, testenv.Repo(t, elem...)) }
	train := sample("testdata", "fleet", "train1.json")
	dir := newHosts(t, map[string][]byte{
		"gpu01": train, "gpu02": train, "gpu10": train,
		"gpu03": sample("testdata", "machines", "laptop.txt"),
		"gpu04": []byte(twoMI100),
		"viz":   sample("testdata", "fleet", "render1.json"),
		"cpu1":  []byte(`{"schema": 1, "devices": []}` + "\n"),
	})
	want := inventoryOf(t, filepath.Join(dir, "hosts"), "", 0)
	if len(want.Groups) != 4 || len(want.WithoutGPU) != 1 {
		t.Fatalf("the directory gives %+v", want)
	}
	for name, line := range parallelShells {
		t.Run(name, func(t *testing.T) {
			output := runShell(t, dir, line, "gpu[01-06,10],viz,cpu1")
			file := hiptest.Write(t, filepath.Join(t.TempDir(), "fleet.txt"), []byte(output))
			for _, machine := range []string{"-", file} {
				got := inventoryOf(t, machine, output, 2)
				if len(got.Problems) != 2 {
					t.Fatalf("two hosts did not answer; got %v from\n%s", got.Problems, output)
				}
				for i, problem := range got.Problems {
					host := fmt.Sprintf("host gpu0%d: ", 5+i)
					if !strings.HasPrefix(problem.Message, host) || !strings.Contains(problem.Message, "No route to host") {
						t.Errorf("got %q for %s", problem.Message, host)
					}
				}
				got.Problems = want.Problems
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s\nfrom\n%s", diff, output)
				}
				args := []string{"check", hiptest.Sample(t), "--rocm", "6.3", "--machine", machine, "--format", "nodelist"}
				result := clitest.Command{Args: args, Stdin: output}.Run(t)
				if result.Expect(t, 1, "host gpu05: "); result.Stdout != "gpu[01-03,10],viz\n" {
					t.Errorf("the list is %q", result.Stdout)
				}
			}
		})
	}
}

// Every tool's output is read the same from two hosts as from one file.
func TestCapturedTextFromTwoHosts(t *testing.T) {
	testenv.Slow(t)
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "pasted"), "*.txt"))
	must(t, err)
	for _, path := range paths {
		if clitest.Run(t, "detect", "--machine", path).Status != 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := append(hiptest.ReadFile(t, path), '\n')
			dir := newHosts(t, map[string][]byte{"node1": text, "node2": text})
			want := inventoryOf(t, filepath.Join(dir, "hosts"), "", 0)
			for _, shell := range []string{"pdsh", "dshbak -c"} {
				got := inventoryOf(t, "-", runShell(t, dir, parallelShells[shell], "node[1-2]"), 0)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s: %s", shell, diff)
				}
			}
		})
	}
}

// A long log is cut down to the lines about GPUs, which would leave no host's JSON whole.
func TestLargeFleetOutput(t *testing.T) {
	const hosts, overLimit = 6000, 17 << 20
	lines := strings.SplitAfter(string(hiptest.ReadFile(t, testenv.Repo(t, "testdata", "fleet", "train1.json"))), "\n")
	var output strings.Builder
	count := 0
	for ; count < hosts || output.Len() < overLimit; count++ {
		for _, line := range lines[:len(lines)-1] {
			fmt.Fprintf(&output, "gpu%05d: %s", count, line)
		}
	}
	got := inventoryOf(t, "-", output.String(), 0)
	if len(got.Groups) != 1 || len(got.Groups[0].Machines) != count {
		t.Errorf("got %+v for %d hosts", got.Processors, count)
	}
}
