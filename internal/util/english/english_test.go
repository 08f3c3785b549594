package english_test

import (
	"math"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/english"
)

func TestNumber(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 999: "999", 1000: "1,000", 123456: "123,456", 1234567: "1,234,567",
		-999: "-999", -123456: "-123,456", math.MinInt64: "-9,223,372,036,854,775,808",
	} {
		if got := english.Number(n); got != want {
			t.Errorf("Number(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 files", 1: "1 file", 2: "2 files", 1001: "1,001 files"} {
		if got := english.Count(n, "file"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestBytes(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_949: "999.9 kB", 999_950: "1.0 MB", 1_300_000_000: "1.3 GB",
		-999: "-999 B", -999_950: "-1.0 MB", math.MaxInt64: "9.2 EB", math.MinInt64: "-9.2 EB",
	} {
		if got := english.Bytes(n); got != want {
			t.Errorf("Bytes(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestList(t *testing.T) {
	letters := []string{"a", "b", "c", "d"}
	for _, c := range []struct {
		items, limit int
		want         string
	}{
		{0, 0, ""},
		{1, 0, "a"},
		{2, 0, "a and b"},
		{4, 0, "a, b, c and d"},
		{4, 3, "a, b, c and d"},
		{4, 2, "a, b and 2 more"},
		{4, 1, "a and 3 more"},
	} {
		if got := english.List(letters[:c.items], c.limit); got != c.want {
			t.Errorf("%d items, limit %d: got %q, want %q", c.items, c.limit, got, c.want)
		}
	}
}
