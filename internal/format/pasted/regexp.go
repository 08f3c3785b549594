package pasted

import (
	"regexp"
	"sync"
)

// lazyRegexp is a regular expression that is compiled on first use, so that it costs nothing at start-up.
type lazyRegexp struct {
	pattern  string
	once     sync.Once
	compiled *regexp.Regexp
}

func (l *lazyRegexp) get() *regexp.Regexp {
	l.once.Do(func() { l.compiled = regexp.MustCompile(l.pattern) })
	return l.compiled
}
