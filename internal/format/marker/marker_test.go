package marker_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/marker"
	"github.com/gfxkit/gfxkit/inventory"
)

// sample is a marker of schema 1, which later releases must go on reading.
const sample = `{"schema": 1, "sets": [{
	"kind": "per_gpu", "pattern": "k_*.hsaco", "for": ["gfx1100"], "beside": "../k.txt",
	"removed": [{"name": "gfx90a", "targets": ["gfx90a:xnack+"], "first": "a", "last": "d/z", "last_size": 7}]
}]}`

func TestParseRejects(t *testing.T) {
	for _, change := range [][2]string{
		{`"schema": 1`, `"schema": 2`},
		{`"gfx1100"`, `"gfx1100\u001b[2J"`},
		{`"gfx90a:xnack+"`, `"gfx9ff"`},
		{`["gfx90a:xnack+"]`, `[]`},
		{`"a"`, `"../a"`},
		{`"d/z"`, `"/etc/z"`},
		{`"d/z"`, `"..\\z"`},
		{`"k_*.hsaco"`, `"../*"`},
		{`"k_*.hsaco"`, `""`},
		{`"per_gpu"`, `"rocBLAS"`},
		{`"../k.txt"`, `".."`},
		{`"../k.txt"`, `"/k.txt"`},
		{`}]}`, `}]`},
	} {
		if m, err := marker.Parse(strings.Replace(sample, change[0], change[1], 1)); err == nil {
			t.Errorf("with %s: got %+v", change[1], m)
		}
	}
}

func TestStateOfARemoval(t *testing.T) {
	m, err := marker.Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	removal := m.Find(inventory.PerGPU, "k_*.hsaco").Removed[0]
	for _, c := range []struct {
		name                   string
		sizes                  map[string]int64
		hasBegun, isUnfinished bool
	}{
		{"restored", map[string]int64{"a": 1, "d/z": 7}, false, false},
		{"interrupted", map[string]int64{"d/z": 7}, true, true},
		{"another version", map[string]int64{"d/z": 8}, true, false},
		{"finished", nil, true, false},
	} {
		stat := func(name string) (int64, bool) { return c.sizes[name], c.sizes[name] > 0 }
		if removal.HasBegun(stat) != c.hasBegun || removal.IsUnfinished(stat) != c.isUnfinished {
			t.Errorf("%s: begun %t, unfinished %t", c.name, removal.HasBegun(stat), removal.IsUnfinished(stat))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := marker.Parse(text)
		if err != nil {
			return
		}
		data, err := m.Encode()
		if err != nil {
			return // indenting made it too long
		}
		if again, err := marker.Parse(string(data)); err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("%+v was read back as %+v: %v", m, again, err)
		}
	})
}
