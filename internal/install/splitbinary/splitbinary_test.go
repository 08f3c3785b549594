package splitbinary_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/splitbinary"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/scantest"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func TestReader(t *testing.T) {
	// Early builds name a manifest, and those for Windows use backslashes.
	for _, searchPath := range []string{"../.kpack/k_@GFXARCH@.kpack", `..\.kpack\k.kpm`} {
		ref := &hiptest.Kpack{KernelName: "k", SearchPaths: []string{searchPath}, Bundles: 2}
		system := scantest.New(t, installtest.Files{
			"lib/libk.so":                hiptest.Library{Kpack: ref}.Bytes(),
			".kpack/k_gfx103X.kpack":     installtest.Kpack(map[string][]string{"k#0": {"gfx1030"}, "k#1": {"gfx1030"}}),
			".kpack/k_gfx1100.kpack":     installtest.Kpack(map[string][]string{"k#0": {"gfx1100"}}),
			".kpack/k_gfx90a.kpack":      installtest.Kpack(map[string][]string{"k#0": {"gfx90a"}}),
			".kpack/other_gfx1100.kpack": installtest.Kpack(map[string][]string{"other#0": {"gfx1100"}}),
		})
		wants := func(p target.Processor) bool { return p == "gfx1100" }
		reader := splitbinary.NewReader(system.FS, system.Env(), splitbinary.Options{Wants: wants})

		var got []string
		for _, choice := range reader.BinaryPart(system.File(t, "lib/libk.so"), inventory.Required).Side.Choices {
			got = append(got, fmt.Sprint(choice.Targets, len(choice.Bundles), choice.Missing, choice.Unread))
		}
		want := []string{"[gfx1030] 2 [] false", "[gfx1100] 1 [k#1] false", "[gfx90a] 0 [] true"}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", searchPath, got, want)
		}

		var archives []*ldso.Object
		for _, file := range system.Walk(".kpack").Files {
			archives = append(archives, &ldso.Object{File: file})
		}
		parts := reader.UnreferencedParts(archives)
		wantSkipped := []scanfs.Skip{{
			Name:   system.Name(".kpack/other_gfx1100.kpack"),
			Reason: scanfs.SkipReason{Cause: scanfs.UnreferencedKpack},
		}}
		if skipped := system.FS.Skipped(); len(parts) != 0 || !slices.Equal(skipped, wantSkipped) {
			t.Errorf("%s: got %d more parts, and skipped %+v", searchPath, len(parts), skipped)
		}
	}
}
