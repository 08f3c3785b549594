package slim_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/slim"
)

// What is kept follows the recommendation, which is made anew for software that is partly or wholly slimmed.
func TestAnotherRunComesToTheSameFiles(t *testing.T) {
	built := strings.Fields("gfx900 gfx90a gfx1030 gfx1031 gfx1032 gfx1100 gfx1101 gfx1102 gfx1151 gfx10-3-generic gfx11-generic")
	gpus := strings.Fields("gfx90c gfx90a gfx1030 gfx1031 gfx1034 gfx1036 gfx1100 gfx1101 gfx1103 gfx1150")
	releases := []inventory.Version{{Major: 6}, {Major: 6, Minor: 3}, {Major: 6, Minor: 4}, {Major: 7, Minor: 2}}
	names := []string{"liba.so", "libb.so"}
	compared := 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		files := installtest.Files{}
		var description []string
		for _, name := range names {
			isLeftOut := func(p string) bool { return random.IntN(4) == 0 || (strings.Contains(p, "-") && seed%3 > 0) }
			targets := strings.Join(slices.DeleteFunc(slices.Clone(built), isLeftOut), " ")
			files[name], description = fatLibrary(targets), append(description, targets)
		}
		var chosen []string
		for range 1 + random.IntN(3) {
			chosen = append(chosen, gpus[random.IntN(len(gpus))])
		}
		opts := slim.Options{InPlace: true, Runtime: inventory.Runtime{ROCm: releases[random.IntN(len(releases))]}}
		about := fmt.Sprintf("seed %d, %v on %v, %q", seed, opts.Runtime.ROCm, chosen, description)
		dir := files.Write(t)
		run := func() *slim.Report {
			return testenv.Must(slim.Run(t.Context(), dir, []device.Machine{machineWith(nil, chosen...)}, opts))
		}
		contents := func() []byte {
			return slices.Concat(hiptest.ReadFile(t, filepath.Join(dir, names[0])), hiptest.ReadFile(t, filepath.Join(dir, names[1])))
		}
		if !run().Applied {
			continue
		}
		compared++
		want := contents()
		for _, unfinished := range append([]string{""}, names...) {
			if unfinished != "" {
				hiptest.Write(t, filepath.Join(dir, unfinished), files[unfinished])
			}
			if report := run(); !report.Applied || !bytes.Equal(contents(), want) {
				t.Errorf("%s: with %q left to do, the run kept %s, and refused %v", about, unfinished, keptFor(*report), report.Refusals)
				break
			}
		}
	}
	if compared < 10 {
		t.Errorf("only %d cases were slimmed", compared)
	}
}
