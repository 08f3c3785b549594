package launch

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// Errors of [LowerSource] that a [Binding] fixes. Test for them with [errors.Is].
var (
	// ErrUnboundName means that an argument uses a name that has no value.
	ErrUnboundName = cexpr.ErrUnboundName
	// ErrDefinition means that the source has a preprocessor line or defines a constant.
	// Neither is evaluated.
	ErrDefinition = errors.New("definition in the source")
)

// AttributeError describes an attribute that Clang rejects, or source that cannot be parsed.
type AttributeError struct {
	// Attribute is the attribute's name, or "" for an error outside any attribute.
	Attribute string
	// Cause says what is wrong, without the attribute's name or the position.
	Cause string
	// Line and Column count from 1, in characters. They are 0 where there is no source.
	Line, Column int
	// Err is [ErrUnboundName], [ErrDefinition] or nil.
	Err error `json:"-"`
}

// Error returns the position, the attribute's name and the cause.
func (e *AttributeError) Error() string {
	text := e.Cause
	if e.Attribute != "" {
		text = e.Attribute + ": " + text
	}
	switch {
	case e.Line > 1:
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, text)
	case e.Line == 1:
		return fmt.Sprintf("column %d: %s", e.Column, text)
	}
	return text
}

// Unwrap returns e.Err.
func (e *AttributeError) Unwrap() error { return e.Err }

// sourceError converts the parser's error, with its byte offset, to one with a line and a column.
func sourceError(parseErr *cexpr.Error, attribute, source string) error {
	before := source[:parseErr.Offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return &AttributeError{
		Attribute: attribute,
		Cause:     parseErr.Message,
		Err:       parseErr.Reason,
		Line:      strings.Count(before, "\n") + 1,
		Column:    utf8.RuneCountInString(before[lineStart:]) + 1,
	}
}
