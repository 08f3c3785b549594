package kerneldir

import (
	"path"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// cacheChoices reads [rocm.LayoutCache]. It returns one choice for each processor that the library
// has compiled kernels or tuning data for, going by the names of the files.
func cacheChoices(files *listing, facts *rocm.KernelDir) []inventory.Choice {
	var choices []inventory.Choice
	seen := map[target.Processor]bool{}
	for _, name := range files.names {
		id, _, _, ok := filescan.TargetInName(path.Base(name))
		if ok && !seen[id.Processor] && !facts.SharedFiles.Match(name) {
			seen[id.Processor] = true
			choices = append(choices, files.newChoice(name, target.ID{Processor: id.Processor}))
		}
	}
	return choices
}
