package saferead_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

func TestSearchAcrossBuffers(t *testing.T) {
	for at := 64<<10 - 20; at < 64<<10+20; at++ {
		var got []string
		err := saferead.Search(strings.NewReader(strings.Repeat(".", at)+"key=abc..key=d"), "key=", 3, func(rest []byte) bool {
			got = append(got, string(rest))
			return true
		})
		if err != nil || !slices.Equal(got, []string{"abc", "d"}) {
			t.Fatalf("at %d: %q, %v", at, got, err)
		}
	}
}
