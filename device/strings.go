package device

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(s string) bool { return strings.Contains(text, s) })
}

func joinProcessors(processors []target.Processor, separator string) string {
	names := make([]string, len(processors))
	for i, p := range processors {
		names[i] = string(p)
	}
	return strings.Join(names, separator)
}
