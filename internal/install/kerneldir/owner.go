package kerneldir

import (
	"io/fs"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// Owner is the GPUs that a file or subdirectory of a kernel directory is for.
type Owner struct {
	// Name is a processor, or a family such as "gfx11xx".
	Name string
	// Processors has the processor, or the members that the family can have.
	// It is empty if gfxkit does not know them.
	Processors []target.Processor
}

// OwnerOf returns the GPUs that a name below a kernel directory is for. It returns false for
// one that all GPUs share, and for any file that is not named as the library's own are.
func OwnerOf(facts *rocm.KernelDir, name string, mode fs.FileMode) (Owner, bool) {
	top, _, isNested := strings.Cut(name, "/")
	base := path.Base(name)
	isOwnFile := facts.OwnFiles.Match(base) && !facts.SharedFiles.Match(base)
	if isNested || !mode.IsRegular() {
		if owner, ok := ownerOfSubdir(facts.Layout, top); ok {
			return owner, isOwnFile || mode.IsDir() || !isNested
		}
	}
	hasFilesAtTop := facts.Layout == rocm.LayoutTensile || facts.Layout == rocm.LayoutCache
	if isNested || !isOwnFile || !hasFilesAtTop {
		return Owner{}, false
	}
	id, _, after, ok := filescan.TargetInName(base)
	if facts.Layout == rocm.LayoutCache {
		after = strings.TrimLeft(after, "0123456789abcdef") // the number of compute units
	}
	// A hyphen would start a variant or a generic target that is not known.
	isWhole := strings.HasPrefix(after, ".") || strings.HasPrefix(after, "_")
	return ownerOfProcessor(id.Processor), ok && isWhole
}

func ownerOfSubdir(layout rocm.Layout, subdir string) (Owner, bool) {
	switch layout {
	case rocm.LayoutPacks:
		pack, ok := strings.CutPrefix(subdir, rocm.PackDirPrefix+"gfx")
		return Owner{Name: "gfx" + pack, Processors: packMembers(pack)}, ok
	case rocm.LayoutTensile, rocm.LayoutDirPerGPU:
		id, ok := parseGPUDir(strings.TrimSuffix(subdir, rocm.FirstRevisionSuffix))
		return ownerOfProcessor(id.Processor), ok
	}
	return Owner{}, false
}

func ownerOfProcessor(p target.Processor) Owner {
	if !p.Known() {
		return Owner{Name: string(p)}
	}
	return Owner{Name: string(p), Processors: []target.Processor{p}}
}
