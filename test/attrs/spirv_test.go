package attrs_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const twoKernels = `
extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(32, 64), amdgpu_max_num_work_groups(8, 4294967295))) void bounded(int *p) { *p = 1; }
extern "C" __global__ void plain(int *p) { *p = 2; }
`

func (r readBack) lines() []string {
	var lines []string
	for _, k := range r.Kernels {
		lines = append(lines, k.Target+" "+k.Name+" "+k.String())
	}
	slices.Sort(lines)
	return lines
}

func TestClangsOutputReadsBack(t *testing.T) {
	inSPIRV := []string{
		"amdgcnspirv bounded !max_work_group_size=64,1,1 amdgpu-flat-work-group-size=1,64",
		"amdgcnspirv plain !max_work_group_size=1024,1,1 amdgpu-flat-work-group-size=1,1024",
	}
	inMachineCode := []string{
		"gfx90a bounded amdgpu-flat-work-group-size=1,64 amdgpu-max-num-workgroups=8,4294967295,1 uniform-work-group-size=true",
		"gfx90a plain amdgpu-flat-work-group-size=1,1024 uniform-work-group-size=true",
	}
	build := func(flags []string, targets ...string) hiptest.Build {
		return hiptest.Build{Source: twoKernels, Targets: targets, Flags: flags}
	}
	module, library := build(nil, "amdgcnspirv").CodeObject(t), build([]string{"--offload-compress"}, "amdgcnspirv", "gfx90a").Library(t)
	for path, want := range map[string][]string{
		module:                             inSPIRV,
		build(nil, "gfx90a").CodeObject(t): inMachineCode,
		library:                            slices.Concat(inSPIRV, inMachineCode),
		build([]string{"-S", "-emit-llvm", "-g"}, "gfx90a").CodeObject(t): {strings.Replace(inMachineCode[0], "1,64", "32,64", 1), inMachineCode[1]},
	} {
		got := read(t, path)
		if !slices.Equal(got.lines(), want) {
			t.Errorf("%s:\n got  %q\n want %q", path, got.lines(), want)
		}
		for _, k := range got.Kernels {
			lacks := func(name string) bool { return slices.Contains(k.Unrecorded, name) }
			if lacks("amdgpu-waves-per-eu") != (k.Format != "llvm_ir") || lacks("amdgpu-max-num-workgroups") != (k.Format == "spirv") {
				t.Errorf("%s is said not to record %q", k.Format, k.Unrecorded)
			}
		}
	}
	for _, path := range []string{module, library} {
		type kernel struct {
			Name, Target string
			Largest      int `json:"max_flat_workgroup_size"`
		}
		listed := clitest.Decode[struct{ Kernels []kernel }](t, clitest.Run(t, "kernels", "--json", path)).Kernels
		if !slices.Contains(listed, kernel{"bounded", "amdgcnspirv", 64}) || !slices.Contains(listed, kernel{"plain", "amdgcnspirv", 1024}) {
			t.Errorf("kernels lists %v in %s", listed, path)
		}
	}
}

const bareAssembly = `OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %bounded "bounded"
OpEntryPoint Kernel %plain "plain"
OpExecutionMode %plain LocalSize 8 4 2
%void = OpTypeVoid
%type = OpTypeFunction %void
%bounded = OpFunction %void None %type
%1 = OpLabel
OpReturn
OpFunctionEnd
%plain = OpFunction %void None %type
%2 = OpLabel
OpReturn
OpFunctionEnd
`

func TestWrittenModulesAreValid(t *testing.T) {
	dir := t.TempDir()
	hiptest.Write(t, filepath.Join(dir, "bare.txt"), []byte(bareAssembly))
	testenv.Run(t, dir, "spirv-as", "--target-env", "spv1.0", "bare.txt", "-o", "bare.spv")
	// Clang's OpenCL has an extended instruction set to step around, and no maximum.
	hiptest.Write(t, filepath.Join(dir, "k.cl"), []byte(
		"kernel void bounded(global int *p) { *p = 1; }\n__attribute__((reqd_work_group_size(8, 4, 2))) kernel void plain(global int *p) { *p = 2; }\n"))
	testenv.Run(t, dir, "clang-22", "-cc1", "-triple", "spirv64-unknown-unknown", "-O1", "-emit-obj", "k.cl", "-o", "opencl.spv")
	hip := hiptest.Build{Source: twoKernels, Targets: []string{"amdgcnspirv"}}.CodeObject(t)

	for _, in := range []string{filepath.Join(dir, "bare.spv"), filepath.Join(dir, "opencl.spv"), hip} {
		original, out := hiptest.ReadFile(t, in), filepath.Join(t.TempDir(), "out.spv")
		clitest.Run(t, "attrs", in, "--set-max", "plain=128", "--set-max", "256", "-o", out).Expect(t, 0, `"1,128"`, `"1,256"`)
		if !bytes.Equal(hiptest.ReadFile(t, in), original) {
			t.Errorf("%s was changed", in)
		}
		testenv.Run(t, "", "spirv-val", out)
		text := testenv.Run(t, "", "spirv-dis", out)
		for _, once := range []string{
			"OpCapability KernelAttributesINTEL", `OpExtension "SPV_INTEL_kernel_attributes"`, "MaxWorkgroupSizeINTEL 128 1 1", "MaxWorkgroupSizeINTEL 256 1 1",
		} {
			if strings.Count(text, once) != 1 {
				t.Errorf("%s: spirv-dis shows %q %d times", in, once, strings.Count(text, once))
			}
		}
		others := func(text string) []string {
			return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains(line, "INTEL") })
		}
		if !slices.Equal(others(text), others(testenv.Run(t, "", "spirv-dis", in))) {
			t.Errorf("%s: other instructions changed", in)
		}
		clitest.Run(t, "kernels", out).Expect(t, 0, "bounded", "plain")
		if lines := read(t, out, "--name", "plain").lines(); len(lines) != 1 || strings.Contains(lines[0], "!reqd_work_group_size=8,4,2") == (in == hip) {
			t.Errorf("%s: plain reads back as %q", in, lines)
		}
	}
}
