package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/llvmir"
	"github.com/gfxkit/gfxkit/internal/kernelname"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/launch"
	"github.com/gfxkit/gfxkit/target"
)

// FileAttrs is the answer of attrs for files. Its own attributes are those that all its kernels share.
type FileAttrs struct {
	Schema int `json:"schema"`
	LaunchAttrs
	Kernels  []KernelAttrs       `json:"kernels"`
	Problems []inventory.Problem `json:"problems"`

	// Filtered is set if the request selected kernels by name or by GPU.
	Filtered bool `json:"-"`
}

// KernelAttrs is the attributes that a file records for one kernel.
type KernelAttrs struct {
	Path string `json:"path"`
	// Format is "llvm_ir", "spirv" or "elf".
	Format string `json:"format"`
	// Target is a target ID. IR may name none.
	Target string `json:"target,omitempty"`
	Name   string `json:"name"`
	LaunchAttrs
	// Unrecorded lists the attributes that the format cannot hold.
	Unrecorded []string `json:"unrecorded"`

	// FormatName is the format in words: "Code object v5".
	FormatName string `json:"-"`
}

// Outcome is NoAnswer if anything could not be read.
func (f *FileAttrs) Outcome() Outcome { return outcomeOfReading(f.Problems) }

// KernelGroup is a kernel, with all the targets for which its file gives it the same attributes.
type KernelGroup struct {
	*KernelAttrs
	// Targets is in the order of the processors.
	Targets []string
}

// Groups returns the kernels without those that repeat another for a further target.
func (f *FileAttrs) Groups() []KernelGroup {
	type groupKey struct{ path, format, name, ir string }
	var groups []KernelGroup
	indexOf := map[groupKey]int{}
	for i := range f.Kernels {
		k := &f.Kernels[i]
		key := groupKey{path: k.Path, format: k.FormatName, name: k.Name, ir: k.IR().String()}
		index, seen := indexOf[key]
		if !seen {
			index = len(groups)
			indexOf[key] = index
			groups = append(groups, KernelGroup{KernelAttrs: k})
		}
		if k.Target != "" && !slices.Contains(groups[index].Targets, k.Target) {
			groups[index].Targets = append(groups[index].Targets, k.Target)
		}
	}
	ids := map[string]target.ID{} // a cache, since a large library has few targets and many kernels
	parse := func(text string) target.ID {
		if _, cached := ids[text]; !cached {
			ids[text], _ = target.ParseID(text) // IR may name anything, which then sorts as no target
		}
		return ids[text]
	}
	for _, group := range groups {
		slices.SortFunc(group.Targets, func(a, b string) int { return parse(a).Compare(parse(b)) })
	}
	return groups
}

// attrsCollector gathers the kernels that a request selects, and the problems on the way.
type attrsCollector struct {
	req      AttrsRequest
	kernels  []KernelAttrs
	problems []inventory.Problem
}

func (c *attrsCollector) addProblem(path string, err error) {
	c.problems = append(c.problems, problemWith(path, err))
}

func (c *attrsCollector) selects(name string) bool {
	return c.req.Name == nil || c.req.Name.MatchString(name) || c.req.Name.MatchString(kernelname.Short(name))
}

// add completes k with the attributes of ir and their budgets on the GPUs.
func (c *attrsCollector) add(k KernelAttrs, ir launch.IR, gpus []target.ID, mode launch.Mode) {
	if !c.selects(k.Name) {
		return
	}
	attrs, err := newLaunchAttrs(ir, gpus, mode)
	if err != nil {
		c.addProblem(k.Path, fmt.Errorf("the kernel %.200q: %w", k.Name, err))
	}
	if hasMultidimensionalMaximum(ir) {
		attrs.Warnings = append(attrs.Warnings,
			"an AMD GPU uses only the first dimension of the maximum as the flat work-group size")
	}
	k.LaunchAttrs = attrs
	k.Unrecorded = sliceutil.NonNil(k.Unrecorded)
	c.kernels = append(c.kernels, k)
}

func hasMultidimensionalMaximum(ir launch.IR) bool {
	size := ir.Metadata["max_work_group_size"]
	return len(size) == 3 && !slices.Equal(size[1:], []uint32{1, 1})
}

