package clitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testenv"
)

// UnderWine builds the command for Windows, and returns a function that runs it under
// Wine, in a prefix of its own, with the given variables added.
func UnderWine(t *testing.T) func(environ []string, args ...string) Result {
	t.Helper()
	testenv.Slow(t)
	wine, linker, dir := testenv.Tool(t, "wine"), testenv.Tool(t, "lld-link-22"), t.TempDir()
	exe, prefix := filepath.Join(dir, "gfxkit.exe"), filepath.Join(dir, "prefix")
	testenv.Run(t, testenv.Repo(t), "env", "GOOS=windows", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", exe, "./cmd/gfxkit")

	// The overrides keep Wine from offering downloads, and from writing menu entries.
	base := append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	run := func(environ []string, program string, args ...string) Result {
		var stdout, stderr strings.Builder
		cmd := exec.Command(program, args...)
		cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(base, environ), &stdout, &stderr
		_ = cmd.Run() // the status tells
		return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
	t.Cleanup(func() { run(nil, "wineserver", "--wait") })
	run(nil, wine, "wineboot", "--init").Expect(t, 0)

	// Go takes its random bytes from a library that Wine 8.0 lacks. An older function does the same.
	random := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(random); err != nil {
		testenv.Run(t, dir, "clang-22", "--target=x86_64-pc-windows-msvc", "-c", "-x", "c", os.DevNull, "-o", "empty.obj")
		testenv.Run(t, dir, linker, "/dll", "/noentry", "/nodefaultlib", "/export:ProcessPrng=advapi32.SystemFunction036", "/out:"+random, "empty.obj")
	}
	return func(environ []string, args ...string) Result {
		return run(environ, wine, append([]string{exe}, args...)...)
	}
}
