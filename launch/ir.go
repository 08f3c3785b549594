package launch

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/llvmir"
)

// IR holds the attributes and metadata of a function in LLVM IR, the compiler's
// intermediate representation.
type IR struct {
	// Attributes maps the names of string attributes to their values.
	Attributes map[string]string
	// Metadata maps the names of attachments, without the "!", to their numbers.
	Metadata map[string][]uint32
}

func newIR() IR { return IR{Attributes: map[string]string{}, Metadata: map[string][]uint32{}} }

// Items returns the attributes and then the metadata in IR's syntax, each sorted by name.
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
// The result's maps are never nil.
func (ir IR) OnlyLimits() IR {
	limits := newIR()
	for name, value := range ir.Attributes {
		if llvmir.IsLaunchAttribute(name) {
			limits.Attributes[name] = value
		}
	}
	for name, numbers := range ir.Metadata {
		if llvmir.IsLaunchMetadata(name) {
			limits.Metadata[name] = numbers
		}
	}
	return limits
}

// numbers parses an attribute's comma-separated value as the back end does. It returns nil
// if the attribute is absent.
func (ir IR) numbers(name string, minCount, maxCount int) ([]int, error) {
	// Larger values mean the same, and this one leaves room for arithmetic in a 32-bit int.
	const maxValue = math.MaxInt32 / 4
	value, present := ir.Attributes[name]
	if !present {
		return nil, nil
	}
	malformed := func() error { return fmt.Errorf("%q has the malformed value %.40q", name, value) }
	var numbers []int
	for _, field := range strings.SplitN(value, ",", maxCount) {
		n, err := strconv.ParseUint(strings.TrimSpace(field), 0, 32)
		if err != nil {
			return nil, malformed()
		}
		numbers = append(numbers, int(min(n, maxValue)))
	}
	if len(numbers) < minCount {
		return nil, malformed()
	}
	return numbers, nil
}

func joinNumbers(numbers []uint32, separator string) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.FormatUint(uint64(n), 10)
	}
	return strings.Join(texts, separator)
}
