package target

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/english"
)

const howToFindOut = "to find out its processor, run 'gfxkit detect' on that machine, " +
	"or 'rocminfo | grep gfx' (on Windows, hipInfo)"

// AmbiguousError is the error of [Find] for a name that matches more than one processor.
type AmbiguousError struct {
	// Name is the name as it was given.
	Name string
	// Candidates has one product for each processor.
	Candidates []Product
	// BySystem is set if the two candidates are the same card: first with its real processor,
	// and then with the one that ROCm on Linux treats it as.
	BySystem bool

	// cpuWithoutIGPU is set if the name may also be that of such a CPU.
	cpuWithoutIGPU string
}

// Error lists the candidates, and says how to find out which one a machine has.
func (e *AmbiguousError) Error() string {
	if len(e.Candidates) == 2 && (e.BySystem || e.Candidates[0].onLinux() == e.Candidates[1]) {
		onWindows, onLinux := e.Candidates[0], e.Candidates[1]
		advice := howToFindOut
		if !e.BySystem {
			advice = "if the card is another, give its whole name, with the size of its memory; " + advice
		}
		return fmt.Sprintf("%q is ambiguous: the %s is %s on Windows, but ROCm on Linux treats it as %s; %s",
			e.Name, onWindows.Name, onWindows.Processor, onLinux.Processor, advice)
	}
	key := productKey(e.Name)
	candidates := make([]string, len(e.Candidates))
	for i, c := range e.Candidates {
		candidates[i] = string(c.Processor)
		if c.Name != "" && productKey(c.Name) != key {
			candidates[i] += " (" + c.Name + ")"
		}
	}
	if e.cpuWithoutIGPU != "" {
		candidates = append(candidates, "a CPU with no iGPU ("+e.cpuWithoutIGPU+")")
	}
	if key == "" { // "AMD Radeon Graphics", which drivers also call a card that they do not know
		candidates = append(candidates, "a card that is newer than its driver")
	}
	return fmt.Sprintf("%q is ambiguous: it may be %s; %s", e.Name, joinWithOr(candidates), howToFindOut)
}

// UnknownError is the error of [Find] for a name that matches no processor or product.
type UnknownError struct {
	// Name is the name as it was given.
	Name string
	// Suggestions are the known names that are most like it, if any is similar.
	Suggestions []string

	// cpuWithoutIGPU is set if the name is that of such a CPU.
	cpuWithoutIGPU string
	// unknownWords are those that keep a known name in it from counting.
	unknownWords []string
}

// Error gives the suggestions, or says where the known names are listed.
func (e *UnknownError) Error() string {
	if e.cpuWithoutIGPU != "" {
		return fmt.Sprintf("%.80q is not a GPU: the %s has no integrated graphics; name the machine's graphics card",
			e.Name, e.cpuWithoutIGPU)
	}
	if members := FindFamily(e.Name); len(members) > 0 {
		return fmt.Sprintf("%.80q is a family, not one GPU; it has %s", e.Name, english.List(members, 0))
	}
	var advice []string
	if len(e.unknownWords) > 0 {
		advice = append(advice, fmt.Sprintf("%.40q may change which GPU it is", strings.Join(e.unknownWords, " ")))
	}
	if isCPUName(strings.ToLower(e.Name)) {
		advice = append(advice, "name the CPU's graphics, such as 780M, or the machine's graphics card")
	}
	switch {
	case len(e.Suggestions) > 0:
		advice = append(advice, "did you mean "+joinWithOr(e.Suggestions)+"?")
	case len(advice) > 0:
		advice = append(advice, howToFindOut)
	default:
		advice = append(advice, "'gfxkit targets --products' lists them")
	}
	return fmt.Sprintf("%.80q is not a known AMD GPU or processor; %s", e.Name, strings.Join(advice, "; "))
}

// joinWithOr returns "a, b or c".
func joinWithOr(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
