// Package lazy puts off work until its result is needed, so that it costs nothing at start-up.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is a regular expression that is compiled on first use.
type Regexp struct {
	Pattern  string
	once     sync.Once
	compiled *regexp.Regexp
}

// Get returns the compiled expression.
func (r *Regexp) Get() *regexp.Regexp {
	r.once.Do(func() { r.compiled = regexp.MustCompile(r.Pattern) })
	return r.compiled
}
