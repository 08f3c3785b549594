package launch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Attribute is a limit that a kernel states in its source. The types of this package
// that have a Name method are all the attributes that there are.
type Attribute interface {
	// Name returns the attribute's name in source.
	Name() string
	arguments() []uint32
}

// FlatWorkGroupSize is the range of work-items in a block. (0, 0) states none, and
// turns the language's default off too.
type FlatWorkGroupSize struct{ Min, Max uint32 }

// WavesPerEU is the range of waves that one SIMD should hold. The minimum caps the
// registers. A Max of 0 leaves the range open, and a Min of 0 states nothing.
type WavesPerEU struct{ Min, Max uint32 }

// NumSGPR caps the scalar registers. 0 states nothing.
type NumSGPR uint32

// NumVGPR caps the vector registers. 0 states nothing.
type NumVGPR uint32

// MaxNumWorkGroups is the most blocks of a launch, in one to three dimensions.
// Those left out are 1.
type MaxNumWorkGroups []uint32

// ReqdWorkGroupSize is the only shape of block that the kernel allows. It is for OpenCL,
// and for HIP and CUDA when they compile to SPIR-V.
type ReqdWorkGroupSize struct{ X, Y, Z uint32 }

// Bounds is the macro __launch_bounds__. In HIP it takes one or two numbers, and stands
// for FlatWorkGroupSize{1, first} and WavesPerEU{Min: second}. In CUDA it is [NVIDIABounds].
type Bounds []uint32

// NVIDIABounds is Clang's own launch_bounds attribute, which only NVIDIA's targets
// follow: the most threads in a block, the fewest blocks on a multiprocessor, and the
// most blocks in a cluster. The last two may be left out, and 0 states nothing.
type NVIDIABounds []uint32

const (
	flatName         = "amdgpu_flat_work_group_size"
	wavesName        = "amdgpu_waves_per_eu"
	sgprName         = "amdgpu_num_sgpr"
	vgprName         = "amdgpu_num_vgpr"
	groupsName       = "amdgpu_max_num_work_groups"
	reqdName         = "reqd_work_group_size"
	boundsName       = "__launch_bounds__"
	nvidiaBoundsName = "launch_bounds"
)

// Name returns "amdgpu_flat_work_group_size".
func (FlatWorkGroupSize) Name() string { return flatName }

// Name returns "amdgpu_waves_per_eu".
func (WavesPerEU) Name() string { return wavesName }

// Name returns "amdgpu_num_sgpr".
func (NumSGPR) Name() string { return sgprName }

// Name returns "amdgpu_num_vgpr".
func (NumVGPR) Name() string { return vgprName }

// Name returns "amdgpu_max_num_work_groups".
func (MaxNumWorkGroups) Name() string { return groupsName }

// Name returns "reqd_work_group_size".
func (ReqdWorkGroupSize) Name() string { return reqdName }

// Name returns "__launch_bounds__".
func (Bounds) Name() string { return boundsName }

// Name returns "launch_bounds".
func (NVIDIABounds) Name() string { return nvidiaBoundsName }

func (a FlatWorkGroupSize) arguments() []uint32 { return []uint32{a.Min, a.Max} }
func (a WavesPerEU) arguments() []uint32        { return []uint32{a.Min, a.Max} }
func (a NumSGPR) arguments() []uint32           { return []uint32{uint32(a)} }
func (a NumVGPR) arguments() []uint32           { return []uint32{uint32(a)} }
func (a MaxNumWorkGroups) arguments() []uint32  { return a }
func (a ReqdWorkGroupSize) arguments() []uint32 { return []uint32{a.X, a.Y, a.Z} }
func (a Bounds) arguments() []uint32            { return a }
func (a NVIDIABounds) arguments() []uint32      { return a }

// attributeRule is what Clang asks of one attribute.
type attributeRule struct {
	name         string
	fewest, most int
	// kernelOnly is refused on other functions.
	kernelOnly bool
	// bracketed can also be written [[clang::name]].
	bracketed bool
	// noParameters refuses an argument that depends on a template's parameter.
	noParameters bool
	// positive refuses a negative argument, where the others read its bits as unsigned.
	positive bool
}

var attributeRules = [...]attributeRule{
	{name: flatName, fewest: 2, most: 2, kernelOnly: true, bracketed: true},
	{name: wavesName, fewest: 1, most: 2, kernelOnly: true, bracketed: true},
	{name: sgprName, fewest: 1, most: 1, kernelOnly: true, bracketed: true, noParameters: true},
	{name: vgprName, fewest: 1, most: 1, kernelOnly: true, bracketed: true, noParameters: true},
	{name: groupsName, fewest: 1, most: 3, bracketed: true, positive: true},
	{name: reqdName, fewest: 3, most: 3, positive: true},
	{name: nvidiaBoundsName, fewest: 1, most: 3},
	{name: boundsName, fewest: 1, most: 2}, // as HIP defines it
}

func ruleFor(name string) (attributeRule, bool) {
	for _, rule := range attributeRules {
		if rule.name == name {
			return rule, true
		}
	}
	return attributeRule{}, false
}

func (r attributeRule) checkCount(count int) error {
	given := strconv.Itoa(count)
	if count > r.most {
		given = "more"
	}
	switch {
	case count >= r.fewest && count <= r.most:
		return nil
	case r.most == 1:
		return fmt.Errorf("it takes 1 argument, not %s", given)
	case r.fewest == r.most:
		return fmt.Errorf("it takes %d arguments, not %s", r.most, given)
	}
	return fmt.Errorf("it takes %d to %d arguments, not %s", r.fewest, r.most, given)
}

func (r attributeRule) checkValues(args []uint32) error {
	switch r.name {
	case flatName, wavesName:
		least, most := args[0], argument(args, 1, 0)
		if least == 0 && most != 0 {
			return fmt.Errorf("a minimum of 0 allows only a maximum of 0, not %d", most)
		}
		if least > most && (most != 0 || r.name == flatName) {
			return fmt.Errorf("the minimum, %d, is above the maximum, %d", least, most)
		}
	case groupsName, reqdName:
		if slices.Contains(args, 0) && (r.name == groupsName || slices.Max(args) != 0) {
			return errors.New("every argument must be at least 1, and one is 0")
		}
	case boundsName:
		if args[0] == 0 {
			return errors.New("it stands for " + flatName + "(1, 0), whose minimum is above the maximum")
		}
	}
	return nil
}

// argument returns an argument that may have been left out.
func argument(args []uint32, index int, otherwise uint32) uint32 {
	if index < len(args) {
		return args[index]
	}
	return otherwise
}

func joinNumbers(numbers []uint32, separator string) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.FormatUint(uint64(n), 10)
	}
	return strings.Join(texts, separator)
}
