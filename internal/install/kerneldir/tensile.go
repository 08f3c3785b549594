package kerneldir

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file reads [rocm.LayoutTensile]. Tensile is the generator of rocBLAS's and hipBLASLt's kernels.
//
// Each GPU has an index, at the top of the directory or in a subdirectory of its own. A lazy index
// lists stems. Each stem has a table (<stem>.dat), and code: assembly kernels (<stem>.co), source
// kernels (<stem>.hsaco) or both. An older, whole index lists every kernel itself, and may serve all GPUs.
//
// Source: ROCm/rocm-libraries projects/rocblas/library/src/tensile_host.cpp;
// ROCm/Tensile Tensile/Source/lib/source/hip/HipSolutionAdapter.cpp.

const (
	tensileDirName = "library"
	// The processor follows each of these prefixes.
	lazyIndexPrefix  = rocm.TensileStem + "_lazy_"
	wholeIndexPrefix = rocm.TensileStem + "_"
	// dataExt is the usual extension of an index or table.
	dataExt = ".dat"
)

func isTensileFile(e vfs.Entry) bool {
	if e.Type == vfs.Dir || !strings.HasPrefix(e.Name, rocm.TensileStem) {
		return false
	}
	return slices.Contains([]string{dataExt, ".zlib", ".yaml", assemblyExt, sourceExt}, path.Ext(e.Name))
}

func looksLikeTensile(dir string, entries []vfs.Entry) bool {
	if slices.ContainsFunc(entries, isTensileFile) {
		return true
	}
	return path.Base(dir) == tensileDirName && hasGPUSubdir(entries)
}

// tensileChoices returns one choice for each processor, or for each state of xnack where the files differ by it.
func tensileChoices(files *listing, facts *rocm.KernelDir, check func(target.Processor) bool) []inventory.Choice {
	gpus := tensileGPUs(files)
	// Shared kernels can name a GPU that has no index. Only with no index at all is the directory broken.
	anyIndex := slices.ContainsFunc(gpus, func(gpu tensileGPU) bool { return gpu.index() != "" })
	anyIndex = anyIndex || len(files.slimmed.Gone()) > 0

	var choices []inventory.Choice
	for _, gpu := range gpus {
		index := gpu.index()
		if index == "" && gpu.subdir == "" && anyIndex {
			continue
		}
		for _, xnack := range gpu.xnackSettings() {
			gpu.id.XNACK = xnack
			switch {
			case index == "":
				choices = append(choices, gpu.choiceWithoutIndex())
			case check(gpu.id.Processor):
				choices = append(choices, checkIndex(gpu, index, facts))
			default:
				unread := files.newChoice(index, gpu.id)
				unread.Unread = true
				choices = append(choices, unread)
			}
		}
	}
	return choices
}

// tensileGPU is one GPU's view of a directory: it finds files as the library would for that GPU.
type tensileGPU struct {
	files *listing
	id    target.ID
	// subdir is the GPU's own subdirectory with a slash, or "" if its files are at the top.
	subdir string
	// ownFiles are the files with the processor in their name.
	ownFiles []string
}

// tensileGPUs returns the GPUs that the names of the files and subdirectories mention.
func tensileGPUs(files *listing) []tensileGPU {
	atTop := map[target.Processor][]string{}
	for _, name := range files.names {
		id, _, _, ok := filescan.TargetInName(name)
		if ok && !strings.Contains(name, "/") {
			atTop[id.Processor] = append(atTop[id.Processor], name)
		}
	}

	var gpus []tensileGPU
	for _, subdir := range files.subdirs {
		id, ok := parseGPUDir(subdir)
		if !ok {
			continue
		}
		ownFiles := sliceutil.Filter(files.withPrefix(subdir+"/"), func(name string) bool {
			return strings.Contains(path.Base(name), string(id.Processor))
		})
		gpus = append(gpus, tensileGPU{files: files, id: id, subdir: subdir + "/", ownFiles: ownFiles})
		// The library looks no further than a GPU's own subdirectory, even if that is empty.
		if id.XNACK == target.Any {
			delete(atTop, id.Processor)
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(atTop), target.Processor.Compare) {
		gpus = append(gpus, tensileGPU{files: files, id: target.ID{Processor: p}, ownFiles: atTop[p]})
	}
	return gpus
}

func (g tensileGPU) processor() string { return string(g.id.Processor) }

// findData returns the index or table with this stem, in whichever format it is there, or "".
func findData(files *listing, stem string) string {
	return files.firstOf(stem+dataExt, stem+dataExt+".zlib", stem+".yaml")
}

// dataFile returns the GPU's index or table with this stem, or "".
func (g tensileGPU) dataFile(stem string) string { return findData(g.files, g.subdir+stem) }

// codeFile returns the variant of a code file that would load on the GPU, or "".
func (g tensileGPU) codeFile(stem, ext string) string {
	return g.files.firstOf(g.subdir+stem+g.xnackSuffix()+ext, g.subdir+stem+ext)
}

func (g tensileGPU) xnackSuffix() string {
	switch g.id.XNACK {
	case target.Off:
		return "-xnack-"
	case target.On:
		return "-xnack+"
	}
	return ""
}

// index returns the index that the library would open for the GPU, or "".
func (g tensileGPU) index() string {
	for _, stem := range []string{lazyIndexPrefix + g.processor(), wholeIndexPrefix + g.processor(), rocm.TensileStem} {
		if name := g.dataFile(stem); name != "" {
			return name
		}
	}
	return ""
}

// xnackSettings returns the states of xnack that the names of the GPU's files tell apart.
func (g tensileGPU) xnackSettings() []target.Setting {
	var settings []target.Setting
	for _, name := range g.ownFiles {
		id, _, _, _ := filescan.TargetInName(name)
		if id.XNACK != target.Any && !slices.Contains(settings, id.XNACK) {
			settings = append(settings, id.XNACK)
		}
	}
	if len(settings) == 0 || g.id.XNACK != target.Any {
		return []target.Setting{g.id.XNACK}
	}
	return settings
}

// choiceWithoutIndex returns a choice that lacks the index which the GPU's other files call for.
func (g tensileGPU) choiceWithoutIndex() inventory.Choice {
	stem := lazyIndexPrefix + g.processor()
	if g.codeFile(wholeIndexPrefix+g.processor(), assemblyExt) != "" {
		stem = rocm.TensileStem
	}
	choice := g.files.newChoice(g.subdir, g.id)
	choice.Missing = []string{g.subdir + stem + dataExt}
	return choice
}
