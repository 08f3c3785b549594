package filescan_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
)

func TestStrictProcessorInName(t *testing.T) {
	id, _, after, _ := filescan.TargetInName("Kernels.so-000-gfx1250-strict.hsaco")
	if id.Processor != "gfx1250-strict" || after != ".hsaco" {
		t.Errorf("got %s, and then %q", id, after)
	}
}
