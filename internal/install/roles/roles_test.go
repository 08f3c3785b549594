package roles_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/roles"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
	"github.com/gfxkit/gfxkit/inventory"
)

func TestRolesPassDownTheDependencies(t *testing.T) {
	system := scantest.New(t, installtest.Files{
		"app":             installtest.Beside("", []string{"libhipblaslt.so", "libcore.so", "librccl.so"}),
		"libhipblaslt.so": installtest.Beside("", []string{"libprivate.so", "libshared.so"}),
		"libcore.so":      installtest.Beside("", []string{"libshared.so"}),
		"libprivate.so":   installtest.Beside("", nil),
		"libshared.so":    installtest.Beside("", nil),
		"librccl.so":      installtest.Beside("", nil),
	})
	process := ldso.New(system.FS, system.Env(), nil, ldso.Options{}).Load(system.File(t, "app"))
	rules := []roles.Rule{{Pattern: "librccl*", Role: inventory.Optional}, {Pattern: "./librccl.so", Role: inventory.Ignored}}
	roles.NewAssigner(system.FS, rules).Assign(process)

	got := map[string]inventory.Role{}
	for _, object := range process.Objects {
		got[system.Rel(object.File.Name)] = object.Role
	}
	want := map[string]inventory.Role{
		"app":             inventory.Required,
		"libhipblaslt.so": inventory.Optional,
		"libcore.so":      inventory.Required,
		"libprivate.so":   inventory.Optional,
		"libshared.so":    inventory.Required,
		"librccl.so":      inventory.Ignored,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFindUnused(t *testing.T) {
	code := hiptest.LibraryFor("gfx1100").Bytes()
	cudaTorch := []byte("__version__ = '2.5.1+cu124'\n")
	for _, c := range []struct {
		name  string
		files installtest.Files
		want  map[string]scanfs.SkipCause
	}{
		{
			"tests beside a library",
			installtest.Files{"libk.so": code, "tests/libt.so": code},
			map[string]scanfs.SkipCause{"tests/libt.so": scanfs.AuxiliaryFile},
		},
		{"nothing but tests", installtest.Files{"tests/libt.so": code}, nil},
		{"a package named sample", installtest.Files{"libk.so": code, "sample/_C.so": code}, nil},
		{
			"a CUDA build of torch",
			installtest.Files{"torch/version.py": cudaTorch, "bitsandbytes/libb.so": code, "cupy/libc.so": code},
			map[string]scanfs.SkipCause{"bitsandbytes/libb.so": scanfs.ROCmBuildAbsent},
		},
	} {
		system := scantest.New(t, c.files.In("site-packages"))
		got := map[string]scanfs.SkipCause{}
		for file, reason := range roles.NewAssigner(system.FS, nil).FindUnused(system.Walk("."), false) {
			_, inSite, _ := strings.Cut(file.Name, "/site-packages/")
			got[inSite] = reason.Cause
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAdjust(t *testing.T) {
	required := inventory.Part{Role: inventory.Required}
	optional := inventory.Part{Role: inventory.Optional}
	aiter := inventory.Part{Role: inventory.Alternative, Side: &inventory.SideFiles{Kind: inventory.Aiter}}
	for _, c := range []struct {
		name       string
		parts      []inventory.Part
		hasMissing bool
		// want is the role of the first part.
		want inventory.Role
	}{
		{"optional and alone", []inventory.Part{optional}, false, inventory.Required},
		{"optional beside a missing library", []inventory.Part{optional}, true, inventory.Optional},
		{"optional beside a required part", []inventory.Part{optional, required}, false, inventory.Optional},
		{"supplementary and alone", []inventory.Part{aiter}, false, inventory.Alternative},
		{"supplementary beside a required part", []inventory.Part{aiter, required}, false, inventory.Optional},
	} {
		roles.NewAssigner(nil, nil).Adjust(c.parts, c.hasMissing)
		if got := c.parts[0].Role; got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
