package install_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
	"github.com/gfxkit/gfxkit/inventory"
)

func TestEachRuntimeGivesAnInstall(t *testing.T) {
	gpus := []string{"gfx1100"}
	release := func(hip, soname string) installtest.Files {
		library := installtest.Files{"libk.so": installtest.Beside("", []string{soname}, gpus...)}
		return installtest.Merge(installtest.Runtime(hip), library).In("lib")
	}
	system := scantest.New(t, installtest.Merge(
		release("5.7.31921", "libamdhip64.so.5").In("rocm-5.7.1"),
		release("6.3.42134", "libamdhip64.so.6").In("rocm-6.3.3"),
		installtest.Venv(installtest.Torch(gpus, gpus)).In("venv"),
		installtest.Venv(installtest.Files{"torch/version.py": []byte("cuda = '12.4'\n")}).In("venv-cuda"),
	))
	input := install.Input{FS: system.Root.FS, Paths: []string{system.Root.Dir}, Host: true}
	result := install.Find(t.Context(), input, install.Options{Wants: scantest.Every})

	var got []string
	for _, in := range install.Merge(result.Installs, "") {
		got = append(got, fmt.Sprintf("%s: HIP %s, %d parts, %d builds",
			system.Rel(in.Root), in.Runtime.HIP, len(in.Parts), len(in.Builds)))
	}
	want := []string{
		"rocm-5.7.1: HIP 5.7, 1 parts, 0 builds",
		"rocm-6.3.3: HIP 6.3, 1 parts, 0 builds",
		"venv: HIP 6.2, 3 parts, 0 builds",
		"venv-cuda: HIP , 0 parts, 1 builds",
	}
	if !slices.Equal(got, want) || len(result.Problems) > 0 {
		t.Errorf("got %q and %v, want %q", got, result.Problems, want)
	}
}

func TestMerge(t *testing.T) {
	parts := []inventory.Part{{}}
	merged := install.Merge([]inventory.Install{
		{Root: "tools", Builds: []inventory.Build{{Kind: inventory.CPUBuild}, {Kind: inventory.NVIDIABuild}}},
		{Root: "app", Parts: parts},
		{Root: "docs", Skipped: []inventory.Skipped{{Path: "docs/example"}}},
		{Root: "app", Parts: parts},
	}, "first")
	if len(merged) != 2 || merged[0].Root != "app" || merged[1].Root != "app (2)" {
		t.Fatalf("got %+v", merged)
	}
	primary := merged[0]
	if len(primary.Skipped) != 1 || !slices.Equal(primary.Builds, []inventory.Build{{Kind: inventory.NVIDIABuild}}) {
		t.Errorf("the first install has %+v and %+v", primary.Skipped, primary.Builds)
	}
	if empty := install.Merge(nil, "first"); len(empty) != 1 || empty[0].Root != "first" {
		t.Errorf("from nothing: %+v", empty)
	}
}
