package launch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

const uniform = ` "uniform-work-group-size"="true"`

// The expected IR in these tests is that of Clang 22.

func TestTypedAttributes(t *testing.T) {
	for _, c := range []struct {
		options    launch.Options
		attributes []launch.Attribute
		want       string
	}{
		{launch.Options{}, nil, `"amdgpu-flat-work-group-size"="1,1024"` + uniform},
		{launch.Options{MaxThreadsPerBlock: new(uint32(0)), UniformBlock: new(false)}, nil, `"amdgpu-flat-work-group-size"="1,0"`},
		{launch.Options{Language: launch.CUDA, Triple: launch.AMDGCN}, nil, uniform[1:]},
		{launch.Options{Language: launch.OpenCL, OpenCLStandard: "clc++", UniformBlock: new(false)}, nil, `"amdgpu-flat-work-group-size"="1,256"` + uniform},
		{
			launch.Options{},
			[]launch.Attribute{launch.FlatWorkGroupSize{Min: 32, Max: 64}, launch.WavesPerEU{Min: 2}, launch.NumSGPR(32), launch.NumVGPR(64), launch.MaxNumWorkGroups{32, 4}},
			`"amdgpu-flat-work-group-size"="32,64" "amdgpu-max-num-workgroups"="32,4,1" "amdgpu-num-sgpr"="32" "amdgpu-num-vgpr"="64" "amdgpu-waves-per-eu"="2"` + uniform,
		},
		{launch.Options{}, []launch.Attribute{launch.FlatWorkGroupSize{}, launch.Bounds{4}, launch.NumVGPR(0), launch.NumVGPR(4)}, uniform[1:]},
		{
			launch.Options{Triple: launch.SPIRV}, []launch.Attribute{launch.Bounds{256, 2}, launch.ReqdWorkGroupSize{X: 8, Y: 4, Z: 2}},
			uniform[1:] + ` !max_work_group_size !{i32 256, i32 1, i32 1} !reqd_work_group_size !{i32 8, i32 4, i32 2}`,
		},
		{launch.Options{Language: launch.CUDA, NVIDIAArch: "sm_100a"}, []launch.Attribute{launch.Bounds{1, 0, 3}}, `"nvvm.maxclusterrank"="3" "nvvm.maxntid"="1"` + uniform},
		{launch.Options{Language: launch.HIP, Triple: launch.NVPTX}, []launch.Attribute{launch.Bounds{8}, launch.NVIDIABounds{1 << 31, 3}}, `"nvvm.minctasm"="3"` + uniform},
	} {
		if got, err := launch.Lower(c.options, c.attributes...); err != nil || got.String() != c.want {
			t.Errorf("%+v %v:\n got  %s, %v\n want %s", c.options, c.attributes, got.IR, err, c.want)
		}
	}
	for _, rejected := range []launch.Attribute{
		launch.FlatWorkGroupSize{Min: 64, Max: 0}, launch.WavesPerEU{Max: 4}, launch.MaxNumWorkGroups{}, launch.MaxNumWorkGroups{1, 0},
		launch.ReqdWorkGroupSize{X: 8, Y: 4, Z: 2}, launch.Bounds{0}, launch.Bounds{1, 2, 3}, launch.NVIDIABounds{},
	} {
		_, err := launch.Lower(launch.Options{}, rejected)
		if attrErr, ok := errors.AsType[*launch.AttributeError](err); !ok || attrErr.Attribute != rejected.Name() {
			t.Errorf("%#v: got %v", rejected, err)
		}
	}
}

var spellings = []string{
	"amdgpu_num_vgpr(48)",
	"__attribute__ (( __amdgpu_num_vgpr__(0x30u) ,, ))",
	"[[clang::amdgpu_num_vgpr(3 << 4)]]",
	"[[using clang: amdgpu_num_vgpr(48), amdgpu_num_sgpr(0)]]",
	"\ufeff__attribute__((amdgpu_num_vgpr(\u00a048 /* 64 spilled */))) \\\r\n // why\r\n",
	`template <int N, class T = V<V<int>>> extern "C" static __global__ void __attribute__((amdgpu_num_vgpr(48))) ns::k(float *p, int n = f(1)) { p[0] = '}'; }`,
	"__global__ void k [[clang::amdgpu_num_vgpr(48)]] ();",
	"__global__ auto __declspec(noinline) amdgpu_num_vgpr(48) k() noexcept(true) -> void { int größe = 1; };",
	"amdgpu_num_vgpr(unsigned{12} * alignof(int) + int{})",
}

