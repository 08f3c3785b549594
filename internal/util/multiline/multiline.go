// Package multiline gives an error further lines, such as advice.
//
// The command prints any other error as one line, since a line break in it may be part of a file's name.
package multiline

import (
	"errors"
	"slices"
	"strings"
)

type errorWithLines struct {
	err  error
	more []string
}

func (e *errorWithLines) Error() string { return e.err.Error() + e.suffix() }
func (e *errorWithLines) Unwrap() error { return e.err }

func (e *errorWithLines) suffix() string { return "\n" + strings.Join(e.more, "\n") }

// Add returns an error whose text is that of err, followed by at least one more line.
func Add(err error, lines ...string) error { return &errorWithLines{err: err, more: lines} }

// Lines splits an error's text where [Add] joined it, and nowhere else.
func Lines(err error) []string {
	text := err.Error()
	var more []string
	for {
		added, ok := errors.AsType[*errorWithLines](err)
		if !ok {
			break
		}
		if text, ok = strings.CutSuffix(text, added.suffix()); !ok {
			break
		}
		err, more = added.err, slices.Concat(added.more, more)
	}
	return append([]string{text}, more...)
}
