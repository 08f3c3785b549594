//go:build linux && amd64 && !static

package drivers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// detect runs the command, whose drivers see just the given variables and a home of their own.
func detect(t *testing.T, environ []string, args ...string) device.Machine {
	t.Helper()
	environ = append([]string{"HOME=" + t.TempDir()}, environ...)
	result := clitest.Command{Args: append([]string{"detect", "--json"}, args...), Environ: environ}.Run(t)
	result.Expect(t, 0)
	return parse(t, result.Stdout)
}

func parse(t *testing.T, json string) device.Machine {
	t.Helper()
	m, err := device.Read(strings.NewReader(json))
	if err != nil {
		t.Fatalf("%v\n%s", err, json)
	}
	return m
}

// fakeDriver builds a C file of testdata under the names of libraries, and returns their directory.
func fakeDriver(t *testing.T, source string, names []string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		testenv.Run(t, "", "gcc", append(flags, "-shared", "-fPIC", "-o", filepath.Join(dir, name), filepath.Join("testdata", source))...)
	}
	return dir
}

func expectStatus(t *testing.T, m device.Machine, backend device.Backend, status device.Status, detail string) {
	t.Helper()
	for _, b := range m.Backends {
		if b.Name == backend && b.Status == status && strings.Contains(b.Detail, detail) {
			return
		}
	}
	t.Errorf("want %s to be %s with %q, got %q", backend, status, detail, m.Backends)
}

func expectEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// installed returns the file that matches a pattern.
func installed(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		testenv.Missing(t, pattern)
	}
	return paths[0]
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
