package software_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
)

// firstGPU runs check, and returns its judgement of the first GPU.
func firstGPU(t *testing.T, args ...string) compat.GPU {
	t.Helper()
	report := clitest.Decode[compat.Report](t, clitest.Run(t, append([]string{"check", "--json"}, args...)...))
	if len(report.GPUs) == 0 {
		t.Fatalf("no GPU was judged: %+v", report)
	}
	return report.GPUs[0]
}

// componentVerdicts returns a GPU's components as "name=verdict", with a question mark after an optional one.
func componentVerdicts(gpu compat.GPU) string {
	var list []string
	for _, c := range gpu.Components {
		list = append(list, fmt.Sprintf("%s%s=%s", c.Name, map[bool]string{true: "?"}[c.Role == "optional"], c.Verdict))
	}
	return strings.Join(list, " ")
}
