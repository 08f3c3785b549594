package kernels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// pressureSource has kernel bodies that keep a number of registers live at once.
const pressureSource = `
typedef float float4 __attribute__((ext_vector_type(4)));
#define BODY static __device__ __attribute__((always_inline)) void
#define BOUND(t) __attribute__((amdgpu_flat_work_group_size(1, t)))
#define WAVES(w) __attribute__((amdgpu_waves_per_eu(w)))
#define VGPRS(n) __attribute__((amdgpu_num_vgpr(n)))
#define SGPRS(n) __attribute__((amdgpu_num_sgpr(n)))
template <int N> BODY vectors(volatile float4 *p) {
  float4 v[N / 4];
  p += __builtin_amdgcn_workitem_id_x();
#pragma unroll
  for (int i = 0; i < N / 4; i++) v[i] = *p;
#pragma unroll
  for (int i = 0; i < N / 4; i++) *p = v[i];
}
template <int N> BODY scalars(volatile float4 *) {
  long v[N / 2];
#pragma unroll
  for (int i = 0; i < N / 2; i++) asm volatile("; def %0" : "=s"(v[i]));
#pragma unroll
  for (int i = 0; i < N / 2; i++) asm volatile("; use %0" :: "s"(v[i]));
}
template <int N> BODY matrix(volatile float4 *p) {
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  asm volatile("; an accumulator" ::: "a15");
#endif
  vectors<N>(p);
}
`

type spill struct {
	Cause string
	Cap   int
	Lift  struct {
		Block, Cap int
		Waves      int `json:"waves_per_simd"`
	}
	WGPCap   int `json:"wgp_mode_cap"`
	MinWaves int `json:"min_waves"`
}

type advisedKernel struct {
	kernel
	Advice struct{ VGPRs, SGPRs spill } `json:"spill_advice"`
}

// pressured is a kernel's source. Its lowerCap is an attribute that caps registers below what its bound allows.
type pressured struct {
	body     string
	bound    int
	lowerCap string
}

// buildPressured returns what gfxkit and what llvm-readelf say of the kernels, in their order.
func buildPressured(t *testing.T, build hiptest.Build, sources []pressured) ([]advisedKernel, []kernel) {
	t.Helper()
	build.Source = pressureSource
	for i, k := range sources {
		attributes := k.lowerCap
		if k.bound != 0 {
			attributes += fmt.Sprintf(" BOUND(%d)", k.bound)
		}
		build.Source += fmt.Sprintf("extern \"C\" __global__ %s void k%d(float4 *p) { %s(p); }\n", attributes, i, k.body)
	}
	path := build.CodeObject(t)
	result := clitest.Run(t, "kernels", "--json", path)
	return clitest.Decode[struct{ Kernels []advisedKernel }](t, result).Kernels, readelfKernels(t, path)
}

// adviceCounts counts the advice that was followed, and what came of it.
type adviceCounts struct{ lifts, reachedCap, spillsGone, withoutCUMode, belowCap, hardware int }

func TestSpillAdviceHoldsWhenRecompiled(t *testing.T) {
	testenv.Slow(t)
	var counts adviceCounts
	for _, variant := range []string{
		"gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1030 -mwavefrontsize64", "gfx1030 -mcumode",
		"gfx1100", "gfx1201 -mcumode -mwavefrontsize64",
	} {
		t.Run(variant, func(t *testing.T) {
			words := strings.Fields(variant)
			followAdvice(t, hiptest.Build{Targets: words[:1], Flags: words[1:]}, &counts)
		})
	}
	t.Logf("%+v", counts)
	if min(counts.lifts, counts.reachedCap, counts.spillsGone, counts.withoutCUMode, counts.belowCap, counts.hardware) == 0 {
		t.Errorf("some advice was never given: %+v", counts)
	}
}

