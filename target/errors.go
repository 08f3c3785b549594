package target

import (
	"fmt"
	"strings"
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
}

// Error lists the candidates, and says how to find out which one a machine has.
func (e *AmbiguousError) Error() string {
	if e.BySystem && len(e.Candidates) == 2 {
		onWindows, onLinux := e.Candidates[0], e.Candidates[1]
		return fmt.Sprintf("%q is ambiguous: the %s is %s on Windows, but ROCm on Linux treats it as %s; %s",
			e.Name, onWindows.Name, onWindows.Processor, onLinux.Processor, howToFindOut)
	}
	key := productKey(e.Name)
	candidates := make([]string, len(e.Candidates))
	for i, c := range e.Candidates {
		candidates[i] = string(c.Processor)
		if c.Name != "" && productKey(c.Name) != key {
			candidates[i] += " (" + c.Name + ")"
		}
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
}

// Error gives the suggestions, or says where the known names are listed.
func (e *UnknownError) Error() string {
	advice := "'gfxkit targets --products' lists them"
	switch {
	case isCPUName(e.Name):
		advice = "name the CPU's graphics, such as 780M; " + howToFindOut
	case len(e.Suggestions) > 0:
		advice = "did you mean " + joinWithOr(e.Suggestions) + "?"
	}
	return fmt.Sprintf("%.80q is not a known AMD GPU or processor; %s", e.Name, advice)
}

// joinWithOr returns "a, b or c".
func joinWithOr(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
