package report

import (
	"path/filepath"
	"slices"

	"github.com/gfxkit/gfxkit/compat"
)

// IsModel reports whether a path is named like the weights of a machine learning model.
func IsModel(path string) bool {
	return slices.Contains([]string{".gguf", ".safetensors", ".onnx", ".ckpt"}, filepath.Ext(path))
}

// dropFixesForModels is for a check of nothing but models. They have no GPU code, and no other build would.
func (c *Check) dropFixesForModels(paths []string) {
	isOther := func(path string) bool { return !IsModel(path) }
	if c.Verdict != compat.NoCode || slices.ContainsFunc(paths, isOther) {
		return
	}
	dropFixes := func(gpus []compat.GPU) {
		for i := range gpus {
			gpus[i].Fixes = []compat.Fix{}
		}
	}
	dropFixes(c.GPUs)
	for i := range c.Machines {
		c.Machines[i].Recommendation = nil
		dropFixes(c.Machines[i].GPUs)
	}
}
