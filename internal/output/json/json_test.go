package json_test

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/output/json"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// populate gives every exported field below v a value that is not zero, so that
// the tests cover a field as soon as it is added to a type.
func populate(t *testing.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("<text>\n  \"gpus\": [], \"name\": \"\"") // looks like the structure around it
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(t, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			populate(t, v.Index(i))
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		populate(t, key)
		populate(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				populate(t, v.Field(i))
			}
		}
	default:
		if !reflect.ValueOf(1).CanConvert(v.Type()) {
			t.Fatalf("cannot populate a %s", v.Type())
		}
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

// fleetCheck returns a check with every field set, and a machine for each of the groups.
// The machines of group 0 have no GPU, and the others two.
func fleetCheck(t *testing.T, groups ...int) *report.Check {
	c := &report.Check{}
	populate(t, reflect.ValueOf(c).Elem())
	c.Machines, c.GPUs = nil, []compat.GPU{}
	for i, group := range groups {
		var m compat.Machine
		populate(t, reflect.ValueOf(&m).Elem())
		m.Name, m.Group, m.ByName = fmt.Sprintf("node \"%d\" & é", i), group, false
		if group == 0 {
			m.GPUs = nil
		}
		for j := range m.GPUs {
			m.GPUs[j].Machine, m.GPUs[j].Index, m.GPUs[j].Cause = m.Name, j, fmt.Sprint("group ", group)
		}
		c.Machines = append(c.Machines, m)
		c.GPUs = append(c.GPUs, m.GPUs...)
	}
	return c
}

func TestWriteCheckEqualsEncodingJSON(t *testing.T) {
	for _, groups := range [][]int{{1}, {0, 0}, {0, 1, 2, 1, 3, 0, 2}, {1, 1, 0}} {
		c := fleetCheck(t, groups...)
		var got, want strings.Builder
		encoder := stdjson.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := errors.Join(encoder.Encode(c), json.WriteCheck(&got, c)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.String(), got.String()); diff != "" {
			t.Errorf("groups %v (-encoding/json +streamed):\n%s", groups, diff)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestWriteCheckReturnsTheWritersError(t *testing.T) {
	full := errors.New("disk full")
	if err := json.WriteCheck(failingWriter{full}, fleetCheck(t, 1, 1)); !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
}

func TestWriteKernelsHasOneKernelOnEachLine(t *testing.T) {
	for _, count := range []int{0, 1, 10_000} { // the last takes several rounds of batches
		entry := inventory.Entry{Target: target.ID{Processor: "gfx90a"}}
		for i := range count {
			entry.Kernels = append(entry.Kernels, codeobject.Kernel{Name: fmt.Sprintf("k%d\u202e", i)})
		}
		part := inventory.Part{Path: "a.so", Bundles: []inventory.Bundle{{Entries: []inventory.Entry{entry}}}}
		inv := &inventory.Inventory{Installs: []inventory.Install{{Parts: []inventory.Part{part}}}}
		table := kernels.New(inv, kernels.Filter{})
		var text bytes.Buffer
		if err := json.WriteKernels(t.Context(), &text, &report.Kernels{Table: table, Rows: table.Rows}); err != nil {
			t.Fatal(err)
		}
		var decoded struct {
			Schema  int
			Kernels []struct{ Name string }
		}
		if err := stdjson.Unmarshal(text.Bytes(), &decoded); err != nil {
			t.Fatal(err)
		}
		lines := strings.Count(text.String(), "\n    {\"path\":")
		if decoded.Schema != 1 || len(decoded.Kernels) != count || lines != count {
			t.Fatalf("%d kernels give schema %d and %d on %d lines", count, decoded.Schema, len(decoded.Kernels), lines)
		}
		for i, k := range decoded.Kernels {
			if k.Name != entry.Kernels[i].Name {
				t.Fatalf("kernel %d is %q", i, k.Name)
			}
		}
		if strings.Contains(text.String(), "\u202e") {
			t.Error("a formatting character is not escaped")
		}
	}
}
