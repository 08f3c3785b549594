package llvmir_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
)

const module = `; define amdgpu_kernel void @commented() #0 {
target triple = "amdgcn-amd-amdhsa"
@text = constant [9 x i8] c"define };"
declare void @elsewhere() #1
define { i32, i32 } @helper(i32 "a"="b" %x) #0 { ret { i32, i32 } zeroinitializer }
define protected amdgpu_kernel void @"first\\\41"(ptr byref({ i32 }) %p) local_unnamed_addr #0
    section "x" !dbg !3 !reqd_work_group_size !1 {
  call void asm "}", ""() #1
  ret void
}
define cc 91 void @second() "amdgpu-num-vgpr"="64" "amdgpu-no-queue-ptr" !max_work_group_size !{i32 -1, i32 1, i32 1} { ret void }
attributes #0 = { memory(argmem: write) "amdgpu-flat-work-group-size"="64,64"
  "target-cpu"="gfx90a" "other"="1" }
attributes #1 = { "amdgpu-waves-per-eu"="2" }
!3 = distinct !DISubprogram(name: "first", unit: !{})
!1 = !{i32 8, i32 4, i32 2}
`

func TestRead(t *testing.T) {
	m, err := llvmir.Read(module)
	if err != nil || !llvmir.Starts(module) || m.Triple != "amdgcn-amd-amdhsa" || len(m.Kernels) != 2 {
		t.Fatalf("%+v, %v", m, err)
	}
	want := []llvmir.Kernel{
		{
			Name:       `first\A`,
			CPU:        "gfx90a",
			Attributes: map[string]string{"amdgpu-flat-work-group-size": "64,64"},
			Metadata:   map[string][]uint32{"reqd_work_group_size": {8, 4, 2}},
		},
		{
			Name:       "second",
			Attributes: map[string]string{"amdgpu-num-vgpr": "64"},
			Metadata:   map[string][]uint32{"max_work_group_size": {4294967295, 1, 1}},
		},
	}
	if diff := cmp.Diff(want, m.Kernels); diff != "" {
		t.Error(diff)
	}
}

func TestACarriageReturnEndsAComment(t *testing.T) {
	if m, err := llvmir.Read(strings.ReplaceAll(module, "\n", "\r")); err != nil || len(m.Kernels) != 2 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestTruncatedModuleIsRejected(t *testing.T) {
	for end := strings.Index(module, "define protected") + len("define"); end < len(module)-1; end++ {
		if _, err := llvmir.Read(module[:end]); err == nil || !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("truncated after %q: %v", module[end-20:end], err)
		}
	}
}

func TestErrorsHaveAPosition(t *testing.T) {
	for text, want := range map[string]string{
		"\ndefine amdgpu_kernel void @k() #7 { }": "line 2, column 32: truncated or corrupt: the attribute group #7",
		"attributes #0 = { \"a\"=1 }":             "line 1, column 23: expected the attribute's value",
		"@g = global i8 0 }":                      `line 1, column 18: this "}" has no opening bracket`,
		"target \x00":                             "line 1, column 8: the byte 0x00",
		strings.Repeat("{", 1<<20):                `line 1, column 1: truncated or corrupt: this "{" is never closed`,
	} {
		if _, err := llvmir.Read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(module)
	f.Fuzz(func(t *testing.T, text string) {
		llvmir.Starts(text)
		if _, err := llvmir.Read(text); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("the error has no position: %v", err)
		}
	})
}
