package launch

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Lowered is what Clang makes of a function's attributes.
type Lowered struct {
	IR
	// Triple is the target, with the default filled in.
	Triple Triple
	// Warnings has one line for each thing that Clang warns of.
	Warnings []string
	// Lost has one line for each request that Clang drops without a word on an AMD target.
	Lost []string
}

// Lower returns what Clang 22's front end gives a function with these attributes. As
// there, the first of a repeated attribute wins, and no hardware limit is checked: see
// [IR.Budget]. An attribute that Clang refuses gives an [*AttributeError].
func Lower(options Options, attributes ...Attribute) (Lowered, error) {
	f, err := newFunction(options)
	if err != nil {
		return Lowered{}, err
	}
	for _, attribute := range attributes {
		if attribute == nil {
			return Lowered{}, errors.New("an attribute is nil")
		}
		if err := f.add(attribute.Name(), attribute.arguments()); err != nil {
			return Lowered{}, &AttributeError{Attribute: attribute.Name(), Cause: err.Error()}
		}
	}
	if name, err := f.misplaced(); err != nil {
		return Lowered{}, &AttributeError{Attribute: name, Cause: err.Error()}
	}
	return f.lower(), nil
}

// function collects the attributes of one declaration.
type function struct {
	compilation
	// stated holds the arguments of each attribute's first use.
	stated map[string][]uint32
	result Lowered
}

func newFunction(options Options) (*function, error) {
	c, err := options.compilation()
	f := &function{c, map[string][]uint32{}, Lowered{IR: newIR(), Triple: c.Triple}}
	if c.MaxThreadsPerBlock != nil && c.Language != HIP {
		f.warn("--gpu-max-threads-per-block is ignored, as it is only for HIP")
	}
	return f, err
}

func (f *function) warn(format string, args ...any) { addOnce(&f.result.Warnings, format, args...) }
func (f *function) lose(format string, args ...any) { addOnce(&f.result.Lost, format, args...) }

func addOnce(lines *[]string, format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(*lines, line) {
		*lines = append(*lines, line)
	}
}

// resolve returns the rule of a known name. The macro differs between the languages.
func (f *function) resolve(name string) (attributeRule, error) {
	switch {
	case name == boundsName && f.Language == OpenCL:
		return attributeRule{}, errors.New("OpenCL has no such macro; use " + flatName + " or " + reqdName)
	case name == boundsName && f.Language == CUDA:
		name = nvidiaBoundsName
	}
	rule, _ := ruleFor(name)
	return rule, nil
}

// ignores warns of an attribute whose arguments Clang does not even look at.
func (f *function) ignores(rule attributeRule) bool {
	if rule.name != nvidiaBoundsName || f.Language != OpenCL {
		return false
	}
	f.warn("%s is ignored in OpenCL", rule.name)
	return true
}

func (f *function) add(name string, args []uint32) error {
	rule, err := f.resolve(name)
	if err != nil || f.ignores(rule) {
		return err
	}
	if err := rule.checkCount(len(args)); err != nil {
		return err
	}
	if err := rule.checkValues(args); err != nil {
		return err
	}
	switch {
	case rule.name == boundsName:
		f.state(flatName, []uint32{1, args[0]})
		if len(args) == 2 {
			f.state(wavesName, []uint32{args[1], 0})
		}
	case rule.name == wavesName:
		f.state(wavesName, []uint32{args[0], argument(args, 1, 0)})
	case rule.name == groupsName:
		f.state(groupsName, []uint32{args[0], argument(args, 1, 1), argument(args, 2, 1)})
	case rule.name == nvidiaBoundsName && len(args) == 3 && !f.hasClusters():
		f.warn("%s: the third argument is ignored, as it needs sm_90 or later", name)
		f.state(rule.name, args[:2])
	default:
		f.state(rule.name, args)
	}
	return nil
}

func (f *function) state(name string, args []uint32) {
	const repeated = "%s is given again with other arguments; the first counts"
	switch first, has := f.stated[name]; {
	case !has:
		f.stated[name] = slices.Clone(args)
	case slices.Equal(first, args):
	case name == reqdName:
		f.warn(repeated, name)
	case f.backEnd == amdgpuBackEnd || f.backEnd == amdSPIRVBackEnd:
		f.lose(repeated, name)
	}
}

