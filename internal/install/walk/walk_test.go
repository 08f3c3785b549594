package walk_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
)

func TestWalk(t *testing.T) {
	code := hiptest.LibraryFor("gfx1100").Bytes()
	system := scantest.New(t, installtest.Merge(installtest.Tensile("gfx1100").In("app/rocblas/library"), installtest.Files{
		"app/README":        []byte("text"),
		"app/extra.tar":     nil,
		"app/libk.so.1.0":   code,
		"app/libk.so.1":     installtest.Link("libk.so.1.0"),
		"app/tests/libt.so": code,
		"app/libt.so":       installtest.Link("tests/libt.so"),
		"app/plugins":       installtest.Link("../outside"),
		"outside/libp.so":   code,
		"other/libo.so":     code,
		"run.sh":            []byte("#!/bin/sh\n"),
	}))
	found := system.Walk("app", "run.sh")

	check := func(what string, files []*scope.File, want ...string) {
		t.Helper()
		var got []string
		for _, file := range files {
			got = append(got, system.Rel(file.Name))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	check("Files", found.Files, "app/libk.so.1.0", "outside/libp.so", "app/libt.so")
	check("AllNames", found.AllNames,
		"app/libk.so.1.0", "outside/libp.so", "app/libk.so.1", "app/libt.so", "app/tests/libt.so")
	check("OtherArgs", found.OtherArgs, "run.sh")

	if len(found.KernelDirs) != 1 || found.KernelDirs[0].RelPath != "rocblas/library" {
		t.Errorf("kernel directories: %+v", found.KernelDirs)
	}
	if !slices.Equal(found.Containers, []string{system.Name("app/extra.tar")}) {
		t.Errorf("containers: %q", found.Containers)
	}
	if !found.Visited(system.Name("outside")) || found.Visited(system.Name("other")) {
		t.Error("the walk must visit outside, which a link leads to, and not other")
	}
}
