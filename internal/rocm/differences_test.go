package rocm_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

// runLLVM22 returns what one of LLVM's tools prints for a processor, errors included.
func runLLVM22(t *testing.T, tool string, p target.Processor, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, tool), append(args, "-mcpu="+string(p))...)
	cmd.Stdin = strings.NewReader(input)
	output, _ := cmd.CombinedOutput() // a refused instruction is an answer
	return string(output)
}

// pairs calls visit for each two members of a family, with what measure gave for them.
// It leaves out the processors that LLVM 22 lacks, or does not yet tell apart.
func pairs[T any](measure func(target.Processor) T, visit func(gpu, as target.Processor, ofGPU, ofAs T)) {
	measured := map[target.Processor]T{}
	for _, generic := range []target.Processor{
		"gfx9-generic", "gfx9-4-generic", "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic",
	} {
		members := slices.DeleteFunc(generic.Members(), func(p target.Processor) bool { return p == "gfx1154" })
		for _, p := range members {
			measured[p] = measure(p)
		}
		for _, gpu := range members {
			for _, as := range members {
				visit(gpu, as, measured[gpu], measured[as])
			}
		}
	}
}

func TestInstructionsEqualThoseOfLLVM(t *testing.T) {
	samples := map[string]string{
		"dot-product":               "v_dot4_i32_i8 v0, v1, v2, v3",
		"fused multiply-accumulate": "v_fmac_f32 v0, v1, v2",
		"ray-tracing":               "image_bvh_intersect_ray v[4:7], v[9:19], s[4:7]",
		"scalar floating-point":     "s_add_f32 s0, s1, s2",
		"xf32 matrix":               "v_mfma_f32_16x16x8_xf32 a[0:3], v[0:1], v[2:3], a[0:3]",
		"matrix and conversion":     "v_mfma_f32_16x16x32_f16 a[0:3], v[0:3], v[4:7], a[0:3]",
	}
	const fusedMix = "v_fma_mix_f32 v0, v1, v2, v3"
	source := fusedMix + "\n"
	for _, instruction := range samples {
		source += instruction + "\n"
	}
	assemble := func(p target.Processor) string {
		return runLLVM22(t, "llvm-mc-22", p, source, "-triple=amdgcn-amd-amdhsa", "-show-encoding")
	}
	encodes := func(listing, instruction string) bool {
		mnemonic, _, _ := strings.Cut(instruction, " ")
		// gfx11 spells the dot product with "iu8".
		mnemonic = strings.Replace(mnemonic, "_i8", "_iu?8", 1)
		return regexp.MustCompile(mnemonic + `.*encoding:`).MatchString(listing)
	}
	pairs(assemble, func(gpu, as target.Processor, ofGPU, ofAs string) {
		d := rocm.Compare(gpu, as)
		hasMore := false
		for kind, instruction := range samples {
			gpuHas, asHas := encodes(ofGPU, instruction), encodes(ofAs, instruction)
			hasMore = hasMore || (gpuHas && !asHas)
			if slices.Contains(d.Lacks, kind) != (asHas && !gpuHas) {
				t.Errorf("%s as %s lacks %q; llvm-mc takes %s: %v and %v", gpu, as, d.Lacks, instruction, gpuHas, asHas)
			}
		}
		otherRounding := encodes(ofGPU, fusedMix) != encodes(ofAs, fusedMix)
		if d.HasMore != hasMore || d.OtherRounding != otherRounding {
			t.Errorf("%s as %s: got %+v; want more %v, other rounding %v", gpu, as, d, hasMore, otherRounding)
		}
	})
}

func TestHazardsEqualThoseOfLLVM(t *testing.T) {
	const kernel = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i64, ptr addrspace(1) %p, i32 %i
  %x = load volatile float, ptr addrspace(1) %q
  %e = call float @llvm.amdgcn.exp2.f32(float %x)
  %sum = fadd float %e, %x
  store volatile float %sum, ptr addrspace(1) %q
  %n = load volatile i64, ptr addrspace(1) %q
  %square = mul i64 %n, %n
  store volatile i64 %square, ptr addrspace(1) %q
  ret void
}`
	features := map[string]string{
		"setting up a kernel's scalar registers": "user-sgpr-init16-bug",
		"transcendental instructions":            "valu-trans-use-hazard",
		"64-bit multiply-add":                    "mad-intra-fwd-bug",
	}
	// A processor has a workaround if turning it off changes the code.
	workarounds := func(p target.Processor) []string {
		if p.Generic() != "gfx11-generic" { // the features exist only there
			return nil
		}
		compile := func(feature string) string {
			return runLLVM22(t, "llc-22", p, kernel, "-mtriple=amdgcn-amd-amdhsa", "-O2", "-mattr="+feature)
		}
		usual := compile("")
		var kinds []string
		for kind, feature := range features {
			if compile("-"+feature) != usual {
				kinds = append(kinds, kind)
			}
		}
		return kinds
	}
	pairs(workarounds, func(gpu, as target.Processor, ofGPU, ofAs []string) {
		got := rocm.Compare(gpu, as).Hazards
		for kind := range features {
			if slices.Contains(got, kind) != (slices.Contains(ofGPU, kind) && !slices.Contains(ofAs, kind)) {
				t.Errorf("%s as %s: got %q; llc works around %q and %q", gpu, as, got, ofGPU, ofAs)
			}
		}
	})
}
