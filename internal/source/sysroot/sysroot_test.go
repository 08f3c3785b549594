//go:build unix

package sysroot_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

func host() *sysroot.Root { return sysroot.New(vfs.NewDisk(filescan.Options{})) }

func TestAgreesWithPackageFilepath(t *testing.T) {
	dir := installtest.Files{
		"a/b/file": nil,
		"a/other":  nil,
		"short":    installtest.Link("a/b"),
		"chain":    installtest.Link("short/file"),
		"loop":     installtest.Link("loop"),
		"dangling": installtest.Link("nowhere"),
	}.Write(t)
	for _, name := range []string{"chain", "short/../other", "short/./file", "loop", "dangling", "chain/below"} {
		want, wantErr := filepath.EvalSymlinks(dir + "/" + name)
		got, _, err := host().Resolve(dir + "/" + name)
		if got != want || sysroot.IsAbsent(err) != (wantErr != nil) {
			t.Errorf("%s: got %q, %v; want %q, %v", name, got, err, want, wantErr)
		}
	}
	for _, pattern := range []string{"*/file", "a/*", "[cs]h*", "none/*"} {
		want, _ := filepath.Glob(dir + "/" + pattern)
		if got := host().Glob(dir, pattern); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestLinksInsideARoot(t *testing.T) {
	store := installtest.Files{"file": nil}.Write(t)
	links := installtest.Files{
		"usr/file":     nil,
		"usr/absolute": installtest.Link("/usr/file"),
		"usr/up":       installtest.Link("../../../../usr/file"),
		"usr/store":    installtest.Link(store + "/file"),
	}
	dir := installtest.Merge(links.In("package"), links.In("system"), installtest.Files{"system/etc/passwd": nil}).Write(t)
	for name, want := range map[string]string{
		"system/usr/absolute":  dir + "/system/usr/file",
		"system/usr/up":        dir + "/system/usr/file",
		"system/usr/store":     "",
		"package/usr/absolute": dir + "/package/usr/file",
		"package/usr/up":       dir + "/package/usr/file",
	} {
		root, located := host().Locate(dir + "/" + name)
		if got := root.Find(located, vfs.Regular); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestOnlyAPackageFallsBack(t *testing.T) {
	dir := installtest.Files{"package/usr/file": nil, "system/usr/file": nil, "system/etc/passwd": nil}.Write(t)
	outer := host()
	pkg, _ := outer.Locate(dir + "/package/usr/file")
	system, _ := outer.Locate(dir + "/system/usr/file")
	if pkg.Fallback == nil || pkg.IsWholeSystem() || system.Fallback != nil || !system.IsWholeSystem() {
		t.Errorf("got the package %+v and the system %+v", pkg, system)
	}
	if pkg.For(dir+"/package/usr") != pkg || pkg.For(dir+"/package2") == pkg {
		t.Error("For does not go by whole path elements")
	}
}
