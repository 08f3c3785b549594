package loader

import (
	"cmp"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// checkPath changes the finding on a part, for one GPU, if the runtime cannot load code from the part's path.
// HIP reads the path of linked code from /proc/self/maps. That of a module is given to it whole.
func (l *partLoader) checkPath(part *Part, found *Finding) {
	h := l.hip
	if !part.SpaceInPath || part.Loading != inventory.Linked || l.devices.onWindows() {
		return
	}
	if !h.usesComgr() || !h.has(&rocm.FailsOnSpaceInPath) {
		return
	}
	err := h.seen(cmp.Or(h.errors().SpaceInPath, h.errors().NoEntry))
	if found.Verdict == Fails && found.Category != CategoryOtherGPU {
		found.Error = err // the file is opened before anything in it is looked at
		return
	}
	*found = fails(CategoryOther, err, Cause{Reason: SpaceInPath, Release: h.release})
}
