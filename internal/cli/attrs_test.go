package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type attrsAnswer struct {
	Attributes map[string]string
	Warnings   []string
	Budgets    []struct{ VGPRs, SGPRs int }
	Kernels    []attrsAnswer
}

func TestAttrsTakesClangsFlags(t *testing.T) {
	for line, want := range map[string]string{
		"-fno-offload-uniform-block --gpu-max-threads-per-block=0x10":                                    `"amdgpu-flat-work-group-size"="1,16"`,
		"-foffload-uniform-block --fno-offload-uniform-block -Da=32 -D b=a+1 -Dc __launch_bounds__(b+c)": `"amdgpu-flat-work-group-size"="1,34"`,
		"-x cl -cl-std=CL2.0 -target nvptx64-nvidia-cuda":                                                `"uniform-work-group-size"="false"`,
		"-x cl -cl-std=CL2.0 -cl-uniform-work-group-size -triple=nvptx64-nvidia-cuda":                    `"uniform-work-group-size"="true"`,
		"-fno-offload-uniform-block -target-cpu sm_90 __launch_bounds__(0,0,4)":                          `"nvvm.maxclusterrank"="4"`,
		"-fno-offload-uniform-block --offload-arch=amdgcnspirv":                                          "!max_work_group_size !{i32 1024, i32 1, i32 1}",
	} {
		if result := clitest.Run(t, append([]string{"attrs"}, strings.Fields(line)...)...); result.Stdout != want+"\n" {
			t.Errorf("%s: got %q%s, want %s", line, result.Stdout, result.Stderr, want)
		}
	}
}

