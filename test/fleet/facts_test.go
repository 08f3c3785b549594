package fleet_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

const (
	eccOn, eccOff = "gfx908:sramecc+:xnack-", "gfx908:sramecc-:xnack-"
	xnackOn       = "gfx908:sramecc+:xnack+"
	fiveVague     = "gfx906 gfx908 gfx90a gfx942 gfx950"
	// fiveExact has a label that is too long, and ends in a hash.
	fiveExact = "gfx906:sramecc- gfx908:sramecc+ gfx90a:sramecc+ gfx942:sramecc+ gfx950:sramecc+"
)

// factNodes are nodes with what their GPUs really are, and what their labels were made from if that knew less.
var factNodes = map[string]struct{ gpus, labelledAs string }{
	"on":        {gpus: eccOn + " " + eccOn},
	"off":       {gpus: eccOff + " " + eccOff},
	"both":      {gpus: eccOn + " " + eccOff},
	"xnack":     {gpus: xnackOn},
	"vague-on":  {gpus: eccOn, labelledAs: "gfx908"},
	"vague-off": {gpus: eccOff, labelledAs: "gfx908"},
	"mixed":     {gpus: eccOn + " gfx1100"},
	"five":      {gpus: fiveExact},
	"other":     {gpus: "gfx1100"},
}

// twoMI100 is in the form of "rocm-smi --showproductname", which has neither sramecc nor xnack.
const twoMI100 = "GPU[0]\t\t: Card Series: \t\tAMD Instinct MI100\nGPU[0]\t\t: GFX Version: \t\tgfx908\n" +
	"GPU[1]\t\t: Card Series: \t\tAMD Instinct MI100\nGPU[1]\t\t: GFX Version: \t\tgfx908\n"

// factJobs returns a cluster, and jobs whose rules are made from sources that know more or less than its labels.
func factJobs(t *testing.T, format string) (nodes map[string]string, all []job) {
	nodes, labelDir, truthDir := map[string]string{}, t.TempDir(), t.TempDir()
	for name, node := range factNodes {
		nodes[name] = writeMachine(t, truthDir, name, strings.Fields(node.gpus))
		if node.labelledAs != "" {
			nodes[name] = writeMachine(t, labelDir, name, strings.Fields(node.labelledAs))
		}
	}
	files := func(machines ...string) []string {
		dir := t.TempDir()
		for i, gpus := range machines {
			writeMachine(t, dir, fmt.Sprint("host", i), strings.Fields(gpus))
		}
		return []string{"--machine", dir}
	}
	paste := []string{"--machine", hiptest.Write(t, filepath.Join(t.TempDir(), "smi.txt"), []byte(twoMI100))}
	const eitherState = "off on vague-off vague-on"
	for _, c := range []struct {
		name, targets, rocm string
		source              []string
		kubernetes, slurm   string
	}{
		// ROCm 6.3 gives one entry to the cards of one state only, and 5.2 to both.
		{"paste", "gfx908", "6.3", paste, eitherState + " xnack", eitherState},
		{"paste-old-rocm", "gfx908", "5.2", paste, "both " + eitherState + " xnack", eitherState},
		{"paste-needs-ecc", "gfx908:sramecc+", "6.3", paste, "on xnack", ""},
		{"paste-needs-no-xnack", "gfx908:xnack-", "6.3", paste, eitherState, eitherState},
		{"paste-mixed", "gfx908 gfx1100", "6.3", files("gfx908 gfx1100"), "mixed", "mixed"},
		{"paste-hashed", fiveVague, "7.0", files(fiveVague), "five", "five"},
		{"file", "gfx908", "6.3", files(eccOn), "on vague-off vague-on", "on"},
		{"file-needs-ecc", "gfx908:sramecc+", "6.3", files(eccOn), "on", "on"},
		{"file-with-xnack", "gfx908", "6.3", files(xnackOn), "on vague-off vague-on xnack", "xnack"},
		// The second machine fails, and KFD would give it the label of the first.
		{"file-hides-xnack", "gfx908:xnack-", "6.3", files(eccOn, xnackOn), "", ""},
		{"product", "gfx908", "6.3", []string{"--gpu", "MI100"}, eitherState + " xnack", eitherState + " xnack"},
		{"product-needs-ecc", "gfx908:sramecc+", "6.3", []string{"--gpu", "MI100"}, "on xnack", "on xnack"},
		{"target-id", "gfx908", "6.3", []string{"--gpu", eccOn}, "on vague-off vague-on xnack", "on xnack"},
	} {
		bundle := hiptest.Bundle(hiptest.Entries(4, strings.Fields(c.targets)...)...)
		library := hiptest.Library{Bundles: [][]byte{bundle}}.Write(t, filepath.Join(t.TempDir(), "lib.so"))
		check := []string{"check", library, "--rocm", c.rocm}
		admitted := strings.Fields(c.kubernetes)
		if format == "constraint" {
			admitted = strings.Fields(c.slurm)
		}
		for _, node := range admitted {
			truth := filepath.Join(truthDir, node+".json")
			clitest.Run(t, append(check, "--machine", truth)...).Expect(t, 0)
		}
		rule := clitest.Run(t, slices.Concat(check, c.source, []string{"--format", format})...).Stdout
		all = append(all, job{c.name, rule, admitted})
	}
	return nodes, all
}
