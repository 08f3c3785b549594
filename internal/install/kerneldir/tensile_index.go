package kerneldir

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// checkIndex returns the choice of a GPU: the code that its index needs, and the files that are missing.
func checkIndex(gpu tensileGPU, index string, facts *rocm.KernelDir) inventory.Choice {
	c := &indexCheck{gpu: gpu, choice: gpu.files.newChoice(index, gpu.id)}
	if strings.HasPrefix(path.Base(index), lazyIndexPrefix) {
		c.checkLazy(index, facts.TablesListSource)
	} else {
		c.checkWhole(index)
	}
	c.checkExtras()
	gpu.files.addCode(&c.choice, c.code)
	slices.Sort(c.choice.Missing)
	return c.choice
}

// indexCheck is the state of one call of checkIndex.
type indexCheck struct {
	gpu    tensileGPU
	choice inventory.Choice
	// code lists the code files that were found.
	code []string
}

func (c *indexCheck) addMissing(name string) { c.choice.Missing = append(c.choice.Missing, name) }

// addIfPresent adds a code file, and reports whether it is there.
func (c *indexCheck) addIfPresent(stem, ext string) bool {
	name := c.gpu.codeFile(stem, ext)
	if name != "" {
		c.code = append(c.code, name)
	}
	return name != ""
}

// addMissingCode records that a code file is needed and absent.
func (c *indexCheck) addMissingCode(stem, ext string) {
	if ext == sourceExt { // only source kernels are built for each state of xnack
		stem += c.gpu.xnackSuffix()
	}
	c.addMissing(c.gpu.subdir + stem + ext)
}

// dataOf returns what an index or table says, or nil if it has not been read.
// If reading it failed, the choice is marked corrupt.
func (c *indexCheck) dataOf(name string) *filescan.Tensile {
	content := c.gpu.files.contents[name]
	if content == nil {
		return nil
	}
	if content.Err != nil {
		markCorrupt(&c.choice, name, content.Err)
	}
	return content.Tensile
}

func (c *indexCheck) readData(name string) *filescan.Tensile {
	c.gpu.files.read(name)
	return c.dataOf(name)
}

// checkLazy handles an index that lists stems.
func (c *indexCheck) checkLazy(index string, tablesListSource bool) {
	data := c.readData(index)
	if data == nil {
		return
	}
	if tablesListSource {
		c.readTables(data.Stems)
	}
	anyKernels := false
	for _, stem := range data.Stems {
		table := c.checkTable(stem)
		anyKernels = anyKernels || table.Source || table.Assembly
		if isFallback(stem) {
			c.checkFallbackCode(stem)
		} else {
			c.checkCode(stem, table)
		}
	}
	c.checkSharedKernels(anyKernels)
}

// isFallback reports whether a stem is that of the untuned kernels, whose table all GPUs share.
func isFallback(stem string) bool { return strings.Contains(stem, "fallback") }

// readTables reads the tables that are needed to tell whether code is missing. Only its table says
// whether a stem has source kernels, assembly kernels or both, so it is read unless both files are there.
func (c *indexCheck) readTables(stems []string) {
	var tables []string
	for _, stem := range stems {
		if isFallback(stem) {
			continue
		}
		if c.gpu.codeFile(stem, assemblyExt) == "" || c.gpu.codeFile(stem, sourceExt) == "" {
			tables = append(tables, c.gpu.dataFile(stem))
		}
	}
	c.gpu.files.read(tables...)
}

// checkTable checks that a stem has a table, and returns what it says. That is nothing if it was not read.
func (c *indexCheck) checkTable(stem string) filescan.Tensile {
	name := c.gpu.dataFile(stem)
	table := c.dataOf(name)
	if c.gpu.files.isEmpty(name) {
		c.addMissing(c.gpu.subdir + stem + dataExt)
		return filescan.Tensile{}
	}
	if table == nil {
		return filescan.Tensile{}
	}
	return *table
}