func TestSpellings(t *testing.T) {
	for _, source := range spellings {
		got, err := launch.LowerSource(launch.Options{}, source)
		if err != nil || got.Attributes["amdgpu-num-vgpr"] != "48" || got.Warnings != nil {
			t.Errorf("%q: got %s, %q, %v", source, got.IR, got.Warnings, err)
		}
	}
}

func TestSpellingsThatClangIgnores(t *testing.T) {
	for source, language := range map[string]launch.Language{
		"[[gnu::amdgpu_num_vgpr(3)]]":               launch.HIP,
		"[[amdgpu_num_vgpr(3)]]":                    launch.HIP,
		"[[clang::amdgpu_num_vgpr(3)]]":             launch.OpenCL,
		"[[clang::reqd_work_group_size(1, 2, 3)]]":  launch.HIP,
		"__attribute__((amdgpu_num_vgprs(3, f())))": launch.HIP,
		"__attribute__((launch_bounds(1.5)))":       launch.OpenCL,
	} {
		got, err := launch.LowerSource(launch.Options{Language: language}, source)
		if err != nil || len(got.Items()) != 2 || len(got.Warnings) != 1 {
			t.Errorf("%q: got %s, %q, %v", source, got.IR, got.Warnings, err)
		}
	}
}

func TestErrorsHaveAPosition(t *testing.T) {
	bindings := []launch.Binding{{Name: "a", Value: "8"}, {Name: "Tile::size", Value: "a * 4"}}
	for source, want := range map[string]string{
		"amdgpu_waves_per_eu(2 +)":                          `column 24: amdgpu_waves_per_eu: expected a number`,
		"amdgpu_waves_per_eu(2":                             `column 22: amdgpu_waves_per_eu: expected ")", found the end`,
		"amdgpu_waves_per_eu(Tile::size / (a - 8))":         `column 32: amdgpu_waves_per_eu: the divisor is zero`,
		"amdgpu_waves_per_eu(b)":                            `column 21: amdgpu_waves_per_eu: the name "b" is not bound`,
		"amdgpu_waves_per_eu(sizeof(half))":                 `column 28: amdgpu_waves_per_eu: the size of "half" is not known`,
		"amdgpu_waves_per_eu(char{300})":                    `column 21: amdgpu_waves_per_eu: braces do not narrow`,
		"#define N 8\namdgpu_waves_per_eu(N)":               `column 1: preprocessor directives are not supported`,
		"constexpr int N = 8; amdgpu_waves_per_eu(N)":       `column 15: the definition of "N" is not read`,
		"amdgpu_waves_per_eu((char)200)":                    `column 21: amdgpu_waves_per_eu: -56 is negative`,
		"amdgpu_waves_per_eu(08)":                           `column 21: amdgpu_waves_per_eu: "08" is not a well-formed`,
		"amdgpu_waves_per_eu(99999999999999999999)":         `column 21: amdgpu_waves_per_eu: the number "99999999999999999999" needs more than 64`,
		"amdgpu_num_sgpr(8)\n/* é */ amdgpu_num_vgpr(1|a)":  `line 2, column 25: amdgpu_num_vgpr: Clang accepts no template parameter`,
		"amdgpu_num_sgpr(8) amdgpu_waves_per_eu(4, 2)":      `column 20: amdgpu_waves_per_eu: the minimum, 4, is above`,
		"amdgpu_num_sgpr(8) ×":                              `column 20: the character "\u00d7"`,
		"__attribute__((amdgpu_num_sgpr(8))":                `column 35: expected ")"`,
		"amdgpu_flat_workgroup_size(1, 2)":                  `column 1: "amdgpu_flat_workgroup_size" is not an attribute; did you mean amdgpu_flat_work_group_size?`,
		"void __launch_bound__(256) k()":                    `column 6: "__launch_bound__" is not an attribute; did you mean __launch_bounds__?`,
		"__device__ __launch_bounds__(256) void f()":        `column 12: amdgpu_flat_work_group_size: only a kernel`,
		"[[clang::amdgpu_num_vgpr(31)]] __global__ void k":  `column 3: amdgpu_num_vgpr: Clang accepts this spelling only between`,
		"amdgpu_num_vgpr(1 /* no end":                       `column 19: amdgpu_num_vgpr: this comment`,
		"amdgpu_num_vgpr(" + strings.Repeat("(", 1<<20):     `column 274: amdgpu_num_vgpr: the expression is nested more than 256 deep`,
		"amdgpu_num_vgpr(" + strings.Repeat("~", 1<<20):     `nested more than 256 deep`,
		"amdgpu_num_vgpr(" + strings.Repeat("0?0:", 1<<20):  `nested more than 256 deep`,
		"amdgpu_num_vgpr(" + strings.Repeat("(int)", 1<<20): `nested more than 256 deep`,
		"amdgpu_num_vgpr(" + strings.Repeat("1,", 1<<20):    `column 1: amdgpu_num_vgpr: it takes 1 argument, not more`,
		strings.Repeat("amdgpu_num_vgpr(1)", 1<<16):         `column 18001: amdgpu_num_vgpr: there are more than 1000 attributes`,
	} {
		_, err := launch.LowerSource(launch.Options{}, source, bindings...)
		if attrErr, ok := errors.AsType[*launch.AttributeError](err); !ok || !strings.Contains(attrErr.Error(), want) {
			t.Errorf("%.60q:\n got  %v\n want %s", source, err, want)
		}
	}
}

