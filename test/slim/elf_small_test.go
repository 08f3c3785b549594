package slim_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// Only a page is removed, which is what it costs to extend a segment over the unwind tables.
func TestLibraryOfOneKernelAndTwoTargetsIsSlimmed(t *testing.T) {
	t.Parallel()
	mockgpu := testenv.MockGPU(t)
	testenv.Tool(t, "ld.gold")
	build := bundlesBuild(0, "kernel", "gfx1030", "gfx1100")
	build.Source = `extern "C" __global__ void kernel(float *p) { p[0] += 1; }`
	object := build.Object(t)
	for _, linker := range []string{"gold", "lld"} {
		path := filepath.Join(t.TempDir(), "lib.so")
		old := hiptest.Link(t, path, "-B"+elfLLDDirectory(t), "-fuse-ld="+linker, object)
		slimmed := bundlesSlim(t, old)
		if before, after := len(hiptest.ReadFile(t, old)), len(hiptest.ReadFile(t, slimmed)); after >= before {
			t.Errorf("%s: %d bytes became %d", linker, before, after)
		}
		testenv.Run(t, "", "strip", slimmed)
		out := bundlesRun(mockgpu, "run", "--gpu", "gfx1100", "--", "launch.c", slimmed, "kernel")
		if !strings.Contains(out, "hipSuccess") {
			t.Errorf("%s: after slimming and strip:\n%s", linker, out)
		}
	}
}
