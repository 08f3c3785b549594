package multiline_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/multiline"
)

func TestLines(t *testing.T) {
	cause := errors.New("a\nb.so: no such file")
	advised := multiline.Add(cause, "one", "two\nthree")
	for _, c := range []struct {
		err  error
		want []string
	}{
		{cause, []string{"a\nb.so: no such file"}},
		{advised, []string{"a\nb.so: no such file", "one", "two\nthree"}},
		{multiline.Add(fmt.Errorf("x: %w", advised), "four"), []string{"x: a\nb.so: no such file", "one", "two\nthree", "four"}},
		{fmt.Errorf("%w; y", advised), []string{"a\nb.so: no such file\none\ntwo\nthree; y"}},
	} {
		if got := multiline.Lines(c.err); !slices.Equal(got, c.want) || !errors.Is(c.err, cause) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