// The figures are those of llc 22.
func TestBudget(t *testing.T) {
	for _, c := range []struct {
		processor    target.Processor
		source       string
		vgprs, sgprs int
		unmet        []string
	}{
		{"gfx900", "__launch_bounds__(256, 8)", 32, 80, nil},
		{"gfx90a", "__launch_bounds__(256, 4)", 128, 106, nil},
		{"gfx90a", "__launch_bounds__(256) amdgpu_num_vgpr(37) amdgpu_num_sgpr(41)", 74, 41, nil},
		{"gfx900", "amdgpu_waves_per_eu(2, 2)", 64, 106, []string{"already needs 4 waves"}},
		{"gfx900", "__launch_bounds__(2048, 99)", 64, 106, []string{"a block has 1 to 1024", "at most 10 waves"}},
		{"gfx900", "__launch_bounds__(256) amdgpu_waves_per_eu(2, 4) amdgpu_num_vgpr(20) amdgpu_num_sgpr(41)", 49, 106, []string{"is raised", "is dropped"}},
		{"gfx900", "__launch_bounds__(256) amdgpu_num_vgpr(900)", 256, 106, []string{"is lowered"}},
		{"gfx802", "__launch_bounds__(256, 10)", 24, 96, []string{"no more than 8 waves"}},
		{"gfx1030", "__launch_bounds__(32) amdgpu_waves_per_eu(1, 2)", 256, 108, []string{"only to 4 waves"}},
	} {
		lowered, err := launch.LowerSource(launch.Options{}, c.source)
		if err != nil {
			t.Fatal(err)
		}
		got, err := lowered.Budget(target.ID{Processor: c.processor}, launch.Mode{})
		if err != nil || got.VGPRs != c.vgprs || got.SGPRs != c.sgprs || !slices.EqualFunc(got.Unmet, c.unmet, strings.Contains) {
			t.Errorf("%s, %s: got %+v, %v", c.processor, c.source, got, err)
		}
	}
	malformed := launch.IR{Attributes: map[string]string{"amdgpu-flat-work-group-size": "64"}}
	if _, err := malformed.Budget(target.ID{Processor: "gfx900"}, launch.Mode{}); err == nil {
		t.Error("a flat size of one number was taken")
	}
}

func FuzzLowerSource(f *testing.F) {
	for _, source := range spellings {
		f.Add(source, false)
	}
	f.Add("reqd_work_group_size(sizeof(1LL), (uchar)1.5f, 'a' ? 1 << 33 : 1 / 0) amdgpu_waves_per_eu(a, 0x4)", true)
	f.Fuzz(func(t *testing.T, source string, openCL bool) {
		var options launch.Options
		if openCL {
			options.Language = launch.OpenCL
		}
		lowered, err := launch.LowerSource(options, source, launch.Binding{Name: "a", Value: "2"})
		if err != nil {
			if attrErr, ok := errors.AsType[*launch.AttributeError](err); !ok || attrErr.Line < 1 || attrErr.Column < 1 {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		for _, p := range []target.Processor{"gfx600", "gfx802", "gfx942", "gfx1100"} {
			b, err := lowered.Budget(target.ID{Processor: p}, launch.Mode{})
			if err != nil || b.MinWaves < 1 || b.MinWaves > b.MaxWaves || b.VGPRs < 1 || b.SGPRs < 1 {
				t.Fatalf("%s: %+v, %v", p, b, err)
			}
		}
	})
}
