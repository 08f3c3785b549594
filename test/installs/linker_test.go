package installs_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/scan"
)

// A chain of libraries, with copies in several directories and random search paths, must resolve as ldd says.
func TestAgreesWithTheDynamicLinker(t *testing.T) {
	testenv.Slow(t)
	ldd, object := testenv.Tool(t, "ldd"), hiptest.Build{Targets: []string{"gfx1100"}}.Object(t)
	random := rand.New(rand.NewPCG(3, 1))
	dirNames := []string{"a", "b", "c"}
	someOf := func(prefix string) (dirs []string) {
		for _, i := range random.Perm(len(dirNames))[:random.IntN(len(dirNames)+1)] {
			dirs = append(dirs, prefix+dirNames[i])
		}
		return dirs
	}
	resolved, missed := 0, 0
	for range 25 {
		top := installtest.Files{"a/x": nil, "b/x": nil, "c/x": nil, "app/x": nil}.Write(t)
		below := ""
		for level := 2; level >= 0; level-- {
			name, dirs := fmt.Sprintf("libk%d.so", level), []string{"app"}
			if level > 0 {
				dirs = append(someOf(""), "c")
			}
			args := []string{object, "-nostdlib", "-Wl,-soname," + name}
			if below != "" {
				args = append(args, "-Wl,--no-as-needed", below)
			}
			if rpath := someOf("$ORIGIN/../"); len(rpath) > 0 {
				args = append(args, "-Wl,-rpath,"+strings.Join(rpath, ":"), []string{"-Wl,--enable-new-dtags", "-Wl,--disable-new-dtags"}[random.IntN(2)])
			}
			below = hiptest.Link(t, filepath.Join(t.TempDir(), name), args...)
			for _, dir := range dirs {
				hiptest.Write(t, filepath.Join(top, dir, name), hiptest.ReadFile(t, below))
			}
		}
		start := filepath.Join(top, "app/libk0.so")
		environ := []string{"LD_LIBRARY_PATH="}
		if dirs := someOf(top + "/"); len(dirs) > 0 {
			environ[0] += dirs[0]
		}
		cmd := exec.Command(ldd, start)
		cmd.Env = environ
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		want := []string{start}
		for _, match := range regexp.MustCompile(`(libk\d\.so) => (\S+)`).FindAllStringSubmatch(string(out), -1) {
			if match[2] == "not" {
				want, missed = append(want, match[1]), missed+1
			} else {
				want, resolved = append(want, filepath.Clean(match[2])), resolved+1
			}
		}

		inv, err := scan.Scan(t.Context(), []string{start}, scan.Options{Environ: environ})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, part := range inv.Installs[0].Parts {
			got = append(got, part.Path)
		}
		for _, library := range inv.Installs[0].Missing {
			got = append(got, library.Name)
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("with %s:\ngot  %q\nwant %q", environ, got, want)
		}
	}
	if resolved < 15 || missed < 3 {
		t.Errorf("the cases are too alike: %d libraries resolved, %d missed", resolved, missed)
	}
}