func (c *indexCheck) checkCode(stem string, table filescan.Tensile) {
	hasSource := c.addIfPresent(stem, sourceExt)
	hasAssembly := c.addIfPresent(stem, assemblyExt)
	if table.Source && !hasSource {
		c.addMissingCode(stem, sourceExt)
	}
	// Every stem has some code, so without any sign of source kernels it has assembly kernels.
	noSource := !table.Source && !hasSource
	needsAssembly := table.Assembly || noSource
	if needsAssembly && !hasAssembly {
		c.addMissingCode(stem, assemblyExt)
	}
}

func (c *indexCheck) checkFallbackCode(stem string) {
	// hipBLASLt's fallback tables can have the processor in their name, and assembly kernels.
	if c.addIfPresent(stem, assemblyExt) || c.addIfPresent(stem, sourceExt) {
		return
	}
	stem += "_" + c.gpu.processor()
	if !c.addIfPresent(stem, sourceExt) {
		c.addMissingCode(stem, sourceExt)
	}
}

// checkSharedKernels adds the source kernels that all problem types share.
// A build has them for every GPU or for none, so another GPU's show that they are needed too.
func (c *indexCheck) checkSharedKernels(needed bool) {
	stem := rocm.TensileSharedPrefix + c.gpu.processor()
	if c.addIfPresent(stem, sourceExt) {
		return
	}
	prefix := c.gpu.subdir + rocm.TensileSharedPrefix
	// Slimming deletes a GPU's shared kernels last.
	hadThem := func(other marker.Removal) bool { return strings.HasPrefix(other.Last, prefix) }
	if needed || len(c.gpu.files.withPrefix(prefix)) > 0 || slices.ContainsFunc(c.gpu.files.slimmed.Gone(), hadThem) {
		c.addMissingCode(stem, sourceExt)
	}
}

// checkWhole handles an index that lists every kernel itself.
// The library then loads all code files that name the GPU.
func (c *indexCheck) checkWhole(index string) {
	if c.gpu.files.isEmpty(index) {
		c.addMissing(index)
	}
	c.code = sliceutil.Filter(c.gpu.ownFiles, c.loadsWithWholeIndex)
	if len(c.code) == 0 {
		// Some GPUs have only the shared kernels. The index says whether this is one.
		data := c.readData(index)
		isTuned := data != nil && slices.Contains(data.Tuned, c.gpu.id.Processor)
		stem := wholeIndexPrefix + c.gpu.processor()
		found := c.addIfPresent(stem, assemblyExt)
		if isTuned && !found {
			c.addMissingCode(stem, assemblyExt)
		}
	}
	c.checkSharedKernels(len(c.code) == 0)
}

// loadsWithWholeIndex leaves out the shared kernels, which checkSharedKernels adds.
func (c *indexCheck) loadsWithWholeIndex(name string) bool {
	if !isCodeName(name) || strings.Contains(name, "Experimental") {
		return false
	}
	id, _, _, _ := filescan.TargetInName(name)
	xnackMatches := id.XNACK == target.Any || id.XNACK == c.gpu.id.XNACK
	return xnackMatches && !strings.HasPrefix(path.Base(name), rocm.TensileSharedPrefix)
}

// checkExtras adds the code of the extra operations, if there is an index of them that names the GPU.
func (c *indexCheck) checkExtras() {
	index := cmp.Or(c.gpu.dataFile(rocm.TensileExtrasIndex), findData(c.gpu.files, rocm.TensileExtrasIndex))
	if index == "" {
		return
	}
	data := c.readData(index)
	if data == nil || !slices.Contains(data.Extras, c.gpu.id.Processor) {
		return
	}
	base := rocm.TensileExtrasPrefix + c.gpu.processor() + assemblyExt
	if name := c.gpu.files.firstOf(c.gpu.subdir+base, base); name != "" {
		c.code = append(c.code, name)
	} else {
		c.addMissing(path.Join(path.Dir(index), base)) // the index names its files from its own directory
	}
}
