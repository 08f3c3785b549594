package launch_test

import (
	"errors"
	"testing"

	"github.com/gfxkit/gfxkit/launch"
)

func TestErrorsThatABindingFixes(t *testing.T) {
	for _, tt := range []struct {
		source string
		reason error
		column int
	}{
		{"__launch_bounds__(N)", launch.ErrUnboundName, 19},
		{"#define N 64", launch.ErrDefinition, 1},
		{"constexpr int N = 64;", launch.ErrDefinition, 15},
		{"__launch_bounds__(f(1))", nil, 19},
	} {
		_, err := launch.LowerSource(launch.Options{}, tt.source)
		for _, reason := range []error{launch.ErrUnboundName, launch.ErrDefinition} {
			if got, want := errors.Is(err, reason), errors.Is(tt.reason, reason); got != want {
				t.Errorf("%s: errors.Is(%v, %v) = %t", tt.source, err, reason, got)
			}
		}
		//nolint:errorlint // callers rely on the error not being wrapped
		if found, ok := err.(*launch.AttributeError); !ok || found.Column != tt.column {
			t.Errorf("%s: got %v, want an AttributeError in column %d", tt.source, err, tt.column)
		}
	}
}
