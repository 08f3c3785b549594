package launch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// attributeRule holds Clang's requirements for one attribute.
type attributeRule struct {
	name             string
	minArgs, maxArgs int
	// kernelOnly is set if Clang rejects the attribute on other functions.
	kernelOnly bool
	// hasCXX11Form is set if the attribute can also be written [[clang::name]].
	hasCXX11Form bool
	// noTemplateArgs is set if an argument may not depend on a template parameter.
	noTemplateArgs bool
	// noNegativeArgs is set if a negative argument is an error. Otherwise its bits are read as unsigned.
	noNegativeArgs bool
}

var attributeRules = [...]attributeRule{
	{name: flatSizeAttr, minArgs: 2, maxArgs: 2, kernelOnly: true, hasCXX11Form: true},
	{name: wavesAttr, minArgs: 1, maxArgs: 2, kernelOnly: true, hasCXX11Form: true},
	{name: numSGPRAttr, minArgs: 1, maxArgs: 1, kernelOnly: true, hasCXX11Form: true, noTemplateArgs: true},
	{name: numVGPRAttr, minArgs: 1, maxArgs: 1, kernelOnly: true, hasCXX11Form: true, noTemplateArgs: true},
	{name: maxGroupsAttr, minArgs: 1, maxArgs: 3, hasCXX11Form: true, noNegativeArgs: true},
	{name: reqdSizeAttr, minArgs: 3, maxArgs: 3, noNegativeArgs: true},
	{name: nvidiaBoundsAttr, minArgs: 1, maxArgs: 3},
	{name: boundsMacro, minArgs: 1, maxArgs: 2}, // as HIP defines it
}

// clusterArg is the index of the argument of launch_bounds that limits the blocks in a cluster.
const clusterArg = 2

func lookupRule(name string) (attributeRule, bool) {
	for _, rule := range attributeRules {
		if rule.name == name {
			return rule, true
		}
	}
	return attributeRule{}, false
}

func (r attributeRule) checkArgCount(count int) error {
	given := strconv.Itoa(count)
	if count > r.maxArgs {
		given = "more" // the parser stops counting
	}
	switch {
	case count >= r.minArgs && count <= r.maxArgs:
		return nil
	case r.maxArgs == 1:
		return fmt.Errorf("it takes 1 argument, not %s", given)
	case r.minArgs == r.maxArgs:
		return fmt.Errorf("it takes %d arguments, not %s", r.maxArgs, given)
	}
	return fmt.Errorf("it takes %d to %d arguments, not %s", r.minArgs, r.maxArgs, given)
}

func (r attributeRule) checkArgValues(args []uint32) error {
	switch r.name {
	case flatSizeAttr, wavesAttr:
		minimum, maximum := args[0], argOr(args, 1, 0)
		if minimum == 0 && maximum != 0 {
			return fmt.Errorf("a minimum of 0 allows only a maximum of 0, not %d", maximum)
		}
		noMaximum := r.name == wavesAttr && maximum == 0
		if minimum > maximum && !noMaximum {
			return fmt.Errorf("the minimum, %d, is above the maximum, %d", minimum, maximum)
		}
	case maxGroupsAttr, reqdSizeAttr:
		noSize := r.name == reqdSizeAttr && slices.Max(args) == 0
		if slices.Contains(args, 0) && !noSize {
			return errors.New("every argument must be at least 1, and one is 0")
		}
	case boundsMacro:
		if args[0] == 0 {
			return errors.New("it expands to " + flatSizeAttr + "(1, 0), whose minimum is above the maximum")
		}
	}
	return nil
}

// argOr returns args[index], or fallback if that argument was left out.
func argOr(args []uint32, index int, fallback uint32) uint32 {
	if index < len(args) {
		return args[index]
	}
	return fallback
}

// attributeNames returns the names of all attributes.
func attributeNames() []string {
	names := make([]string, len(attributeRules))
	for i, rule := range attributeRules {
		names[i] = rule.name
	}
	return names
}

// suggestAttribute returns the attribute that differs from name only in case, underscores,
// the prefix "amdgpu" or a plural. It returns "" if there is none.
func suggestAttribute(name string) string {
	normalize := func(name string) string {
		name = strings.NewReplacer("_", "", "s", "").Replace(strings.ToLower(name))
		return strings.TrimPrefix(name, "amdgpu")
	}
	// Backward, so that HIP's __launch_bounds__ is preferred to Clang's launch_bounds.
	for _, rule := range slices.Backward(attributeRules[:]) {
		if normalize(rule.name) == normalize(name) {
			return rule.name
		}
	}
	return ""
}
