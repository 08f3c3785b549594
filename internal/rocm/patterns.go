package rocm

import (
	"path"
	"strings"
)

// Patterns is a list of [path.Match] patterns, separated by white space.
type Patterns string

// Match reports whether any of the patterns matches name.
func (p Patterns) Match(name string) bool {
	for pattern := range strings.FieldsSeq(string(p)) {
		if Match(pattern, name) {
			return true
		}
	}
	return false
}

// Match is [path.Match] with a fast path for names whose first byte already differs.
func Match(pattern, name string) bool {
	if name != "" && pattern != "" {
		isLiteral := !strings.ContainsAny(pattern[:1], `*?[\`)
		if isLiteral && pattern[0] != name[0] {
			return false
		}
	}
	ok, _ := path.Match(pattern, name)
	return ok
}
