package attrs_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// build is one way to compile for a processor.
type build struct {
	id   target.ID
	mode launch.Mode
}

// builds has a processor of each family, and each variant whose registers differ.
func builds() []build {
	all := []build{
		{id: target.ID{Processor: "gfx802"}},
		{id: target.ID{Processor: "gfx906", XNACK: target.Off}},
		{id: target.ID{Processor: "gfx1102"}, mode: launch.Mode{WaveSize: 64}},
		{id: target.ID{Processor: "gfx1151"}, mode: launch.Mode{CUMode: true}},
	}
	seen := map[target.Family]bool{"GFX11.7": true, "GFX13": true} // llc 22 lacks these
	for _, p := range target.Processors() {
		if p.Arch() == target.AMDGCN && !p.Retired() && !seen[p.Family()] {
			seen[p.Family()] = true
			all = append(all, build{id: target.ID{Processor: p}})
		}
	}
	return all
}

// compile returns what llc reports of each kernel, by the names in its comments.
func (b build) compile(t *testing.T, kernels string) map[string][]int {
	t.Helper()
	var features []string
	for feature, wanted := range map[string]bool{"-xnack": b.id.XNACK == target.Off, "+wavefrontsize64": b.mode.WaveSize == 64, "+cumode": b.mode.CUMode} {
		if wanted {
			features = append(features, feature)
		}
	}
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "k.ll"), []byte(kernels))
	// The allocator sets its last SGPRs aside for spilling the VGPRs that hold spilled SGPRs.
	// With only one of those, even a small kernel comes to use them. The basic allocator
	// has the same SGPRs to give as the greedy one, and takes a tenth of the time.
	out := testenv.Run(t, "", "llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+string(b.id.Processor), "-mattr="+strings.Join(features, ","),
		"-O1", "-sgpr-regalloc=basic", "-amdgpu-num-vgprs-for-wwm-alloc=1", path, "-o", "-")
	figures := map[string][]int{}
	for _, match := range regexp.MustCompile(`(?m)^; (\w+): (\d+)$`).FindAllStringSubmatch(out, -1) {
		n, _ := strconv.Atoi(match[2])
		figures[match[1]] = append(figures[match[1]], n)
	}
	return figures
}

func (b build) budget(t *testing.T, source string) (launch.IR, launch.Budget) {
	t.Helper()
	lowered, err := launch.LowerSource(launch.Options{}, source)
	if err != nil {
		t.Fatal(err)
	}
	budget, err := lowered.Budget(b.id, b.mode)
	if err != nil {
		t.Fatal(err)
	}
	return lowered.IR, budget
}

// greedyKernel keeps this many values alive at once in each kind of register.
func greedyKernel(index int, ir launch.IR, sgprs, vgprs, agprs int) string {
	// The optimiser gives these two attributes to an ordinary kernel.
	inferred := `"amdgpu-no-flat-scratch-init"`
	if agprs == 0 {
		inferred += ` "amdgpu-agpr-alloc"="0"`
	}
	var makes, uses strings.Builder
	inRegisters := func(class string, count int) {
		for i := range count {
			fmt.Fprintf(&makes, "%%%s%d = call i32 asm sideeffect \"\", \"=%[1]s\"()\n", class, i)
			fmt.Fprintf(&uses, "call void asm sideeffect \"\", \"%s\"(i32 %%%[1]s%d)\n", class, i)
		}
	}
	inRegisters("s", sgprs)
	inRegisters("a", agprs)
	// Inline assembly cannot name the VGPRs above 255 that gfx1250 has.
	for i := range vgprs {
		fmt.Fprintf(&makes, "%%v%d = load volatile i32, ptr addrspace(3) poison\n", i)
		fmt.Fprintf(&uses, "store volatile i32 %%v%d, ptr addrspace(3) poison\n", i)
	}
	return fmt.Sprintf("define amdgpu_kernel void @k%d() %s %s {\n%s%scall void asm sideeffect \"\", \"~{vcc}\"()\nret void\n}\n",
		index, inferred, ir, &makes, &uses)
}

func TestBudgetsEqualWhatLLCAllocates(t *testing.T) {
	testenv.Slow(t)
	sources := []string{
		"",
		"__launch_bounds__(256, 4)",
		"__launch_bounds__(256, 8)",
		"__launch_bounds__(1024, 2) amdgpu_num_vgpr(900) amdgpu_num_sgpr(900)",
		"__launch_bounds__(128) amdgpu_num_vgpr(38) amdgpu_num_sgpr(58)",
		"amdgpu_flat_work_group_size(1, 256) amdgpu_waves_per_eu(5, 6) amdgpu_num_vgpr(12) amdgpu_num_sgpr(40)",
		"__launch_bounds__(64)",
	}
	for _, b := range builds() {
		t.Run(b.id.String(), func(t *testing.T) {
			t.Parallel()
			var kernels strings.Builder
			var budgets []launch.Budget
			for i, source := range sources {
				ir, budget := b.budget(t, source)
				// Wanting a little more than the budget shows one that is too low as well as one too high.
				vgprs, agprs := budget.VGPRs+8, 0
				switch {
				case b.id.Processor == "gfx908":
					agprs = vgprs
				case b.id.Processor.Has(target.AGPRs) && vgprs > 264:
					vgprs, agprs = 264, vgprs-256
				}
				kernels.WriteString(greedyKernel(i, ir, budget.SGPRs+160, vgprs, agprs))
				budgets = append(budgets, budget)
			}
			figures := b.compile(t, kernels.String())
			vgprs := figures["TotalNumVgprs"]
			if vgprs == nil {
				vgprs = figures["NumVgprs"]
			}
			for i, budget := range budgets {
				got, want := [...]int{budget.VGPRs, budget.SGPRs, budget.MinWaves}, [...]int{vgprs[i], figures["TotalNumSgprs"][i], figures["Occupancy"][i]}
				if budget.VGPRs == 1024 {
					want[1]++ // here llc never spills those VGPRs, so the SGPR that it set aside stays unused
				}
				if got != want {
					t.Errorf("%s: VGPRs, SGPRs and waves are %v, and llc has %v", sources[i], got, want)
				}
			}
		})
	}
}

func TestMostWavesEqualLLCsForASmallKernel(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 3))
	for _, b := range builds() {
		var kernels strings.Builder
		var sources []string
		var budgets []launch.Budget
		for i := range 60 {
			largest, least := 32*(1+r.IntN(1<<r.IntN(6)))+r.IntN(2), 1+r.IntN(1+r.IntN(12))
			source := fmt.Sprintf("amdgpu_flat_work_group_size(%d, %d) amdgpu_waves_per_eu(%d, %d)",
				[]int{1, largest, 1 + r.IntN(largest)}[r.IntN(3)], largest, least, least+r.IntN(1+r.IntN(12)))
			ir, budget := b.budget(t, source)
			fmt.Fprintf(&kernels, "define amdgpu_kernel void @k%d() %s {\nret void\n}\n", i, ir)
			sources, budgets = append(sources, source), append(budgets, budget)
		}
		occupancy := b.compile(t, kernels.String())["Occupancy"]
		for i, budget := range budgets {
			if budget.MaxWaves != occupancy[i] {
				t.Errorf("%s: %s: at most %d waves, and llc has %d", b.id, sources[i], budget.MaxWaves, occupancy[i])
			}
		}
	}
}
