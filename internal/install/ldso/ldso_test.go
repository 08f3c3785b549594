package ldso_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

// The order is that of the manual page ld.so(8). Each round removes the copy that won the last.
func TestSearchOrder(t *testing.T) {
	const name = "libk.so.1"
	for _, c := range []struct {
		program hiptest.Library
		order   []string
	}{
		{hiptest.Library{RPath: "/own"}, []string{"own", "env", "configured", "usr/lib64", "usr/lib"}},
		{hiptest.Library{RunPath: "/own"}, []string{"env", "own", "configured", "usr/lib64", "usr/lib"}},
		{hiptest.Library{RunPath: "${ORIGIN}/../x/$LIB"}, []string{"env", "x/lib64", "x/lib", "configured"}},
	} {
		c.program.Program, c.program.Needed = true, []string{name}
		for i, want := range c.order {
			files := installtest.Files{
				"bin/app":                 c.program.Bytes(),
				"etc/ld.so.conf":          []byte("include ld.so.conf.d/*.conf\n"),
				"etc/ld.so.conf.d/a.conf": []byte("/configured # comment\n"),
			}
			for _, dir := range c.order[i:] {
				files[dir+"/"+name] = hiptest.LibraryFor("gfx1100").Bytes()
			}
			system := scantest.New(t, files)
			linker := ldso.New(system.FS, system.Env("LD_LIBRARY_PATH=/env"), nil, ldso.Options{})
			objects := linker.Load(system.File(t, "bin/app")).Objects
			if got := system.Rel(objects[len(objects)-1].File.Name); got != want+"/"+name {
				t.Errorf("with copies in %q: got %s", c.order[i:], got)
			}
		}
	}
}

func TestLoad(t *testing.T) {
	system := scantest.New(t, installtest.Files{
		"app":              installtest.Beside("", []string{"liba.so", "libb.so", "librocblas.so.4", "libnuma.so.1"}),
		"liba.so":          installtest.Beside("", []string{"libdeep.so"}),
		"libb.so":          installtest.Beside("", []string{"libamdhip64.so.6"}),
		"libdeep.so":       installtest.Beside("", []string{"liba.so"}),
		"libamdhip64.so.6": installtest.Beside("libamdhip64.so.6", nil),
		"librocblas.so.5":  installtest.Beside("librocblas.so.5", nil),
	})
	process := ldso.New(system.FS, system.Env(), nil, ldso.Options{}).Load(system.File(t, "app"))

	var names []string
	for _, object := range process.Objects {
		names = append(names, system.Rel(object.File.Name))
	}
	if got, want := strings.Join(names, " "), "app liba.so libb.so libdeep.so"; got != want {
		t.Errorf("got %s, want %s, breadth first", got, want)
	}
	if hip := process.HIP; hip.Library == nil || hip.LinkedMajor != 6 {
		t.Errorf("HIP: %+v", hip)
	}
	if missing := process.Missing; len(missing) != 1 || system.Rel(missing[0].OtherMajor) != "librocblas.so.5" {
		t.Errorf("missing: %+v", missing)
	}
}
