package clitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// UnderWine builds the command for Windows, and returns [Wine] of it.
func UnderWine(t *testing.T) func(environ []string, args ...string) Result {
	t.Helper()
	testenv.Slow(t)
	testenv.Tool(t, "wine")
	exe := filepath.Join(t.TempDir(), "gfxkit.exe")
	// With the flags of a release, so that the two share the build cache.
	testenv.Run(t, testenv.Repo(t), "env", "GOOS=windows", "CGO_ENABLED=0",
		"go", "build", "-trimpath", "-buildvcs=false", "-o", exe, "./cmd/gfxkit")
	return Wine(t, exe)
}

// Wine returns a function that runs a Windows program under Wine, in a prefix of its own,
// with the given environment variables added.
func Wine(t *testing.T, exe string) func(environ []string, args ...string) Result {
	t.Helper()
	wine, linker := testenv.Tool(t, "wine"), testenv.Tool(t, "lld-link-22")
	dir := t.TempDir()
	prefix := filepath.Join(dir, "prefix")

	// The overrides keep Wine from offering downloads, and from writing menu entries.
	// Its server leaves a directory in TMPDIR.
	base := append(os.Environ(), "TMPDIR="+dir, "WINEPREFIX="+prefix, "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=")
	run := func(environ []string, program string, args ...string) Result {
		var stdout, stderr strings.Builder
		cmd := exec.Command(program, args...)
		cmd.Env = slices.Concat(base, environ)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		_ = cmd.Run() // the caller checks the exit status
		return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
	t.Cleanup(func() { run(nil, "wineserver", "--wait") })
	run(nil, wine, "wineboot", "--init").Expect(t, 0)

	// Go takes its random bytes from a library that Wine 8.0 lacks. An older function does the same.
	random := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(random); err != nil {
		testenv.Run(t, dir, "clang-22", "--target=x86_64-pc-windows-msvc",
			"-c", "-x", "c", os.DevNull, "-o", "empty.obj")
		testenv.Run(t, dir, linker, "/dll", "/noentry", "/nodefaultlib",
			"/export:ProcessPrng=advapi32.SystemFunction036", "/out:"+random, "empty.obj")
	}
	return func(environ []string, args ...string) Result {
		return run(environ, wine, append([]string{exe}, args...)...)
	}
}