func followAdvice(t *testing.T, build hiptest.Build, counts *adviceCounts) {
	sources := []pressured{
		{body: "vectors<80>"}, {body: "vectors<140>"}, {body: "vectors<208>"}, {body: "vectors<560>"},
		{body: "matrix<140>"}, {body: "vectors<272>", bound: 640}, {body: "vectors<560>", bound: 128},
		{body: "vectors<208>", bound: 128, lowerCap: "WAVES(8)"},
		{body: "vectors<120>", bound: 256, lowerCap: "VGPRS(40)"},
	}
	advised, before := buildPressured(t, build, sources)
	changed := make([]pressured, len(sources))
	needsWGPBuild := false
	for i, k := range advised {
		changed[i] = pressured{body: sources[i].body, bound: sources[i].bound}
		switch advice := k.Advice.VGPRs; advice.Cause {
		case "block_bound":
			changed[i].bound = advice.Lift.Block
			needsWGPBuild = needsWGPBuild || advice.WGPCap > 0
		case "hardware_limit":
			changed[i].bound = 64 // the smallest bound must not help
		}
	}
	advisedAfter, after := buildPressured(t, build, changed)
	for i, k := range advised {
		advice := k.Advice.VGPRs
		fail := func(what string) {
			t.Errorf("%+v: %s\nadvice %+v\nbefore %+v\nafter  %+v", sources[i], what, advice, before[i], after[i])
		}
		fell := after[i].VGPRSpills < before[i].VGPRSpills
		switch {
		case before[i].VGPRSpills == 0:
			if advice.Cause != "" {
				fail("it spills nothing")
			}
		case sources[i].lowerCap != "":
			counts.belowCap++
			if advice.Cause != "below_cap" || !fell {
				fail("the attribute is the cause, and removing it helps")
			}
			if sources[i].lowerCap == "WAVES(8)" && advice.MinWaves != 8 {
				fail("the minimum is 8 waves")
			}
		case advice.Cause == "hardware_limit":
			counts.hardware++
			if after[i].VGPRs > before[i].VGPRs+3 || after[i].VGPRSpills == 0 {
				fail("a smaller bound helped")
			}
		case advice.Cause == "block_bound":
			counts.lifts++
			if !fell || after[i].VGPRs <= before[i].VGPRs || after[i].VGPRs > advice.Lift.Cap {
				fail("the cap was not lifted as said")
			}
			if advisedAfter[i].Waves < advice.Lift.Waves {
				fail("it cost more occupancy than said")
			}
			if after[i].VGPRSpills == 0 {
				counts.spillsGone++
			} else if counts.reachedCap++; after[i].VGPRs < advice.Lift.Cap-3 {
				fail("it still spills, below the new cap")
			}
		default:
			fail("there is no advice")
		}
	}
	if needsWGPBuild {
		build.Flags = append(build.Flags, "-mno-cumode")
		_, wgp := buildPressured(t, build, sources)
		for i, k := range advised {
			if limit := k.Advice.VGPRs.WGPCap; limit > 0 {
				counts.withoutCUMode++
				if wgp[i].VGPRSpills >= before[i].VGPRSpills || wgp[i].VGPRs > limit ||
					wgp[i].VGPRSpills > 0 && wgp[i].VGPRs < limit-3 {
					t.Errorf("%+v: WGP mode was to give %d VGPRs: %+v", sources[i], limit, wgp[i])
				}
			}
		}
	}
}

func TestCauseOfSGPRSpills(t *testing.T) {
	testenv.Slow(t)
	for _, gpu := range []string{"gfx803", "gfx90a", "gfx1100"} {
		sources := []pressured{
			{body: "scalars<140>"}, {body: "scalars<140>", bound: 64}, {body: "scalars<80>", lowerCap: "SGPRS(48)"},
		}
		want := []string{"hardware_limit", "hardware_limit", "below_cap"}
		if gpu != "gfx1100" { // from gfx10 on, occupancy does not cap SGPRs
			sources, want = append(sources, pressured{body: "scalars<96>", lowerCap: "WAVES(7)"}), append(want, "below_cap")
		}
		advised, read := buildPressured(t, hiptest.Build{Targets: []string{gpu}}, sources)
		for i, k := range advised {
			if k.Advice.SGPRs.Cause != want[i] || read[i].SGPRSpills == 0 {
				t.Errorf("%s %+v: got %+v for %+v", gpu, sources[i], k.Advice.SGPRs, read[i])
			}
		}
		if read[0].SGPRSpills != read[1].SGPRSpills {
			t.Errorf("%s: a bound changed the SGPR spills: %+v", gpu, read[:2])
		}
	}
}

func TestRequiredBlockIsTheCause(t *testing.T) {
	build := func(size int) (advisedKernel, string) {
		dir := t.TempDir()
		source := fmt.Sprintf(`__attribute__((reqd_work_group_size(%d, 4, 1)))
kernel void k(volatile global float4 *p) {
  float4 v[40];
  p += __builtin_amdgcn_workitem_id_x();
  _Pragma("unroll") for (int i = 0; i < 40; i++) v[i] = *p;
  _Pragma("unroll") for (int i = 0; i < 40; i++) *p = v[i];
}`, size/4)
		hiptest.Write(t, dir+"/k.cl", []byte(source))
		testenv.Run(t, dir, "clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-O1", "-c", "k.cl")
		result := clitest.Run(t, "kernels", "--json", dir+"/k.o")
		return clitest.Decode[struct{ Kernels []advisedKernel }](t, result).Kernels[0], dir + "/k.o"
	}
	k, path := build(1024)
	if k.Advice.VGPRs.Cause != "required_block" {
		t.Fatalf("got %+v", k)
	}
	clitest.Run(t, "kernels", "-v", path).Expect(t, 0, "Its required block of 256x4x1 caps it at 64 VGPRs")
	if lifted, _ := build(k.Advice.VGPRs.Lift.Block); lifted.VGPRSpills != 0 || lifted.VGPRs > k.Advice.VGPRs.Lift.Cap {
		t.Errorf("advice %+v gave %+v", k.Advice.VGPRs, lifted)
	}
}

// Without optimization a kernel spills with registers to spare, and a smaller bound would be bad advice.
func TestUnoptimizedSpillsAreNotBlamedOnTheBound(t *testing.T) {
	build := hiptest.Build{Targets: []string{"gfx1030"}, Flags: []string{"-O0"}}
	advised, _ := buildPressured(t, build, []pressured{{body: "vectors<8>"}})
	if k := advised[0]; k.VGPRSpills == 0 || k.Advice.VGPRs.Cause != "below_cap" {
		t.Errorf("got %+v", k)
	}
}
