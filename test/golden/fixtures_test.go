package golden

import (
	"testing"

	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

var rdna23 = []string{"gfx1030", "gfx1100"}

var fixtures = map[string]func(testing.TB) it.Files{
	"venv":     func(testing.TB) it.Files { return it.Venv(it.Torch(rdna23, rdna23)).In("venv") },
	"venv.tar": func(testing.TB) it.Files { return it.Files{"venv.tar": it.Venv(it.Torch(rdna23, rdna23)).TarBytes()} },
	"rocblas":  func(testing.TB) it.Files { return it.Tensile(rdna23...).In("rocblas/library") },
}
