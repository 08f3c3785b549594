package software_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
)

func TestNewerProcessorsAndProducts(t *testing.T) {
	for name, processor := range map[string]string{
		"gfx1154": "gfx1154", "gfx1172": "gfx1172", "gfx1310": "gfx1310", "gfx1250-strict": "gfx1250-strict",
		"MI455X": "gfx1250", "AMD Instinct MI450": "gfx1250", "Steam Machine": "gfx1102", "1002:7481:c7": "gfx1102",
		"amdgpu11.70-amd-amdhsa-unknown-gfx1170": "gfx1170",
	} {
		clitest.Run(t, "targets", name).Expect(t, 0, processor)
		clitest.Run(t, "occupancy", "--gpu", name, "--vgprs", "128").Expect(t, 0, processor)

		// A bare code object has only the ELF machine value to name its processor by.
		path := hiptest.Write(t, filepath.Join(t.TempDir(), "k.hsaco"), hiptest.CodeObject(processor, 6))
		clitest.Run(t, "inspect", path).Expect(t, 0, processor)
	}
}

func TestStrictIsAnotherProcessorThanGFX1250(t *testing.T) {
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "k.hipfb"), hiptest.BundleFor("gfx1250", "gfx12-5-generic"))
	clitest.Run(t, "check", path, "--gpu", "gfx1250-strict", "--rocm", "7.14").Expect(t, 1)
	clitest.Command{Args: []string{"detect", "--machine", "-"}, Stdin: "gfx000\ngfx1250-strict\n"}.
		Run(t).Expect(t, 0, "gfx1250-strict")
}

// clang 24 names the processor in the triple alone, and gives one attribute no value.
func TestAttrsOfNewerIR(t *testing.T) {
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "k.ll"), []byte(`target triple = "amdgpu11.70-amd-amdhsa"
define amdgpu_kernel void @add() #0 { ret void }
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "uniform-work-group-size" }
`))
	clitest.Run(t, "attrs", "--json", path).Expect(t, 0, `"gfx1170"`, `"1,256"`, `"uniform-work-group-size": "true"`)
}

func TestFirstSiliconOfGFX1250IsStrictOnRequest(t *testing.T) {
	path := hiptest.Write(t, filepath.Join(t.TempDir(), "k.hipfb"), hiptest.BundleFor("gfx1250"))
	for _, c := range []struct {
		revision int
		value    string
		status   int
	}{{0, "0", 1}, {0, "1", 0}, {1, "0", 0}} {
		root := t.TempDir()
		properties := fmt.Sprintf("simd_count 4\ngfx_target_version 120500\ncapability %d\n", c.revision<<22)
		hiptest.Write(t, filepath.Join(root, "nodes/1/properties"), []byte(properties))
		args := []string{"--machine", root, "--env", "HSA_DISABLE_GFX12_STRICT=" + c.value}
		seen := clitest.Run(t, append([]string{"detect"}, args...)...).Stdout
		if strings.Contains(seen, "gfx1250-strict") != (c.status == 1) {
			t.Errorf("%+v:\n%s", c, seen)
		}
		clitest.Run(t, append([]string{"check", path, "--rocm", "10.1"}, args...)...).Expect(t, c.status)
	}
}
