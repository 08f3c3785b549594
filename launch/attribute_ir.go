package launch

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The names of the attributes and the metadata in LLVM IR.
const (
	flatKey    = "amdgpu-flat-work-group-size"
	wavesKey   = "amdgpu-waves-per-eu"
	sgprKey    = "amdgpu-num-sgpr"
	vgprKey    = "amdgpu-num-vgpr"
	groupsKey  = "amdgpu-max-num-workgroups"
	uniformKey = "uniform-work-group-size"
	reqdKey    = "reqd_work_group_size"
	maximumKey = "max_work_group_size"
)

// nvidiaKeys go with the three arguments of launch_bounds.
var nvidiaKeys = [...]string{"nvvm.maxntid", "nvvm.minctasm", "nvvm.maxclusterrank"}

// IR is what a function's definition in LLVM IR says of its launch.
type IR struct {
	// Attributes maps the names of string attributes to their values.
	Attributes map[string]string
	// Metadata maps the names of attachments, without the "!", to their numbers.
	Metadata map[string][]uint32
}

func newIR() IR { return IR{map[string]string{}, map[string][]uint32{}} }

// Items returns the attributes and then the metadata, each as IR spells it, by name.
func (ir IR) Items() []string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(ir.Attributes)) {
		items = append(items, `"`+name+`"="`+ir.Attributes[name]+`"`)
	}
	for _, name := range slices.Sorted(maps.Keys(ir.Metadata)) {
		items = append(items, "!"+name+" !{i32 "+joinNumbers(ir.Metadata[name], ", i32 ")+"}")
	}
	return items
}

// String returns the text that goes between a function's parameters and its body.
func (ir IR) String() string { return strings.Join(ir.Items(), " ") }

// OnlyLimits returns ir without the attributes and metadata that are not launch limits.
// Its maps are never nil.
func (ir IR) OnlyLimits() IR {
	limits := newIR()
	for _, name := range append([]string{flatKey, wavesKey, sgprKey, vgprKey, groupsKey, uniformKey}, nvidiaKeys[:]...) {
		if value, has := ir.Attributes[name]; has {
			limits.Attributes[name] = value
		}
	}
	for _, name := range []string{reqdKey, maximumKey} {
		if numbers, has := ir.Metadata[name]; has {
			limits.Metadata[name] = numbers
		}
	}
	return limits
}

// numbers reads an attribute's list as the back end does. It is nil if the attribute is absent.
func (ir IR) numbers(name string, fewest, most int) ([]int, error) {
	value, has := ir.Attributes[name]
	if !has {
		return nil, nil
	}
	var numbers []int
	for _, text := range strings.SplitN(value, ",", most) {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 0, 32)
		if err != nil {
			numbers = nil
			break
		}
		numbers = append(numbers, int(min(n, math.MaxInt32/4)))
	}
	if len(numbers) < fewest {
		return nil, fmt.Errorf("%q has the malformed value %.40q", name, value)
	}
	return numbers, nil
}
