package hipruntime_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

func TestSources(t *testing.T) {
	type kinds = []hipruntime.SourceKind
	for _, c := range []struct {
		library, other, text string
		// versions is ROCm/HIP.
		versions string
		want     kinds
	}{
		{"lib/libamdhip64.so.6.3.42134", ".info/version", "6.3.3-74", "6.3/6.3", kinds{hipruntime.FileName, hipruntime.VersionFile}},
		{"lib/libamdhip64.so.6.3.42134", ".info/version", "6.1.0", "/6.3", kinds{hipruntime.FileName}},
		{"lib/libamdhip64.so.6", ".info/version", "5.7.1", "/", kinds{hipruntime.SymbolVersions}},
		{"rocm-6.2.4/lib/libamdhip64.so.6", "README", "", "6.2/", kinds{hipruntime.DirName}},
		{"lib/libamdhip64.so.6", "lib/libhsa-runtime64.so.1.15.0", "", "/6.4", kinds{hipruntime.HSAName}},
		{"torch/lib/libamdhip64.so", "torch/version.py", "hip = '6.2.41133'", "/6.2", kinds{hipruntime.FrameworkVersion}},
	} {
		system := scantest.New(t, installtest.Files{
			c.library: hiptest.Library{Soname: "libamdhip64.so.6"}.Bytes(),
			c.other:   []byte(c.text),
		}.In("site-packages"))
		info := hipruntime.Describe(system.Scopes, system.File(t, "site-packages/"+c.library))
		var got kinds
		for _, source := range info.Sources {
			got = append(got, source.Kind)
		}
		if versions := info.ROCm.String() + "/" + info.HIP.String(); versions != c.versions || !slices.Equal(got, c.want) {
			t.Errorf("%s with %q: got %s from %v, want %s from %v", c.library, c.text, versions, got, c.versions, c.want)
		}
	}
}

func TestFindBelowPrefersTheHighestMajor(t *testing.T) {
	system := scantest.New(t, installtest.Files{
		"lib/libamdhip64.so.5":   nil,
		"lib/libamdhip64.so.10":  nil,
		"lib/libamdhip64.so.11":  installtest.Link("nowhere"),
		"lib64/libamdhip64.so.7": nil,
	})
	if got := system.Rel(hipruntime.FindBelow(system.Root, system.Root.Dir)); got != "lib/libamdhip64.so.10" {
		t.Errorf("got %s", got)
	}
}
