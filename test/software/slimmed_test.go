package software_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// The layouts of real software are judged before and after they are slimmed for gfx1100.
func TestSlimmedLayouts(t *testing.T) {
	const gpus = "gfx906,gfx90a,gfx942,gfx1030,gfx1100,gfx1101,gfx1201"
	wheels := it.Merge(pySplitTorch("gfx942"), pySplitTorch("gfx1101"), pySplitTorch("gfx1100"))
	for name, layout := range map[string]struct {
		files it.Files
		// reinstalls is what the first fix for gfx942 has to name.
		reinstalls []string
	}{
		"device wheels": {it.Venv(wheels), []string{"rocm-sdk-device-gfx942==7.14.0", "amd-torch-device-gfx942=="}},
		"ROCm":          {pyOptROCm(), nil},
		"Ollama":        {ollamaLinux(), nil},
		"Blender":       {blenderLinux("gfx1030 gfx1100 gfx1201"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := layout.files.Write(t)
			check := func() []compat.GPU {
				return clitest.Decode[compat.Report](t, clitest.Run(t, "check", "--json", dir, "--gpu", gpus)).GPUs
			}
			before := check()
			clitest.Run(t, "slim", dir, "--gpu", "gfx1100", "--in-place").Expect(t, 0)
			after := check()
			for i := range after {
				compareWithOriginal(t, &before[i], &after[i])
				if after[i].Target.Processor == "gfx942" && layout.reinstalls != nil {
					expectWords(t, after[i].Fixes[0].Summary, layout.reinstalls, []string{"gfx1101", "gfx1100"})
				}
			}
			if !slices.ContainsFunc(after, func(gpu compat.GPU) bool { return gpu.Slimmed }) {
				t.Error("no GPU was dropped")
			}
		})
	}
}

func compareWithOriginal(t *testing.T, was, now *compat.GPU) {
	t.Helper()
	sameVerdict := func(a, b compat.Part) bool { return a.Path == b.Path && a.Verdict == b.Verdict }
	switch change := now.Verdict.Compare(was.Verdict); {
	case now.Target.Processor == "gfx1100":
		if change != 0 || now.Slimmed || !slices.EqualFunc(was.Parts, now.Parts, sameVerdict) {
			t.Errorf("the kept GPU changed from\n%+v to\n%+v", was, now)
		}
	case change < 0:
		t.Errorf("%s went from %s to %s", now.Target, was.Verdict, now.Verdict)
	case was.Verdict == compat.Fails && len(was.Fixes) > 0 && was.Fixes[0].Kind == compat.FixInstallPackages:
		if now.Fixes[0].Summary != was.Fixes[0].Summary {
			t.Errorf("%s only lacks its device wheels, and is told to %s", now.Target, now.Fixes[0].Summary)
		}
	case change == 0:
	case !strings.Contains(now.Cause, "slimmed for gfx1100"):
		t.Errorf("%s is told: %s", now.Target, now.Cause)
	case len(now.Fixes) == 0 || now.Fixes[0].Kind != compat.FixReinstall:
		t.Errorf("%s has the fixes %+v", now.Target, now.Fixes)
	}
}
