package environ_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/util/environ"
)

var list = []string{"A=1", "EMPTY=", "FLAGS=-DX=1", "BARE", "A=2", "PATH=/bin", "Path=C:"}

func TestMap(t *testing.T) {
	want := map[string]string{"A": "2", "EMPTY": "", "FLAGS": "-DX=1", "PATH": "/bin", "Path": "C:"}
	if got := environ.Map(list); !maps.Equal(got, want) {
		t.Errorf("Map = %v, want %v", got, want)
	}
	if environ.Map(nil) == nil {
		t.Error("Map(nil) is nil")
	}
	got := environ.MapFunc(list, func(name string) bool { return name == "A" })
	if !maps.Equal(got, map[string]string{"A": "2"}) {
		t.Errorf("MapFunc = %v, want only A=2", got)
	}
}

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		name, want string
		set        bool
	}{
		{"A", "2", true},
		{"EMPTY", "", true},
		{"FLAGS", "-DX=1", true},
		{"PATH", "/bin", true},
		{"BARE", "", false},
		{"a", "", false},
	} {
		if got, set := environ.Lookup(list, c.name); got != c.want || set != c.set {
			t.Errorf("Lookup(%s) = %q, %v; want %q, %v", c.name, got, set, c.want, c.set)
		}
	}
	got, _ := environ.LookupFunc(list, func(name string) bool { return strings.EqualFold(name, "path") })
	if got != "C:" {
		t.Errorf("LookupFunc = %q, want the last match", got)
	}
}

func TestWithout(t *testing.T) {
	input := slices.Clone(list)
	got := environ.Without(input, func(name string) bool { return name == "A" || name == "BARE" })
	if want := []string{"EMPTY=", "FLAGS=-DX=1", "PATH=/bin", "Path=C:"}; !slices.Equal(got, want) {
		t.Errorf("Without = %q, want %q", got, want)
	}
	if !slices.Equal(input, list) {
		t.Errorf("Without changed its argument to %q", input)
	}
}
