package kerneldir

import (
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// dirPerGPUChoices reads [rocm.LayoutDirPerGPU]: a GPU needs every code object below its own subdirectory.
func dirPerGPUChoices(files *listing, check func(target.Processor) bool) []inventory.Choice {
	var choices []inventory.Choice
	for _, subdir := range files.subdirs {
		id, ok := parseGPUDir(subdir)
		code := sliceutil.Filter(files.withPrefix(subdir+"/"), isCodeName)
		if !ok || len(code) == 0 {
			continue
		}
		choice := files.newChoice(subdir, id)
		if check(id.Processor) {
			files.addCode(&choice, code)
		} else {
			choice.Unread = true
		}
		choices = append(choices, choice)
	}
	return choices
}
