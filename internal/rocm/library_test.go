package rocm_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

func TestEveryLibraryIsComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, library := range rocm.Libraries() {
		if library.Name == "" || library.Source == "" || seen[library.Name] {
			t.Errorf("%q needs a name of its own and a source", library.Name)
		}
		seen[library.Name] = true

		for key := range strings.FieldsSeq(string(library.Keys)) {
			if got := rocm.LibraryWithKey(strings.TrimSuffix(key, "*")); got != library {
				t.Errorf("%s: its key %q finds %v", library.Name, key, got)
			}
		}
		all := []rocm.Patterns{library.Keys, library.GPUKeys, library.HostKeys, library.OptionalPaths, library.ScratchPaths}
		for _, patterns := range all {
			for pattern := range strings.FieldsSeq(string(patterns)) {
				if _, err := path.Match(pattern, ""); err != nil || pattern != strings.ToLower(pattern) {
					t.Errorf("%s: %q is not a pattern in lower case", library.Name, pattern)
				}
			}
		}
		if dir := library.KernelDir; dir != nil {
			if dir.Layout == 0 || (dir.Match.Suffix == "") == (dir.Match.Ancestor == "") {
				t.Errorf("%s needs a layout, and either a suffix or an ancestor", library.Name)
			}
			if dir.HoldsArchives && dir.Match.Suffix == "" {
				t.Errorf("%s: HoldsArchives needs a suffix", library.Name)
			}
			if dir.Layout == rocm.LayoutTensile && !rocm.NamesTensileLibrary(strings.ToLower(library.Name)) {
				t.Errorf("%s: a library with Tensile's layout needs one plain key", library.Name)
			}
		}
		if pkg := library.Python; pkg != nil && pkg.Framework != nil && pkg.Runtime == nil {
			t.Errorf("%s: a framework needs a runtime", library.Name)
		}
	}
}

func TestKindsMatchInventory(t *testing.T) {
	for kind, layout := range map[inventory.SideKind]rocm.Layout{
		inventory.RocBLAS:     rocm.LayoutTensile,
		inventory.HipBLASLt:   rocm.LayoutTensile,
		inventory.HipSPARSELt: rocm.LayoutTensile,
		inventory.MIOpen:      rocm.LayoutCache,
		inventory.RocFFT:      rocm.LayoutCache,
		inventory.AOTriton:    rocm.LayoutPacks,
		inventory.Aiter:       rocm.LayoutDirPerGPU,
	} {
		if !rocm.LibraryOf(&inventory.SideFiles{Kind: kind}).HasLayout(layout) {
			t.Errorf("no library %s with layout %d", kind, layout)
		}
	}
	for _, kind := range []inventory.SideKind{inventory.Kpack, inventory.PerGPU, inventory.PerROCm} {
		if library := rocm.LibraryOf(&inventory.SideFiles{Kind: kind}); library != nil {
			t.Errorf("%s is taken for the library %s", kind, library.Name)
		}
	}
}

func TestDirMatchOrder(t *testing.T) {
	position := func(kind inventory.SideKind) int {
		return slices.IndexFunc(rocm.WithKernelDir(), func(l *rocm.Library) bool { return l.Kind() == kind })
	}
	got := []int{position(inventory.HipSPARSELt), position(inventory.HipBLASLt), position(inventory.RocBLAS)}
	if got[0] < 0 || !slices.IsSorted(got) {
		t.Errorf("hipSPARSELt, hipBLASLt and rocBLAS are tried in the order %v", got)
	}
}

func TestLibraryNames(t *testing.T) {
	for _, c := range []struct {
		name, key string
		hipMajor  int
	}{
		{"/usr/lib/librocblas.so.4.4", "rocblas", 0},
		{"librocblas-1a2b3c4d.so.4", "rocblas", 0},
		{"rocBLAS.dll", "rocblas", 0},
		{"libggml-hip.so", "ggml-hip", 0},
		{"libamdhip64.so.6.3.42134-9a63ab0", "amdhip64", 6},
		{"libamdhip64.so", "amdhip64", 0},
		{"amdhip64_7.dll", "amdhip64", 7},
		{"amdhip64.dll", "amdhip64", 5},
	} {
		if got := rocm.LibraryKey(c.name); got != c.key {
			t.Errorf("%s: key %q, want %q", c.name, got, c.key)
		}
		if rocm.IsHIPLibrary(c.name) && rocm.HIPMajor(c.name) != c.hipMajor {
			t.Errorf("%s: major %d, want %d", c.name, rocm.HIPMajor(c.name), c.hipMajor)
		}
	}
}

func TestMayHaveHIPMajor(t *testing.T) {
	for _, row := range rocm.Releases {
		if !rocm.MayHaveHIPMajor(row.ROCm.Version(), row.HIP.Version().Major) {
			t.Errorf("ROCm %s cannot have its own HIP %s", row.ROCm, row.HIP)
		}
	}
	if rocm.MayHaveHIPMajor(inventory.Version{Major: 6, Minor: 3}, 7) || rocm.MayHaveHIPMajor(inventory.Version{Major: 10}, 6) {
		t.Error("ROCm 6.3 has HIP 7, or ROCm 10 has HIP 6")
	}
}

func TestIsVersionFile(t *testing.T) {
	for name, want := range map[string]bool{
		"/opt/rocm/.info/version":         true,
		"/opt/rocm/share/hip/version":     true,
		"/C:/ROCm/6.2/bin/.hipVersion":    true,
		"torch/version.py":                true,
		"/site-packages/numpy/version.py": false,
		"/mytorch/version.py":             false,
		"/share/chip/version":             false,
	} {
		if got := rocm.IsVersionFile(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