func TestAttrsBudgets(t *testing.T) {
	// llc 22 allocates 128 VGPRs on gfx942; on gfx1100, 256 to waves of 32 and 192 to waves of 64.
	got := clitest.Decode[attrsAnswer](t, clitest.Run(t, "--json", "attrs", "__launch_bounds__(256,", "4)", "--gpu", "MI300X,gfx1100", "-mwavefrontsize64"))
	if len(got.Budgets) != 2 || got.Budgets[0].VGPRs != 128 || got.Budgets[1].VGPRs != 192 || len(got.Warnings) != 0 {
		t.Errorf("got %+v", got)
	}
	clitest.Run(t, "attrs", "amdgpu_waves_per_eu(2, 2)", "--gpu", "gfx900").Expect(t, 0, "Warning: on gfx900", "is dropped", "4 to 10 (of 10)")

	throughSPIRV := []string{"attrs", "--json", "--triple", "spirv64-amd-amdhsa", "__launch_bounds__(256, 4)"}
	if got := clitest.Decode[attrsAnswer](t, clitest.Run(t, throughSPIRV...)); len(got.Warnings) != 0 {
		t.Errorf("Clang gives no warning, and we give %q", got.Warnings)
	}
	got = clitest.Decode[attrsAnswer](t, clitest.Run(t, append(throughSPIRV, "--gpu", "gfx942")...))
	if got.Budgets[0].VGPRs != 512 || !slices.Equal(got.Warnings, []string{"amdgpu_waves_per_eu is lost in SPIR-V"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAttrsRefusals(t *testing.T) {
	sample := hiptest.Sample(t)
	for want, args := range map[string][]string{
		"-D NAME=VALUE\n  amdgpu_waves_per_eu( N)\n                       ^\n": {"amdgpu_waves_per_eu(\tN)"},
		"the value of a: column 3: expected a number":                          {"-Da=1+"},
		`"1a" is not a name`:            {"-D1a=1"},
		"not a whole number":            {"--gpu-max-threads-per-block=abc"},
		`the triple "amdgfx" is not`:    {"--triple", "amdgfx"},
		`the language "sycl" is not`:    {"--lang", "sycl"},
		"-cl-std is for OpenCL":         {"-cl-std=CL2.0"},
		"the triple is nvptx64":         {"--lang", "cuda", "--gpu", "gfx900"},
		"gfx1250 has no waves of 64":    {"--gpu", "gfx1250", "-mwavefrontsize64"},
		"attributes or files, not both": {sample, "__launch_bounds__(1)"},
		"is already compiled":           {sample, "--lang", "opencl"},
		"-: it is empty":                {"-"},
		"missing (1).spv":               {"missing (1).spv"},
		"holds no LLVM IR text":         {testenv.Repo(t, "go.mod")},
		"not a bare SPIR-V module":      {sample, "--set-max", "64", "-o", filepath.Join(t.TempDir(), "out.spv")},
		"one module, --set-max and -o":  {sample, "--set-max", "64"},
	} {
		clitest.Run(t, append([]string{"attrs"}, args...)...).Expect(t, 2, want)
	}
}

func TestAttrsReadsBack(t *testing.T) {
	clitest.Run(t, "attrs", hiptest.Sample(t), "--name", "reverse<").
		Expect(t, 0, "reverse<256>  (gfx90a, gfx1030, gfx1100)\n    \"amdgpu-flat-work-group-size\"=\"1,256\"", "Code object v5 cannot record: the minimum")
	clitest.Run(t, "attrs", hiptest.Sample(t), "--top", "1").Expect(t, 0, "1 more not shown")
	got := clitest.Decode[attrsAnswer](t, clitest.Run(t, "attrs", "--json", hiptest.Sample(t), "--gpu", "gfx1030"))
	if len(got.Kernels) != 2 || len(got.Attributes) != 1 || got.Attributes["uniform-work-group-size"] != "true" {
		t.Errorf("got %+v", got)
	}

	const ir = "; é\r\ndefine amdgpu_kernel void @\"k\\1b\"() \"amdgpu-num-vgpr\"=\"40\" {\r\n ret void }\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ir)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{ir, wide} {
		clitest.Command{Args: []string{"attrs", "-", "--gpu", "gfx900"}, Stdin: text}.Run(t).Expect(t, 0, `k\x1b`, "6 to 10", "records every attribute")
		clitest.Run(t, "attrs", hiptest.Write(t, filepath.Join(t.TempDir(), "k.txt"), []byte(text))).Expect(t, 0, `"amdgpu-num-vgpr"="40"`)
	}
	clitest.Command{Args: []string{"attrs", "-"}, Stdin: "__launch_bounds__(64)\n"}.Run(t).Expect(t, 0, `"1,64"`)

	cut := hiptest.Write(t, filepath.Join(t.TempDir(), "cut.ll"), []byte(ir[:len(ir)-3]))
	clitest.Run(t, "attrs", cut, hiptest.Sample(t)).Expect(t, 2, "cut.ll: line 2, column 60", "reverse<256>")
}

func TestAttrsSetMaxLosesNothing(t *testing.T) {
	dir := t.TempDir()
	module := hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.spv"))
	in, out := hiptest.Write(t, filepath.Join(dir, "in.spv"), module), hiptest.Write(t, filepath.Join(dir, "out.spv"), []byte("old"))
	cut := hiptest.Write(t, filepath.Join(dir, "cut.spv"), module[:len(module)-4])
	clitest.Run(t, "attrs", in, "--set-max", "64", "-o", dir+"/./in.spv").Expect(t, 2, "-o names the input file")
	clitest.Run(t, "attrs", in, "--set-max", "sub=64", "-o", out).Expect(t, 2, `no kernel "sub"`)
	clitest.Run(t, "attrs", in, "--set-max", "0", "-o", out).Expect(t, 2, "at least 1")
	clitest.Run(t, "attrs", cut, "--set-max", "64", "-o", out).Expect(t, 2, "cut.spv: SPIR-V at byte")
	if entries, _ := os.ReadDir(dir); len(entries) != 3 || string(hiptest.ReadFile(t, out)) != "old" || !bytes.Equal(hiptest.ReadFile(t, in), module) {
		t.Fatalf("a refusal changed the directory: %v", entries)
	}
	clitest.Run(t, "attrs", in, "--set-max", "add=2048", "-o", out).Expect(t, 0, `"1,2048"`, "will ignore it")
	if piped := clitest.Run(t, "attrs", in, "--set-max", "add=2048", "-o", "-"); piped.Stdout != string(hiptest.ReadFile(t, out)) {
		t.Error("standard output differs from the file")
	}
}
