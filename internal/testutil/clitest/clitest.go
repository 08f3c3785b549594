// Package clitest runs the gfxkit command for tests.
package clitest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device/probe"
	"github.com/gfxkit/gfxkit/internal/cli"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// The command queries drivers in child processes, which here are the test binary.
func init() { probe.Init() }

// Result is the output and exit status of a run.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Command is a run of gfxkit, inside the test's process.
type Command struct {
	Args    []string
	Environ []string
	Stdin   string
}

// Run runs the command with an empty environment and no input.
func Run(t testing.TB, args ...string) Result { return Command{Args: args}.Run(t) }

// Run runs the command.
func (c Command) Run(t testing.TB) Result {
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), cli.Process{
		Args: c.Args, Environ: c.Environ, Stdin: strings.NewReader(c.Stdin), Stdout: &stdout, Stderr: &stderr,
	})
	return Result{stdout.String(), stderr.String(), status}
}

// Expect fails the test unless the status is as given and the output, of either stream, has every text.
func (r Result) Expect(t testing.TB, status int, texts ...string) {
	t.Helper()
	if r.Status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", r.Status, status, r.Stdout, r.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, r.Stdout, r.Stderr)
		}
	}
}

// Decode reads the standard output as JSON, and checks the schema and that nothing is null.
func Decode[T any](t testing.TB, r Result) T {
	t.Helper()
	var object T
	var head struct{ Schema int }
	for _, into := range []any{&object, &head} {
		if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
			t.Fatalf("%v\n%s%s", err, r.Stdout, r.Stderr)
		}
	}
	if head.Schema != 1 || strings.Contains(r.Stdout, `": null`) {
		t.Fatalf("want schema 1 and no null:\n%s", r.Stdout)
	}
	return object
}

// Binary builds the command with the given build flags, for tests that need a real process.
func Binary(t testing.TB, buildFlags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gfxkit")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	args := append([]string{"build", "-buildvcs=false", "-o", path}, buildFlags...)
	build := exec.Command("go", append(args, "./cmd/gfxkit")...)
	build.Dir = testenv.Repo(t)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return path
}
