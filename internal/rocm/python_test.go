package rocm_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/rocm"
)

func TestPackageName(t *testing.T) {
	for entry, want := range map[string]string{
		"torchvision.libs":                       "torchvision",
		"my_ext.cpython-312-x86_64-linux-gnu.so": "my_ext",
		"flash_attn_2_cuda.cp312-win_amd64.pyd":  "flash_attn",
		"aiter_meta":                             "aiter",
		"jax_rocm7_plugin":                       "jax",
		"_rocm_sdk_libraries_gfx110X_all":        "rocm-sdk",
		"":                                       "",
	} {
		if got := rocm.PackageName(entry); got != want {
			t.Errorf("%q: got %q, want %q", entry, got, want)
		}
	}
}

func TestParseSoftwareVersion(t *testing.T) {
	for text, want := range map[string]rocm.SoftwareVersion{
		"0.49.2":          {0, 49, 2},
		"0.50.0.dev0":     {0, 50, 0},
		"0.50rc1":         {0, 50, 0},
		"2.9+rocm6.4":     {2, 9, 0},
		"1.33.7.preview1": {1, 33, 7},
		"main":            {},
		"":                {},
	} {
		if got := rocm.ParseSoftwareVersion(text); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