// misplaced finds an attribute that this kind of function cannot have.
func (f *function) misplaced() (name string, err error) {
	for _, rule := range attributeRules {
		switch _, has := f.stated[rule.name]; {
		case !has:
		case f.DeviceFunction && (rule.kernelOnly || rule.name == reqdName):
			return rule.name, errors.New("only a kernel can have it")
		case rule.name == reqdName && f.Language != OpenCL && !f.isSPIRV():
			return rule.name, errors.New("only a kernel in OpenCL, or one compiled to SPIR-V, can have it; use " + flatName)
		}
	}
	return "", nil
}

func (f *function) lower() Lowered {
	if !f.DeviceFunction {
		f.lowerUniformBlock()
	}
	if shape, has := f.stated[reqdName]; has {
		f.result.Metadata[reqdKey] = shape
	}
	switch f.backEnd {
	case amdgpuBackEnd:
		f.lowerForAMDGPU()
	case amdSPIRVBackEnd:
		f.lowerForSPIRV()
	case nvptxBackEnd:
		f.lowerForNVPTX()
	}
	if _, has := f.stated[nvidiaBoundsName]; has && (f.backEnd == amdgpuBackEnd || f.backEnd == amdSPIRVBackEnd) {
		f.lose("Clang's own %s does nothing on AMD's targets; HIP's %s is a macro for other attributes", nvidiaBoundsName, boundsName)
	}
	return f.result
}

func (f *function) lowerUniformBlock() {
	switch flag := f.UniformBlock; {
	case f.partialBlocks:
		f.result.Attributes[uniformKey] = strconv.FormatBool(flag != nil && *flag)
	case f.Language == OpenCL || flag == nil || *flag:
		f.result.Attributes[uniformKey] = "true"
	}
}

func (f *function) set(key string, numbers ...uint32) {
	f.result.Attributes[key] = joinNumbers(numbers, ",")
}

// hipMaximum is the largest block of a HIP kernel that states none.
func (f *function) hipMaximum() uint32 {
	if f.MaxThreadsPerBlock != nil {
		return *f.MaxThreadsPerBlock
	}
	return largestBlock
}

func (f *function) lowerForAMDGPU() {
	const openCLMaximum = 256
	flat, shape := f.stated[flatName], f.stated[reqdName]
	switch {
	case argument(flat, 0, 0) != 0:
		f.set(flatKey, flat...)
	case shape != nil:
		if items := shape[0] * shape[1] * shape[2]; items != 0 { // it wraps at 32 bits in Clang too
			f.set(flatKey, items, items)
		}
	case flat != nil || f.DeviceFunction:
	case f.Language == OpenCL:
		f.set(flatKey, 1, openCLMaximum)
	case f.Language == HIP:
		f.set(flatKey, 1, f.hipMaximum())
	}
	for _, pair := range [...][2]string{{wavesName, wavesKey}, {sgprName, sgprKey}, {vgprName, vgprKey}, {groupsName, groupsKey}} {
		args := f.stated[pair[0]]
		if firstZero := slices.Index(args, 0); firstZero >= 0 {
			args = args[:firstZero]
		}
		if len(args) > 0 {
			f.set(pair[1], args...)
		}
	}
}

func (f *function) lowerForSPIRV() {
	flat := f.stated[flatName]
	if f.Language == HIP && !f.DeviceFunction {
		f.result.Metadata[maximumKey] = []uint32{argument(flat, 1, f.hipMaximum()), 1, 1}
		if least := argument(flat, 0, 1); least > 1 {
			f.lose("%s: the minimum, %d, is lost in SPIR-V, and comes back as 1", flatName, least)
		}
	} else if argument(flat, 0, 0) != 0 {
		f.lose("%s is lost in SPIR-V, where only HIP records it", flatName)
	}
	for _, name := range []string{wavesName, sgprName, vgprName, groupsName} {
		if argument(f.stated[name], 0, 0) != 0 {
			f.lose("%s is lost in SPIR-V", name)
		}
	}
}

func (f *function) lowerForNVPTX() {
	for i, n := range f.stated[nvidiaBoundsName] {
		if n > 0 && n <= math.MaxInt32 && !f.DeviceFunction {
			f.set(nvidiaKeys[i], n)
		}
	}
}
