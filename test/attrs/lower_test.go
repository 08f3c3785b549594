// Package attrs_test holds the tests that compare the attrs command with Clang, llc and SPIRV-Tools.
//
// Lowering, errors and warnings are compared with Clang 22 on 143 edge cases and on random declarations, and constant
// expressions on 3,000 random ones each in HIP and OpenCL. Budgets are compared with what llc 22 allocates to kernels
// that want more, on one processor of each family. SPIR-V is compared with Clang 22, spirv-as, spirv-val and
// spirv-dis. AMD's translator from SPIR-V to LLVM IR has not been run.
package attrs_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/llvmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type limits struct {
	Attributes map[string]string
	Metadata   map[string][]uint32
	Warnings   []string
}

// String has the form of the recorded table's results.
func (l limits) String() string {
	var items []string
	for name, value := range l.Attributes {
		items = append(items, name+"="+value)
	}
	for name, numbers := range l.Metadata {
		items = append(items, "!"+name+"="+strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ","))
	}
	slices.Sort(items)
	return strings.Join(items, " ")
}

func TestRecordedRows(t *testing.T) { checkRows(t, llvmtest.Attrs().Recorded(t)) }

func TestGeneratedRows(t *testing.T) {
	testenv.Slow(t)
	checkRows(t, llvmtest.Ask(t, llvmtest.RandomDeclarations(7, 300)))
}

func checkRows(t *testing.T, rows []llvmtest.Row) {
	for _, row := range rows {
		args := append([]string{"attrs", "--json", "--lang", row["language"], "--triple", row["triple"]}, strings.Fields(row["flags"])...)
		if row["function"] == "device" {
			args = append(args, "--device")
		}
		args = append(args, row["attributes"])
		result := clitest.Run(t, args...)
		if refusal, refused := strings.CutPrefix(row["result"], "error: "); refused {
			if result.Status != 2 || result.Stdout != "" || !sameCause(refusal, result.Stderr) {
				t.Errorf("%q: status %d, %s%sClang: %s", args, result.Status, result.Stdout, result.Stderr, refusal)
			}
			continue
		}
		result.Expect(t, 0)
		got := clitest.Decode[limits](t, result)
		if got.String() != row["result"] || (len(got.Warnings) == 0) != (row["warnings"] == "") {
			t.Errorf("%q:\n got  %s %q\n want %s %q", args, got, got.Warnings, row["result"], row["warnings"])
		}
	}
}

// sameCause reports whether our message names the attribute and the cause that Clang's does.
func sameCause(clang, ours string) bool {
	ours, _, _ = strings.Cut(ours, "\n")
	if name := regexp.MustCompile(`'(\w+)'`).FindStringSubmatch(clang); name != nil && !strings.Contains(ours, name[1]) {
		return false
	}
	for _, pair := range [][2]string{
		{"max must be 0", "allows only a maximum of 0"},
		{"min must not be greater", "is above the maximum"},
		{"greater than 0", "at least 1"},
		{"non-negative", "is negative"},
		{"32-bit", "does not fit in 32"},
		{"integer constant", "not an integer constant"},
		{"kernel function", "only a kernel"},
		{"argument", "it takes"},
	} {
		if strings.Contains(clang, pair[0]) {
			return strings.Contains(ours, pair[1])
		}
	}
	return false
}

// compileIR returns the path of the IR that Clang's front end makes of HIP source.
func compileIR(t *testing.T, triple, source string) string {
	t.Helper()
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "k.hip"), []byte(hiptest.Prelude+source))
	testenv.Run(t, dir, "clang-22", "-cc1", "-triple", triple, "-x", "hip", "-fcuda-is-device", "-emit-llvm", "-disable-llvm-passes", "k.hip", "-o", "k.ll")
	return filepath.Join(dir, "k.ll")
}

type readBack struct {
	Kernels []struct {
		limits
		Name, Target, Format string
		Unrecorded           []string
	}
}

func read(t *testing.T, args ...string) readBack {
	t.Helper()
	result := clitest.Run(t, append([]string{"attrs", "--json"}, args...)...)
	result.Expect(t, 0)
	return clitest.Decode[readBack](t, result)
}

func TestNamesAreBoundAsTemplateParameters(t *testing.T) {
	for attribute, inIR := range map[string]string{
		"amdgpu_max_num_work_groups(a, 4, 2)":     `"amdgpu-max-num-workgroups"="32,4,2"`,
		"amdgpu_max_num_work_groups(8, a, 2)":     `"amdgpu-max-num-workgroups"="8,32,2"`,
		"amdgpu_max_num_work_groups(8, 4, a)":     `"amdgpu-max-num-workgroups"="8,4,32"`,
		"amdgpu_max_num_work_groups(a + 1)":       `"amdgpu-max-num-workgroups"="33,1,1"`,
		"amdgpu_flat_work_group_size(a, a << 2)":  `"amdgpu-flat-work-group-size"="32,128"`,
		"amdgpu_waves_per_eu(a > 16 ? 2 : 4, a)":  `"amdgpu-waves-per-eu"="2,32"`,
		"amdgpu_waves_per_eu(a / 8), noinline(),": `"amdgpu-waves-per-eu"="4"`,
	} {
		path := compileIR(t, "amdgcn-amd-amdhsa",
			"template <int a> __global__ __attribute__(("+attribute+")) void k() {}\ntemplate __global__ void k<32>();\n")
		if !strings.Contains(string(hiptest.ReadFile(t, path)), inIR) {
			t.Errorf("%s: Clang's IR lacks %s", attribute, inIR)
		}
		want := read(t, path).Kernels[0].String()
		for _, define := range [][]string{{"-D", "a=32"}, {"-Da=32"}} {
			result := clitest.Run(t, append([]string{"attrs", "--json", "__attribute__((" + attribute + "))"}, define...)...)
			if got := clitest.Decode[limits](t, result).String(); got != want {
				t.Errorf("%s %q: got %s, want %s", attribute, define, got, want)
			}
		}
	}
}

func TestPrintedIRAssembles(t *testing.T) {
	result := clitest.Run(t, "attrs", "--lang", "opencl", "reqd_work_group_size(8, 4, 2) amdgpu_waves_per_eu(2, 4) amdgpu_num_vgpr(64)")
	result.Expect(t, 0)
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "in.ll"), []byte("define amdgpu_kernel void @\"a \\22k\"()\n"+result.Stdout+"{ ret void }\n"))
	testenv.Run(t, dir, "opt-22", "-S", "in.ll", "-o", "out.ll")
	const want = "!reqd_work_group_size=8,4,2 amdgpu-flat-work-group-size=64,64 amdgpu-num-vgpr=64 amdgpu-waves-per-eu=2,4 uniform-work-group-size=true"
	for _, name := range []string{"in.ll", "out.ll"} {
		if k := read(t, filepath.Join(dir, name)).Kernels[0]; k.String() != want || k.Name != `a "k` {
			t.Errorf("%s: got %q with %s", name, k.Name, k)
		}
	}
}
