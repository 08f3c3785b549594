package software_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

// overridesFor returns the overrides that check offers for the software on a GPU, in order.
func overridesFor(t *testing.T, path, gpu string) []compat.Fix {
	t.Helper()
	result := clitest.Run(t, "check", path, "--gpu", gpu, "--rocm", "7.2", "--json")
	result.Expect(t, 1)
	report := clitest.Decode[struct {
		GPUs []struct{ Fixes []compat.Fix }
	}](t, result)
	fixes := slices.DeleteFunc(report.GPUs[0].Fixes, func(f compat.Fix) bool { return f.Kind != compat.FixOverride })
	if len(fixes) == 0 {
		t.Fatalf("no override is offered:\n%s", result.Stdout)
	}
	return fixes
}

func TestOverrideRiskNamesTheDifferences(t *testing.T) {
	for _, c := range []struct {
		gpu, built, as string
		level          compat.RiskLevel
		says           string
	}{
		{"gfx1031", "gfx1030", "gfx1030", compat.LowRisk, "Both have the same instruction set"},
		{"gfx1151", "gfx1100", "gfx1100", compat.LowRisk, "gfx1151 has all the instructions of gfx1100"},
		{"gfx1103", "gfx1100 gfx1102", "gfx1102", compat.MediumRisk, "same instruction set. It is unofficial, but a few"},
		{"MI355X", "gfx942", "gfx942", compat.HighRisk, "xf32 matrix instructions that gfx950 lacks"},
		{"MI355X", "gfx942", "gfx942", compat.HighRisk, "other FP8 formats"},
		{"gfx1100", "gfx1101", "gfx1101", compat.HighRisk, "workarounds for setting up a kernel's scalar registers"},
		{"gfx1100", "gfx1101 gfx1102", "gfx1102", compat.MediumRisk, "same instruction set"},
		{"MI50", "gfx900", "gfx900", compat.MediumRisk, "rounds mixed-precision"},
		{"gfx90c", "gfx904 gfx902", "gfx902", compat.MediumRisk, "same instruction set"},
	} {
		path := hiptest.LibraryFor(strings.Fields(c.built)...).Write(t, filepath.Join(t.TempDir(), "liba.so"))
		fix := overridesFor(t, path, c.gpu)[0]
		as := fix.Steps[len(fix.Steps)-1].Targets[0]
		claimsSame := strings.Contains(fix.Risk, "same instruction set")
		if string(as) != c.as || fix.RiskLevel != c.level || !strings.Contains(fix.Risk, c.says) ||
			claimsSame != strings.Contains(c.says, "same instruction set") {
			t.Errorf("%s with code for %s: as %s, %s: %s", c.gpu, c.built, as, fix.RiskLevel, fix.Risk)
		}
	}
}

func TestOverrideNamesTheKernelsThatCannotFit(t *testing.T) {
	const small = "__global__ void small(float *p) { p[0] += 1; }\n"
	for _, c := range []struct{ gpu, built, body string }{
		// Eight waves of 192 registers fill gfx1151's 1,536 on each SIMD; gfx1103 has 1,024.
		{"gfx1103", "gfx1151", `asm volatile("" ::: "v191");`},
		{"MI300X", "gfx950", `__shared__ volatile char lds[100000]; lds[(int)p[0]] = 1;`},
	} {
		large := "template <int> __global__ void large(float *p) {\n#ifdef __HIP_DEVICE_COMPILE__\n" + c.body +
			"\n#endif\n}\ntemplate __global__ void large<7>(float *);"
		build := hiptest.Build{Targets: []string{c.built}, Source: small + large}
		dir := t.TempDir()
		// A set of one file for each GPU stands for side files.
		hiptest.Write(t, filepath.Join(dir, "kernel_"+c.built+".hsaco"), hiptest.ReadFile(t, build.CodeObject(t)))
		hiptest.Write(t, filepath.Join(dir, "kernel_gfx900.hsaco"), hiptest.CodeObject("gfx900", 5))
		for _, path := range []string{build.Library(t), dir} {
			fix := overridesFor(t, path, c.gpu)[0]
			named := fix.Steps[len(fix.Steps)-1].Kernels
			if !slices.Equal(named, []string{"large<7>"}) || !strings.Contains(fix.Risk, "1 of 2 kernels cannot start") {
				t.Errorf("%s on %s: %q; %s", path, c.gpu, named, fix.Risk)
			}
			clitest.Run(t, "check", path, "--gpu", c.gpu, "--rocm", "7.2", "-v").Expect(t, 1, "large<7>")
		}
	}
}
