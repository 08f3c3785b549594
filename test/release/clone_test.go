//go:build linux && amd64

package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// repository is a git repository of a test, with no remote.
type repository struct {
	*testing.T
	dir string
}

// newRepository commits the named files of the working tree, as they are now.
func newRepository(t *testing.T, names ...string) repository {
	t.Helper()
	testenv.Slow(t)
	// The user's configuration could redirect URLs, sign commits or run hooks.
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t, t.TempDir()}
	for _, name := range names {
		source := testenv.Repo(t, name)
		info, err := os.Stat(source)
		if os.IsNotExist(err) {
			continue // deleted, and not yet committed
		} else if err != nil {
			t.Fatal(err)
		}
		if err := os.Chmod(r.write(name, string(hiptest.ReadFile(t, source))), info.Mode()); err != nil {
			t.Fatal(err)
		}
	}
	r.git("init", "--initial-branch=main")
	r.commit()
	return r
}

// wholeProject is a repository with all that a commit of the working tree would hold.
func wholeProject(t *testing.T) repository {
	t.Helper()
	if _, err := os.Stat(testenv.Repo(t, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	listed := testenv.Run(t, testenv.Repo(t), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return newRepository(t, strings.FieldsFunc(listed, func(c rune) bool { return c == 0 })...)
}

func (r repository) write(name, text string) string {
	return hiptest.Write(r, filepath.Join(r.dir, name), []byte(text))
}

func (r repository) git(args ...string) string {
	r.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email="}
	return strings.TrimSpace(testenv.Run(r, r.dir, "git", append(identity, args...)...))
}

func (r repository) commit() {
	r.Helper()
	r.git("add", "--all")
	r.git("commit", "--message=Test")
}

// run runs a program that may fail.
func run(t *testing.T, dir, program string, args ...string) clitest.Result {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return clitest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// expectCheckWorks runs the command line of an installed gfxkit away from any checkout,
// on a library for gfx1030 and not gfx1031.
func expectCheckWorks(t *testing.T, version string, command ...string) {
	t.Helper()
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "libsample.so"), hiptest.ReadFile(t, hiptest.Sample(t)))
	gfxkit := func(args ...string) clitest.Result {
		return run(t, dir, command[0], slices.Concat(command[1:], args)...)
	}
	gfxkit("--version").Expect(t, 0, "gfxkit version "+version+"\n")
	gfxkit("check", "libsample.so", "--gpu", "RX 6800").Expect(t, 0, "gfx1030")
	gfxkit("check", "libsample.so", "--gpu", "RX 6700 XT").Expect(t, 1, "gfx1031", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
}
