package sourcecode_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/sourcecode"
)

func TestDetect(t *testing.T) {
	type file = sourcecode.File
	for _, c := range []struct {
		name, text string
		want       file
	}{
		{"empty.hip", "", file{Language: sourcecode.HIP}},
		{"utf16.CU", "\xff\xfei\x00n\x00t\x00", file{Language: sourcecode.CUDA}},
		{"k.cpp", "template <int N> __global__ void k() {}", file{Language: sourcecode.HIP}},
		{"k.cpp", "const char *k = R\"(\nkernel void k() {}\ns_endpgm\n)\";", file{Language: sourcecode.CPlusPlus}},
		{"", "#include <cuda_runtime.h>\n__global__ void k() {}", file{Language: sourcecode.CUDA}},
		{"", "/* A licence that fills the head", file{Language: sourcecode.CPlusPlus}},
		{"", "__kernel void k() {}", file{Language: sourcecode.OpenCL}},
		{"", "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\"", file{sourcecode.Assembly, "gfx90a:sramecc+:xnack-"}},
		{"k.S", "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx10-3-generic\"", file{sourcecode.Assembly, "gfx10-3-generic"}},
		{"k.s", "\t.text\nmain:\n\tret", file{Language: sourcecode.HostAssembly}},
		{"", "define amdgpu_kernel void @k() \"target-cpu\"=\"gfx942\" {", file{sourcecode.IR, "gfx942"}},
		{"k.ll", "target triple = \"x86_64-pc-linux-gnu\"", file{Language: sourcecode.HostIR}},
		{"k.s", "\n# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx900\n", file{Language: sourcecode.Bundled}},
		{"built.s", "\x7fELF\x02\x01\x01\x40\x00", file{}},
		{"README.md", "```\n__global__ void k() {}\n```", file{}},
		{"run", "#!/bin/sh\n# include the libraries\n# define them\nexec app", file{}},
		{"libm.so", "/* GNU ld script */\nGROUP ( libm.so.6 )", file{}},
		{"", "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!", file{}},
	} {
		if got, ok := sourcecode.Detect(c.name, []byte(c.text)); got != c.want || ok != (c.want != file{}) {
			t.Errorf("%s %q: got %+v, want %+v", c.name, c.text, got, c.want)
		}
	}
}