// addCompiledKernel adds a kernel of a code object or of a SPIR-V module.
func (c *attrsCollector) addCompiledKernel(path string, header codeobject.Header, id target.ID, k *codeobject.Kernel) {
	attrs := KernelAttrs{
		Path:       path,
		Format:     string(header.Format),
		Target:     id.String(),
		Name:       k.Name,
		Unrecorded: header.Unrecorded(),
	}
	if header.Format == codeobject.SPIRV {
		attrs.FormatName = "SPIR-V"
		c.add(attrs, k.IR(), c.req.GPUs, c.req.Mode)
		return
	}
	// Machine code has its registers already, so the GPUs only select among it.
	if (kernels.Filter{GPUs: c.req.GPUs}).MatchesTarget(id) {
		attrs.FormatName = fmt.Sprintf("Code object v%d", header.Version)
		c.add(attrs, k.IR(), nil, launch.Mode{})
	}
}

// addIR adds the kernels of LLVM IR text.
func (c *attrsCollector) addIR(path, source string) error {
	module, err := llvmir.Read(source)
	if err != nil {
		return err
	}
	startsWithComment := strings.HasPrefix(strings.TrimSpace(source), ";")
	if !startsWithComment && !llvmir.Starts(source) {
		return errNoKernelFormat
	}
	triple := launch.Triple(module.Triple)
	if len(c.req.GPUs) > 0 && !canRunOnAMD(triple) {
		return fmt.Errorf("--gpu names an AMD GPU, and this IR is for %s", triple)
	}
	attrs := KernelAttrs{Path: path, Format: "llvm_ir", FormatName: "LLVM IR"}
	if !isAMDGCN(triple) {
		attrs.FormatName = "LLVM IR for " + string(triple)
		attrs.Unrecorded = unrecordedOutsideAMDGCN(triple)
	}
	for _, k := range module.Kernels {
		attrs.Name = k.Name
		attrs.Target = k.CPU
		ir := launch.IR{Attributes: k.Attributes, Metadata: k.Metadata}
		c.add(attrs, ir, c.req.GPUs, c.modeFor(k.CPU, k.Features))
	}
	return nil
}

// unrecordedOutsideAMDGCN lists the attributes that Clang leaves out of IR for another triple.
func unrecordedOutsideAMDGCN(triple launch.Triple) []string {
	flatSize := "amdgpu-flat-work-group-size"
	if triple == launch.SPIRV {
		flatSize = "the minimum of " + flatSize
	}
	return []string{flatSize, "amdgpu-waves-per-eu", "amdgpu-num-sgpr", "amdgpu-num-vgpr", "amdgpu-max-num-workgroups"}
}

// modeFor adds a function's target features to the requested mode.
// They are for the IR's own processor, and say nothing about another.
func (c *attrsCollector) modeFor(cpu, features string) launch.Mode {
	mode := c.req.Mode
	if len(c.req.GPUs) != 1 || string(c.req.GPUs[0].Processor) != cpu {
		return mode
	}
	if strings.Contains(features, "+cumode") {
		mode.CUMode = true
	}
	if strings.Contains(features, "+wavefrontsize64") {
		mode.WaveSize = 64
	}
	return mode
}

func (c *attrsCollector) result() *FileAttrs {
	return &FileAttrs{
		Schema:      Schema,
		LaunchAttrs: commonAttrs(c.kernels),
		Kernels:     sliceutil.NonNil(c.kernels),
		Problems:    sliceutil.NonNil(c.problems),
		Filtered:    c.req.Name != nil || len(c.req.GPUs) > 0,
	}
}

// commonAttrs returns the attributes and metadata that have the same value in all kernels.
func commonAttrs(list []KernelAttrs) LaunchAttrs {
	common := LaunchAttrs{Attributes: map[string]string{}, Metadata: map[string][]uint32{}, Warnings: []string{}}
	if len(list) == 0 {
		return common
	}
	common.Attributes = maps.Clone(list[0].Attributes)
	common.Metadata = maps.Clone(list[0].Metadata)
	for i := range list {
		k := &list[i]
		maps.DeleteFunc(common.Attributes, func(name, value string) bool { return k.Attributes[name] != value })
		maps.DeleteFunc(common.Metadata, func(name string, values []uint32) bool {
			return !slices.Equal(k.Metadata[name], values)
		})
	}
	return common
}
