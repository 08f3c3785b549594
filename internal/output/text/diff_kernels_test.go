package text

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
)

func TestARenamedKernelShowsTheParameterThatChanged(t *testing.T) {
	// In a symbol, i is int, f float, d double and l long.
	ints := strings.Repeat("i", 30)
	for _, c := range []struct{ oldParameters, parameters, oldHas, has string }{
		{"f", "d", "k(float)", "k(double)"},
		{"f" + ints, "d" + ints, "k(float, ", "k(double, "},
		{ints + "f" + ints, ints + "d" + ints, "float, ", "double, "},
		{ints, ints + "l", "int)", "long)"},
	} {
		row := func(parameters string) *kernels.Row {
			return &kernels.Row{Kernel: &codeobject.Kernel{Name: "_Z1k" + parameters}}
		}
		change := kernels.KernelChange{Old: row(c.oldParameters), New: row(c.parameters)}
		oldName, name := changeNames(change, false, namesOfChanges([]kernels.KernelChange{change}))
		if !strings.Contains(oldName, c.oldHas) || !strings.Contains(name, c.has) || len(oldName)+len(name) > 180 {
			t.Errorf("from %s to %s:\n%s\n%s", c.oldParameters, c.parameters, oldName, name)
		}
	}
}
