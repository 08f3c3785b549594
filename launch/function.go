package launch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// function collects the attributes of one declaration, and checks them as Clang does.
type function struct {
	config config
	// args holds the arguments of each attribute's first use, by the attribute's name.
	args map[string][]uint32
	// warnings and lost become the fields of [Lowered].
	warnings, lost []string
}

func newFunction(options Options) (*function, error) {
	c, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	f := &function{config: c, args: map[string][]uint32{}}
	if c.MaxThreadsPerBlock != nil && c.Language != HIP {
		f.warn("--gpu-max-threads-per-block is ignored, as it is only for HIP")
	}
	return f, nil
}

// warn records something that Clang warns about.
func (f *function) warn(format string, args ...any) {
	f.warnings = sliceutil.AppendUnique(f.warnings, fmt.Sprintf(format, args...))
}

// noteLost records a request that Clang drops silently.
func (f *function) noteLost(format string, args ...any) {
	f.lost = sliceutil.AppendUnique(f.lost, fmt.Sprintf(format, args...))
}

func (f *function) has(name string) bool {
	_, present := f.args[name]
	return present
}

// ruleFor returns the rule of a known attribute. That of __launch_bounds__ depends on the language.
func (f *function) ruleFor(name string) (attributeRule, error) {
	switch {
	case name == boundsMacro && f.config.Language == OpenCL:
		return attributeRule{}, errors.New("OpenCL has no such macro; use " + flatSizeAttr + " or " + reqdSizeAttr)
	case name == boundsMacro && f.config.Language == CUDA:
		name = nvidiaBoundsAttr
	}
	rule, _ := lookupRule(name)
	return rule, nil
}

// warnIfIgnored reports whether Clang ignores the attribute without checking its arguments.
func (f *function) warnIfIgnored(rule attributeRule) bool {
	if rule.name != nvidiaBoundsAttr || f.config.Language != OpenCL {
		return false
	}
	f.warn("%s is ignored in OpenCL", rule.name)
	return true
}

// add checks an attribute's arguments, and records it with the defaults of those left out.
func (f *function) add(name string, args []uint32) error {
	rule, err := f.ruleFor(name)
	if err != nil {
		return err
	}
	if f.warnIfIgnored(rule) {
		return nil
	}
	if err := rule.checkArgCount(len(args)); err != nil {
		return err
	}
	if err := rule.checkArgValues(args); err != nil {
		return err
	}
	switch {
	case rule.name == boundsMacro:
		f.record(flatSizeAttr, 1, args[0])
		if len(args) > 1 {
			f.record(wavesAttr, args[1], 0)
		}
	case rule.name == wavesAttr:
		f.record(wavesAttr, args[0], argOr(args, 1, 0))
	case rule.name == maxGroupsAttr:
		f.record(maxGroupsAttr, args[0], argOr(args, 1, 1), argOr(args, 2, 1))
	case rule.name == nvidiaBoundsAttr && len(args) > clusterArg && !f.config.hasClusters():
		f.warn("%s: the third argument is ignored, as it needs sm_90 or later", name)
		f.record(rule.name, args[:clusterArg]...)
	default:
		f.record(rule.name, args...)
	}
	return nil
}

// record stores an attribute's arguments. If the attribute is repeated, the first use wins.
func (f *function) record(name string, args ...uint32) {
	const repeated = "%s is repeated with different arguments; the first is used"
	switch {
	case !f.has(name):
		f.args[name] = slices.Clone(args)
	case slices.Equal(f.args[name], args):
		// An exact repetition loses nothing.
	case name == reqdSizeAttr:
		f.warn(repeated, name)
	case f.config.backEnd.isAMD():
		f.noteLost(repeated, name)
	}
}

// checkAllowed returns the first attribute that this kind of function cannot have, and why.
func (f *function) checkAllowed() (name string, err error) {
	c := &f.config
	for _, rule := range attributeRules {
		if !f.has(rule.name) {
			continue
		}
		needsKernel := rule.kernelOnly || rule.name == reqdSizeAttr
		if needsKernel && c.DeviceFunction {
			return rule.name, errors.New("only a kernel can have it")
		}
		if rule.name == reqdSizeAttr && c.Language != OpenCL && !c.backEnd.isSPIRV() {
			const cause = "only a kernel in OpenCL, or one compiled to SPIR-V, can have it; use " + flatSizeAttr
			return rule.name, errors.New(cause)
		}
	}
	return "", nil
}
