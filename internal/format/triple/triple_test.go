package triple_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/triple"
)

// The versions are those that clang 24 gives each --offload-arch.
func TestProcessor(t *testing.T) {
	for arch, want := range map[string]string{
		"amdgpu6.00": "gfx600", "amdgpu9.0a": "gfx90a", "amdgpu11.00": "gfx1100", "amdgpu12.50s": "gfx1250-strict",
		"amdgpu9": "gfx9-generic", "amdgpu9.4": "gfx9-4-generic", "amdgpu12.5": "gfx12-5-generic",
		"amdgcn": "", "amdgpu": "", "amdgpu8": "", "amdgpu14.00x": "",
	} {
		text := arch + "-amd-amdhsa"
		if got := triple.Processor(text); got != want || !triple.IsAMDGCN(text) {
			t.Errorf("%s: processor %q, want %q; is AMDGCN: %v", text, got, want, triple.IsAMDGCN(text))
		}
		for _, environment := range []string{"--", "-unknown-"} {
			if got := triple.TrimHSA(text + environment + "gfx90a:xnack-"); got != "gfx90a:xnack-" {
				t.Errorf("%s%s: the target ID is %q", text, environment, got)
			}
		}
	}
}

func TestOtherArchitectures(t *testing.T) {
	for _, text := range []string{"", "r600", "amdgcnspirv", "amdgcn9", "amdgpux", "amdgpu.1", "amdgpu9.", "amdgpu9.0.1"} {
		text += "-amd-amdhsa--gfx900"
		if triple.IsAMDGCN(text) || triple.Processor(text) != "" || triple.TrimHSA(text) != text {
			t.Errorf("%s is taken for an AMDGCN triple", text)
		}
	}
}
