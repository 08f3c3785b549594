package scope_test

import (
	"path"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

// A file must be in the same scope whether a walk comes down to it or the user names it.
func TestEnterAgreesWithEnclosing(t *testing.T) {
	for _, c := range []struct {
		library, marker string
		kind            scope.Kind
		dir             string
	}{
		{"env/lib/python3.12/site-packages/a/libk.so", "env/pyvenv.cfg", scope.Python, "env"},
		{"env/lib/python3.12/site-packages/a/libk.so", "env/conda-meta/history", scope.Python, "env"},
		{"python3/dist-packages/a/libk.so", "README", scope.Python, "python3/dist-packages"},
		{"wheel/torch/lib/libk.so", "wheel/torch/version.py", scope.Python, "wheel"},
		{"wheel/_rocm_sdk_core/lib/libk.so", "README", scope.Python, "wheel"},
		{"src/torch/lib/libk.so", "README", scope.Default, ""},
		{"rocm-6.3.3/lib/libk.so", "README", scope.Release, "rocm-6.3.3"},
		{"sdk/lib/libk.so", "sdk/.info/version", scope.Release, "sdk"},
	} {
		files := installtest.Files{c.library: hiptest.LibraryFor("gfx1100").Bytes(), c.marker: nil}
		system := scantest.New(t, files)
		walked := system.Walk(".").Files[0].Scope
		if walked.Kind != c.kind || system.Rel(walked.Dir) != c.dir {
			t.Errorf("%s: got kind %d in %q, want %d in %q", c.library, walked.Kind, system.Rel(walked.Dir), c.kind, c.dir)
		}
		if named := system.Scopes.Enclosing(system.Root, system.Name(c.library)); named != walked {
			t.Errorf("%s: by name it is in %+v, and by a walk in %+v", path.Base(c.library), named, walked)
		}
	}
}
