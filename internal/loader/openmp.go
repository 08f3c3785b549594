package loader

import "github.com/gfxkit/gfxkit/target"

// loadOpenMP judges images that the OpenMP offload library loads.
func (l *partLoader) loadOpenMP(part *Part, gpu target.ID) Finding {
	return judgeByName(part, gpu, OpenMPImage, NotBuilt) // HOOK(runtime)
}
