package budget

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/container"
)

// The figures are those of docs/packages.md: 20 GB plus 200 times the input, and at most 2 TB.
func TestTheTotalSizeFollowsTheInput(t *testing.T) {
	for input, limit := range map[int64]int64{0: 20e9, 1e6: 20.2e9, 1e12: 2e12, -1: 2e12} {
		b := New(nil)
		b.ExpectInput(input)
		if err := b.CheckDeclarable(limit); err != nil {
			t.Errorf("input of %d, at the limit: %v", input, err)
		}
		if err := errors.Join(b.Declare(1), b.CheckDeclarable(limit)); !container.IsFatal(err) {
			t.Errorf("input of %d, above the limit: %v", input, err)
		}
	}
}

func TestMeteredInputShowsAsProgressUntilCancelled(t *testing.T) {
	var got [2]int64
	b := New(func(done, total int64) { got = [2]int64{done, total} })
	b.ExpectInput(5)
	ctx, cancel := context.WithCancel(t.Context())
	src := b.Meter(ctx, strings.NewReader("abcde"))
	if _, err := io.CopyN(io.Discard, src, 3); err != nil || got != [2]int64{3, 5} {
		t.Errorf("progress %v, %v", got, err)
	}
	cancel()
	if _, err := io.ReadAll(src); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
