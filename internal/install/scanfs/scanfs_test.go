package scanfs_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

// namesOnly is a file system that can only display names.
type namesOnly struct{ vfs.FS }

func (namesOnly) Display(name string) string { return name }

func TestDisplayKeepsTheUsersSpelling(t *testing.T) {
	fsys := scanfs.New(t.Context(), namesOnly{}, nil)
	fsys.AddArg("/opt/rocm-6.3.3", "/opt/rocm")
	fsys.AddArg("/opt/rocm-6.3.3", "/second")
	fsys.AddArg("/opt/rocm-6.3.3/lib", "/lib-link")
	for name, want := range map[string]string{
		"/opt/rocm-6.3.3/bin/a": "/opt/rocm/bin/a",
		"/opt/rocm-6.3.3/lib/a": "/lib-link/a",
		"/opt/rocm-6.3.30/a":    "/opt/rocm-6.3.30/a",
	} {
		if got := fsys.Display(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if got := fsys.ArgOf("/opt/rocm-6.3.3/lib/a"); got != "/opt/rocm-6.3.3/lib" {
		t.Errorf("the innermost argument is %q", got)
	}
}

func TestNothingIsReadAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := scanfs.New(ctx, namesOnly{}, nil).Read("/a").Err; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPaths(t *testing.T) {
	image := &sysroot.Root{Dir: "/"}
	pkg := &sysroot.Root{Dir: "/pkg", Fallback: image}
	system := &sysroot.Root{Dir: "/system", Parent: image}
	env := scanfs.Env{Root: image, Variables: []string{
		"LD_LIBRARY_PATH=/a;/system/b:relative",
		"KERNELS=/k_gfx90a:sramecc+:xnack-.kpack:/c",
		"PATH=/bin",
		`=C:=/drive:/d`,
	}}
	for _, c := range []struct {
		name     string
		root     *sysroot.Root
		variable string
		want     []string
	}{
		{"ld.so takes both separators", image, "LD_LIBRARY_PATH", []string{"/a", "/system/b"}},
		{"a package runs in the system around it", pkg, "LD_LIBRARY_PATH", []string{"/a", "/system/b"}},
		{"another system gets only its own libraries", system, "LD_LIBRARY_PATH", []string{"/system/b"}},
		{"a target ID is not split", system, "KERNELS", []string{"/k_gfx90a:sramecc+:xnack-.kpack", "/c"}},
		{"PATH is for Windows", image, "PATH", nil},
		{"no variable", image, "", nil},
	} {
		if got := env.Paths(c.root, c.variable); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	if got, want := scanfs.Names(pkg, "/lib"), []string{"/pkg/lib", "/lib"}; !slices.Equal(got, want) {
		t.Errorf("in a package: got %q, want %q", got, want)
	}
}
